#include "manager/suspended_jobs.hpp"

#include <utility>

namespace clustersim::manager {

void SuspendedJobs::lend(JobIndex job)
{
  if (const auto found = std::ranges::find(all_, job, &Suspended::job); found != all_.end())
    return allocator_.give_back(std::exchange(found->kept, {}));
  all_.push_back({job, jobs_.now(), allocator_.tenancy(job, jobs_.status(job).allocation).allocation});
  lifecycle_.suspend(job);
}

/// The latest first, since it may have run on what an earlier one had lent.
bool SuspendedJobs::settle(const NodeSet& nodes)
{
  const std::size_t before = all_.size();
  const Outages* const outages = allocator_.outages();
  for (std::size_t place = before; place-- > 0;) {
    Suspended& suspended = all_[place];
    const bool has_lost_nodes = outages != nullptr && overlap(suspended.wanted.nodes, outages->closed());
    if (!has_lost_nodes && !overlap(suspended.wanted.nodes, nodes))
      continue;
    allocator_.give_back(std::exchange(suspended.kept, {}));
    if (!has_lost_nodes && !allocator_.present().has_room(suspended.wanted)) {
      keep_what_is_free(suspended);
      continue;
    }
    lifecycle_.resume(suspended.job, suspended.since, has_lost_nodes ? std::nullopt : std::optional(suspended.wanted));
    all_.erase(all_.begin() + static_cast<std::ptrdiff_t>(place));
  }
  return all_.size() < before;
}

void SuspendedJobs::keep_what_is_free(Suspended& suspended)
{
  const Allocation& wanted = suspended.wanted;
  std::vector<int> nodes;
  for (std::size_t place = 0; const int node : wanted.nodes.nodes()) {
    const NodePart room = allocator_.present().room_of(node);
    const NodePart most = wanted.is_shared() ? wanted.parts[place++] : NodePart{room.cores};
    const NodePart part{std::min(room.cores, most.cores), std::min(room.gpus, most.gpus),
                        std::min(room.memory, most.memory)};
    if (part == NodePart())
      continue;
    nodes.push_back(node);
    suspended.kept.parts.push_back(part);
  }
  suspended.kept.nodes = NodeSet::of(std::move(nodes));
  allocator_.set_aside(suspended.kept);
}

} // namespace clustersim::manager
