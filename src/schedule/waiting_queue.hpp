#pragma once

#include "base/job_map.hpp"
#include "schedule/ordered_jobs.hpp"

#include <deque>

namespace clustersim::schedule {

/// The waiting jobs in the order of a QueueOrder, behind those that have waited `max_wait`, which go by arrival.
///
/// Jobs are kept apart by their JobClass, so that one that does not fit rules out those like it. A job that is found at
/// a limit of the site moves to its likes under the same limits, and they are not looked at until the limit eases.
class WaitingQueue {
public:
  /// The room that backfilling has for the jobs of a `JobClass::queue`.
  using Holes = std::function<Hole(std::size_t queue)>;

  WaitingQueue(QueueOrder& order, Seconds max_wait) : order_(order), max_wait_(max_wait) {}

  /// These two count the hidden jobs too.
  std::size_t size() const { return entries_.size(); }
  bool contains(JobIndex job) const { return entries_.contains(job); }
  std::size_t count_shown() const { return size() - hidden_; }
  const JobClass& class_of(JobIndex job) const { return entries_[job].kind; }
  /// With the `arrival` that it had before, it takes its old place.
  QueuedJob add(const SchedulerView& view, JobIndex job, Seconds estimate, std::optional<std::uint32_t> arrival = {});
  QueuedJob remove(JobIndex job);
  /// A hidden job keeps its place, and is not found.
  void hide(JobIndex job);
  void show(JobIndex job);
  /// Moves the jobs that have now waited `max_wait` to the front.
  void promote_starved(const SchedulerView& view);

  // None of these three gives a job that is at a limit.
  /// Of the jobs outside these values of `JobClass::queue`.
  std::optional<QueuedJob> head(const SchedulerView& view, std::span<const std::size_t> blocked = {});
  /// The first job that fits now, of those that their hole holds.
  std::optional<QueuedJob> find(const SchedulerView& view, const Holes& holes);
  /// The first `count` jobs, in order.
  std::vector<QueuedJob> first(const SchedulerView& view, std::size_t count);
  /// Has `find` forget which jobs did not fit.
  void begin_search()
  {
    ++search_;
    shared_misfits_.clear();
  }
  /// Puts waiting jobs in order.
  void sort(const SchedulerView& view, std::vector<JobIndex>& jobs);

private:
  using Key = std::array<std::size_t, 3>;
  /// The jobs of one queue and shape, with their amounts as their `nodes`. `kind.limits` is 0 if theirs may differ.
  struct Bucket {
    Bucket(const JobClass& of, QueueOrder& order) : kind(of), jobs(order) {}

    JobClass kind;
    OrderedJobs jobs;
    JobTree starved;
    std::size_t count = 0;
    double least_size = never;
    double at_limit_from = never;    ///< The least amount that is known to be at one of
    std::vector<std::size_t> limits; ///< these.
    bool is_awake = true;            ///< Otherwise all its jobs are.
    std::size_t search = 0;          ///< In which `misfits` were found.
    std::vector<JobShape> misfits;
    std::size_t shared_read = 0; ///< How far it has read `shared_misfits_`.

    Key key() const { return {kind.queue, kind.shape, kind.limits}; }
  };
  struct Entry {
    QueuedJob job;
    JobClass kind;
    QueueOrder::Lane lane;
    bool is_starved = false;
    Bucket* bucket = nullptr; ///< Null while it is hidden.

    QueuedJob in_bucket() const { return {job.key, job.estimate, job.arrival, job.job, kind.amount}; }
  };

  void enter(Entry& entry, std::size_t limits);
  void leave(Entry& entry);
  /// Moves it to the bucket of its limits, which learns if they are reached.
  void set_apart(const SchedulerView& view, JobIndex job);
  void wake(const SchedulerView& view);
  void unlist(Bucket& bucket);
  /// Its first job that is not known to be at a limit.
  static std::optional<QueuedJob> front_of(const SchedulerView& view, Bucket& bucket);
  /// Whether the job fits. If not, the bucket learns from that, or the job is added to `apart`.
  bool tries(const SchedulerView& view, Bucket& bucket, const QueuedJob& job, std::vector<JobIndex>& apart);
  /// With its size in place of its amount.
  std::optional<QueuedJob> sized(std::optional<QueuedJob> found) const;

  QueueOrder& order_;
  Seconds max_wait_;
  std::uint32_t arrivals_ = 0;
  JobMap<Entry> entries_;
  std::size_t hidden_ = 0;
  std::map<Key, Bucket> buckets_;
  std::vector<Bucket*> awake_;
  std::map<std::size_t, std::vector<Key>> at_limit_; ///< Some of these buckets are gone.
  std::size_t easings_read_ = 0;
  std::size_t search_ = 0;
  std::vector<std::pair<std::size_t, JobShape>>
      shared_misfits_;               ///< With their shapes: those that hold under any limits.
  std::deque<JobIndex> not_starved_; ///< By submission; some have left the queue.
};

} // namespace clustersim::schedule
