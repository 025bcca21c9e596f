#include "workload/sizing.hpp"

#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clustersim {

int nodes_for_gpus(int gpus, int per_node)
{
  return gpus > 0 && per_node > 0 ? (gpus - 1) / per_node + 1 : 1;
}

int most_gpus_per_node(const Platform& platform)
{
  return platform.clusters.empty() ? 0 : std::ranges::max_element(platform.clusters, {}, &Cluster::gpus)->gpus;
}

NodeSet nodes_with_gpus(const Platform& platform, int at_least)
{
  NodeSet nodes;
  int first = 0;
  for (const Cluster& cluster : platform.clusters) {
    if (cluster.gpus >= at_least)
      nodes.add(NodeSet::range(first, first + cluster.nodes - 1));
    first += cluster.nodes;
  }
  return nodes;
}

void resolve_sizes(Workload& workload, const Platform& platform)
{
  const int gpus = most_gpus_per_node(platform);
  for (Job& job : workload.jobs)
    if (job.nodes == 0 && job.cores == 0)
      job.nodes = nodes_for_gpus(job.gpus, gpus);
  const auto is_in_cores = [](const Job& job) { return job.nodes == 0 && job.cores > 0; };
  const std::size_t count = std::ranges::count_if(workload.jobs, is_in_cores);
  if (count == 0)
    return;
  const auto [fewest, most] = std::ranges::minmax_element(platform.clusters, {}, &Cluster::cores);
  if (platform.clusters.empty() || fewest->cores < 1)
    throw InputError("the platform needs nodes of at least one core to run jobs whose sizes are in cores");
  const int cores = fewest->cores;
  for (Job& job : workload.jobs)
    if (is_in_cores(job))
      job.nodes = std::max((job.cores - 1) / cores + 1, nodes_for_gpus(job.gpus, gpus));
  workload.cores_per_node = cores;
  if (most->cores == 1)
    return;
  const std::string source = most->cores == cores
                                 ? "as on the platform"
                                 : fmt::format("the fewest on the platform, whose nodes have up to {}", most->cores);
  workload.warnings.push_back(fmt::format(
      "the trace does not say how many of its processors make a node, so {} sized at {} per node, {}; if the trace "
      "counts nodes, give --procs-per-node 1",
      count_of(count, "job") + (count == 1 ? " was" : " were"), count_of(cores, "core"), source));
}

} // namespace clustersim
