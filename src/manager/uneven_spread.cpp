#include "manager/uneven_spread.hpp"

#include <algorithm>
#include <cmath>

namespace clustersim::manager {
namespace {

/// How many of the job's cores have their memory in that room.
int usable_cores(const Job& job, const NodePart& room)
{
  constexpr double slack = 1e-9;
  const double by_memory = job.memory > 0 ? std::floor(room.memory * job.cores / job.memory + slack) : never;
  return static_cast<int>(std::min<double>(room.cores, by_memory));
}

} // namespace

std::optional<Allocation> gather_cores(const NodeKinds& kinds, const Demand& demand, const Occupancy& occupancy,
                                       const NodeSet& avoided)
{
  const Job& job = demand.job;
  const bool shares = kinds.may_share(job);
  const NodeSet free = without(intersection(occupancy.free(), demand.partly->nodes), avoided);
  std::int64_t spare = kinds.cores_of(free);
  for (const NodeKind* kind : demand.partly->kinds)
    spare += shares ? occupancy.spare_cores(*kind) : 0;
  if (spare < job.cores)
    return std::nullopt;

  std::vector<int> nodes;
  for (const NodeKind* kind : demand.partly->kinds) {
    if (shares)
      occupancy.add_tightest(*kind, {1, kinds.part_of(job, *kind).gpus, 0}, avoided, SIZE_MAX, nodes);
    const int most = demand.may_widen() ? job.cores : job.nodes;
    std::ranges::copy(intersection(free, kind->nodes).lowest(most).nodes(), std::back_inserter(nodes));
  }
  std::vector<std::pair<int, int>> rooms; // The most usable cores first.
  for (const int node : nodes)
    if (const int cores = usable_cores(job, occupancy.room_of(node)); cores > 0)
      rooms.emplace_back(-cores, node);
  std::ranges::sort(rooms);
  nodes.clear();
  std::int64_t found = 0;
  for (const auto& [cores, node] : rooms) {
    if (demand.may_widen() ? found >= job.cores : std::ssize(nodes) == job.nodes)
      break;
    nodes.push_back(node);
    found -= cores;
  }
  if (found < job.cores || (!demand.may_widen() && std::ssize(nodes) < job.nodes))
    return std::nullopt;
  return spread_over(kinds, job, occupancy, NodeSet::of(std::move(nodes)));
}

std::optional<Allocation> spread_over(const NodeKinds& kinds, const Job& job, const Occupancy& occupancy, NodeSet nodes)
{
  Allocation allocation{std::move(nodes)};
  for (const int node : allocation.nodes.nodes()) {
    const NodePart room = occupancy.room_of(node);
    const int gpus = kinds.part_of(job, kinds.of(node), static_cast<int>(allocation.parts.size())).gpus;
    allocation.parts.push_back({usable_cores(job, room), gpus, room.memory});
    if (allocation.parts.back().cores == 0 || gpus > room.gpus)
      return std::nullopt;
  }
  // What the nodes with the least room cannot take passes on to the others.
  std::vector<NodePart*> by_room;
  by_room.reserve(allocation.parts.size());
  for (NodePart& part : allocation.parts)
    by_room.push_back(&part);
  std::ranges::stable_sort(by_room, {}, &NodePart::cores);
  int left = job.cores;
  for (int remaining = allocation.nodes.size(); NodePart* part : by_room) {
    part->cores = std::min(part->cores, left / remaining--);
    part->memory = std::min(part->memory, std::ceil(job.memory * part->cores / job.cores));
    left -= part->cores;
  }
  if (!kinds.may_share(job))
    allocation.parts.clear();
  kinds.make_whole_if_full(allocation);
  return left == 0 && occupancy.has_room(allocation) ? std::optional(std::move(allocation)) : std::nullopt;
}

NodeSet largest_enough(const Demand& demand, const NodeSet& nodes, int least)
{
  const Job& job = demand.job;
  std::vector<const NodeKind*> kinds = demand.partly->kinds;
  const auto cores_on = [&](const NodeKind* kind) { return usable_cores(job, kind->capacity()); };
  std::ranges::stable_sort(kinds, std::greater(), cores_on);
  NodeSet chosen;
  std::int64_t left = job.cores;
  for (const NodeKind* kind : kinds) {
    const int cores = std::max(cores_on(kind), 1);
    const int wanted = std::max(static_cast<int>((left + cores - 1) / cores), least - chosen.size());
    const NodeSet taken = intersection(nodes, kind->nodes).lowest(std::max(wanted, 0));
    chosen.add(taken);
    left -= std::int64_t{cores} * taken.size();
  }
  return left <= 0 && chosen.size() >= least ? chosen : NodeSet();
}

} // namespace clustersim::manager
