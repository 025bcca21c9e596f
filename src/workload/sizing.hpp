#pragma once

#include <clustersim/node_set.hpp>
#include <clustersim/platform.hpp>
#include <clustersim/site.hpp>
#include <clustersim/workload.hpp>

#include <span>

namespace clustersim::workload {

class TraceBuilder;

/// For a trace that counts "processors" and does not say how many make a node: the oddity by which `resolve_sizes`
/// knows the largest size of the whole trace, whatever is selected. `machine_processors` is from its header, or 0.
std::optional<Oddity> processors_without_nodes(TraceBuilder& jobs, int machine_processors = 0);

/// Gives every job whose size is known only in cores the fewest nodes that hold them, of those that it may use. Adds a
/// warning unless every node has one core, because many traces count nodes and call them processors. Throws InputError
/// if the sizes suggest that this one does.
void resolve_sizes(Workload& workload, const Platform& platform, const Site& site = {});

/// The work that jobs offer. Over nodes x the span of submissions, it is the offered load.
inline double node_seconds_of(std::span<const Job> jobs)
{
  double sum = 0;
  for (const Job& job : jobs)
    sum += job.nodes * job.runtime;
  return sum;
}

int most_gpus_per_node(const Platform& platform);
NodeSet nodes_with_gpus(const Platform& platform, int at_least);
/// At least one.
int nodes_for_gpus(int gpus, int per_node);

} // namespace clustersim::workload
