#pragma once

#include "kernel/job_table.hpp"
#include "manager/partition_choices.hpp"
#include "manager/reservation.hpp"

namespace clustersim::manager {

/// Lets other jobs start only where they are not expected to delay the jobs that a scheduler has reserved for. It keeps
/// how long each job is expected to run, and makes a queue's Reservation only when one is first asked for.
class ReservationRule final : public StartRule, public kernel::StateListener {
public:
  ReservationRule(const kernel::JobTable& jobs, const Allocator& allocator, const Quotas& quotas,
                  const PartitionChoices& choices, const StartRules& rules)
      : jobs_(jobs), allocator_(allocator), quotas_(quotas), choices_(choices), rules_(rules)
  {
  }

  // These three are as in SchedulerView. `queue` is that of the job's JobClass.
  Leeway reserve(JobIndex job, std::size_t queue);
  void cancel() { active_.clear(); }
  void expect(JobIndex job, Seconds length);
  Seconds expected_length(JobIndex job) const { return expected_.contains(job) ? expected_[job] : jobs_.estimate(job); }
  /// When the reserved jobs are expected to fit, in no order.
  std::vector<Seconds> times() const;

  /// After the size of a waiting job has changed, and with it its runtime from `runtime`.
  void follow_size(JobIndex job, Seconds runtime);
  /// Before a running job gives back its nodes.
  void remove(JobIndex job);

private:
  NodeSet barred(const Candidate& candidate, const MachineState& state) const override;
  bool allows(const Candidate& candidate, const Allocation& allocation, const MachineState& state) const override;
  bool follows_classes() const override { return true; }
  std::string_view objection() const override { return "a reservation keeps it off"; }
  void declare(Constraints& /*constraints*/) const override {}
  bool depends_on_nodes() const override { return !active_.empty(); }
  std::optional<Kept> kept(const Candidate& candidate, const MachineState& state) const override;
  void on_state(JobIndex job, JobState state) override;

  /// Those that come before the job's own.
  std::span<Reservation* const> binding(JobIndex job) const;
  Seconds length_of(const Candidate& candidate) const
  {
    return candidate.length.value_or(expected_length(candidate.index));
  }
  /// For one of `active_`.
  Leeway make(Reservation& reservation, JobIndex job);
  void add(JobIndex job);

  const kernel::JobTable& jobs_;
  const Allocator& allocator_;
  const Quotas& quotas_;
  const PartitionChoices& choices_;
  const StartRules& rules_;
  ExpectedEnds ends_; ///< Empty until the first reservation.
  std::map<std::size_t, Reservation> by_queue_;
  std::vector<Reservation*> active_; ///< In the order in which they were made.
  JobMap<Seconds> expected_;
};

} // namespace clustersim::manager
