#pragma once

#include "manager/resource_manager.hpp"

namespace clustersim::manager {

/// The view that a scheduler has. It checks each question and decision, names the scheduler if one is wrong, and hands
/// it on to the part that answers it.
class SchedulerSession final : public SchedulerView, public kernel::Subsystem {
public:
  /// `decider` names whoever decides, in messages.
  SchedulerSession(std::string decider, const Platform& platform, const site::SiteRules& site, const Scaling& scaling,
                   kernel::JobTable& jobs, execution::JobExecutor& executor, ResourceManager& manager,
                   kernel::Diagnostics& diagnostics, bool reveals_runtimes);

  const std::string& decider() const { return decider_; }
  bool has_asked_to_be_woken() const { return !wake_ups_.empty(); }
  bool has_followed_record() const { return has_followed_record_; }
  std::size_t jobs_rejected() const { return jobs_rejected_; }
  /// Throws if the run is getting nowhere, with `next_event` as all that is to come besides timers.
  void check_for_stall(Seconds next_event, bool has_timer);
  /// Undoes what lasts for one decision.
  void end_decision();

  Seconds now() const override { return jobs_.now(); }
  const Platform& platform() const override { return platform_; }
  const Site& site() const override { return site_.site(); }
  const NodeSet& free_nodes() const override { return manager_.allocator.present().free(); }
  const NodeSet& down_nodes() const override { return manager_.outages.down(); }
  std::span<const Outage> maintenance() const override { return manager_.outages.windows(); }
  std::span<const Outage> reserved_periods() const override { return manager_.advance_reservations->periods(); }
  NodeSet closed_nodes(JobIndex job, Seconds from, Seconds until) const override;
  Seconds next_opening(Seconds after) const override { return manager_.start_rules.next_opening(after); }
  double room() const override { return manager_.allocator.present().room(); }
  Constraints constraints() const override;
  const JobList& queue() const override { return jobs_.queue(); }
  const JobList& running() const override { return jobs_.running(); }
  std::span<const JobIndex> submitted() const override { return jobs_.submitted(); }
  std::span<const JobIndex> ended() const override { return jobs_.ended(); }
  std::size_t event_count() const override { return jobs_.events().size(); }
  JobEvent event(std::size_t number) const override;
  const JobRequest& job(JobIndex job) const override { return jobs_[known(job)]; }
  const JobResult& status(JobIndex job) const override { return jobs_.status(known(job)); }
  std::span<const NodePart> parts(JobIndex job) const override { return manager_.allocator.parts(known(job)); }
  NodePart part_on(JobIndex job, int node) const override;
  double billing(JobIndex job) const override;
  Seconds estimate(JobIndex job) const override { return jobs_.estimate(known(job)); }
  Seconds exact_runtime(JobIndex job) const override;
  std::optional<Seconds> recorded_start(JobIndex job) const override;
  std::optional<Bytes> expected_io(JobIndex job) const override;
  NodeSet suitable_nodes(JobIndex job) const override;
  std::span<const Label> partitions(JobIndex job) const override { return manager_.partition_choices.all(known(job)); }
  JobClass classify(JobIndex job) const override { return manager_.job_classes.classify(known(job)); }
  Misfit misfit(JobIndex job) const override
  {
    return manager_.job_classes.misfit(waiting(job, "asked about"), manager_.lifecycle.present());
  }
  std::span<const ScalingMeasurement> scaling(JobIndex job) const override
  {
    return manager_.admission.choices(known(job));
  }
  bool fits(JobIndex job) const override { return queue().contains(job) && manager_.lifecycle.fits(job); }
  bool fits(JobIndex job, const NodeSet& nodes) const override
  {
    return queue().contains(job) && manager_.lifecycle.fault(job, nodes).empty();
  }
  std::optional<std::size_t> reached_limit(JobIndex job) const override
  {
    return queue().contains(job) ? manager_.job_classes.reached_limit(job) : std::nullopt;
  }
  std::span<const std::size_t> eased_limits() const override { return manager_.quotas.eased_limits(); }
  std::optional<double> carbon_intensity(Seconds time) const override;

  void start(JobIndex job) override;
  void start(JobIndex job, NodeSet nodes) override;
  bool start_within(JobIndex job, const NodeSet& nodes) override;
  Seconds start_by_preempting(JobIndex job, const NodeSet& nodes) override;
  void try_partition(JobIndex job, Label partition) override;
  void open_partitions() override { manager_.partition_choices.hold(std::nullopt); }
  Leeway reserve(JobIndex job) override
  {
    return manager_.reservation->reserve(job, manager_.job_classes.queue_of(waiting(job, "reserved for")));
  }
  void cancel_reservation() override { manager_.reservation->cancel(); }
  void expect(JobIndex job, Seconds length) override;
  bool set_gpus(JobIndex job, int gpus) override;
  void preempt(JobIndex job, Keep keep) override;
  bool resize(JobIndex job, int nodes) override;
  void reject(JobIndex job, const Diagnostic& reason) override;
  JobIndex submit(Job job) override;
  void set_pstate(const NodeSet& nodes, int state) override;
  void wake_at(Seconds time) override;
  void warn(const Diagnostic& warning) override { diagnostics_.warn(warning); }

private:
  Seconds next_timer() const override { return wake_ups_.empty() ? never : *wake_ups_.begin(); }
  bool apply_events() override { return !wake_ups_.empty() && wake_ups_.erase(now()) > 0; }

  // These return `job`, or throw PolicyError. `verb` says what the scheduler did, as in "started".
  JobIndex known(JobIndex job) const
  {
    if (job >= jobs_.size() || jobs_.status(job).state == JobState::unsubmitted)
      refuse_index(job);
    return job;
  }
  JobIndex waiting(JobIndex job, std::string_view verb) const;
  void check_running(JobIndex job, std::string_view verb, bool must_resume) const;
  NodeSet other_than(const NodeSet& nodes) const;
  [[noreturn]] void refuse_index(JobIndex job) const;
  /// By how much a job's work takes longer at another size. Empty outside its scaling table.
  std::optional<double> work_factor(const Job& from, const Job& to);

  std::string decider_;
  const Platform& platform_;
  const site::SiteRules& site_;
  const Scaling& scaling_;
  kernel::JobTable& jobs_;
  execution::JobExecutor& executor_;
  ResourceManager& manager_;
  kernel::Diagnostics& diagnostics_;
  bool reveals_runtimes_;
  mutable bool has_followed_record_ = false;
  std::set<Seconds> wake_ups_;
  std::size_t idle_effort_ = 0;
  std::size_t jobs_rejected_ = 0;
};

} // namespace clustersim::manager
