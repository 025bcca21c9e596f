#include "base/instant.hpp"
#include "base/node_sets.hpp"
#include "schedule/slurm/passes.hpp"

#include <unordered_map>

namespace clustersim::schedule::slurm {
namespace {

using MainPassGroup = RankedQueue::Group;

class MainPass {
public:
  MainPass(SchedulerView& view, const site::SlurmSettings& settings, RankedQueue& queue)
      : view_(view),
        settings_(settings),
        queue_(queue),
        open_(NodeSet::range(0, view.platform().node_count() - 1)),
        unseen_(queue.waiting_by_partition()),
        guard_(view)
  {
  }

  void run(bool is_full)
  {
    // Jobs that cannot start count towards a depth too. Without one there is no need to look at them.
    const bool counts = !is_full || settings_.partition_depth > 0;
    const RankedQueue::Walk::Skips skips = [&](const MainPassGroup& group, const auto& jobs, double priority) {
      if (jobs.array > 0 && failed_arrays_.contains({jobs.array, group.partition_number}))
        return true;
      if (settings_.partition_depth > 0)
        return tried_[group.partition] >= settings_.partition_depth;
      return is_full && (is_closed(group) || (group.lacks(jobs.size, view_.room()) &&
                                              !may_hold_nodes(view_, settings_, jobs.since, priority)));
    };
    RankedQueue::Walk walk(queue_);
    for (std::size_t depth = 0; (is_full || static_cast<double>(depth) <= settings_.queue_depth) && goes_on();
         ++depth) {
      const auto entry = counts ? walk.next(skips) : walk.next_within_limits(view_, skips);
      if (!entry)
        return;
      const MainPassGroup& group = *entry->group;
      if (settings_.partition_depth > 0)
        ++tried_[group.partition];
      const bool starts =
          !is_closed(group) && (!turn_to(view_, *entry) || (!view_.is_at_limit(entry->job) && start_or_close(*entry)));
      if (!starts && entry->summary.array > 0)
        failed_arrays_.emplace(entry->summary.array, group.partition_number);
      if (const auto left = unseen_.find(group.partition_number); left != unseen_.end() && --left->second == 0)
        unseen_.erase(left);
    }
  }

private:
  bool goes_on() const
  {
    return !unseen_.empty() && queue_.has_job_within(view_.room()) && !has_reached(starts_, settings_.max_starts);
  }

  bool is_closed(const MainPassGroup& group) const
  {
    return !unseen_.contains(group.partition_number) || std::ranges::count(closed_reservations_, group.reservation) > 0;
  }

  /// True if it starts.
  bool start_or_close(const RankedQueue::Entry& entry)
  {
    const JobIndex job = entry.job;
    if (!entry.group->lacks(entry.summary.size, view_.room()) && try_start(view_, entry, open_)) {
      ++starts_;
      return true;
    }
    if (!may_hold_nodes(view_, settings_, entry.summary.since, entry.priority))
      return false;
    const NodeSet kept = view_.closed_nodes(job, view_.now(), instant_after(view_.now(), view_.estimate(job)));
    const int wanted = view_.job(job).nodes;
    if (!kept.empty() && without(view_.suitable_nodes(job), kept).size() < wanted)
      return false; // It has to wait for the end of a maintenance or a reservation anyway.
    if (!kept.empty() && !entry.group->reservation.empty()) {
      closed_reservations_.push_back(entry.group->reservation);
      return false;
    }
    if (guard_.is_free() &&
        intersection(without(view_.suitable_nodes(job), kept), intersection(open_, view_.free_nodes())).size() >=
            wanted)
      guard_.protect(job);
    open_.remove(*entry.group->nodes);
    std::erase_if(unseen_, [&](const auto& left) { return !overlap(open_, queue_.partitions()[left.first]); });
    return false;
  }

  SchedulerView& view_;
  const site::SlurmSettings& settings_;
  RankedQueue& queue_;
  NodeSet open_;
  std::map<std::size_t, std::size_t> unseen_; ///< How many jobs are still to come of each partition that is not closed.
  std::vector<Label> closed_reservations_;
  PowerGuard guard_;
  std::unordered_map<Label, double> tried_; ///< By partition.
  /// With their partitions. Their other tasks count towards no depth.
  std::set<std::pair<std::size_t, std::size_t>> failed_arrays_;
  double starts_ = 0;
};

} // namespace

void main_pass(SchedulerView& view, const site::SlurmSettings& settings, RankedQueue& queue, bool is_full)
{
  MainPass(view, settings, queue).run(is_full);
}

} // namespace clustersim::schedule::slurm
