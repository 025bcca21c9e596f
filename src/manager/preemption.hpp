#pragma once

#include "manager/suspended_jobs.hpp"
#include "site/preemption_rules.hpp"

namespace clustersim::manager {

/// Makes room for a job at the cost of those that the site lets it pre-empt. While their grace time runs, it keeps
/// jobs like them off the nodes, and it starts the job a minute after that if the scheduler has not. Otherwise they
/// could take turns there for ever.
class Preemption final : public StartRule, public kernel::Subsystem, public kernel::StateListener {
public:
  Preemption(const Site& site, const kernel::JobTable& jobs, Allocator& allocator, const StartRules& rules,
             ReservationRule& reservation, Admission& admission, Lifecycle& lifecycle,
             const execution::JobExecutor& executor)
      : site_rules_(site),
        jobs_(jobs),
        allocator_(allocator),
        rules_(rules),
        reservation_(reservation),
        admission_(admission),
        lifecycle_(lifecycle),
        executor_(executor),
        suspended_(jobs, allocator, lifecycle)
  {
  }

  /// As `SchedulerView::start_by_preempting`, for a job that does not fit outside `avoided`.
  Seconds start(JobIndex job, const NodeSet& avoided);
  std::vector<Diagnostic> warnings() const;

private:
  using Standing = site::PreemptionRules::Standing;
  struct Victim {
    JobIndex job;
    Preemptible terms;
    Tenancy tenancy;
  };
  struct Plan {
    Allocation allocation;
    std::vector<Victim> victims;
    Seconds ready; ///< When their grace time is over.
  };
  struct Running {
    Standing standing;
    Allocation allocation;
  };

  struct Claim {
    Standing standing;
    NodeSet nodes;
    Seconds until;
  };

  NodeSet barred(const Candidate& candidate, const MachineState& state) const override;
  bool follows_classes() const override { return claims_.empty(); }
  std::string_view objection() const override { return "are being cleared for a more important job"; }
  void declare(Constraints& /*constraints*/) const override {}
  bool depends_on_nodes() const override { return !claims_.empty(); }
  Seconds next_event() override;
  bool apply_events() override;
  void on_state(JobIndex job, JobState state) override;

  /// The machine without the jobs that one of this standing may pre-empt.
  const Occupancy& firm(Standing standing);
  /// Calls `visit(job, terms)` for its possible victims, the first to go first, until that returns true.
  void visit_victims(Standing standing, const std::function<bool(JobIndex, Preemptible)>& visit) const;
  std::optional<Plan> plan_for(const Candidate& candidate, const NodeSet& avoided);
  /// The nodes of the plan on which the job's memory or GPUs do not fit beside those that suspended jobs keep.
  NodeSet overfull_nodes(const Job& job, const Plan& plan) const;
  Tenancy tenancy_of(JobIndex victim) const;
  void evict(JobIndex job, Preemptible::Mode mode);

  site::PreemptionRules site_rules_;
  const kernel::JobTable& jobs_;
  Allocator& allocator_;
  const StartRules& rules_;
  ReservationRule& reservation_;
  Admission& admission_;
  Lifecycle& lifecycle_;
  const execution::JobExecutor& executor_;
  SuspendedJobs suspended_;
  JobMap<Running> running_;
  std::map<Standing, std::set<std::pair<int, JobIndex>>> by_standing_; ///< The running jobs, by their nodes.
  std::map<Standing, Occupancy> firm_;
  std::map<JobIndex, std::pair<Seconds, Preemptible::Mode>> doomed_; ///< When their grace time ends, and in what.
  std::map<JobIndex, Claim> claims_;                                 ///< Of the jobs that wait for that.
  NodeSet freed_;                                                    ///< Since suspended jobs last looked.
  std::size_t cancelled_ = 0;
};

} // namespace clustersim::manager
