#include "schedule/conservative/count_plan.hpp"

#include "base/node_sets.hpp"

namespace clustersim::schedule {
namespace {

/// Each costs a look for every job that starts.
constexpr std::size_t most_pools = 64;

} // namespace

CountPlan::CountPlan(int nodes, std::int64_t parts_per_node) : parts_per_node_(parts_per_node)
{
  add_pool(NodeSet::range(0, nodes - 1));
}

std::optional<std::size_t> CountPlan::pool_of(const NodeSet& nodes) const
{
  std::size_t least = 0;
  for (std::size_t pool = 0; pool < pools_.size(); ++pool)
    if (pools_[pool].nodes.size() < pools_[least].nodes.size() && pools_[pool].nodes.contains(nodes))
      least = pool;
  return pools_[least].nodes == nodes || pools_.size() == most_pools ? std::optional(least) : std::nullopt;
}

std::size_t CountPlan::add_pool(const NodeSet& nodes)
{
  const std::size_t added = pools_.size();
  pools_.push_back({nodes, Availability(nodes.size() * parts_per_node_), {added}});
  for (std::size_t other = 0; other < added; ++other) {
    if (pools_[other].nodes.contains(nodes))
      pools_[added].counted_in.push_back(other);
    else if (nodes.contains(pools_[other].nodes))
      pools_[other].counted_in.push_back(added);
  }
  return added;
}

void CountPlan::clear(Seconds now, const NodeSet& down, std::span<const Outage> windows)
{
  down_ = down;
  for (Pool& pool : pools_) {
    pool.free = Availability(pool.nodes.size() * parts_per_node_);
    pool.free.advance_to(now);
    for (const Slot& slot : closed_slots(now, pool.nodes, down, windows, parts_per_node_))
      pool.free.take(slot);
  }
}

void CountPlan::advance_to(Seconds now)
{
  for (Pool& pool : pools_)
    pool.free.advance_to(now);
}

Seconds CountPlan::earliest(std::size_t pool, std::int64_t parts, Seconds duration, Seconds held_from,
                            Seconds from) const
{
  const std::vector<std::size_t>& all = pools_[pool].counted_in;
  for (std::size_t next = 0, agreed = 0; agreed < all.size() && from < held_from; next = (next + 1) % all.size()) {
    const Seconds start = pools_[all[next]].free.earliest(parts, duration, held_from, from);
    agreed = start == from ? agreed + 1 : 1;
    from = start;
  }
  return std::min(from, held_from);
}

void CountPlan::change(std::size_t pool, Slot slot, int sign)
{
  slot.nodes *= sign;
  for (const std::size_t other : pools_[pool].counted_in)
    pools_[other].free.take(slot);
}

void CountPlan::change(const NodeSet& nodes, Slot slot, int sign)
{
  const NodeSet up = without(nodes, down_);
  const std::int64_t on_each = sign * slot.nodes / nodes.size();
  for (Pool& pool : pools_)
    pool.free.take(
        {slot.start, slot.end, on_each * (pools_.size() > 1 ? intersection(up, pool.nodes).size() : up.size())});
}

} // namespace clustersim::schedule
