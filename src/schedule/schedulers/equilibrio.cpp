#include "base/share.hpp"
#include "schedule/built_in.hpp"
#include "schedule/built_in_scheduler.hpp"
#include "schedule/partition_queues.hpp"

#include <clustersim/error.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace clustersim::schedule {
namespace {

/// Our design, after the abstract of EquilibrIO (Özden, Tarraf and Wolf). Jobs start in the order that keeps the I/O
/// rate of the running jobs nearest to what the workload needs on average, tempered by how long each has waited.
/// A job that is chosen and does not fit gets a reservation until it starts, and the others are backfilled around it.
class Equilibrio : public BuiltInScheduler {
public:
  explicit Equilibrio(const Arguments& arguments)
      : BuiltInScheduler(arguments),
        fairness_(share(arguments, "fairness")),
        known_(share(arguments, "known")),
        window_(arguments.count("window"))
  {
    if (window_ == 0)
      throw InputError("equilibrio: window must be at least 1");
    if (known_ < 1)
      seed_ = arguments.random().bits();
  }

  void schedule(SchedulerView& view) override
  {
    std::erase_if(chosen_,
                  [&](const Waiting& job) { return !view.queue().contains(job.job) || view.is_at_limit(job.job); });
    for (const Waiting job : std::exchange(chosen_, {}))
      choose(view, job);
    while (view.room() > 0) {
      std::vector<Waiting> jobs = queues_.oldest(view, window_);
      const auto is_blocked = [&](const Waiting& job) {
        return std::ranges::count(chosen_, job.queue, &Waiting::queue) > 0;
      };
      if (!std::ranges::all_of(jobs, is_blocked))
        std::erase_if(jobs, is_blocked);
      else
        std::erase_if(
            jobs, [&](const Waiting& job) { return view.status(job.job).size() > view.room() || !view.fits(job.job); });
      if (jobs.empty())
        break;
      choose(view, best(view, jobs));
    }
    view.cancel_reservation();
  }

private:
  using Waiting = PartitionQueues::Waiting;

  void choose(SchedulerView& view, Waiting job)
  {
    if (!start_or_reserve(view, job.job))
      chosen_.push_back(job);
  }

  struct Demand {
    double nodes;
    Seconds length;
    std::optional<Bytes> bytes;

    /// Its rate above that of as many average nodes. A job whose I/O is not known counts as average.
    BytesPerSecond excess(BytesPerSecond per_node) const { return bytes ? *bytes / length - per_node * nodes : 0; }
  };

  Demand demand_of(const SchedulerView& view, JobIndex job) const
  {
    const JobRequest& request = view.job(job);
    const bool is_known = known_ == 1 || Random(seed_, request.id).uniform() < known_;
    return {view.status(job).size(), std::max(view.estimate(job), 1e-6),
            is_known ? view.expected_io(job) : std::nullopt};
  }

  Waiting best(const SchedulerView& view, const std::vector<Waiting>& jobs) const
  {
    std::vector<Demand> all;
    all.reserve(jobs.size() + view.running().size());
    for (const Waiting job : jobs)
      all.push_back(demand_of(view, job.job));
    const std::size_t waiting = all.size();
    for (const JobIndex job : view.running())
      all.push_back(demand_of(view, job));

    Bytes bytes = 0;
    double node_seconds = 0;
    for (const Demand& demand : all) {
      bytes += demand.bytes.value_or(0);
      node_seconds += demand.bytes ? demand.nodes * demand.length : 0;
    }
    if (bytes == 0)
      return jobs.front();
    const BytesPerSecond per_node = bytes / node_seconds;
    BytesPerSecond excess = 0;
    for (const Demand& running : std::span(all).subspan(waiting))
      excess += running.excess(per_node);

    // Both terms run from 0 for the best candidate to 1 for the worst.
    std::vector<double> imbalances(waiting);
    for (std::size_t place = 0; place < waiting; ++place)
      imbalances[place] = std::abs(excess + all[place].excess(per_node));
    const auto [least, most] = std::ranges::minmax(imbalances);
    std::size_t chosen = 0;
    double lowest = never;
    for (std::size_t place = 0; place < waiting && most > least; ++place) {
      const double score = (1 - fairness_) * (imbalances[place] - least) / (most - least) +
                           fairness_ * static_cast<double>(place) / static_cast<double>(waiting - 1);
      if (score < lowest) {
        lowest = score;
        chosen = place;
      }
    }
    return jobs[chosen];
  }

  double fairness_;
  double known_;
  std::size_t window_;
  std::uint64_t seed_ = 0;
  PartitionQueues queues_;
  std::vector<Waiting> chosen_; ///< That do not fit, one for each queue at most.
};

} // namespace

void add_equilibrio(Catalog<Scheduler>& catalog)
{
  catalog.add<Equilibrio>({"equilibrio",
                           "Orders jobs so that those running together need an average share of the storage",
                           {{"fairness", "0.3", "The weight of arrival order, from 0 to 1, which is easy"},
                            {"window", "500", "How many of the oldest waiting jobs of each partition are considered"},
                            {"known", "1", "The share of jobs, drawn by the seed, whose I/O it is told"}}});
}

} // namespace clustersim::schedule
