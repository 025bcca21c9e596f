#include "workload/requeued_runs.hpp"

#include "workload/accounting/slurm_job.hpp"

#include <algorithm>
#include <unordered_map>

namespace clustersim::workload {

void join_requeued_runs(Workload& workload)
{
  std::vector<Job>& jobs = workload.jobs;
  std::unordered_map<std::string, std::size_t> cut_short; // By the id without "#2".
  std::unordered_map<std::size_t, Seconds> time_run;      // Before its latest run, which is no wait.
  std::vector<bool> is_joined(jobs.size());
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const std::string id = jobs[index].id.substr(0, jobs[index].id.find('#'));
    std::size_t place = index;
    if (const auto earlier = cut_short.extract(id); earlier && jobs[earlier.mapped()].user == jobs[index].user) {
      place = earlier.mapped();
      const Job& first = jobs[place];
      Job whole = std::move(jobs[index]);
      time_run[place] += first.runtime;
      if (whole.recorded_wait)
        *whole.recorded_wait = std::max(whole.submit + *whole.recorded_wait - first.submit - time_run[place], 0.0);
      whole.id = first.id;
      whole.submit = first.submit;
      whole.held = first.held;
      jobs[place] = std::move(whole);
      is_joined[index] = true;
    }
    if (accounting::state_word(jobs[place].field("state")) == "PREEMPTED")
      cut_short[id] = place;
  }
  const std::size_t joined = std::erase_if(jobs, [&](const Job& job) { return is_joined[&job - jobs.data()]; });
  if (joined > 0)
    workload.warnings.push_back({"value-mended",
                                 "{what:-}the site says who is pre-empted, so the replay leaves out {count:#run} that "
                                 "ended in pre-emption",
                                 "requeued runs", joined});
}

} // namespace clustersim::workload
