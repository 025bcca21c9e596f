#pragma once

#include <clustersim/outage.hpp>
#include <clustersim/platform.hpp>

#include <map>
#include <span>

namespace clustersim::schedule {

/// Which nodes a plan leaves free at each time to come, for machines on which it is not enough to count them.
class NodePlan {
public:
  explicit NodePlan(const Platform& platform);

  /// Forgets the past.
  void advance_to(Seconds now);
  /// The first time at which `count` of the `suitable` nodes stay free for `duration`, and which: the lowest, and those
  /// with GPUs last.
  std::pair<Seconds, NodeSet> earliest(const NodeSet& suitable, int count, Seconds duration) const;
  void take(Seconds start, Seconds end, const NodeSet& nodes) { change(start, end, nodes, &NodeSet::remove); }
  void give_back(Seconds start, Seconds end, const NodeSet& nodes);
  /// Keeps nodes out of a new plan: `down` for ever, and those of `windows`, which come by their beginning.
  void close(NodeSet down, std::span<const Outage> windows);

private:
  void change(Seconds start, Seconds end, const NodeSet& nodes, void (NodeSet::*apply)(const NodeSet&));

  std::map<Seconds, NodeSet> free_; ///< From each time until the next.
  NodeSet gpu_nodes_;
  NodeSet down_;
  std::vector<Outage> windows_;
};

} // namespace clustersim::schedule
