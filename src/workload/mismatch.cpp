#include "workload/mismatch.hpp"

#include "base/text.hpp"
#include "workload/background.hpp"
#include "workload/csv/columns.hpp"
#include "workload/sizing.hpp"

#include <algorithm>

namespace clustersim::workload {
namespace {

Diagnostic jobs_too_large(const std::vector<Job>& jobs, int nodes)
{
  const std::size_t count = std::ranges::count_if(jobs, [&](const Job& job) { return job.nodes > nodes; });
  if (count == 0)
    return {};
  const Job& largest = *std::ranges::max_element(jobs, {}, &Job::nodes);
  return {"jobs-too-large",
          "{prefix}{jobs:#job} rejected as larger than the machine's {nodes:#node} (job {job:'} asks for "
          "{largest:#}); if the trace counts processors, --procs-per-node says how many make a node",
          count == jobs.size() ? "no job can run: " : "",
          count,
          nodes,
          largest.id,
          largest.nodes};
}

/// The cores and GPUs of a node that jobs can take parts of; 0 for what is not shared.
struct Parts {
  double cores = 0;
  double gpus = 0;

  double size_of(const Job& job) const
  {
    const double share = std::max(cores > 0 ? job.cores / cores : 0, gpus > 0 ? job.gpus / gpus : 0);
    return share > 0 ? std::min<double>(share, job.nodes) : job.nodes;
  }
};

Diagnostic unlikely_load(const Workload& workload, int nodes, Parts parts)
{
  constexpr std::size_t fewest_jobs = 20; // A handful is a test case, which has no load to speak of.
  const auto [first, last] = std::ranges::minmax_element(workload.jobs, {}, &Job::submit);
  double node_seconds = 0;
  for (const Job& job : workload.jobs)
    node_seconds +=
        job.nodes <= nodes && job.runtime < endless ? parts.size_of(job) * std::min(job.runtime, job.walltime) : 0;
  if (workload.jobs.size() < fewest_jobs || first->submit == last->submit || node_seconds == 0)
    return {};
  const double load = node_seconds / nodes / (last->submit - first->submit);
  if (0.05 <= load && load <= 1)
    return {};
  const bool other_size = workload.machine_nodes > 0 && workload.machine_nodes != nodes;
  return {"unlikely-load",
          "the offered load is {percent:.1f}% of the platform's {nodes:#node}{own_machine}, so {consequence}; check "
          "the platform and --procs-per-node",
          100 * load,
          nodes,
          other_size ? " (the trace's own machine has " + with_commas(workload.machine_nodes) + ")" : "",
          load > 1 ? "waits grow with the length of the trace" : "hardly any job will wait unless jobs are slowed"};
}

Diagnostic inflated_by_whole_nodes(const Workload& workload)
{
  // Where the trace gives both nodes and cores, its fullest node shows how many cores a node has.
  int cores_per_node = workload.cores_per_node;
  double used = 0;
  double held = 0;
  for (const Job& job : workload.jobs) {
    if (job.cores == 0)
      continue;
    cores_per_node = std::max(cores_per_node, (job.cores - 1) / job.nodes + 1);
    if (job.runtime >= endless)
      continue;
    used += job.cores * job.runtime;
    held += job.nodes * job.runtime;
  }
  if (held * cores_per_node <= 1.1 * used)
    return {};
  return {"load-inflated",
          "rounding jobs up to whole nodes of {cores:#core} inflates the load by {percent:.0f}%; {advice}",
          cores_per_node, 100 * (held * cores_per_node / used - 1), "--share-nodes lets jobs share them"};
}

Diagnostic no_gpus(const std::vector<Job>& jobs, int gpus_per_node)
{
  const std::size_t count = gpus_per_node > 0 ? 0 : std::ranges::count_if(jobs, &Job::gpus);
  if (count == 0)
    return {};
  return {"request-exceeds-node",
          "{resource:-}{jobs:#job} asked for more GPUs per node than the platform's 0; only nodes are counted, so "
          "they still run",
          "gpus", count};
}

/// The readers and `select_jobs` note the GPUs of the whole trace, so this does not depend on the selection.
Diagnostic untracked_gpus(const Workload& workload, int gpus_per_node)
{
  if (gpus_per_node == 0 || workload.has_gpu_jobs || !is_slurm_export(workload) ||
      std::ranges::any_of(workload.jobs, [](const Job& job) { return job.gpus_known || job.gpus > 0; }))
    return {};
  return {"value-assumed",
          "{what:-}the platform's nodes have GPUs, but this export cannot show GPUs: no record lists one, so no job "
          "waits for a GPU; Slurm records them only with AccountingStorageTRES=gres/gpu in slurm.conf, and sacct "
          "prints them in AllocTRES",
          "gpus"};
}

/// Where all nodes have the same cores they decide nothing, since a trace may count hardware threads.
Diagnostic too_few_cores(const Workload& workload, const Platform& platform)
{
  const auto [fewest, most] = std::ranges::minmax_element(platform.clusters, {}, &Cluster::cores);
  const std::int64_t cores = most->cores;
  if (workload.cores_per_node > 0 || cores == 1 || fewest->cores < cores)
    return {};
  const std::size_t count =
      std::ranges::count_if(workload.jobs, [&](const Job& job) { return job.cores > job.nodes * cores; });
  if (count == 0)
    return {};
  return {"request-exceeds-node",
          "{resource:-}{jobs:#job} asked for more cores per node than the platform's {cores}, and still run on whole "
          "nodes; if the trace counts hardware threads, give --procs-per-node",
          "cores", count, cores};
}

} // namespace

bool is_slurm_export(const Workload& workload)
{
  const auto lists_resources = [](const Fields::Name& name) {
    const auto match = csv::columns().match(name.text);
    return match && match->column == csv::tres;
  };
  return workload.format == TraceFormat::sacct || workload.format == TraceFormat::sacct_json ||
         workload.format == TraceFormat::slurm_db ||
         std::ranges::any_of(workload.jobs.front().fields.names(), lists_resources);
}

std::vector<Diagnostic> mismatch_warnings(const Workload& workload, const Platform& platform, bool shares_nodes)
{
  if (workload.jobs.empty())
    return {Diagnostic("input-doubtful", "the {what} has no job to run", "workload")};
  const int gpus = most_gpus_per_node(platform);
  const int cores = std::ranges::max_element(platform.clusters, {}, &Cluster::cores)->cores;
  Parts parts;
  if (shares_nodes && cores > 1)
    parts = {1.0 * (workload.cores_per_node > 0 ? workload.cores_per_node : cores), 1.0 * gpus};
  const int nodes = platform.node_count() - static_cast<int>(platform.storage.targets.size());
  std::vector<Diagnostic> warnings{jobs_too_large(workload.jobs, nodes),
                                   unlikely_load(workload, nodes, parts),
                                   shares_nodes ? Diagnostic() : inflated_by_whole_nodes(workload),
                                   no_gpus(workload.jobs, gpus),
                                   untracked_gpus(workload, gpus),
                                   too_few_cores(workload, platform)};
  std::erase(warnings, Diagnostic());
  return warnings;
}

} // namespace clustersim::workload
