#pragma once

#include "manager/quotas.hpp"
#include "manager/start_rule.hpp"

namespace clustersim::manager {

/// Knows the partitions in which a job that names several may start, until it has ended.
class PartitionChoices final : public kernel::StateListener {
public:
  PartitionChoices(const kernel::JobTable& jobs, const Allocator& allocator, const Quotas& quotas)
      : jobs_(jobs), allocator_(allocator), quotas_(quotas)
  {
  }

  void set(JobIndex job, const std::vector<Label>& partitions) { lists_.insert(job, partitions); }
  /// Empty for a job that has one.
  std::span<const Label> all(JobIndex job) const
  {
    return lists_.contains(job) ? std::span(lists_[job]) : std::span<const Label>();
  }
  /// The same, and empty for the one job that a scheduler holds to the partition that it is in.
  std::span<const Label> open(JobIndex job) const { return held_ == job ? std::span<const Label>() : all(job); }
  void hold(std::optional<JobIndex> job) { held_ = job; }

  /// Whether `holds` is true of the job in any partition that is open to it. They are asked in order.
  bool any(JobIndex job, const auto& holds) const
  {
    if (open(job).empty())
      return holds(Candidate{job, jobs_[job], quotas_.charge(job)});
    Job moved = jobs_[job];
    return std::ranges::any_of(open(job), [&](Label partition) {
      moved.partition = partition;
      allocator_.fit_size(job, moved);
      return holds(Candidate{job, moved, quotas_.any() ? quotas_.charge_of(moved) : site::QuotaUsage()});
    });
  }

private:
  void on_state(JobIndex job, JobState state) override
  {
    if (state > JobState::running && state != JobState::interrupted && lists_.contains(job))
      lists_.erase(job);
  }

  const kernel::JobTable& jobs_;
  const Allocator& allocator_;
  const Quotas& quotas_;
  JobMap<std::vector<Label>> lists_;
  std::optional<JobIndex> held_;
};

} // namespace clustersim::manager
