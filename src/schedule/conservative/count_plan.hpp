#pragma once

#include "schedule/conservative/availability.hpp"

namespace clustersim::schedule {

/// How many nodes, or equal parts of nodes, a plan leaves free in each pool. A pool is a set of nodes that some jobs
/// are kept to, and the first is the machine. A job that is planned in one counts in those that contain it too.
class CountPlan {
public:
  using Slot = Availability::Slot;

  CountPlan(int nodes, std::int64_t parts_per_node);

  /// The pool of just these nodes or, if there are too many pools, the least that has them.
  std::optional<std::size_t> pool_of(const NodeSet& nodes) const;
  /// The plan must then be cleared.
  std::size_t add_pool(const NodeSet& nodes);
  /// Forgets all jobs, and keeps out `down` for ever and the nodes of `windows`, which come by their beginning.
  void clear(Seconds now, const NodeSet& down, std::span<const Outage> windows);
  void advance_to(Seconds now);

  /// As `Availability::earliest`.
  Seconds earliest(std::size_t pool, std::int64_t parts, Seconds duration, Seconds held_from, Seconds from) const;
  /// `sign` is 1 to take the slot, and -1 to give it back.
  void change(std::size_t pool, Slot slot, int sign);
  /// The same for a job that has these nodes. Those that are drained count as down, and not again for the job.
  void change(const NodeSet& nodes, Slot slot, int sign);

private:
  struct Pool {
    NodeSet nodes;
    Availability free;
    std::vector<std::size_t> counted_in; ///< Itself, and those that contain it.
  };

  std::int64_t parts_per_node_;
  std::vector<Pool> pools_;
  NodeSet down_;
};

} // namespace clustersim::schedule
