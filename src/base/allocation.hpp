#pragma once

#include <clustersim/job.hpp>
#include <clustersim/node_set.hpp>

#include <algorithm>

namespace clustersim::inline base {

/// What a job is given.
struct Allocation {
  NodeSet nodes;
  std::vector<NodePart> parts = {}; ///< Of each of `nodes` in order, if it shares them with other jobs.

  bool is_shared() const { return !parts.empty(); }
  NodePart total() const
  {
    NodePart sum;
    for (const NodePart& part : parts)
      sum = {sum.cores + part.cores, sum.gpus + part.gpus, sum.memory + part.memory};
    return sum;
  }
  /// Calls `visit(node, part)`, if it is shared.
  void for_each_part(const auto& visit) const
  {
    auto part = parts.begin();
    for (const NodeSet::Range range : nodes.ranges())
      for (int node = range.first; node <= range.last && part != parts.end(); ++node)
        visit(node, *part++);
  }
};

/// Both have `cores` and `gpus`. A job that holds all GPUs of a node keeps others off it as much as one that holds all
/// cores.
double share_of_node(const auto& held, const auto& node)
{
  return std::max(1.0 * held.cores / node.cores, node.gpus > 0 ? 1.0 * held.gpus / node.gpus : 0);
}

} // namespace clustersim::inline base
