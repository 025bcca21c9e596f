#pragma once

#include "kernel/arrivals.hpp"
#include "kernel/clock.hpp"

#include <clustersim/options.hpp>

namespace clustersim::kernel {

/// Keeps books that follow the states of jobs.
class StateListener {
public:
  virtual void on_state(JobIndex job, JobState state) = 0;

protected:
  ~StateListener() = default;
};

/// The jobs of one run: what each asked for, what has become of it, and which wait or run. Every change of state passes
/// through here, into the log that schedulers read.
class JobTable {
public:
  JobTable(std::vector<Job> trace, const Clock& clock, std::vector<std::shared_ptr<Observer>> observers = {});

  /// Listeners hear of a change in the order in which they were added, and before the observers.
  void add_listener(StateListener& listener) { listeners_.push_back(&listener); }

  Seconds now() const { return clock_.now(); }
  std::size_t size() const { return arrivals_.size(); }
  const Job& operator[](JobIndex job) const { return arrivals_[job]; }
  Job& operator[](JobIndex job) { return arrivals_[job]; }
  JobResult& status(JobIndex job) { return job < results_.size() ? results_[job] : added_[job - results_.size()]; }
  const JobResult& status(JobIndex job) const { return const_cast<JobTable*>(this)->status(job); }
  /// Its walltime; its runtime if it has none.
  Seconds estimate(JobIndex job) const
  {
    return arrivals_[job].walltime != never ? arrivals_[job].walltime : arrivals_[job].runtime;
  }
  Arrivals& arrivals() { return arrivals_; }
  const Arrivals& arrivals() const { return arrivals_; }

  // These are as in SchedulerView.
  const JobList& queue() const { return queue_; }
  const JobList& running() const { return running_; }
  std::span<const JobIndex> submitted() const { return submitted_; }
  std::span<const JobIndex> ended() const { return ended_; }
  std::span<const JobEvent> events() const { return events_; }
  /// Jobs that have come and have not ended, but neither wait in the queue nor run.
  bool any_aside() const { return aside_ > 0; }
  void count_aside(int change) { aside_ += change; }
  bool any_started() const { return any_started_; }
  bool all_ended() const
  {
    return running_.empty() && queue_.empty() && !any_aside() && arrivals_.next_time() == never;
  }

  /// A job that a scheduler submits.
  JobIndex add(Job job);
  /// At the end of the queue, or where it stood before.
  void enqueue(JobIndex job, bool keeps_place);
  void reject(JobIndex job, const Diagnostic& reason);
  /// Moves it from the queue to the running jobs, among which a job that is being resized keeps its place.
  void start(JobIndex job);
  void leave_running(JobIndex job) { running_.erase(job); }
  /// For the states that need no list changed.
  void enter(JobIndex job, JobState state, bool keeps_place = false);

  /// For the next decision's `submitted` and `ended`.
  void note_submitted(JobIndex job) { submitted_.push_back(job); }
  void note_ended(JobIndex job) { ended_.push_back(job); }
  void forget_news();

  /// By JobIndex. No status may be asked for afterwards.
  std::vector<JobResult> take_results();

private:
  const Clock& clock_;
  Arrivals arrivals_;
  std::vector<JobResult> results_;
  std::deque<JobResult> added_; ///< Of the jobs that the scheduler submitted, which must not move the others.
  JobList queue_;
  std::vector<std::uint32_t> places_; ///< By job: how many joined the queue before it.
  std::uint32_t queued_ = 0;
  JobList running_;
  int aside_ = 0;
  bool any_started_ = false;
  std::vector<JobIndex> submitted_;
  std::vector<JobIndex> ended_;
  std::vector<JobEvent> events_;
  std::vector<StateListener*> listeners_;
  std::vector<std::shared_ptr<Observer>> observers_;
};

} // namespace clustersim::kernel
