#pragma once

#include "base/job_map.hpp"
#include "kernel/job_table.hpp"
#include "site/usage.hpp"

#include <deque>
#include <map>

namespace clustersim::manager {

/// Counts the jobs that wait or run against the site's limits on submitted jobs, and keeps those that come too soon.
class SubmitLimits final : public kernel::StateListener {
public:
  using Counted = std::span<site::Quota* const>;

  /// Counts the job, or returns false if one of its limits is reached.
  bool try_enter(JobIndex job, Counted quotas);
  /// For a job that could not enter.
  void defer(JobIndex job, Counted quotas) { tallies_[reached(quotas)->number].deferred.emplace_back(job, quotas); }
  bool any_eased() const { return !eased_.empty(); }
  /// A job that was deferred and has now entered.
  std::optional<JobIndex> pop_entered();

private:
  struct Tally {
    double jobs = 0;
    std::deque<std::pair<JobIndex, Counted>> deferred;
  };

  void on_state(JobIndex job, JobState state) override;
  const site::Quota* reached(Counted quotas);

  std::map<std::size_t, Tally> tallies_; ///< By quota.
  JobMap<Counted> entered_;
  std::vector<const site::Quota*> eased_;
};

} // namespace clustersim::manager
