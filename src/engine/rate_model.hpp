#pragma once

#include "base/activity.hpp"
#include "base/pace.hpp"

#include <clustersim/results.hpp>

namespace clustersim {

/// Whatever makes jobs run slower than undisturbed. It divides each job into phases, and gives each phase a rate.
/// Without one, a job is one phase at rate 1.
class RateModel {
public:
  virtual ~RateModel() = default;

  /// A job starts, or goes on to its next phase, at rate 1. Returns the undisturbed progress at which that phase ends;
  /// `never` for the last.
  virtual Seconds begin_phase(Seconds now, JobIndex index, const Job& job, const NodeSet& nodes) = 0;
  /// `progress` is how far it came.
  virtual void end_job(Seconds now, JobIndex index, Seconds progress) = 0;
  /// Called once all changes of an instant are in. Returns when rates next change of their own accord, or `never`.
  virtual Seconds update(Seconds now, Pace& pace) = 0;
  /// Runs until `horizon`, or until a phase that the model drives itself completes, and returns the time reached.
  virtual Seconds advance(Seconds /*now*/, Seconds horizon) { return horizon; }
  /// For the rest of the job, or until the next call.
  virtual void set_speed(Seconds /*now*/, JobIndex /*job*/, Speed /*speed*/, const NodeSet& /*nodes*/) {}
  /// What a job does while it makes progress at `rate`, which is 0 if no model has said yet.
  virtual Activity activity(JobIndex /*job*/, double /*rate*/) const { return {}; }
  /// What the jobs whose phases the model drives itself did in the `elapsed` time since the last call.
  virtual std::vector<std::pair<JobIndex, Activity>> take_activities(Seconds /*elapsed*/) { return {}; }
  /// See SchedulerView.
  virtual std::optional<Bytes> expected_io(const JobRequest& /*job*/, Seconds /*estimate*/) const
  {
    return std::nullopt;
  }
  /// Adds what it has measured.
  virtual void finish(Results& /*results*/) {}
};

} // namespace clustersim
