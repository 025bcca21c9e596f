#pragma once

#include "kernel/job_table.hpp"
#include "manager/allocator.hpp"
#include "site/rules.hpp"

#include <utility>

namespace clustersim::manager {

/// Counts what the running jobs take of the site's limits, and knows what each waiting job would take.
class Quotas final : public kernel::StateListener {
public:
  /// As `SchedulerView::reached_limit`, for a job that several limits hold back, any of which may let it go.
  static constexpr std::size_t any_limit = 0;

  Quotas(site::SiteRules& rules, const Allocator& allocator) : rules_(rules), allocator_(allocator) {}

  /// Of the most that it could take on any of its nodes, so that the answer does not depend on where it starts.
  site::QuotaUsage charge_of(const Job& job) const;
  /// For a job that is about to wait, at its present size.
  void note(JobIndex index, const Job& job);
  const site::QuotaUsage& charge(JobIndex job) const { return charges_.contains(job) ? charges_[job] : no_charge_; }
  bool any() const { return rules_.have_quotas(); }
  double most_nodes(const Job& job) const { return rules_.most_nodes(job); }
  const site::Usage& usage() const { return usage_; }
  void take(JobIndex job) { usage_.take(charge(job)); }
  /// For a job that has not used them since it took them.
  void give_back(JobIndex job);
  /// The job has been on its nodes from `start` until `now`.
  void release(JobIndex index, const Job& job, Seconds start, Seconds now);

  // These two are as in SchedulerView.
  std::optional<std::size_t> reached_limit(const site::QuotaUsage& charge) const;
  std::span<const std::size_t> eased_limits() const { return eased_; }
  /// Tells schedulers, if they have been told that it holds a job back.
  void ease(const site::Quota& quota);

  /// Whether too little is left for it of a budget that is never renewed.
  bool is_past_budget(const site::QuotaUsage& charge) const;
  /// Budgets are not charged for the time before this.
  void charge_from(Seconds time) { charged_from_ = time; }
  /// Those from whose budgets jobs have spent since the last call.
  std::vector<const site::Quota*> take_spent() { return std::exchange(spent_, {}); }
  bool any_spent() const { return !spent_.empty(); }

private:
  void on_state(JobIndex job, JobState state) override;

  site::SiteRules& rules_;
  const Allocator& allocator_;
  JobMap<site::QuotaUsage> charges_; ///< Of the waiting and running jobs that a limit counts.
  site::QuotaUsage no_charge_;
  site::Usage usage_;
  mutable std::vector<bool> is_reached_; ///< By the number that schedulers were told.
  std::vector<std::size_t> eased_;
  std::vector<const site::Quota*> spent_;
  Seconds charged_from_ = -never;
};

} // namespace clustersim::manager
