#include "schedule/waiting_queue.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clustersim::schedule {
namespace {

constexpr std::size_t few_jobs = 8;

} // namespace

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
  if (is_new || (!bucket.is_awake && kind.amount < bucket.at_limit_from)) {
    bucket.is_awake = true;
    awake_.push_back(&bucket);
  }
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
  if (--bucket.count == 0 && bucket.key() != Key()) {
    unlist(bucket);
    buckets_.erase(bucket.key());
  }
}

void WaitingQueue::unlist(Bucket& bucket)
{
  if (!std::exchange(bucket.is_awake, false))
    return;
  *std::find(awake_.rbegin(), awake_.rend(), &bucket) = awake_.back();
  awake_.pop_back();
}

void WaitingQueue::set_apart(const SchedulerView& view, JobIndex job)
{
  Entry& entry = entries_[job];
  if (entry.bucket->kind.limits != entry.kind.limits) {
    leave(entry);
    enter(entry, entry.kind.limits);
  }
  Bucket& bucket = *entry.bucket;
  const std::optional<std::size_t> limit = view.reached_limit(job);
  if (!limit || entry.kind.amount >= bucket.at_limit_from)
    return;
  bucket.at_limit_from = entry.kind.amount;
  if (std::ranges::count(bucket.limits, *limit) == 0) {
    bucket.limits.push_back(*limit);
    at_limit_[*limit].push_back(bucket.key());
  }
}

void WaitingQueue::wake(const SchedulerView& view)
{
  const std::span<const std::size_t> eased = view.eased_limits();
  for (; easings_read_ < eased.size(); ++easings_read_) {
    const auto woken = at_limit_.extract(eased[easings_read_]);
    for (const Key& key : woken ? std::span(woken.mapped()) : std::span<Key>()) {
      const auto found = buckets_.find(key);
      if (found == buckets_.end())
        continue;
      Bucket& bucket = found->second;
      bucket.at_limit_from = never;
      std::erase(bucket.limits, woken.key());
      if (!std::exchange(bucket.is_awake, true))
        awake_.push_back(&bucket);
    }
  }
}

std::optional<QueuedJob> WaitingQueue::front_of(const SchedulerView& view, Bucket& bucket)
{
  if (bucket.at_limit_from == never)
    return bucket.starved.empty() ? bucket.jobs.front(view) : bucket.starved.front();
  const double most = std::nextafter(bucket.at_limit_from, -never);
  const Hole hole{0, never, most, most};
  const auto any = [](const QueuedJob& /*job*/) { return true; };
  const QueuedJob* const starved = bucket.starved.find(hole, any);
  return starved != nullptr ? *starved : bucket.jobs.find(view, hole, any);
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
  // A bucket that leaves the list gives its place to the last.
  for (std::size_t place = 0; place < awake_.size();) {
    Bucket& bucket = *awake_[place];
    const bool is_blocked = std::ranges::count(blocked, bucket.kind.queue) > 0;
    const std::optional<QueuedJob> front = is_blocked ? std::nullopt : front_of(view, bucket);
    const bool leads = front && (!foremost || *front < *foremost);
    if (!front && !is_blocked && bucket.at_limit_from < never) {
      unlist(bucket);
    } else if (leads && entries_[front->job].kind.limits != 0 && view.is_at_limit(front->job)) {
      set_apart(view, front->job);
    } else {
      foremost = leads ? front : foremost;
      ++place;
    }
  }
  return sized(foremost);
}

bool WaitingQueue::tries(const SchedulerView& view, Bucket& bucket, const QueuedJob& job, std::vector<JobIndex>& apart)
{
  if (view.fits(job.job))
    return true;
  if (view.constraints().gpu_choice && view.status(job.job).size() != entries_[job.job].job.nodes)
    return false; // Whoever calls this scheduler has changed its size.
  const Misfit misfit = view.misfit(job.job);
  if (misfit.is_by_limits)
    apart.push_back(job.job);
  if (misfit.estimate < never && (!misfit.is_by_limits || bucket.kind.limits != 0))
    add_misfit(bucket.misfits, {job.nodes, misfit.estimate});
  if (misfit.estimate < never && !misfit.is_by_limits && entries_[job.job].kind.limits != 0)
    shared_misfits_.emplace_back(bucket.kind.shape, bucket.misfits.back());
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
    hole.nodes = std::min(hole.nodes, std::nextafter(bucket->at_limit_from, -never));
    hole.misfits = &bucket->misfits;
    const bool is_first_look = std::exchange(bucket->search, search_) != search_;
    if (is_first_look) {
      bucket->misfits.clear();
      bucket->shared_read = 0;
    }
    for (; bucket->kind.limits != 0 && bucket->shared_read < shared_misfits_.size(); ++bucket->shared_read)
      if (const auto& [shape, misfit] = shared_misfits_[bucket->shared_read]; shape == bucket->kind.shape)
        add_misfit(bucket->misfits, misfit);
    // Often that rules out all.
    if (is_first_look && bucket->count > few_jobs && !bucket->jobs.empty() && view.constraints().any())
      if (const QueuedJob smallest = bucket->jobs.smallest(); hole.holds(smallest.nodes, smallest.estimate))
        tries(view, *bucket, smallest, apart);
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
