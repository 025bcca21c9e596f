#pragma once

#include <clustersim/node_set.hpp>
#include <clustersim/platform.hpp>
#include <clustersim/workload.hpp>

namespace clustersim {

/// Gives every job whose size is known only in cores the nodes that hold them on `platform`. Adds a warning unless
/// every node has one core, because many traces count nodes and call them processors.
void resolve_sizes(Workload& workload, const Platform& platform);

/// A `gpus` of 0 may also mean that the trace does not say, so a table's cell of 0 is kept as a field.
inline bool says_no_gpus(const JobRequest& job)
{
  return job.gpus == 0 && job.fields["gpus"] == "0";
}

int most_gpus_per_node(const Platform& platform);
NodeSet nodes_with_gpus(const Platform& platform, int at_least);
/// At least one.
int nodes_for_gpus(int gpus, int per_node);

} // namespace clustersim
