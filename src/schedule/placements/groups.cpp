#include "schedule/placements/groups.hpp"

#include "platform/dragonfly.hpp"
#include "platform/dragonfly_plus.hpp"

#include <algorithm>
#include <utility>

namespace clustersim::schedule {

using Range = NodeSet::Range;

namespace {

FreeGroup empty_group(const Cluster& cluster, int first_node)
{
  if (const auto& shape = cluster.dragonfly)
    return {first_node, shape->nodes_per_router * shape->routers_per_node};
  if (const auto* const plus = platform::graph_as<platform::DragonflyPlus>(cluster))
    return {first_node, plus->shape().nodes_per_leaf, plus->shape().leaf_pattern};
  return {first_node};
}

} // namespace

std::vector<FreeGroup> free_groups(const PlacementView& view)
{
  std::vector<FreeGroup> groups;
  auto cluster = view.platform.clusters.begin();
  int cluster_first = 0;
  int group_end = 0;
  std::size_t group = 0;
  std::unordered_map<Label, std::size_t> by_leaf;
  for (Range range : view.free_nodes.ranges())
    while (range.size() > 0) {
      if (range.first >= group_end) {
        for (; range.first >= cluster_first + cluster->nodes; ++cluster)
          cluster_first += cluster->nodes;
        const int places = platform::nodes_per_group(*cluster);
        const int per_group = places > 0 ? places : cluster->nodes;
        const int first = range.first - (range.first - cluster_first) % per_group;
        group_end = std::min(first + per_group, cluster_first + cluster->nodes);
        group = groups.size();
        if (places == 0 && !cluster->leaf_switch.empty())
          group = by_leaf.try_emplace(cluster->leaf_switch, group).first->second;
        if (group == groups.size())
          groups.push_back(empty_group(*cluster, first));
      }
      const Range piece{range.first, std::min(range.last, group_end - 1)};
      groups[group].ranges.push_back(piece);
      groups[group].size += piece.size();
      range.first = piece.last + 1;
    }
  return groups;
}

void Picks::take(const FreeGroup& group, Range bounds)
{
  auto range = std::ranges::lower_bound(group.ranges, bounds.first, {}, &Range::last);
  for (; missing_ > 0 && range != group.ranges.end() && range->first <= bounds.last; ++range) {
    const int first = std::max(range->first, bounds.first);
    ranges_.push_back({first, std::min({range->last, bounds.last, first + missing_ - 1})});
    missing_ -= ranges_.back().size();
  }
}

NodeSet Picks::finish()
{
  // In rising order, each is added at the end.
  std::ranges::sort(ranges_, {}, &Range::first);
  NodeSet nodes;
  for (const Range range : ranges_)
    nodes.add(NodeSet::range(range.first, range.last));
  return nodes;
}

int Urn::draw(Random& random)
{
  const auto at = [&](int index) -> int& { return moved_.try_emplace(index, index).first->second; };
  const int drawn = random.below(left_);
  const int last = at(--left_);
  return std::exchange(at(drawn), last);
}

} // namespace clustersim::schedule
