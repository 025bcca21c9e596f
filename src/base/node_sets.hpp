#pragma once

#include <clustersim/node_set.hpp>

namespace clustersim {

inline NodeSet without(NodeSet nodes, const NodeSet& others)
{
  nodes.remove(others);
  return nodes;
}

inline NodeSet intersection(const NodeSet& one, const NodeSet& other)
{
  return without(one, without(one, other));
}

/// The set must not be empty.
inline int first_of(const NodeSet& nodes)
{
  return nodes.ranges().front().first;
}

} // namespace clustersim
