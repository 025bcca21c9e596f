#include "base/text.hpp"
#include "schedule/built_in.hpp"
#include "schedule/built_in_scheduler.hpp"
#include "schedule/job_tree.hpp"

#include <clustersim/error.hpp>

#include <map>

namespace clustersim::schedule {
namespace {

/// Starts each job when the real machine did. One that does not fit then, because records overlap or jobs have been
/// slowed, starts as soon as it does. No nodes are kept for it, since that would make others late too.
class Recorded : public BuiltInScheduler {
public:
  using BuiltInScheduler::BuiltInScheduler;

  SchedulerNeeds needs(const Workload& workload, const Site& site) const override
  {
    if (std::ranges::none_of(workload.jobs, [](const Job& job) { return job.recorded_wait.has_value(); }))
      throw InputError("the scheduler 'recorded' needs a trace that says when its jobs started, and " +
                       quote(workload.name) + " does not, or --load-factor drops the recorded waits");
    return {.reveal_runtimes = true, .warnings = BuiltInScheduler::needs(workload, site).warnings};
  }

  void schedule(SchedulerView& view) override
  {
    for (const JobIndex job : view.submitted()) {
      const auto start = view.recorded_start(job);
      if (!start)
        view.warn(
            {"value-assumed",
             "{what:-}recorded: jobs without a recorded start start as soon as they fit, and may make others late",
             "start"});
      // Shortest first, as a job of no length shares its instant with the next on the same nodes.
      ahead_.emplace(std::pair(start.value_or(view.now()), view.exact_runtime(job)), job);
    }
    while (!ahead_.empty() && ahead_.begin()->first.first <= view.now()) {
      const auto entry = ahead_.extract(ahead_.begin());
      const JobIndex job = entry.mapped();
      due_.insert({.key = entry.key().first, .arrival = arrivals_++, .job = job, .nodes = view.status(job).size()});
    }
    while (const QueuedJob* found = first_that_fits(view)) {
      const QueuedJob job = *found;
      due_.erase(job);
      view.start(job.job);
    }
    if (!ahead_.empty())
      view.wake_at(ahead_.begin()->first.first);
  }

private:
  const QueuedJob* first_that_fits(const SchedulerView& view)
  {
    const double room = view.room();
    return due_.find({view.now(), never, room, room}, [&](const QueuedJob& job) { return view.fits(job.job); });
  }

  std::multimap<std::pair<Seconds, Seconds>, JobIndex> ahead_; ///< By recorded start and runtime.
  JobTree due_;
  std::uint32_t arrivals_ = 0;
};

} // namespace

void add_recorded(Catalog<Scheduler>& catalog)
{
  catalog.add<Recorded>({"recorded", "Starts each job when the trace says that it started"});
}

} // namespace clustersim::schedule
