#pragma once

#include "schedule/job_tree.hpp"
#include "schedule/slurm/bookings.hpp"
#include "schedule/slurm/passes.hpp"

namespace clustersim::schedule::slurm {

/// What one backfill pass does with the jobs of one region.
class RegionPass {
public:
  using Entry = RankedQueue::Entry;
  enum class Outcome { started, booked, failed };

  RegionPass(SchedulerView& view, const site::SlurmSettings& settings, Forecasts& forecasts, Region region,
             Placement& best_fit, PowerGuard& guard)
      : view_(view),
        settings_(settings),
        forecasts_(forecasts),
        region_(region),
        best_fit_(best_fit),
        guard_(guard),
        now_(view.now()),
        has_outages_(view.constraints().outages),
        has_cap_(view.constraints().power),
        bookings_(region, settings.bf_resolution)
  {
  }

  /// Before the first is tried, and in order. The entry must outlive this object.
  void add(const Entry& entry) { jobs_.push_back(&entry); }
  void pass_on() { ++next_; }
  /// Whether the next job, or one behind it, could start now. Bookings last for one pass, so without such a job they
  /// have no effect.
  bool has_hope();
  /// For a job that the view sees in the entry's partition.
  Outcome start_or_book(const Entry& entry, bool may_book);

private:
  /// Room only shrinks during a pass, so a job can start no sooner than one of its shape that needed no more.
  struct Search {
    double amount;
    Seconds length;
    Seconds found;
  };

  Seconds known_start(const NodeNeed& need) const;
  void note_start(const NodeNeed& need, Seconds length, Seconds time);
  /// Under the rules that forecasts do not know, such as the power cap.
  bool may_fit(const Entry& entry, const NodeNeed& need);
  /// Sets `nodes` to all on which it could start now, and returns whether they are enough.
  bool find_nodes_now(const Entry& entry, const NodeNeed& need, NodeMask& nodes);
  void find_room(Releases& releases, std::size_t step, JobIndex job, const NodeNeed& need, Seconds time,
                 NodeMask& nodes) const;
  /// Leaves in `nodes_` all that it could have then; `never` if that is not within the window.
  Seconds earliest(const Entry& entry, const NodeNeed& need);
  NodeMask choose(JobIndex job, int count) const;

  SchedulerView& view_;
  const site::SlurmSettings& settings_;
  Forecasts& forecasts_;
  Region region_;
  Placement& best_fit_;
  PowerGuard& guard_;
  Seconds now_;
  bool has_outages_;
  bool has_cap_;
  Bookings bookings_;
  std::unordered_map<std::size_t, std::vector<Search>> searches_;  ///< By `NodeNeed::likeness`.
  std::unordered_map<std::size_t, std::vector<JobShape>> misfits_; ///< The same.
  std::vector<const Entry*> jobs_;
  std::size_t next_ = 0;
  /// The last of `jobs_` could start on `hope_` when it was last looked at; and what it needs.
  bool is_hope_known_ = false;
  NodeMask hope_;
  int hope_nodes_ = 0;
  Seconds hope_length_ = 0;
  NodeMask nodes_;
};

} // namespace clustersim::schedule::slurm
