#include "platform/dragonfly.hpp"

#include "platform/dragonfly_plus.hpp"

#include <algorithm>
#include <unordered_set>

namespace clustersim::platform {

int nodes_per_group(const Cluster& cluster)
{
  if (cluster.dragonfly)
    return nodes_per_group(*cluster.dragonfly);
  const auto* const plus = graph_as<DragonflyPlus>(cluster);
  return plus != nullptr ? plus->nodes_per_group() : 0;
}

int groups_spanned(const Platform& platform, const NodeSet& nodes)
{
  int groups = 0;
  int first = 0;
  std::unordered_set<Label> leaves;
  const bool has_leaves =
      std::ranges::any_of(platform.clusters, [](const Cluster& cluster) { return !cluster.leaf_switch.empty(); });
  for (const Cluster& cluster : platform.clusters) {
    if (const int size = nodes_per_group(cluster); size > 0) {
      int uncounted = 0;
      for (const NodeSet::Range range : nodes.ranges()) {
        if (range.last < first || range.first >= first + cluster.nodes)
          continue;
        const int after = std::min(range.last - first, cluster.nodes - 1) / size + 1;
        groups += after - std::max(uncounted, std::max(range.first - first, 0) / size);
        uncounted = after;
      }
    } else if (has_leaves) {
      const auto& ranges = nodes.ranges();
      const auto range = std::ranges::lower_bound(ranges, first, {}, &NodeSet::Range::last);
      if (range != ranges.end() && range->first < first + cluster.nodes &&
          (cluster.leaf_switch.empty() || leaves.insert(cluster.leaf_switch).second))
        ++groups;
    }
    first += cluster.nodes;
  }
  return groups;
}

} // namespace clustersim::platform
