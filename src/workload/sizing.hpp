#pragma once

#include <clustersim/platform.hpp>
#include <clustersim/workload.hpp>

namespace clustersim {

/// Gives every job whose size is known only in cores the nodes that hold them on `platform`. Adds a warning unless
/// every node has one core, because many traces count nodes and call them processors.
void resolve_sizes(Workload& workload, const Platform& platform);

int most_gpus_per_node(const Platform& platform);
/// At least one.
int nodes_for_gpus(int gpus, int per_node);

} // namespace clustersim
