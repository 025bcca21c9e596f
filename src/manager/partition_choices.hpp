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
  /// For a job that asks for no walltime: the default of each of its partitions. They hold until it starts.
  void set_walltimes(JobIndex job, const std::vector<Seconds>& walltimes) { walltimes_.insert(job, walltimes); }
  void move(JobIndex index, Job& job, Label partition) const
  {
    job.partition = partition;
    if (walltimes_.contains(index))
      job.walltime = walltimes_[index][std::ranges::find(all(index), partition) - all(index).begin()];
  }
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
      move(job, moved, partition);
      allocator_.fit_size(job, moved);
      return holds(Candidate{job, moved, quotas_.any() ? quotas_.charge_of(moved) : site::QuotaUsage()});
    });
  }

private:
  void on_state(JobIndex job, JobState state) override
  {
    if (state >= JobState::running && walltimes_.contains(job))
      walltimes_.erase(job);
    if (state > JobState::running && state != JobState::interrupted && lists_.contains(job))
      lists_.erase(job);
  }

  const kernel::JobTable& jobs_;
  const Allocator& allocator_;
  const Quotas& quotas_;
  JobMap<std::vector<Label>> lists_;
  JobMap<std::vector<Seconds>> walltimes_;
  std::optional<JobIndex> held_;
};

} // namespace clustersim::manager
