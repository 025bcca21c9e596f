#pragma once

#include "base/chosen.hpp"
#include "execution/job_executor.hpp"
#include "manager/admission.hpp"

namespace clustersim::manager {

/// Gives jobs their nodes and takes them back: at a start, an end, an outage, a pre-emption and a resize.
class Lifecycle {
public:
  Lifecycle(const Platform& platform, kernel::JobTable& jobs, Allocator& allocator, Quotas& quotas,
            const StartRules& rules, ReservationRule& reservation, Admission& admission,
            execution::JobExecutor& executor, execution::Attempts& attempts, kernel::Diagnostics& diagnostics,
            const Chosen<Placement>& placement);

  /// For a waiting job, under every rule.
  bool fits(JobIndex job) const;
  /// The same, if these running jobs had ended.
  bool fits_without(JobIndex job, std::span<const JobIndex> gone) const;
  std::string fault(JobIndex job, const NodeSet& nodes) const;

  /// On the nodes outside `avoided` that the placement chooses. False, and no change, if it does not fit there.
  bool try_start(JobIndex job, const std::optional<NodeSet>& avoided = {});
  /// On nodes that have no `fault`.
  void start(JobIndex job, const NodeSet& nodes);
  /// On an allocation that the rules have found or allowed.
  void launch(JobIndex job, Allocation allocation);
  /// Throws the PolicyError for nodes that have one.
  [[noreturn]] void refuse_nodes(JobIndex job, const std::string& chooser, const std::string& fault) const;

  void end(const execution::Executions::Event& event);
  /// Ends a job that has begun as completed, wherever it has come.
  void complete(JobIndex job);
  /// Has the job wait again, or kills it if the options or the nodes that are left say so.
  void interrupt(JobIndex job, Attempt::End cause);
  void preempt(JobIndex job, Keep keep, bool keeps_place = true);
  /// Ends a job that has begun as killed.
  void cancel(JobIndex job, const Diagnostic& reason);
  /// Takes a job that has begun off its nodes with all its progress. It is in no list until `resume`.
  void suspend(JobIndex job);
  /// Lets it go on in `allocation` if the rules allow that, and else has it wait at its old place.
  void resume(JobIndex job, Seconds since, std::optional<Allocation> allocation);
  /// Makes a running job `after`, whose work takes `factor` times as long. False, and no change, if that does not fit.
  bool resize(JobIndex job, Job after, double factor);

  bool has_used_placement() const { return has_used_placement_; }
  bool has_shared_node() const { return has_shared_node_; }

  MachineState present() const
  {
    return {jobs_.now(), allocator_.present(), quotas_.usage(), allocator_.power().spare()};
  }

private:
  Candidate candidate(JobIndex job) const { return {job, jobs_[job], quotas_.charge(job)}; }
  /// As `try_start`, in the partition that the job is in.
  bool try_in_place(JobIndex job, const std::optional<NodeSet>& avoided);
  NodeSet place(JobIndex job, const JobRequest& request, const NodeSet& choice);

  /// Takes the job off its nodes, after `progress` if it has begun.
  execution::WorkDone vacate(JobIndex job, std::optional<Seconds> progress);
  void record_end(const execution::Executions::Event& event);
  /// Ends a running job's attempt, and returns what it has kept.
  execution::Attempts::Halt halt(JobIndex job, Attempt::End cause, Keep keep);
  /// Makes the job what is left of it, with its work times `factor`.
  void prepare_next_attempt(const execution::Attempts::Halt& halted, double factor);
  /// The same, and has it wait again.
  void requeue(const execution::Attempts::Halt& halted, double factor, bool keeps_place);

  const Platform& platform_;
  kernel::JobTable& jobs_;
  Allocator& allocator_;
  Quotas& quotas_;
  const StartRules& rules_;
  ReservationRule& reservation_;
  Admission& admission_;
  const PartitionChoices& choices_;
  execution::JobExecutor& executor_;
  execution::Attempts& attempts_;
  kernel::Diagnostics& diagnostics_;
  const Chosen<Placement>& placement_;
  bool has_groups_;
  bool has_used_placement_ = false;
  bool has_shared_node_ = false;
};

} // namespace clustersim::manager
