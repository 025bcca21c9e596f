#include "schedule/partition_queues.hpp"

#include <algorithm>

namespace clustersim::schedule {

bool start_or_reserve(SchedulerView& view, JobIndex job)
{
  const bool fits = view.fits(job);
  if (fits)
    view.start(job);
  else
    view.reserve(job);
  return fits;
}

void PartitionQueues::serve_heads(const SchedulerView& view, const std::function<bool(Waiting)>& serve)
{
  std::vector<std::size_t> served;
  while (true) {
    const std::vector<Waiting> heads = oldest(view, 1);
    const auto head =
        std::ranges::find_if(heads, [&](Waiting one) { return std::ranges::count(served, one.queue) == 0; });
    if (head == heads.end())
      return;
    if (!serve(*head))
      served.push_back(head->queue);
  }
}

void PartitionQueues::catch_up(const SchedulerView& view)
{
  for (; events_read_ < view.event_count(); ++events_read_) {
    const auto [job, state, keeps_place] = view.event(events_read_);
    const auto before = places_.contains(job) ? std::optional(places_.erase(job)) : std::nullopt;
    if (before)
      queues_[before->queue].erase(before->arrival);
    if (state == JobState::waiting) {
      const Place place{before && keeps_place ? before->arrival : arrivals_++, view.classify(job).queue};
      queues_[place.queue].emplace(place.arrival, job);
      places_.insert(job, place);
    } else if (before && (state == JobState::running || state == JobState::interrupted)) {
      places_.insert(job, *before);
    }
  }
}

std::vector<PartitionQueues::Waiting> PartitionQueues::oldest(const SchedulerView& view, std::size_t count)
{
  catch_up(view);
  std::vector<Waiting> found;
  for (const auto& [queue, jobs] : queues_) {
    const auto begin = std::ssize(found);
    for (auto job = jobs.begin(); job != jobs.end() && found.size() - begin < count; ++job)
      if (!view.is_at_limit(job->second))
        found.push_back({job->second, queue});
    std::ranges::inplace_merge(found, found.begin() + begin, {}, [&](Waiting one) { return places_[one.job].arrival; });
  }
  return found;
}

} // namespace clustersim::schedule
