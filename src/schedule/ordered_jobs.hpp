#pragma once

#include "schedule/queue_order.hpp"

#include <map>
#include <set>

namespace clustersim::schedule {

/// Some waiting jobs in the order of a QueueOrder. Those that it returns have their current keys.
class OrderedJobs {
public:
  explicit OrderedJobs(QueueOrder& order) : order_(order), keys_(order.keys()) {}
  OrderedJobs(const OrderedJobs&) = delete;
  OrderedJobs& operator=(const OrderedJobs&) = delete;

  void insert(const QueuedJob& job, QueueOrder::Lane lane);
  void erase(const QueuedJob& job, QueueOrder::Lane lane);

  bool empty() const { return all_.empty(); }
  const QueuedJob& smallest() { return all_.smallest(); }
  std::optional<QueuedJob> front(const SchedulerView& view);
  /// The first that `hole` holds and that `accepts` agrees to.
  std::optional<QueuedJob> find(const SchedulerView& view, const Hole& hole, const JobTree::Accepts& accepts);
  /// Appends the first `count` jobs, in no order, and perhaps more.
  void copy_first(const SchedulerView& view, std::size_t count, std::vector<QueuedJob>& out);

private:
  struct Lane {
    JobTree jobs;
    QueuedJob bound; ///< None of them comes before this.
  };
  struct ByBound {
    bool operator()(const Lane* one, const Lane* other) const { return one->bound < other->bound; }
  };

  QueuedJob keyed(const SchedulerView& view, QueuedJob job) const;
  void set_bound(Lane& lane, const QueuedJob& bound);
  /// The foremost of the jobs that `pick` takes from each lane.
  template <class Pick>
  std::optional<QueuedJob> best(const SchedulerView& view, const Pick& pick);

  QueueOrder& order_;
  QueueOrder::Keys keys_;
  JobTree all_;                            ///< By the keys that they came with.
  std::map<QueueOrder::Lane, Lane> lanes_; ///< These two are empty if keys stay.
  std::set<Lane*, ByBound> by_bound_;
};

} // namespace clustersim::schedule
