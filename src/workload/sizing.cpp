#include "workload/sizing.hpp"

#include "base/node_sets.hpp"
#include "base/text.hpp"
#include "workload/constraint.hpp"
#include "workload/trace_builder.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::workload {
namespace {

constexpr std::string_view at_most_processors = "processors at most, with nothing to say how many make a node";

/// Sizes that come near a machine's nodes and never pass them are more likely nodes than cores.
void refuse_likely_nodes(const Workload& workload, std::string_view whose, std::size_t nodes, std::size_t cores)
{
  constexpr std::size_t fewest_jobs = 20; // A handful of jobs that each fit on a node is a test case.
  const auto found = std::ranges::find(workload.oddities, at_most_processors, &Oddity::what);
  if (found == workload.oddities.end() || found->count > nodes || 4 * found->count <= nodes ||
      (found->count <= cores && workload.jobs.size() + workload.unselected < fewest_jobs))
    return;
  throw InputError(fmt::format(
      "{}: the trace does not say how many of its processors make a node, and its sizes reach {} but never pass the "
      "{} {}; give --procs-per-node 1 if it counts nodes, or --procs-per-node {} if it counts cores",
      workload.name, with_commas(found->count), whose, count_of(nodes, "node"), cores));
}

/// How many nodes have each number of cores, the largest first.
using NodesByCores = std::map<int, int, std::greater<>>;

bool has_what_it_asks(const Cluster& cluster, const Job& job)
{
  return (job.gpus == 0 || cluster.gpus > 0) && (job.gpu_type.empty() || cluster.gpu_types.contains(job.gpu_type)) &&
         meets_constraint(cluster.features, job.constraint.text());
}

/// What the nodes have on which a job may run.
struct Usable {
  NodesByCores counts;
  int most_gpus = 0;
};

/// If there are none, those that it could use without its requests, so that it is rejected for them.
Usable usable_nodes(const Platform& platform, const Site& site, const Job& job)
{
  const auto partition = job.partition.empty() ? std::ranges::find(site.partitions, true, &Partition::is_default)
                                               : std::ranges::find(site.partitions, job.partition, &Partition::name);
  Usable suited;
  Usable all;
  for (int first = 0; const Cluster& cluster : platform.clusters) {
    const NodeSet nodes = NodeSet::range(first, first + cluster.nodes - 1);
    const bool has_all = partition == site.partitions.end() || partition->nodes.empty();
    const int count = has_all ? cluster.nodes : intersection(nodes, partition->nodes).size();
    all.counts[cluster.cores] += count;
    all.most_gpus = std::max(all.most_gpus, cluster.gpus);
    if (count > 0 && has_what_it_asks(cluster, job)) {
      suited.counts[cluster.cores] += count;
      suited.most_gpus = std::max(suited.most_gpus, cluster.gpus);
    }
    first += cluster.nodes;
  }
  return suited.counts.empty() ? all : suited;
}

int nodes_for_cores(int cores, const NodesByCores& counts)
{
  int left = cores;
  int taken = 0;
  for (const auto& [per_node, count] : counts) {
    const int needed = (left - 1) / per_node + 1;
    if (needed <= count)
      return taken + needed;
    left -= per_node * count;
    taken += count;
  }
  return (cores - 1) / counts.rbegin()->first + 1; // More than there are.
}

} // namespace

std::optional<Oddity> processors_without_nodes(TraceBuilder& jobs, int machine_processors)
{
  Oddity largest{std::string(at_most_processors)};
  for (JobIndex index = 0; index < jobs.size(); ++index)
    if (const std::size_t cores = jobs[index].cores; jobs[index].nodes == 0 && cores > largest.count) {
      largest.count = cores;
      largest.first_line = jobs.line_of(index);
    }
  if (largest.count == 0)
    return std::nullopt;
  largest.count = std::max<std::size_t>(largest.count, machine_processors);
  return largest;
}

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

void resolve_sizes(Workload& workload, const Platform& platform, const Site& site)
{
  std::map<std::tuple<Label, Label, Label, bool>, Usable> known;
  const auto usable_by = [&](const Job& job) -> const Usable& {
    const auto [entry, is_new] = known.try_emplace({job.partition, job.constraint, job.gpu_type, job.gpus > 0});
    if (is_new)
      entry->second = usable_nodes(platform, site, job);
    return entry->second;
  };
  for (Job& job : workload.jobs)
    if (job.nodes == 0 && job.cores == 0)
      job.nodes = nodes_for_gpus(job.gpus, usable_by(job).most_gpus);
  const auto is_in_cores = [](const Job& job) { return job.nodes == 0 && job.cores > 0; };
  const std::size_t count = std::ranges::count_if(workload.jobs, is_in_cores);
  if (count == 0)
    return;
  const auto [fewest, most] = std::ranges::minmax_element(platform.clusters, {}, &Cluster::cores);
  if (platform.clusters.empty() || fewest->cores < 1)
    throw InputError("the platform needs nodes of at least one core to run jobs whose sizes are in cores");
  const int cores = fewest->cores;
  if (cores > 1) {
    refuse_likely_nodes(workload, "platform's", platform.node_count(), cores);
    refuse_likely_nodes(workload, "header's", std::max(workload.machine_nodes, 0), cores);
  }
  for (Job& job : workload.jobs) {
    if (!is_in_cores(job))
      continue;
    const Usable& usable = usable_by(job);
    job.nodes = std::max(nodes_for_cores(job.cores, usable.counts), nodes_for_gpus(job.gpus, usable.most_gpus));
    job.is_sized_in_cores = job.gpus == 0;
  }
  workload.cores_per_node = cores;
  if (most->cores == 1)
    return;
  const std::string source = most->cores == cores
                                 ? "as on the platform"
                                 : fmt::format("or up to {} on the platform's larger nodes", most->cores);
  workload.warnings.push_back(
      {"value-assumed",
       "{what:-}the trace does not say how many of its processors make a node, so {count:#job} {verb} sized at "
       "{cores:#core} per node, {source}; if the trace counts nodes, give --procs-per-node 1",
       "procs-per-node", count, count == 1 ? "was" : "were", cores, source});
}

} // namespace clustersim::workload
