#pragma once

#include "base/chosen.hpp"
#include "engine/arrivals.hpp"
#include "engine/clock.hpp"
#include "engine/executions.hpp"
#include "engine/rate_model.hpp"
#include "power/machine_power.hpp"
#include "results/summary.hpp"

#include <clustersim/workload.hpp>

#include <set>

namespace clustersim {

/// One run. engine.cpp moves it through time; engine_view.cpp answers the scheduler and checks its decisions.
class Engine final : public SchedulerView, private Pace, private PoweredRun {
public:
  /// `decider` names whoever decides, in messages. Without `rates`, the options' applications and models slow the jobs.
  Engine(Platform platform, Workload workload, const Options& options, std::string decider,
         std::shared_ptr<RateModel> rates = nullptr);

  /// Runs to the next decision. False once every job has ended.
  bool advance();
  Results finish();
  bool may_use_seed() const { return placement_.may_use_seed() || rates_; }

  Seconds now() const override { return clock_.now(); }
  const Platform& platform() const override { return platform_; }
  const NodeSet& free_nodes() const override { return free_; }
  const JobList& queue() const override { return queue_; }
  const JobList& running() const override { return running_; }
  std::span<const JobIndex> submitted() const override { return submitted_; }
  std::span<const JobIndex> ended() const override { return ended_; }
  std::size_t event_count() const override { return events_.size(); }
  JobEvent event(std::size_t number) const override;
  const JobRequest& job(JobIndex job) const override;
  const JobResult& status(JobIndex job) const override;
  Seconds estimate(JobIndex job) const override;
  Seconds exact_runtime(JobIndex job) const override;
  std::optional<Bytes> expected_io(JobIndex job) const override;
  bool fits(JobIndex job) const override;
  std::optional<double> carbon_intensity(Seconds time) const override;

  void start(JobIndex job) override;
  void start(JobIndex job, NodeSet nodes) override;
  void reject(JobIndex job, std::string_view reason) override;
  JobIndex submit(Job job) override;
  void set_pstate(const NodeSet& nodes, int state) override;
  void wake_at(Seconds time) override;
  void warn(std::string_view text) override;

private:
  JobResult& result(JobIndex job) { return job < results_.size() ? results_[job] : added_[job - results_.size()]; }
  const JobResult& result(JobIndex job) const { return const_cast<Engine*>(this)->result(job); }
  bool is_done() const { return running_.empty() && queue_.empty() && jobs_.next_time() == never; }

  void set_rate(JobIndex job, double rate) override;
  void set_speed(JobIndex job, Speed speed) override { rates_->set_speed(now(), job, speed, result(job).allocation); }
  void complete_phase(JobIndex job) override { executions_.complete_phase(job, now()); }

  void move_clock();
  void check_for_stall(Seconds next_event, bool is_woken);
  void apply_ends();
  bool apply_submissions();
  bool apply_power();
  void end(const Executions::Event& event);
  void launch(JobIndex job, NodeSet nodes);
  void begin(JobIndex job);
  Seconds begin_phase(JobIndex job);
  /// Why it cannot start even on an empty machine, or null.
  const char* obstacle(JobIndex job) const;
  void refuse(JobIndex job, const char* reason);
  void enter(JobIndex job, JobState state);

  void check_submitted(JobIndex job) const;
  void check_waiting(JobIndex job, std::string_view verb) const;
  void check_allocation(JobIndex job, const NodeSet& nodes, const std::string& chooser) const;

  SimGridSession session_;
  Platform platform_;
  Workload workload_; ///< Its jobs have moved to `jobs_`.
  int node_count_;
  bool has_dragonfly_;
  MeasuredSpan measured_;
  Overrun overrun_;
  bool reveals_runtimes_;
  std::vector<std::shared_ptr<Observer>> observers_;
  std::string decider_;
  Chosen<Placement> placement_;
  bool placement_is_idle_;              ///< It was asked for, and has not been used.
  std::optional<PowerPlan> power_plan_; ///< Until `power_` is made from it.
  std::shared_ptr<RateModel> rates_;
  std::unique_ptr<MachinePower> power_;

  Arrivals jobs_;
  std::vector<JobResult> results_;
  std::deque<JobResult> added_; ///< Of the jobs that the scheduler submitted.
  Executions executions_;
  NodeSet free_;
  JobList queue_;
  JobList running_;
  std::vector<JobIndex> submitted_;
  std::vector<JobIndex> ended_;
  std::vector<JobEvent> events_;
  std::set<Seconds> wake_ups_;
  std::multimap<Seconds, JobIndex> waking_; ///< Jobs that have been given nodes, by when those are awake.
  std::size_t refused_for_power_ = 0;
  std::size_t killed_for_power_ = 0;
  std::size_t idle_effort_ = 0;
  std::size_t rejected_by_decider_ = 0;
  std::vector<std::string> warnings_;
  Clock clock_;
};

} // namespace clustersim
