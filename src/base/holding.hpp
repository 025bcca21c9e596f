#pragma once

#include <clustersim/node_set.hpp>

namespace clustersim {

/// What a job is given.
struct Holding {
  NodeSet nodes;
  int cores = 0; ///< Above 0 if it shares its one node with other jobs: so many of the node's cores,
  int gpus = 0;  ///< and of its GPUs.

  bool is_shared() const { return cores > 0; }
};

} // namespace clustersim
