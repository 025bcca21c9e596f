#pragma once

#include "base/node_sets.hpp"
#include "manager/node_kinds.hpp"

#include <climits>
#include <functional>

namespace clustersim::manager {

/// A job and the nodes that it may have. It lasts until another job is pinned.
struct Demand {
  const Job& job;
  const Suited& suited; ///< If it spreads evenly,
  const Suited* partly; ///< and if it need not; null if it must.
  const NodeSet* pin;
  NodeSet avoided = {};     ///< For outages, or at the scheduler's word.
  int most_nodes = INT_MAX; ///< For `Allocator::is_enough`, if it may widen.

  const Suited& usable() const { return partly != nullptr ? *partly : suited; }
  /// Whether it may take more nodes than `job.nodes`.
  bool may_widen() const { return partly != nullptr && job.is_sized_in_cores; }
  NodeSet suitable_among(const NodeSet& nodes) const { return allowed_among(nodes, usable()); }
  NodeSet allowed_among(const NodeSet& nodes, const Suited& kinds) const
  {
    NodeSet allowed = pin != nullptr ? intersection(*pin, nodes) : nodes;
    if (!avoided.empty())
      allowed.remove(avoided);
    return kinds.is_all ? allowed : intersection(allowed, kinds.nodes);
  }
};

/// A way to start a job.
struct Offer {
  Allocation allocation;
  NodeSet choice = {}; ///< The free nodes among which a placement may choose others; empty if it has no say.
};

/// Nodes of which a job may take no more than `extra`, and no part unless that is positive.
struct Kept {
  NodeSet nodes;
  int extra = 0;
};

using Accepts = std::function<bool(const Allocation&)>;

} // namespace clustersim::manager
