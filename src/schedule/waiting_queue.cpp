#include "schedule/waiting_queue.hpp"

#include <algorithm>
#include <utility>

namespace clustersim::schedule {

QueuedJob WaitingQueue::add(const SchedulerView& view, JobIndex job, Seconds estimate,
                            std::optional<std::uint32_t> arrival)
{
  const JobRequest& request = view.job(job);
  QueuedJob queued{
      .estimate = estimate, .arrival = arrival ? *arrival : arrivals_++, .job = job, .nodes = view.status(job).size()};
  const QueueOrder::Lane lane = order_.admit(request, queued);
  enter(entries_.insert(job, {queued, view.classify(job), lane}), 0);
  if (max_wait_ != never) {
    const auto submit_of = [&](JobIndex other) { return view.job(other).submit; };
    const bool is_last = not_starved_.empty() || submit_of(not_starved_.back()) <= request.submit;
    not_starved_.insert(
        is_last ? not_starved_.end() : std::ranges::upper_bound(not_starved_, request.submit, {}, submit_of), job);
  }
  return queued;
}

QueuedJob WaitingQueue::remove(JobIndex job)
{
  if (entries_[job].bucket != nullptr)
    leave(entries_[job]);
  else
    --hidden_;
  return entries_.erase(job).job;
}

void WaitingQueue::hide(JobIndex job)
{
  leave(entries_[job]);
  ++hidden_;
}

void WaitingQueue::show(JobIndex job)
{
  enter(entries_[job], 0);
  --hidden_;
}

void WaitingQueue::enter(Entry& entry, std::size_t limits)
{
  JobClass kind = entry.kind;
  kind.limits = limits;
  const auto [place, is_new] = buckets_.try_emplace({kind.queue, kind.shape, limits}, kind, order_);
  Bucket& bucket = place->second;
  if (is_new)
    awake_.push_back(&bucket);
  entry.bucket = &bucket;
  ++bucket.count;
  bucket.least_size = std::min(bucket.least_size, entry.job.nodes);
  if (entry.is_starved)
    bucket.starved.insert(entry.in_bucket());
  else
    bucket.jobs.insert(entry.in_bucket(), entry.lane);
}

void WaitingQueue::leave(Entry& entry)
{
  Bucket& bucket = *std::exchange(entry.bucket, nullptr);
  if (entry.is_starved)
    bucket.starved.erase(entry.in_bucket());
  else
    bucket.jobs.erase(entry.in_bucket(), entry.lane);
  // A plain machine has only the first bucket, which would otherwise be made again for most jobs.
  if (const Key key{bucket.kind.queue, bucket.kind.shape, bucket.kind.limits}; --bucket.count == 0 && key != Key()) {
    unlist(bucket);
    buckets_.erase(key);
  }
}

void WaitingQueue::unlist(Bucket& bucket)
{
  std::vector<Bucket*>& list = bucket.limit ? asleep_[*bucket.limit] : awake_;
  *std::find(list.rbegin(), list.rend(), &bucket) = list.back();
  list.pop_back();
}

void WaitingQueue::set_apart(const SchedulerView& view, JobIndex job)
{
  Entry& entry = entries_[job];
  if (entry.bucket->kind.limits != entry.kind.limits) {
    leave(entry);
    enter(entry, entry.kind.limits);
  }
  const std::optional<std::size_t> limit = view.reached_limit(job);
  if (Bucket& bucket = *entry.bucket; limit && !bucket.limit) {
    unlist(bucket);
    bucket.limit = limit;
    asleep_[*limit].push_back(&bucket);
  }
}

void WaitingQueue::wake(const SchedulerView& view)
{
  const std::span<const std::size_t> eased = view.eased_limits();
  for (; easings_read_ < eased.size(); ++easings_read_)
    if (const auto woken = asleep_.extract(eased[easings_read_]))
      for (Bucket* bucket : woken.mapped()) {
        bucket->limit.reset();
        awake_.push_back(bucket);
      }
}

void WaitingQueue::promote_starved(const SchedulerView& view)
{
  for (; !not_starved_.empty(); not_starved_.pop_front()) {
    const JobIndex job = not_starved_.front();
    if (!contains(job) || entries_[job].is_starved) // A job that was requeued may be listed twice.
      continue;
    if (view.now() < instant_after(view.job(job).submit, max_wait_))
      return;
    Entry& entry = entries_[job];
    const bool is_shown = entry.bucket != nullptr;
    if (is_shown)
      leave(entry);
    entry.is_starved = true;
    entry.job.key = -never;
    if (is_shown)
      enter(entry, 0);
  }
}

std::optional<QueuedJob> WaitingQueue::sized(std::optional<QueuedJob> found) const
{
  if (found)
    found->nodes = entries_[found->job].job.nodes;
  return found;
}

std::optional<QueuedJob> WaitingQueue::head(const SchedulerView& view, std::span<const std::size_t> blocked)
{
  wake(view);
  std::optional<QueuedJob> foremost;
  // Setting a job apart moves only the last bucket, into the place of its own.
  for (std::size_t place = 0; place < awake_.size();) {
    Bucket& bucket = *awake_[place];
    std::optional<QueuedJob> front;
    if (std::ranges::count(blocked, bucket.kind.queue) == 0)
      front = bucket.starved.empty() ? bucket.jobs.front(view) : bucket.starved.front();
    if (front && (!foremost || *front < *foremost)) {
      if (entries_[front->job].kind.limits != 0 && view.is_at_limit(front->job)) {
        set_apart(view, front->job);
        continue;
      }
      foremost = front;
    }
    ++place;
  }
  return sized(foremost);
}

bool WaitingQueue::tries(const SchedulerView& view, Bucket& bucket, const QueuedJob& job,
                         std::vector<JobIndex>& apart) const
{
  if (view.fits(job.job))
    return true;
  if (view.constraints().gpu_choice && view.status(job.job).size() != entries_[job.job].job.nodes)
    return false; // Whoever calls this scheduler has changed its size.
  const Misfit misfit = view.misfit(job.job);
  if (misfit.is_by_limits)
    apart.push_back(job.job);
  if (misfit.estimate < never && (!misfit.is_by_limits || bucket.kind.limits != 0))
    bucket.misfits.push_back({job.nodes, misfit.estimate});
  return false;
}

std::optional<QueuedJob> WaitingQueue::find(const SchedulerView& view, const Holes& holes)
{
  wake(view);
  const bool keys_stay = order_.keys() == QueueOrder::Keys::stay;
  std::optional<QueuedJob> foremost;
  std::vector<JobIndex> apart;
  for (Bucket* bucket : awake_) {
    Hole hole = holes(bucket->kind.queue);
    if (bucket->least_size > hole.nodes)
      continue;
    if (!bucket->kind.counts_nodes)
      hole = {hole.now, hole.closes, never, bucket->least_size <= hole.extra_nodes ? never : -never};
    if (std::exchange(bucket->search, search_) != search_)
      bucket->misfits.clear();
    hole.misfits = &bucket->misfits;
    const auto ends_search = [&](const QueuedJob& job) {
      return (keys_stay && foremost && *foremost < job) || tries(view, *bucket, job, apart);
    };
    const QueuedJob* const starved =
        bucket->starved.empty() ? nullptr : bucket->starved.find(hole, std::cref(ends_search));
    const auto found = starved != nullptr ? *starved : bucket->jobs.find(view, hole, std::cref(ends_search));
    if (found && (!foremost || *found < *foremost))
      foremost = found;
  }
  for (const JobIndex job : apart)
    set_apart(view, job);
  return sized(foremost);
}

std::vector<QueuedJob> WaitingQueue::first(const SchedulerView& view, std::size_t count)
{
  wake(view);
  std::vector<QueuedJob> jobs;
  for (std::size_t wanted = count;; wanted = std::max(wanted, 2 * wanted)) {
    jobs.clear();
    for (Bucket* bucket : awake_) {
      bucket->starved.copy_first(wanted, jobs);
      bucket->jobs.copy_first(view, wanted, jobs);
    }
    if (!std::is_sorted(jobs.begin(), jobs.end()))
      std::sort(jobs.begin(), jobs.end());
    const bool has_all = jobs.size() < wanted;
    jobs.resize(std::min(wanted, jobs.size()));
    std::erase_if(jobs, [&](const QueuedJob& job) {
      const bool is_at_limit = entries_[job.job].kind.limits != 0 && view.is_at_limit(job.job);
      if (is_at_limit)
        set_apart(view, job.job);
      return is_at_limit;
    });
    if (has_all || jobs.size() >= count)
      break;
  }
  jobs.resize(std::min(count, jobs.size()));
  for (QueuedJob& job : jobs)
    job = *sized(job);
  return jobs;
}

void WaitingQueue::sort(const SchedulerView& view, std::vector<JobIndex>& jobs)
{
  std::vector<QueuedJob> keyed;
  keyed.reserve(jobs.size());
  for (const JobIndex job : jobs) {
    const Entry& entry = entries_[job];
    keyed.emplace_back(entry.job).key = entry.is_starved ? -never : order_.current_key(view, entry.job);
  }
  std::sort(keyed.begin(), keyed.end());
  std::ranges::transform(keyed, jobs.begin(), &QueuedJob::job);
}

} // namespace clustersim::schedule
