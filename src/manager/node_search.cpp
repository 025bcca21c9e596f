#include "manager/node_search.hpp"

#include "manager/uneven_spread.hpp"

#include <algorithm>

namespace clustersim::manager {

std::optional<Offer> NodeSearch::find(const Demand& demand, const Occupancy& occupancy, const Accepts& accepts,
                                      const Kept* kept) const
{
  const auto has_part = [&](const NodeKind* kind) { return kinds_->takes_part(demand.job, *kind); };
  const bool shares = kinds_->shares_nodes() && std::ranges::any_of(demand.suited.kinds, has_part);
  std::optional<Offer> offer =
      shares ? find_parts(demand, occupancy, accepts, kept) : find_whole(demand, occupancy, accepts, kept);
  if (offer || (!shares && demand.partly == nullptr))
    return offer;
  const NodeSet avoided = off_limits(demand, kept);
  if (demand.partly != nullptr)
    if (auto uneven = gather_cores(*kinds_, demand, occupancy, avoided); uneven && accepts(*uneven))
      return Offer{std::move(*uneven)};
  if (gate_ == nullptr || occupancy.free().size() < demand.job.nodes)
    return std::nullopt;
  // It was admitted by what it draws on these.
  const NodeSet free = without(intersection(occupancy.free(), demand.usable().nodes), avoided);
  Allocation thrifty = free.size() >= demand.job.nodes ? thriftiest(demand, free) : Allocation();
  const int count = thrifty.nodes.size();
  const bool is_enough = count == demand.job.nodes || (count > 0 && demand.may_widen());
  return is_enough && accepts(thrifty) ? std::optional(Offer{std::move(thrifty)}) : std::nullopt;
}

std::optional<Allocation> NodeSearch::fit_on(const Demand& demand, const Occupancy& occupancy,
                                             const NodeSet& nodes) const
{
  if (demand.suited.nodes.contains(nodes))
    if (Allocation even = kinds_->allocation_on(demand.job, nodes); occupancy.has_room(even))
      return even;
  return demand.partly != nullptr ? spread_over(*kinds_, demand.job, occupancy, nodes) : std::nullopt;
}

std::optional<Offer> NodeSearch::find_whole(const Demand& demand, const Occupancy& occupancy, const Accepts& accepts,
                                            const Kept* kept) const
{
  const int count = demand.job.nodes;
  if (occupancy.free().size() < count)
    return std::nullopt;
  NodeSet nodes = available(demand, occupancy.free(), kept);
  if (nodes.size() < count)
    return std::nullopt;
  const bool needs_differ = gate_ != nullptr && demand.suited.kinds.front()->rank != demand.suited.kinds.back()->rank;
  const Allocation thrifty = needs_differ ? thriftiest(demand, nodes) : Allocation();
  NodeSet choice = preferred(std::move(nodes), count);
  if (Allocation allocation{choice.lowest(count)}; accepts(allocation))
    return Offer{std::move(allocation), std::move(choice)};
  return needs_differ && accepts(thrifty) ? std::optional(Offer{thrifty}) : std::nullopt;
}

/// Rank by rank, beside other jobs where there is room, and else on free nodes.
std::optional<Offer> NodeSearch::find_parts(const Demand& demand, const Occupancy& occupancy, const Accepts& accepts,
                                            const Kept* kept) const
{
  const Job& job = demand.job;
  const NodeSet avoided = off_limits(demand, kept);
  const auto offer = [&](NodeSet nodes, NodeSet choice) {
    Allocation allocation = kinds_->allocation_on(job, std::move(nodes));
    return accepts(allocation) ? std::optional(Offer{std::move(allocation), std::move(choice)}) : std::nullopt;
  };
  std::vector<int> chosen;
  const auto& kinds = demand.suited.kinds;
  for (auto kind = kinds.begin(); kind != kinds.end();) {
    const std::size_t of_better_ranks = chosen.size();
    NodeSet free;
    for (const int rank = (*kind)->rank; kind != kinds.end() && (*kind)->rank == rank; ++kind) {
      occupancy.add_tightest(**kind, kinds_->part_of(job, **kind), avoided, job.nodes, chosen);
      if (overlap(occupancy.free(), (*kind)->nodes))
        free.add(intersection(occupancy.free(), (*kind)->nodes));
    }
    if (std::ssize(chosen) == job.nodes) {
      if (auto found = offer(NodeSet::of(chosen), {}))
        return found;
      chosen.resize(of_better_ranks);
    }
    if (free.empty())
      continue;
    free = available(demand, free, kept);
    const int missing = job.nodes - static_cast<int>(chosen.size());
    if (free.size() < missing) {
      std::ranges::copy(free.nodes(), std::back_inserter(chosen));
      continue;
    }
    NodeSet choice = preferred(std::move(free), missing);
    NodeSet nodes = choice.lowest(missing);
    nodes.add(NodeSet::of(chosen));
    if (auto found = offer(std::move(nodes), chosen.empty() ? std::move(choice) : NodeSet()))
      return found;
    chosen.clear();
  }
  return std::nullopt;
}

NodeSet NodeSearch::off_limits(const Demand& demand, const Kept* kept) const
{
  NodeSet nodes = demand.avoided;
  if (demand.pin != nullptr)
    nodes.add(without(demand.usable().nodes, *demand.pin));
  if (kept != nullptr && kept->extra < demand.job.nodes)
    nodes.add(kept->nodes);
  return nodes;
}

NodeSet NodeSearch::available(const Demand& demand, const NodeSet& free, const Kept* kept) const
{
  NodeSet nodes = demand.allowed_among(free, demand.suited);
  if (kept == nullptr || kept->extra >= demand.job.nodes)
    return nodes;
  NodeSet allowed = without(nodes, kept->nodes);
  if (kept->extra > 0)
    allowed.add(preferred(without(std::move(nodes), allowed), kept->extra).lowest(kept->extra));
  return allowed;
}

/// By the kinds' preferences, and among equals those that are awake. If the best class has too few, the result has
/// just `count` nodes.
NodeSet NodeSearch::preferred(NodeSet nodes, int count) const
{
  NodeSet certain;
  const auto narrow_to = [&](NodeSet better) {
    const bool is_enough = certain.size() + better.size() >= count;
    if (is_enough) {
      nodes = std::move(better);
    } else {
      nodes.remove(better);
      certain.add(better);
    }
    return is_enough;
  };
  for (const NodeSet& preference : kinds_->preferences())
    if (overlap(nodes, preference) && narrow_to(intersection(nodes, preference)))
      break;
  if (drowsy_ != nullptr && !drowsy_->empty())
    narrow_to(without(nodes, *drowsy_));
  if (certain.empty())
    return nodes;
  certain.add(nodes.lowest(count - certain.size()));
  return certain;
}

Allocation NodeSearch::thriftiest(const Demand& demand, const NodeSet& nodes) const
{
  const Job& job = demand.job;
  const NodeSet even = demand.allowed_among(nodes, demand.suited);
  if (even.size() < job.nodes && demand.partly != nullptr)
    return spread_over(*kinds_, job, Occupancy(*kinds_), largest_enough(demand, nodes, job.nodes))
        .value_or(Allocation());
  if (demand.suited.kinds.front()->rank == demand.suited.kinds.back()->rank)
    return kinds_->allocation_on(job, even.lowest(job.nodes));
  Job one_node = job;
  one_node.gpus = job.gpus / job.nodes + (job.gpus % job.nodes > 0 ? 1 : 0);
  std::vector<std::pair<Watts, int>> needs;
  for (const NodeKind* kind : demand.suited.kinds) {
    const power::PowerClaim claim = gate_->claim(one_node, kinds_->allocation_on(job, kind->nodes.lowest(1)));
    needs.emplace_back(claim.devices + claim.nodes, kind->number);
  }
  std::ranges::sort(needs);
  NodeSet chosen;
  for (const auto& [watts, kind] : needs)
    chosen.add(intersection(even, kinds_->all()[kind].nodes).lowest(job.nodes - chosen.size()));
  return kinds_->allocation_on(job, std::move(chosen));
}

} // namespace clustersim::manager
