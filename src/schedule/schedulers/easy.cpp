#include "schedule/built_in.hpp"
#include "schedule/queue_scheduler.hpp"
#include "schedule/release_calendar.hpp"

#include <cmath>

namespace clustersim::schedule {
namespace {

/// EASY backfilling (Lifka, 1995): later jobs may start early if they do not delay the head of the queue. Each
/// partition has its own head.
class Easy : public QueueScheduler {
public:
  explicit Easy(const Arguments& arguments, std::unique_ptr<QueueOrder> order = nullptr)
      : QueueScheduler(arguments, std::move(order)),
        depth_(arguments.count("depth")),
        shortest_first_(arguments.text("backfill") == "sjf"),
        extends_(arguments.text("expired") == "extend")
  {
    if (depth_ <= 1)
      arguments.warn_if_given("backfill", "it needs a depth of at least 2");
    if (arguments.text("estimate") == "walltime")
      arguments.warn_if_given("expired", "an estimate is never extended past the walltime");
  }

private:
  void decide(SchedulerView& view) override
  {
    if (view.constraints().any())
      return decide_with_reservations(view);
    serve_heads(view, [&](JobIndex job) { return try_start(view, job); });
    if (queue().size() < 2 || view.free_nodes().empty())
      return;
    const int free = view.free_nodes().size();
    const auto shadow = calendar_.shadow(view.now(), static_cast<int>(heads().front().nodes) - free);
    Hole hole{view.now(), shadow.time, 1.0 * free, 1.0 * shadow.extra_nodes};
    fill(
        view, [&](std::size_t /*queue*/) { return hole; },
        [&](const QueuedJob& job) {
          start(view, job.job);
          hole.nodes -= job.nodes;
          if (!hole.ends_in_time(job.estimate))
            hole.extra_nodes -= job.nodes;
        });
  }

  void decide_with_reservations(SchedulerView& view)
  {
    for (const auto& [job, end] : calendar_.extend_expired(view.now()))
      view.expect(job, end - view.status(job).start);
    std::map<std::size_t, std::pair<JobIndex, Hole>> reserved; // By queue.
    const auto reserve = [&](JobIndex head) {
      const Leeway leeway = view.reserve(head);
      reserved[queue().class_of(head).queue] = {head, {view.now(), leeway.until, leeway.nodes, leeway.extra_nodes}};
    };
    serve_heads(view, [&](JobIndex job) {
      if (try_start(view, job))
        return true;
      if (queue().size() > 1 && view.room() > 0)
        reserve(job);
      return false;
    });
    const auto hole_of = [&](std::size_t queue) {
      const auto found = reserved.find(queue); // If it is not, all jobs of that queue are at a limit.
      return found != reserved.end() ? found->second.second : Hole{view.now(), never, 0, 0};
    };
    if (!reserved.empty())
      fill(view, hole_of, [&](const QueuedJob& job) {
        const JobIndex head = reserved.at(queue().class_of(job.job).queue).first;
        start(view, job.job);
        if (queue().contains(head))
          reserve(head);
      });
    view.cancel_reservation();
  }

  /// `backfill` starts a job and shrinks its hole.
  template <class Backfill>
  void fill(SchedulerView& view, const WaitingQueue::Holes& holes, const Backfill& backfill)
  {
    if (depth_ < queue().size() - 1) {
      for (const QueuedJob& job : jobs_behind_heads(view))
        if (holes(queue().class_of(job.job).queue).holds(job.nodes, job.estimate) && view.fits(job.job))
          backfill(job);
      return;
    }
    WaitingQueue& jobs = shortest_first_ ? by_estimate_ : queue();
    jobs.begin_search();
    while (const auto job = jobs.find(view, holes))
      backfill(*job);
  }

  std::vector<QueuedJob> jobs_behind_heads(const SchedulerView& view)
  {
    std::vector<QueuedJob> jobs = queue().first(view, depth_ + heads().size());
    std::erase_if(jobs,
                  [&](const QueuedJob& job) { return std::ranges::count(heads(), job.job, &QueuedJob::job) > 0; });
    jobs.resize(std::min(jobs.size(), depth_));
    if (shortest_first_)
      std::ranges::sort(jobs, {}, [](const QueuedJob& job) { return std::pair(job.estimate, job.arrival); });
    return jobs;
  }

  void on_queued(const SchedulerView& view, const QueuedJob& job) override
  {
    if (shortest_first_)
      by_estimate_.add(view, job.job, job.estimate, job.arrival);
  }

  void on_dequeued(const QueuedJob& job) override
  {
    if (shortest_first_)
      by_estimate_.remove(job.job);
  }

  void on_started(const SchedulerView& view, const QueuedJob& job) override
  {
    const Seconds longest = extends_ ? view.estimate(job.job) : job.estimate;
    calendar_.add(job.job, static_cast<int>(std::ceil(job.nodes)), view.status(job.job).start, job.estimate, longest);
  }

  void on_ended(const SchedulerView& /*view*/, JobIndex job) override { calendar_.remove(job); }

  std::size_t depth_;
  bool shortest_first_;
  bool extends_;
  ReleaseCalendar calendar_;
  std::unique_ptr<QueueOrder> shortest_ = make_shortest_first();
  WaitingQueue by_estimate_{*shortest_, never};
};

std::vector<Parameter> parameters(const char* estimate, const char* backfill, const char* expired)
{
  return QueueScheduler::parameters(
      estimate, {{"depth", "none", "How many jobs behind the head are tried for backfilling"},
                 {"backfill", backfill, "The order in which they are tried", {"queue", "sjf"}},
                 {"expired", expired, "When a job is expected to end once its estimate ran out", {"now", "extend"}}});
}

} // namespace

std::unique_ptr<QueueScheduler> make_easy(const Arguments& arguments, std::unique_ptr<QueueOrder> order)
{
  return std::make_unique<Easy>(arguments, std::move(order));
}

std::vector<Parameter> easy_parameters()
{
  return parameters("walltime", "queue", "now");
}

void add_easy(Catalog<Scheduler>& catalog)
{
  catalog.add<Easy>({"easy", "Backfills jobs that do not delay the head", easy_parameters()});
  catalog.add<Easy>({"easy-plus-plus", "EASY on predicted runtimes, backfilling the shortest first",
                     parameters("last2", "sjf", "extend")});
}

} // namespace clustersim::schedule
