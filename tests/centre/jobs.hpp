// Small machines and jobs for the tests of this folder.
#pragma once

#include "support/files.hpp"
#include "support/jobs.hpp"

namespace clustersim::test {

/// The fields of a job that these tests set. A walltime of 0 stands for the runtime.
struct Ask {
  Seconds submit = 0;
  Seconds runtime = 100;
  Seconds walltime = 0;
  int nodes = 1;
  int cores = 0;
  int gpus = 0;
  Bytes memory = 0;
  Label user = {};
  Label account = {};
  Label partition = {};
  Label qos = {};
  Label constraint = {};
  Label gpu_type = {};
  Label reservation = {};
};

inline Workload asking(const std::vector<Ask>& asks)
{
  Workload workload;
  for (const Ask& ask : asks) {
    Job& job = workload.jobs.emplace_back();
    job.id = std::to_string(workload.jobs.size());
    std::tie(job.submit, job.runtime, job.walltime) =
        std::tuple(ask.submit, ask.runtime, ask.walltime > 0 ? ask.walltime : ask.runtime);
    std::tie(job.nodes, job.cores, job.gpus, job.memory) = std::tie(ask.nodes, ask.cores, ask.gpus, ask.memory);
    std::tie(job.user, job.account, job.partition, job.qos) = std::tie(ask.user, ask.account, ask.partition, ask.qos);
    std::tie(job.constraint, job.gpu_type, job.reservation) = std::tie(ask.constraint, ask.gpu_type, ask.reservation);
  }
  return workload;
}

/// Slurm without the delays between its passes, so that starts can be worked out by hand. A job that waits for an end
/// starts at that instant.
inline constexpr const char* prompt_slurm =
    "slurm:batch_sched_delay=0,Epilog=yes,bf_interval=1,bf_resolution=1,requeue_delay=0";

inline Results under(const std::string& site, const Platform& platform, const Workload& workload,
                     const std::string& scheduler = prompt_slurm)
{
  return simulate(platform, workload,
                  {.scheduler = scheduler, .site = read_site(Scratch().write("site.json", site), platform)});
}

using Starts = std::vector<Seconds>;

} // namespace clustersim::test
