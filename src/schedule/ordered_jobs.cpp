#include "schedule/ordered_jobs.hpp"

namespace clustersim::schedule {
namespace {

/// With more jobs than this that fit, the lanes in their order soon lead to one.
constexpr std::size_t few_fitting = 32;

} // namespace

void OrderedJobs::insert(const QueuedJob& job, QueueOrder::Lane lane)
{
  all_.insert(job);
  if (keys_ == QueueOrder::Keys::stay)
    return;
  const auto [entry, is_new] = lanes_.try_emplace(lane);
  Lane& own = entry->second;
  own.jobs.insert(job);
  if (is_new) {
    own.bound = {.key = -never, .arrival = job.arrival};
    by_bound_.insert(&own);
  } else if (job.arrival < own.bound.arrival) {
    set_bound(own, {.key = own.bound.key, .arrival = job.arrival});
  }
}

void OrderedJobs::erase(const QueuedJob& job, QueueOrder::Lane lane)
{
  all_.erase(job);
  if (keys_ == QueueOrder::Keys::stay)
    return;
  const auto entry = lanes_.find(lane);
  Lane& own = entry->second;
  own.jobs.erase(job);
  if (own.jobs.empty()) {
    by_bound_.erase(&own);
    lanes_.erase(entry);
  } else if (job.arrival == own.bound.arrival) { // That keeps the bounds of all lanes apart.
    set_bound(own, {.key = own.bound.key, .arrival = own.jobs.front().arrival});
  }
}

void OrderedJobs::set_bound(Lane& lane, const QueuedJob& bound)
{
  auto node = by_bound_.extract(&lane);
  lane.bound = bound;
  by_bound_.insert(std::move(node));
}

QueuedJob OrderedJobs::keyed(const SchedulerView& view, QueuedJob job) const
{
  job.key = order_.current_key(view, job);
  return job;
}

template <class Pick>
std::optional<QueuedJob> OrderedJobs::best(const SchedulerView& view, const Pick& pick)
{
  std::optional<QueuedJob> foremost;
  for (auto next = by_bound_.begin(); next != by_bound_.end() && (!foremost || (*next)->bound < *foremost);) {
    Lane& lane = **next++;
    const QueuedJob* const picked = pick(lane.jobs);
    if (picked == nullptr)
      continue;
    const QueuedJob job = keyed(view, *picked);
    if (keys_ == QueueOrder::Keys::rise && lane.bound.key < job.key)
      set_bound(lane, {.key = job.key, .arrival = lane.bound.arrival});
    if (!foremost || job < *foremost)
      foremost = job;
  }
  return foremost;
}

std::optional<QueuedJob> OrderedJobs::front(const SchedulerView& view)
{
  if (keys_ == QueueOrder::Keys::stay)
    return all_.empty() ? std::nullopt : std::optional(all_.front());
  return best(view, [](const JobTree& jobs) { return &jobs.front(); });
}

std::optional<QueuedJob> OrderedJobs::find(const SchedulerView& view, const Hole& hole, const JobTree::Accepts& accepts)
{
  if (keys_ == QueueOrder::Keys::stay) {
    const QueuedJob* const found = all_.find(hole, accepts);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }
  if (lanes_.size() > few_fitting) {
    std::optional<QueuedJob> foremost;
    std::size_t fitting = 0;
    const auto finds_too_many = [&](const QueuedJob& job) {
      if (!accepts(job))
        return false;
      foremost = std::min(keyed(view, job), foremost.value_or(QueuedJob{.key = never}));
      return ++fitting > few_fitting;
    };
    if (all_.find(hole, finds_too_many) == nullptr)
      return foremost;
  }
  return best(view, [&](JobTree& jobs) { return jobs.find(hole, accepts); });
}

void OrderedJobs::copy_first(const SchedulerView& view, std::size_t count, std::vector<QueuedJob>& out)
{
  if (keys_ == QueueOrder::Keys::stay)
    return all_.copy_first(count, out);
  const std::size_t begin = out.size();
  for (const auto& [name, lane] : lanes_)
    lane.jobs.copy_first(count, out);
  for (QueuedJob& job : std::span(out).subspan(begin))
    job = keyed(view, job);
}

} // namespace clustersim::schedule
