#pragma once

#include "schedule/built_in_scheduler.hpp"
#include "schedule/estimator.hpp"
#include "schedule/waiting_queue.hpp"

#include <functional>

namespace clustersim::schedule {

/// What the built-in schedulers share: an ordered queue and runtime estimates, kept up to date from the view's events.
class QueueScheduler : public BuiltInScheduler {
public:
  /// `own_order` takes the place of the one that the arguments name.
  explicit QueueScheduler(const Arguments& arguments, std::unique_ptr<QueueOrder> own_order = nullptr);

  void schedule(SchedulerView& view) final;

  /// A job for which `holds` is true on its arrival stays out of the queue until `admit` is called for it.
  using Hold = std::function<bool(const SchedulerView& view, JobIndex job, Seconds estimate)>;
  void hold_back(Hold holds) { holds_ = std::move(holds); }
  /// Does nothing if the job is not held.
  void admit(const SchedulerView& view, JobIndex job);
  /// As `schedule` left them: the first job of each partition, if it is not at a limit.
  const std::vector<QueuedJob>& heads() const { return heads_; }

  /// The shared parameters, followed by `own`.
  static std::vector<Parameter> parameters(const std::string& default_estimate, std::vector<Parameter> own = {});

protected:
  WaitingQueue& queue() { return queue_; }
  void start(SchedulerView& view, JobIndex job);
  void start(SchedulerView& view, JobIndex job, NodeSet nodes);
  /// These two return false if it does not fit.
  bool try_start(SchedulerView& view, JobIndex job);
  bool start_within(SchedulerView& view, JobIndex job, const NodeSet& nodes);
  /// Offers jobs in order to `serve`, which returns whether it has started one. The first of a partition that it does
  /// not start becomes one of the `heads`, and the others of that partition are not offered.
  void serve_heads(SchedulerView& view, const std::function<bool(JobIndex)>& serve);

private:
  virtual void decide(SchedulerView& view) = 0;
  virtual void on_queued(const SchedulerView& /*view*/, const QueuedJob& /*job*/) {}
  /// It was rejected, or is about to be reported as started.
  virtual void on_dequeued(const QueuedJob& /*job*/) {}
  virtual void on_started(const SchedulerView& /*view*/, const QueuedJob& /*job*/) {}
  /// Also if it was interrupted.
  virtual void on_ended(const SchedulerView& /*view*/, JobIndex /*job*/) {}

  struct Started {
    std::uint32_t arrival;
    double size;
  };

  void catch_up(SchedulerView& view);
  void enqueue(SchedulerView& view, JobEvent event);

  std::unique_ptr<QueueOrder> order_;
  std::unique_ptr<Estimator> estimator_;
  WaitingQueue queue_;
  Hold holds_;
  JobList held_;
  std::vector<QueuedJob> heads_;
  std::vector<std::size_t> blocked_; ///< Their queues.
  JobMap<Started> started_;          ///< Until they end or wait again.
  bool plans_by_walltime_;
  std::size_t events_read_ = 0;
};

/// For schedulers that build on `easy`. The arguments must have its parameters.
std::unique_ptr<QueueScheduler> make_easy(const Arguments& arguments, std::unique_ptr<QueueOrder> order = nullptr);
std::vector<Parameter> easy_parameters();

} // namespace clustersim::schedule
