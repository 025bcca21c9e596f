#pragma once

#include <clustersim/placement.hpp>
#include <clustersim/random.hpp>

#include <climits>
#include <span>
#include <unordered_map>

// What the placements that know of groups and routers share. A cluster that is neither a Dragonfly nor a Dragonfly+ is
// one group, together with the other clusters on its leaf switch. Its nodes each have their own router.
namespace clustersim::schedule {

/// The free nodes of one group.
struct FreeGroup {
  int first_node = 0;                     ///< Of the group, free or not.
  int nodes_per_router = 1;               ///< Routers that share their nodes count as one.
  std::span<const int> leaf_pattern = {}; ///< Of a Dragonfly+ whose nodes do not fill the leaves in order.
  int size = 0;
  std::vector<NodeSet::Range> ranges; ///< In rising order.
};

/// The groups that have a free node, in order.
std::vector<FreeGroup> free_groups(const PlacementView& view);

/// The nodes of one job, as they are chosen.
class Picks {
public:
  explicit Picks(int wanted) : missing_(wanted) {}

  int missing() const { return missing_; }
  /// The group's lowest free nodes within `bounds`, up to as many as are missing.
  void take(const FreeGroup& group, NodeSet::Range bounds = {0, INT_MAX});
  NodeSet finish();

private:
  int missing_;
  std::vector<NodeSet::Range> ranges_;
};

/// The numbers below `count` in random order. Cost follows the draws, not the count.
class Urn {
public:
  explicit Urn(int count) : left_(count) {}

  int draw(Random& random);

private:
  int left_;
  std::unordered_map<int, int> moved_; ///< Fisher and Yates's array, where it differs from the index.
};

} // namespace clustersim::schedule
