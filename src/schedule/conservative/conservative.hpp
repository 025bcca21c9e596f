#pragma once

#include "schedule/conservative/limited_jobs.hpp"
#include "schedule/conservative/plan.hpp"
#include "schedule/queue_scheduler.hpp"

namespace clustersim::schedule {

/// Conservative backfilling (Mu'alem and Feitelson, 2001): each job is promised a start time when it arrives, and
/// while estimates hold that time only ever moves forwards.
class Conservative : public QueueScheduler {
public:
  explicit Conservative(const Arguments& arguments) : QueueScheduler(arguments), depth_(arguments.count("depth")) {}

  /// When a waiting job is planned to start; `never` if it is beyond the depth.
  Seconds planned_start(JobIndex job) const;

private:
  void decide(SchedulerView& view) override;
  void on_queued(const SchedulerView& view, const QueuedJob& job) override;
  void on_dequeued(const QueuedJob& job) override;
  void on_started(const SchedulerView& view, const QueuedJob& job) override;
  void on_ended(const SchedulerView& view, JobIndex job) override;

  void plan_and_start(SchedulerView& view);
  void follow_machine(const SchedulerView& view);
  void set_limited_aside(const SchedulerView& view);
  void bring_limited_back(const SchedulerView& view);
  void drop_promise(JobIndex job);
  Seconds first_start() const;
  std::vector<JobIndex> booked_jobs(const SchedulerView& view);
  void compress(SchedulerView& view);
  void book_new_jobs(SchedulerView& view);
  bool try_to_start(SchedulerView& view, JobIndex job);
  bool lacks_only_unplanned(const SchedulerView& view, JobIndex job) const;
  void serve_unplanned(SchedulerView& view);
  bool start_due_jobs(SchedulerView& view);
  bool put_off(SchedulerView& view, JobIndex blocked, std::vector<JobIndex> due);

  std::size_t depth_;
  std::optional<Plan> plan_;
  /// A job has shared a node or has lacked something that no plan knows, such as power. Until then, sharing or a cap
  /// changes nothing.
  bool is_approximate_ = false;
  /// By queue: a job that something holds back which the plan does not know, so that it has the view's reservation.
  std::map<std::size_t, JobIndex> blocked_;
  LimitedJobs limited_;
  bool limited_moved_ = false;
  /// Jobs in advance reservations, whose nodes are closed to the plan, and those that have no one number of nodes.
  JobList unplanned_;
  bool has_gap_ = false;   ///< Nodes came free sooner than planned.
  bool overtaken_ = false; ///< Someone else started a job.
};

} // namespace clustersim::schedule
