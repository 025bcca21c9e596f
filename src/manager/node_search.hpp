#pragma once

#include "manager/demand.hpp"
#include "manager/occupancy.hpp"

#include <optional>

namespace clustersim::manager {

/// Finds the best place for a job among what an Occupancy leaves.
class NodeSearch {
public:
  /// All must outlive this object. `gate` is null without a cap, and `drowsy` if no node sleeps.
  explicit NodeSearch(const NodeKinds& kinds, const power::PowerGate* gate = nullptr, const NodeSet* drowsy = nullptr)
      : kinds_(&kinds), gate_(gate), drowsy_(drowsy)
  {
  }

  /// The best place that `accepts` agrees to, of the few that are worth asking about.
  std::optional<Offer> find(const Demand& demand, const Occupancy& occupancy, const Accepts& accepts,
                            const Kept* kept = nullptr) const;
  /// What it would hold on just these nodes; nothing if they lack the room.
  std::optional<Allocation> fit_on(const Demand& demand, const Occupancy& occupancy, const NodeSet& nodes) const;
  /// On those of `nodes` where it needs the least power, if they are idle.
  Allocation thriftiest(const Demand& demand, const NodeSet& nodes) const;

private:
  std::optional<Offer> find_whole(const Demand& demand, const Occupancy& occupancy, const Accepts& accepts,
                                  const Kept* kept) const;
  std::optional<Offer> find_parts(const Demand& demand, const Occupancy& occupancy, const Accepts& accepts,
                                  const Kept* kept) const;
  /// The nodes that it may not share.
  NodeSet off_limits(const Demand& demand, const Kept* kept) const;
  NodeSet available(const Demand& demand, const NodeSet& free, const Kept* kept) const;
  NodeSet preferred(NodeSet nodes, int count) const;

  const NodeKinds* kinds_;
  const power::PowerGate* gate_;
  const NodeSet* drowsy_;
};

} // namespace clustersim::manager
