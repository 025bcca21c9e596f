#include "schedule/slurm/region_pass.hpp"

#include <unordered_map>

namespace clustersim::schedule::slurm {
namespace {

using Entry = RankedQueue::Entry;
using Group = RankedQueue::Group;

/// Counts the jobs that a pass tries, in all and against each bf_max_job_* quota.
class Turns {
public:
  explicit Turns(const site::SlurmSettings& settings)
      : most_(settings.bf_max_tests),
        quotas_{{settings.bf_max_of_user, &Group::user, &Group::user},
                {settings.bf_max_of_partition, &Group::partition, &Group::partition},
                {settings.bf_max_of_association, &Group::user, &Group::account},
                {settings.bf_max_of_user_in_partition, &Group::user, &Group::partition}}
  {
    std::erase_if(quotas_, [](const Quota& quota) { return quota.most == 0; });
  }

  bool any_left(const Group& group)
  {
    return !all_taken() &&
           std::ranges::none_of(quotas_, [&](Quota& quota) { return quota.count(group) >= quota.most; });
  }
  bool all_taken() const { return has_reached(taken_, most_); }

  void take(const Group& group)
  {
    ++taken_;
    for (Quota& quota : quotas_)
      ++quota.count(group);
  }

private:
  struct Quota {
    double most;
    Label Group::* first;
    Label Group::* second;
    std::unordered_map<Label, std::unordered_map<Label, double>> counts = {};

    double& count(const Group& group) { return counts[group.*first][group.*second]; }
  };

  double most_;
  double taken_ = 0;
  std::vector<Quota> quotas_;
};

/// The jobs that a pass may look at, in order. As in Slurm's queue, an array is one entry: its first task.
std::vector<Entry> jobs_to_try(SchedulerView& view, const site::SlurmSettings& settings, RankedQueue& queue)
{
  Turns turns(settings);
  std::set<std::pair<std::size_t, std::size_t>> arrays; // With their partitions.
  const RankedQueue::Walk::Skips has_had_its_turns = [&](const Group& group, const auto& jobs, double) {
    return !turns.any_left(group) ||
           (jobs.array > 0 && (settings.bf_max_of_array == 0 || arrays.contains({jobs.array, group.partition_number})));
  };

  std::vector<Entry> jobs;
  RankedQueue::Walk walk(queue);
  while (const auto entry = turns.all_taken() ? std::nullopt : walk.next_within_limits(view, has_had_its_turns)) {
    jobs.push_back(*entry);
    turns.take(*entry->group);
    if (entry->summary.array > 0)
      arrays.emplace(entry->summary.array, entry->group->partition_number);
  }
  return jobs;
}

class Backfill {
public:
  Backfill(SchedulerView& view, const site::SlurmSettings& settings, Forecasts& forecasts)
      : view_(view), settings_(settings), forecasts_(forecasts), turns_(settings)
  {
  }

  void run(RankedQueue& queue, Placement& best_fit)
  {
    const std::vector<Entry> jobs = jobs_to_try(view_, settings_, queue);
    forecasts_.catch_up(view_);
    forecasts_.begin_pass();
    PowerGuard guard(view_);
    std::map<std::size_t, RegionPass> regions;
    std::vector<RegionPass*> passes;
    passes.reserve(jobs.size());
    for (const Entry& entry : jobs) {
      const std::size_t region = forecasts_.region_of(*entry.group);
      passes.push_back(
          &regions.try_emplace(region, view_, settings_, forecasts_, forecasts_.regions()[region], best_fit, guard)
               .first->second);
      passes.back()->add(entry);
    }
    for (std::size_t next = 0; next < jobs.size(); ++next) {
      if (!passes[next]->has_hope())
        turns_.take(*jobs[next].group);
      else if (jobs[next].summary.array == 0)
        try_job(*passes[next], jobs[next]);
      else
        try_array(*passes[next], queue, jobs[next]);
      passes[next]->pass_on();
    }
  }

private:
  using Outcome = RegionPass::Outcome;

  Outcome try_job(RegionPass& pass, const Entry& entry)
  {
    if (has_reached(starts_, settings_.bf_max_starts) || !turns_.any_left(*entry.group) || !turn_to(view_, entry))
      return Outcome::failed;
    turns_.take(*entry.group);
    // Until something starts, only a later task of an array can be at a limit.
    if ((starts_ > 0 || entry.summary.array > 0) && entry.group->limits != 0 && view_.is_at_limit(entry.job))
      return Outcome::failed;
    double& booked = booked_[entry.group->partition];
    const bool may_book = may_hold_nodes(view_, settings_, entry.summary.since, entry.priority) &&
                          !has_reached(booked, settings_.bf_partition_bookings);
    const Outcome outcome = pass.start_or_book(entry, may_book);
    starts_ += outcome == Outcome::started ? 1 : 0;
    booked += outcome == Outcome::booked ? 1 : 0;
    return outcome;
  }

  /// Slurm goes on to an array's next task until one fails or enough hold nodes (`next_task` in backfill.c).
  void try_array(RegionPass& pass, const RankedQueue& queue, const Entry& entry)
  {
    std::optional<Entry> task = queue.next_task(entry);
    for (int booked = 0; task && booked < settings_.bf_max_of_array;
         task = queue.next_task(entry, task->summary.arrival)) {
      const Outcome outcome = try_job(pass, *task);
      if (outcome == Outcome::failed)
        return;
      booked += outcome == Outcome::booked ? 1 : 0;
    }
  }

  SchedulerView& view_;
  const site::SlurmSettings& settings_;
  Forecasts& forecasts_;
  Turns turns_;
  double starts_ = 0;
  std::unordered_map<Label, double> booked_; ///< Jobs, by partition.
};

} // namespace

void backfill_pass(SchedulerView& view, const site::SlurmSettings& settings, RankedQueue& queue, Forecasts& forecasts,
                   Placement& best_fit)
{
  Backfill(view, settings, forecasts).run(queue, best_fit);
}

} // namespace clustersim::schedule::slurm
