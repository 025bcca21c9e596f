#pragma once

#include "schedule/slurm/node_mask.hpp"

#include <clustersim/scheduler.hpp>

#include <array>

namespace clustersim::schedule::slurm {

/// Cores, GPUs and whole MiB of memory, which compare many nodes at a time.
using Load = std::array<std::int32_t, 3>;

/// Rounds memory down, so that a forecast never lacks the room that a start would find.
inline Load load_of(const NodePart& part)
{
  return {part.cores, part.gpus, static_cast<std::int32_t>(std::min(part.memory / 0x1p20, 0x1p30))};
}

/// What a waiting job needs of the nodes of a region.
struct NodeNeed {
  /// Some nodes of one kind, and the most that other jobs may hold of one that is to have room for it.
  struct Run {
    NodeSet::Range nodes;
    Load most;
  };

  std::size_t partition;
  int nodes;
  Seconds length;
  JobClass kind;
  std::size_t likeness; ///< The same for the jobs of one shape that see the same running jobs.
  NodeMask suitable;
  std::vector<Run> runs; ///< Empty unless nodes are shared.
};

} // namespace clustersim::schedule::slurm
