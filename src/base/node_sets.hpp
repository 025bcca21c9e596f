#pragma once

#include <clustersim/node_set.hpp>

#include <algorithm>

namespace clustersim::inline base {

inline NodeSet without(NodeSet nodes, const NodeSet& others)
{
  nodes.remove(others);
  return nodes;
}

inline NodeSet intersection(const NodeSet& one, const NodeSet& other)
{
  const bool is_simpler = one.ranges().size() <= other.ranges().size();
  const NodeSet& simple = is_simpler ? one : other;
  const NodeSet& intricate = is_simpler ? other : one;
  if (intricate.ranges().size() <= 8 || simple.ranges().size() >= 8)
    return without(simple, without(simple, intricate));
  // As with a partition and the free nodes: a few cuts in place, and no walk through the many ranges.
  return without(intricate, without(NodeSet::range(0, intricate.ranges().back().last), simple));
}

inline bool overlap(const NodeSet& one, const NodeSet& other)
{
  const bool is_simpler = one.ranges().size() <= other.ranges().size();
  const auto many = (is_simpler ? other : one).ranges();
  return std::ranges::any_of((is_simpler ? one : other).ranges(), [&](NodeSet::Range range) {
    const auto reaching = std::ranges::lower_bound(many, range.first, {}, &NodeSet::Range::last);
    return reaching != many.end() && reaching->first <= range.last;
  });
}

/// The set must not be empty.
inline int first_of(const NodeSet& nodes)
{
  return nodes.ranges().front().first;
}

} // namespace clustersim::inline base
