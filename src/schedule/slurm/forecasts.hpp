#pragma once

#include "platform/cluster_index.hpp"
#include "schedule/slurm/ranked_queue.hpp"
#include "schedule/slurm/releases.hpp"

namespace clustersim::schedule::slurm {

/// What backfill passes know of the machine, and keep from one to the next.
class Forecasts {
public:
  using Group = RankedQueue::Group;

  /// `settings` and `preemption` must outlive this object.
  Forecasts(const SchedulerView& view, const site::SlurmSettings& settings, const site::PreemptionRules& preemption);

  /// Partitions that overlap, directly or through others, are in one region. Jobs of different regions never compete.
  const std::vector<Region>& regions() const { return regions_; }
  std::size_t region_of(const Group& group) const { return region_numbers_[group.partition_number]; }

  /// Takes in the starts and ends since the last call.
  void catch_up(const SchedulerView& view);
  void begin_pass() { ++pass_; }
  /// Without the jobs that those of the group may pre-empt.
  Releases& releases(const SchedulerView& view, const Group& group);
  /// For a waiting job of that group, which the view sees in its partition. It lasts until the next call.
  const NodeNeed& need(const SchedulerView& view, JobIndex job, const Group& group);

private:
  using Standing = site::PreemptionRules::Standing;
  /// A partition, and a QOS if that pre-empts.
  using Key = std::pair<std::size_t, Label>;
  struct Forecast {
    const NodeSet& nodes;
    Standing standing;
    Releases releases;
    std::size_t pass = 0; ///< For which it is planned.
  };

  NodeNeed find_need(const SchedulerView& view, JobIndex job, const Group& group);
  Key key_of(const Group& group) const
  {
    return {group.partition_number, preemption_.height(group.qos) > 0 ? group.qos : Label()};
  }
  void add_to(Forecast& forecast, const SchedulerView& view, JobIndex job) const;

  const site::SlurmSettings& settings_;
  const site::PreemptionRules& preemption_;
  platform::ClusterIndex clusters_;
  bool shares_nodes_;
  bool sizes_change_; ///< Whoever calls the scheduler may give a waiting job other GPUs.
  std::vector<Region> regions_;
  std::vector<std::size_t> region_numbers_; ///< By partition.
  JobMap<RunningJob> running_;
  JobMap<std::vector<NodeNeed>> needs_; ///< Of the waiting jobs that have been looked at, in each partition.
  std::map<Key, Forecast> forecasts_;
  std::map<std::pair<std::size_t, Key>, std::size_t> likenesses_; ///< By shape.
  std::size_t events_read_ = 0;
  std::size_t pass_ = 0;
};

} // namespace clustersim::schedule::slurm
