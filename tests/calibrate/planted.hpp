#pragma once

#include "support/jobs.hpp"

#include <clustersim/random.hpp>

#include <cmath>

namespace clustersim::test {

inline constexpr int planted_nodes = 32;

/// Jobs of six users, which come in bursts and offer about half of what the machine can do. Their recorded waits are
/// those of the slurm scheduler under `truth`.
inline Workload planted_trace(Options truth, int jobs = 1200, int largest_burst = 12)
{
  Random random(7, "planted");
  const Seconds mean_gap = 1850.0 * (1 + largest_burst);
  Workload workload{.name = "planted"};
  for (Seconds time = 0; std::ssize(workload.jobs) < jobs; time += std::round(random.exponential(mean_gap))) {
    const std::string user = "u" + std::to_string(random.below(6));
    for (int left = 1 + random.below(largest_burst); left > 0 && std::ssize(workload.jobs) < jobs; --left) {
      Job& job = workload.jobs.emplace_back();
      job.id = std::to_string(workload.jobs.size());
      job.submit = ++time;
      job.nodes = 1 << random.below(5);
      job.runtime = 600 + random.below(14'400);
      job.walltime = job.runtime + 600;
      job.user = user;
    }
  }
  truth.scheduler = "slurm";
  const Results results = simulate(machine_of(planted_nodes), workload, truth);
  for (std::size_t job = 0; job < workload.jobs.size(); ++job)
    workload.jobs[job].recorded_wait = results.jobs[job].wait();
  return workload;
}

inline Options two_jobs_per_user()
{
  return {.site = {.limits = {{.running_jobs = 2, .per_user = true}}}};
}

/// The whole machine for 13 hours of each week's third day, of which three whole slots of 4 hours can be seen. Outages
/// show only where several users wait, so use this with single jobs and not with bursts.
inline Options weekly_maintenance()
{
  Options options;
  for (int week = 0; week < 20; ++week) {
    const Seconds begin = (7 * week + 2) * 86'400.0;
    options.failures.events.outages.push_back(
        {Outage::Kind::maintenance, begin, begin + 13 * 3600, NodeSet::range(0, planted_nodes - 1)});
  }
  return options;
}

} // namespace clustersim::test
