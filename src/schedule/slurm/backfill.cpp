#include "base/instant.hpp"
#include "base/node_sets.hpp"
#include "schedule/slurm/bookings.hpp"
#include "schedule/slurm/passes.hpp"
#include "schedule/slurm/releases.hpp"
#include "schedule/windows.hpp"

#include <unordered_map>

namespace clustersim::slurm {
namespace {

using Entry = RankedQueue::Entry;
using Group = RankedQueue::Group;

/// The jobs that a pass looks at, in order.
std::vector<Entry> jobs_to_try(const SchedulerView& view, const SlurmSettings& settings, RankedQueue& queue)
{
  struct Quota {
    double most;
    Label Group::* first;
    Label Group::* second;
    std::unordered_map<Label, std::unordered_map<Label, double>> counts = {};

    double& count(const Group& group) { return counts[group.*first][group.*second]; }
  };
  std::vector<Quota> quotas{{settings.bf_max_of_user, &Group::user, &Group::user},
                            {settings.bf_max_of_partition, &Group::partition, &Group::partition},
                            {settings.bf_max_of_association, &Group::user, &Group::account},
                            {settings.bf_max_of_user_in_partition, &Group::user, &Group::partition}};
  std::erase_if(quotas, [](const Quota& quota) { return quota.most == 0; });
  const RankedQueue::Walk::Skips has_had_its_turns = [&](const Group& group, const auto&, double) {
    return std::ranges::any_of(quotas, [&](Quota& quota) { return quota.count(group) >= quota.most; });
  };

  std::vector<Entry> jobs;
  RankedQueue::Walk walk(queue);
  while (const auto entry = walk.next_within_limits(view, has_had_its_turns)) {
    jobs.push_back(*entry);
    for (Quota& quota : quotas)
      ++quota.count(*entry->group);
    if (has_reached(static_cast<double>(jobs.size()), settings.bf_max_tests))
      break;
  }
  return jobs;
}

class Backfill {
public:
  Backfill(SchedulerView& view, const SlurmSettings& settings, Placement& best_fit)
      : view_(view),
        settings_(settings),
        best_fit_(best_fit),
        now_(view.now()),
        node_count_(view.platform().node_count()),
        bookings_(now_, settings.bf_window, settings.bf_resolution),
        guard_(view)
  {
  }

  void run(std::vector<Entry> jobs)
  {
    double starts = 0;
    for (std::size_t next = 0; !has_reached(starts, settings_.bf_max_starts); ++next) {
      // Bookings last for one pass, so those behind the last job that could start now have no effect.
      while (next < jobs.size() && !could_start(jobs.back()))
        jobs.pop_back();
      if (next == jobs.size())
        return;
      if (!view_.is_at_limit(jobs[next].job) && start_or_book(jobs[next]))
        ++starts;
    }
  }

private:
  bool could_start(const Entry& entry) const
  {
    const int wanted = static_cast<int>(entry.summary.nodes());
    if (wanted > most_nodes_now(view_))
      return false;
    const NodeSet& nodes = view_.status(entry.job).share < 1 ? entry.group->nodes : view_.free_nodes();
    return bookings_.unbooked(nodes, now_, view_.estimate(entry.job), wanted).size() >= wanted && view_.fits(entry.job);
  }

  /// True if it starts.
  bool start_or_book(const Entry& entry)
  {
    const JobIndex job = entry.job;
    const int wanted = static_cast<int>(entry.summary.nodes());
    NodeSet suitable = without(view_.suitable_nodes(job), view_.down_nodes());
    if (wanted <= most_nodes_now(view_)) {
      const NodeSet allowed = bookings_.unbooked(suitable, now_, view_.estimate(job), wanted);
      if (allowed.size() >= wanted && view_.start_within(job, allowed)) {
        for (Releases& releases : releases_)
          releases.add(view_, job);
        running_.clear();
        return true;
      }
    }
    double& booked = booked_[entry.group->partition];
    if (may_hold_nodes(view_, settings_, entry.summary.since, entry.priority) && suitable.size() >= wanted &&
        !has_reached(booked, settings_.bf_partition_bookings) && book(job, wanted, releases_on(std::move(suitable))))
      ++booked;
    return false;
  }

  const Releases& releases_on(NodeSet nodes)
  {
    if (const auto found = std::ranges::find(releases_, nodes, &Releases::nodes); found != releases_.end())
      return *found;
    if (running_.empty()) {
      for (const JobIndex job : view_.running())
        running_.push_back(job);
      std::ranges::stable_sort(running_, {}, [&](JobIndex job) { return Releases::expected_end(view_, job); });
    }
    return releases_.emplace_back(view_, settings_, std::move(nodes), running_);
  }

  /// At the first time within the window at which it has its nodes, if there is one.
  bool book(JobIndex job, int wanted, const Releases& releases)
  {
    const Seconds length = view_.estimate(job);
    const auto steps = releases.steps();
    const auto windows = view_.maintenance();
    const bool shares = view_.status(job).share < 1;
    for (Seconds time = now_;
         (time = bookings_.first_lull(time, length, node_count_ - wanted)) <= bookings_.horizon();) {
      const auto later = std::ranges::upper_bound(steps, time, {}, &Releases::Step::time);
      const Releases::Step& step = *(later - 1);
      const Seconds next_step = later != steps.end() ? later->time : never;
      NodeSet nodes = step.free;
      if (shares)
        nodes.add(Releases::with_room(view_, step, job));
      if (nodes.size() < wanted) {
        time = next_step;
        continue;
      }
      nodes.remove(with_windows({}, windows, time, instant_after(time, length)));
      nodes = bookings_.unbooked(std::move(nodes), time, length, wanted);
      if (nodes.size() >= wanted) {
        if (time == now_)
          guard_.protect(job);
        else
          bookings_.book(choose(job, nodes), time, length);
        return true;
      }
      time = std::min({next_step, bookings_.next_change(time), next_window_end(windows, time)});
    }
    return false;
  }

  NodeSet choose(JobIndex job, const NodeSet& nodes) const
  {
    const JobRequest& request = view_.job(job);
    NodeSet busy = settings_.bf_busy_nodes ? without(nodes, view_.free_nodes()) : nodes;
    if (busy.size() >= request.nodes)
      return best_fit_.place({request, busy, view_.platform()});
    busy.add(without(nodes, busy).lowest(request.nodes - busy.size()));
    return busy;
  }

  SchedulerView& view_;
  const SlurmSettings& settings_;
  Placement& best_fit_;
  Seconds now_;
  int node_count_;
  Bookings bookings_;
  PowerGuard guard_;
  std::unordered_map<Label, double> booked_; ///< Jobs, by partition.
  std::vector<JobIndex> running_;            ///< By expected end; empty until it is needed.
  std::vector<Releases> releases_;           ///< For each set of nodes that has suited a job.
};

} // namespace

void backfill_pass(SchedulerView& view, const SlurmSettings& settings, RankedQueue& queue, Placement& best_fit)
{
  Backfill(view, settings, best_fit).run(jobs_to_try(view, settings, queue));
}

} // namespace clustersim::slurm
