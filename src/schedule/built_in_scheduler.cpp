#include "schedule/built_in_scheduler.hpp"

#include "base/no_effect.hpp"

#include <algorithm>

namespace clustersim::schedule {

SchedulerNeeds BuiltInScheduler::needs(const Workload& workload, const Site& site) const
{
  const auto is = [&](const char* name, const char* value) {
    return arguments_.has(name) && arguments_.text(name) == value;
  };
  const auto all = [&](auto holds) { return std::ranges::all_of(workload.jobs, holds); };
  SchedulerNeeds needs{.reveal_runtimes = is("estimate", "exact")};
  const auto warn = [&](const std::string& setting, const char* reason) {
    needs.warnings.push_back(no_effect(setting, reason));
  };
  if (is("order", "priority") && all([&](const Job& job) { return job.priority == workload.jobs.front().priority; }))
    warn("order=priority", "the trace gives all jobs the same priority, or none");
  if (is("order", "fairshare") && all([&](const Job& job) { return job.user == workload.jobs.front().user; }))
    warn("order=fairshare", "the trace gives all jobs the same user, or none");
  for (const char* name : {"estimate", "score"})
    if (is(name, "last2") && all([](const Job& job) { return job.user.empty(); }))
      warn(std::string(name) + "=last2", "the trace names no users, so walltimes are used");
  const auto ranks_otherwise = [&](const Partition& partition) {
    return partition.tier != site.partitions.front().tier || partition.priority != site.partitions.front().priority ||
           partition.preemptible.mode != Preemptible::Mode::off;
  };
  if (!site.slurm.empty() || !site.qos.empty() || std::ranges::any_of(site.partitions, ranks_otherwise))
    needs.warnings.push_back(
        {"no-effect",
         "{setting:-}the site's priorities, pre-emption and Slurm parameters have no effect without --scheduler slurm",
         "--site"});
  return needs;
}

} // namespace clustersim::schedule
