#pragma once

#include "base/job_map.hpp"
#include "base/tuple_hash.hpp"
#include "schedule/slurm/priority.hpp"
#include "schedule/slurm/share_tree.hpp"
#include "site/preemption_rules.hpp"

#include <functional>
#include <list>
#include <set>
#include <unordered_map>

namespace clustersim::schedule::slurm {

/// In the site's order; the machine alone if the site has none.
std::vector<NodeSet> nodes_of_partitions(const SchedulerView& view);

/// The waiting jobs by tier, priority and submission, once for each partition that they may start in. Priorities change
/// all the time, so only groups of jobs are kept sorted: a pass searches their trees of upper bounds, and pays only for
/// the jobs that it looks at.
class RankedQueue {
public:
  /// When a job was submitted, before any hold, and its index. Slurm breaks ties so (`sort_job_queue2`).
  using Arrival = std::pair<Seconds, JobIndex>;

  /// Of one job, or the extremes of several.
  struct Summary {
    double fixed_terms = -never; ///< The highest.
    Seconds since = never;       ///< The earliest; `never` if there is no job.
    Arrival arrival{never, 0};   ///< The first.
    double size = never;         ///< The least.
    std::size_t array = 0;       ///< The number of the array of which all are tasks; 0 if there is none.
  };

  struct Group;
  /// Some jobs of a group, with a bound on the first of them.
  struct Branch {
    std::int64_t tier;
    double priority;
    Arrival arrival;
    Group* group;
    std::size_t index; ///< In its tree.

    /// Whether it comes later.
    bool operator<(const Branch& other) const;
    bool operator>(const Branch& other) const { return other < *this; }
  };
  using Ranking = std::set<Branch, std::greater<>>;

  /// The jobs that have these in common, the last as in JobClass.
  struct Group {
    Label user;
    Label account;
    Label partition;
    Label qos;
    Label reservation;
    std::size_t limits;
    std::size_t partition_number = 0;
    const NodeSet* nodes = nullptr; ///< Of the partition.
    std::int64_t tier = 1;          ///< Far higher for the jobs of a reservation.
    bool may_preempt = false;
    bool gives_way = false; ///< To the jobs of a QOS that pre-empts its own.
    int height = 0;         ///< As in PreemptionRules.
    std::size_t association = 0;
    Seconds tick = 0; ///< Of its priorities, and of this:
    double share_factor = 0;
    std::vector<JobIndex> jobs = {};                     ///< Also some that have left.
    std::vector<Summary> tree = std::vector<Summary>(2); ///< A binary tree with its root at 1, and `jobs` as leaves.
    std::size_t waiting = 0;
    std::optional<Ranking::iterator> rank = {};
    std::list<Group*>::iterator turn = {};

    /// Whether a job of that size needs more than there is.
    bool lacks(double size, double room) const { return size > room && !may_preempt; }
  };

  struct Entry {
    JobIndex job;
    const Group* group;
    Summary summary;
    double priority;
  };

  /// Goes through the queue once. Jobs that it has given may be started meanwhile.
  class Walk {
  public:
    /// Whether none of these jobs, whose priority is at most the third argument, is of interest.
    using Skips = std::function<bool(const Group&, const Summary&, double)>;

    explicit Walk(RankedQueue& queue);
    std::optional<Entry> next(const Skips& skips);
    /// As `next`, and passes over the jobs that are at a limit of the site. After a start it may miss some.
    std::optional<Entry> next_within_limits(SchedulerView& view, const Skips& skips);

  private:
    void push(const Branch& branch);
    std::optional<Branch> pop_by_priority();
    std::optional<Branch> pop();

    const RankedQueue& queue_;
    Ranking::const_iterator next_group_;
    std::vector<Branch> heap_;
    std::map<int, std::size_t> to_come_;    ///< Branches, by their height. Those of height 0 are not counted down.
    std::multimap<int, Branch> giving_way_; ///< Until none of a greater height is to come.
    std::vector<double> at_limit_from_;     ///< The least size that is, by `Group::limits`.
    std::pair<std::size_t, double> last_within_ = {}; ///< Limits and size of the last job that was not at a limit.
  };

  /// `preemption` must outlive this object.
  RankedQueue(const SchedulerView& view, const site::SlurmSettings& settings, const site::PreemptionRules& preemption);

  /// Takes in the time, and the events since the last call.
  void catch_up(SchedulerView& view);
  std::size_t events_read() const { return events_read_; }
  bool has_had(JobIndex job) const { return records_.contains(job); }
  /// When the next job that was requeued may start again.
  Seconds next_release() const { return held_.empty() ? never : held_.begin()->first; }
  /// Of the array of `task`, the waiting task of its partition that arrived next after `after`, if there is one. It has
  /// the same priority.
  std::optional<Entry> next_task(const Entry& task, Arrival after = {-never, 0}) const;
  /// Whether any waiting job needs no more room than this.
  bool has_job_within(double room) const { return !sizes_.empty() && sizes_.begin()->first <= room; }
  /// By `Group::partition_number`.
  const std::vector<NodeSet>& partitions() const { return partitions_; }
  const std::map<std::size_t, std::size_t>& waiting_by_partition() const { return waiting_by_partition_; }

private:
  struct Place {
    Group* group;
    std::size_t leaf;
  };
  /// Of a job that has not ended.
  struct Record {
    Seconds since = 0;
    Arrival arrival = {};
    std::size_t array = 0;
    std::size_t association = 0;
    double billing = 0; ///< That counts towards its usage now.
    std::vector<Place> places = {};
  };
  using GroupKey = std::tuple<Label, Label, Label, Label, Label, std::size_t>;

  void note_waiting(SchedulerView& view, JobEvent event);
  Group& group_of(const SchedulerView& view, JobIndex job);
  std::size_t array_number(const JobRequest& job);
  void add(SchedulerView& view, JobIndex job);
  void remove(JobIndex job);
  void make_leaf(Group& group);
  void set(Group& group, std::size_t leaf, const Summary& summary);
  void rank(Group& group);
  void update_priorities();
  void update(Group& group);
  Branch branch(Group& group, std::size_t index) const;

  site::SlurmSettings settings_;
  const site::PreemptionRules& preemption_;
  Priority priority_;
  ShareTree shares_;
  std::vector<NodeSet> partitions_;
  std::unordered_map<Label, std::size_t> partition_numbers_;
  std::unordered_map<GroupKey, Group, TupleHash> groups_; ///< Those with waiting jobs.
  Ranking ranking_;
  std::list<Group*> turns_; ///< By their `tick`.
  std::map<int, std::size_t> groups_by_height_;
  Seconds ranked_at_ = -never;
  JobMap<Record> records_;
  std::set<std::pair<Seconds, JobIndex>> held_;
  std::map<double, std::size_t> sizes_; ///< How many wait that need so much room.
  std::map<std::size_t, std::size_t> waiting_by_partition_;
  std::unordered_map<std::string, std::size_t> array_numbers_;
  std::set<std::tuple<std::size_t, std::size_t, Arrival>> tasks_; ///< The waiting ones, by array and partition.
  std::size_t events_read_ = 0;
  Seconds tick_ = 0;
};

/// Has the view see the job in the entry's partition. False if it has started in another.
inline bool turn_to(SchedulerView& view, const RankedQueue::Entry& entry)
{
  if (!view.queue().contains(entry.job))
    return false;
  if (!view.partitions(entry.job).empty())
    view.try_partition(entry.job, entry.group->partition);
  return true;
}

} // namespace clustersim::schedule::slurm
