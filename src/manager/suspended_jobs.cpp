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

/// All that they keep is shared out anew, or two of them could each hold a part of what the other waits for. The latest
/// comes first, since it may have run on what an earlier one had lent.
bool SuspendedJobs::settle(NodeSet nodes)
{
  const Outages* const outages = allocator_.outages();
  const auto has_lost_nodes = [&](const Suspended& one) {
    return outages != nullptr && overlap(one.wanted.nodes, outages->closed());
  };
  for (int known = -1; std::exchange(known, nodes.size()) != nodes.size();)
    for (Suspended& suspended : all_)
      if (has_lost_nodes(suspended) || overlap(suspended.wanted.nodes, nodes)) {
        nodes.add(suspended.wanted.nodes);
        allocator_.give_back(std::exchange(suspended.kept, {}));
      }
  const std::size_t before = all_.size();
  for (std::size_t place = before; place-- > 0;) {
    Suspended& suspended = all_[place];
    if (!overlap(suspended.wanted.nodes, nodes))
      continue;
    const bool can_stay = !has_lost_nodes(suspended);
    if (can_stay && !allocator_.present().has_room(suspended.wanted)) {
      keep_what_is_free(suspended);
      continue;
    }
    lifecycle_.resume(suspended.job, suspended.since, can_stay ? std::optional(suspended.wanted) : std::nullopt);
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
