#pragma once

#include "execution/attempts.hpp"
#include "kernel/diagnostics.hpp"
#include "kernel/event_loop.hpp"
#include "manager/admission_tally.hpp"
#include "manager/advance_reservations.hpp"
#include "manager/dependencies.hpp"
#include "manager/reservation_rule.hpp"
#include "manager/scaling.hpp"
#include "manager/submit_limits.hpp"

namespace clustersim::manager {

/// Lets each job that is submitted into the queue, in a partition and at a size at which it could start on an empty
/// machine, or rejects it with the reason.
class Admission final : public kernel::Subsystem {
public:
  Admission(kernel::JobTable& jobs, Allocator& allocator, site::SiteRules& rules, Quotas& quotas,
            PartitionChoices& choices, const AdvanceReservations& advance, ReservationRule& reservation,
            const Scaling& scaling, const Dependencies& dependencies, execution::Attempts& attempts,
            kernel::Diagnostics& diagnostics);

  /// Holds a job to the nodes of its field `hosts`. It is called once for each job, before the job arrives.
  void read_pin(JobIndex job);
  /// Why the job could not start even on an empty machine, or null.
  const Diagnostic* obstacle(JobIndex job);
  /// Whether the site would take a job of that size.
  bool site_allows(const Job& resized);
  /// Shows the job's present size in its status, and to those who count it.
  void note_size(JobIndex job, bool can_start);
  /// Puts a waiting job in another of the partitions that it may choose from.
  void move_to(JobIndex job, Label partition);
  const PartitionChoices& choices_of_partition() const { return choices_; }
  /// The GPU counts that the job can still choose from.
  std::span<const ScalingMeasurement> choices(JobIndex job) const
  {
    return attempts_.has_restarted(job) ? std::span<const ScalingMeasurement>() : scaling_.choices(job);
  }
  /// False, and no change, if the job could never start with so many.
  bool try_gpus(JobIndex job, int gpus);

  /// `veto` may give a reason to reject a job as it arrives, or null.
  void set_veto(std::function<const Diagnostic*(JobIndex)> veto) { veto_ = std::move(veto); }
  void refuse(JobIndex job, const Diagnostic* reason);
  /// Rejects the waiting jobs for which too little of the machine or of a budget is left.
  void refuse_hopeless();
  void refuse_if_hopeless(JobIndex job);
  AdmissionTally& tally() { return tally_; }

private:
  Seconds next_event() override { return submit_limits_.any_eased() ? jobs_.now() : jobs_.arrivals().next_time(); }
  bool apply_events() override;

  /// As `obstacle`, once the job has tried the other GPU counts that it may take.
  const Diagnostic* admit(JobIndex job);
  /// The same, once it has tried each partition that it may go to.
  const Diagnostic* route(JobIndex job);
  /// Notes which of `others` can take the job too, with the walltime that it has.
  void note_other_partitions(JobIndex job, std::span<const Label> others, Seconds asked_walltime);
  void fill_walltime(Job& job);
  /// Returns whether the job may join the queue now under the limits on submitted jobs.
  bool submit(JobIndex job);
  void enqueue(JobIndex job);

  kernel::JobTable& jobs_;
  Allocator& allocator_;
  site::SiteRules& rules_;
  Quotas& quotas_;
  PartitionChoices& choices_;
  const AdvanceReservations& advance_;
  ReservationRule& reservation_;
  const Scaling& scaling_;
  const Dependencies& dependencies_;
  execution::Attempts& attempts_;
  kernel::Diagnostics& diagnostics_;
  AdmissionTally tally_;
  SubmitLimits submit_limits_;
  std::function<const Diagnostic*(JobIndex)> veto_;
  const Fields::Name* names_without_hosts_ = nullptr; ///< The last that were found to be so.
};

} // namespace clustersim::manager
