#pragma once

#include "schedule/job_tree.hpp"

#include <clustersim/parameters.hpp>
#include <clustersim/scheduler.hpp>

#include <memory>

namespace clustersim::schedule {

/// Says which waiting job goes first.
///
/// An order that changes with time divides the jobs into lanes within which it never does, such as one user's jobs
/// under fair share. Finding the head then compares one job per lane, and the queue is never sorted.
class QueueOrder {
public:
  using Lane = std::pair<std::size_t, double>;

  virtual ~QueueOrder() = default;

  /// Fixes the key of a new job, which orders it within its lane, and returns the lane.
  virtual Lane admit(const JobRequest& request, QueuedJob& job) = 0;
  /// The key that compares it with the jobs of other lanes now.
  virtual double current_key(const SchedulerView& /*view*/, const QueuedJob& job) { return job.key; }
  enum class Keys { stay, rise, change };
  /// If they only rise, and are the same within a lane, most lanes need no look.
  virtual Keys keys() const { return Keys::stay; }
  /// A job took `nodes` at `time`, or gave them back if that is negative.
  virtual void account(const JobRequest& /*request*/, Seconds /*time*/, double /*nodes*/) {}
};

std::unique_ptr<QueueOrder> make_shortest_first();
std::vector<Parameter> queue_order_parameters();
std::unique_ptr<QueueOrder> make_queue_order(const Arguments& arguments);

} // namespace clustersim::schedule
