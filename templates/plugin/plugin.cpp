// A scheduler to start from. It serves the queue in order, and lets small jobs pass those that do not fit.
#include <clustersim/plugin.hpp>

namespace {

using namespace clustersim;

class MyScheduler : public Scheduler {
public:
  explicit MyScheduler(const Arguments& arguments) : small_(arguments.number("small")) {}

  /// Is called whenever a job is submitted or ends.
  void schedule(SchedulerView& view) override
  {
    bool blocked = false;
    for (const JobIndex job : view.queue()) {
      const bool may_start = !blocked || view.job(job).nodes <= small_;
      if (may_start && view.fits(job))
        view.start(job);
      else
        blocked = true;
    }
  }

private:
  double small_; ///< In nodes.
};

} // namespace

CLUSTERSIM_PLUGIN(registry)
{
  registry.schedulers.add<MyScheduler>(
      {"@NAME@", "First come, first served, but small jobs may pass", {{"small", "1", "The nodes of a small job"}}});
}
