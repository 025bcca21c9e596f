#pragma once

#include "base/job_map.hpp"
#include "schedule/job_tree.hpp"

#include <clustersim/scheduler.hpp>

#include <map>
#include <tuple>

namespace clustersim::schedule {

/// Says which waiting jobs to set aside because a limit of the site holds them back, and when they come back.
///
/// Jobs that are alike in all that limits and schedulers look at reach a limit together, so one is asked about for
/// all. They come back one at a time, oldest first, or an array of thousands would move in and out at every end.
class LimitedJobs {
public:
  /// The job has joined the queue. Returns whether it goes aside at once, behind others like it.
  bool add(const JobRequest& request, const JobClass& kind, const QueuedJob& job)
  {
    const auto group =
        groups_.try_emplace({kind.limits, kind.shape, kind.amount, request.walltime, job.estimate, request.priority})
            .first;
    places_.insert(job.job, {group, job.arrival});
    const bool goes_aside = !group->second.aside.empty();
    (goes_aside ? group->second.aside : group->second.queued).emplace(job.arrival, job);
    count_aside_ += goes_aside ? 1 : 0;
    return goes_aside;
  }

  /// It no longer waits.
  void remove(JobIndex job)
  {
    if (!places_.contains(job))
      return;
    const auto [group, arrival] = places_.erase(job);
    group->second.queued.erase(arrival);
    count_aside_ -= group->second.aside.erase(arrival);
    if (group->second.queued.empty() && group->second.aside.empty())
      groups_.erase(group);
  }

  /// Each calls back for the jobs that move.
  template <class Leave>
  void set_aside(const SchedulerView& view, const Leave& leave)
  {
    for (auto& [likeness, group] : groups_) {
      if (group.queued.empty() || !view.is_at_limit(group.queued.begin()->second.job))
        continue;
      for (const auto& [arrival, job] : group.queued)
        leave(job);
      count_aside_ += group.queued.size();
      group.aside.merge(group.queued);
    }
  }

  template <class Return>
  void bring_back(const SchedulerView& view, const Return& come_back)
  {
    for (auto entry = groups_.begin(); entry != groups_.end() && count_aside_ > 0; ++entry) {
      auto& [queued, aside] = entry->second;
      if (aside.empty() || (!queued.empty() && queued.begin()->first < aside.begin()->first) ||
          view.is_at_limit(aside.begin()->second.job))
        continue;
      --count_aside_;
      come_back(queued.insert(aside.extract(aside.begin())).position->second);
    }
  }

private:
  using Likeness = std::tuple<std::size_t, std::size_t, double, Seconds, Seconds, double>;
  struct Group {
    std::map<std::uint32_t, QueuedJob> queued; ///< Both by arrival.
    std::map<std::uint32_t, QueuedJob> aside;
  };
  struct Place {
    std::map<Likeness, Group>::iterator group;
    std::uint32_t arrival;
  };

  std::map<Likeness, Group> groups_;
  JobMap<Place> places_;
  std::size_t count_aside_ = 0;
};

} // namespace clustersim::schedule
