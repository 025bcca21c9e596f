#pragma once

#include "schedule/slurm/forecasts.hpp"

#include <clustersim/placement.hpp>

namespace clustersim::schedule::slurm {

/// Starts jobs in order. One that does not fit closes the nodes of its partition to those behind it.
void main_pass(SchedulerView& view, const site::SlurmSettings& settings, RankedQueue& queue, bool is_full);
/// Books nodes for jobs in order, and starts those that can start without touching a booking. `best_fit` chooses the
/// nodes to book.
void backfill_pass(SchedulerView& view, const site::SlurmSettings& settings, RankedQueue& queue, Forecasts& forecasts,
                   Placement& best_fit);

/// Whether a waiting job, or any of several, may keep nodes from those behind it.
inline bool may_hold_nodes(const SchedulerView& view, const site::SlurmSettings& settings, Seconds since,
                           double priority)
{
  return view.now() - since >= settings.bf_min_age && priority >= settings.bf_min_priority;
}

/// For the counts in which 0 is no limit.
inline bool has_reached(double count, double limit)
{
  return limit > 0 && count >= limit;
}

/// Starts the job on some of these nodes, at the cost of others if its group may pre-empt.
inline bool try_start(SchedulerView& view, const RankedQueue::Entry& entry, const NodeSet& nodes)
{
  return entry.group->may_preempt ? view.start_by_preempting(entry.job, nodes) == view.now()
                                  : view.start_within(entry.job, nodes);
}

/// Slurm knows of no power cap. The first job of a pass that has its nodes and lacks something else gets the view's
/// reservation, or smaller jobs would starve it.
class PowerGuard {
public:
  explicit PowerGuard(SchedulerView& view) : view_(view), is_used_(!view.constraints().power) {}

  bool is_free() const { return !is_used_; }
  void protect(JobIndex job)
  {
    if (!is_used_)
      view_.reserve(job);
    is_used_ = true;
  }

private:
  SchedulerView& view_;
  bool is_used_;
};

} // namespace clustersim::schedule::slurm
