#pragma once

#include <clustersim/job_list.hpp>
#include <clustersim/platform.hpp>
#include <clustersim/results.hpp>

#include <span>
#include <string_view>

namespace clustersim {

/// A job has just entered `state`.
struct JobEvent {
  JobIndex job;
  JobState state;
};

/// The machine and its jobs at one instant, and the decisions that can be taken then. Each decision is checked and
/// takes effect at once, so `fits` always accounts for the jobs started so far. A wrong one throws PolicyError.
class SchedulerView {
public:
  /// On the trace's own clock.
  virtual Seconds now() const = 0;
  virtual const Platform& platform() const = 0;
  virtual const NodeSet& free_nodes() const = 0;

  /// The waiting jobs in order of arrival. Jobs may be started or rejected while looping over it.
  virtual const JobList& queue() const = 0;
  /// In order of starting.
  virtual const JobList& running() const = 0;
  /// The jobs that joined the queue, and those that ended, since the last decision.
  virtual std::span<const JobIndex> submitted() const = 0;
  virtual std::span<const JobIndex> ended() const = 0;
  /// Everything that has happened since the run began, this decision's starts included. A scheduler that remembers
  /// how far it has read stays right when it is not called at every decision, or is not the only one deciding.
  virtual std::size_t event_count() const = 0;
  virtual JobEvent event(std::size_t number) const = 0;

  /// What a submitted job asked for, and what has become of it so far.
  virtual const JobRequest& job(JobIndex job) const = 0;
  virtual const JobResult& status(JobIndex job) const = 0;
  /// Its walltime; its runtime if it has none.
  virtual Seconds estimate(JobIndex job) const = 0;
  /// How long it runs when nothing slows it. Only with `estimate=exact` or `Options::reveal_runtimes`.
  virtual Seconds exact_runtime(JobIndex job) const = 0;
  /// The bytes that it will read and write if it runs for its estimate; empty if neither trace nor application says.
  virtual std::optional<Bytes> expected_io(JobIndex job) const = 0;
  /// Whether it waits and may start now, under every constraint of the simulation.
  virtual bool fits(JobIndex job) const = 0;
  /// Of the grid, in grams per kWh, at a time that is not in the future; empty without `Options::carbon`, and before
  /// that series begins.
  virtual std::optional<double> carbon_intensity(Seconds time) const = 0;

  /// On the nodes that the placement chooses.
  virtual void start(JobIndex job) = 0;
  virtual void start(JobIndex job, NodeSet nodes) = 0;
  virtual void reject(JobIndex job, std::string_view reason) = 0;
  /// Adds a job, which joins the queue at its submit time, or at once if that has passed, and causes another call.
  virtual JobIndex submit(Job job) = 0;
  /// Puts nodes, busy or idle, in one of their `NodePower::states`.
  virtual void set_pstate(const NodeSet& nodes, int state) = 0;
  /// Asks for a call at a later time. The run still ends once every job has.
  virtual void wake_at(Seconds time) = 0;
  /// Adds to `Results::warnings`, once for each text.
  virtual void warn(std::string_view text) = 0;

protected:
  ~SchedulerView() = default;
};

/// Decides when jobs start.
class Scheduler {
public:
  virtual ~Scheduler() = default;

  /// Called once at each instant at which jobs ended or were submitted, after all of that has been applied, and at
  /// the times asked for with `wake_at`.
  virtual void schedule(SchedulerView& view) = 0;
};

} // namespace clustersim
