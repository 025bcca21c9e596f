#pragma once

#include "schedule/conservative/count_plan.hpp"
#include "schedule/conservative/node_plan.hpp"

#include <clustersim/scheduler.hpp>

#include <unordered_map>

namespace clustersim::schedule {

/// When the running jobs end and the waiting ones start. Where nodes differ it plans particular nodes, unless it is
/// told to count only; otherwise it counts them.
class Plan {
public:
  struct Booking {
    Availability::Slot slot = {0, 0, 0};
    Seconds duration = 0;
    NodeSet nodes = {};          ///< Of a waiting job, only in a plan of particular nodes.
    std::size_t pool = 0;        ///< And only in one of counts.
    Label partition = {};        ///< If it has several.
    Seconds not_before = -never; ///< Until then, maintenance leaves it too few nodes.
  };

  Plan(const SchedulerView& view, bool only_counts);

  bool has_nodes() const { return node_plan_.has_value(); }
  bool has_outages() const { return !windows_.empty() || !down_.empty(); }
  const std::unordered_map<JobIndex, Booking>& bookings() const { return bookings_; }

  /// Forgets the past. If the outages have changed, or it must now count only, it drops all bookings and returns true.
  bool follow(const SchedulerView& view, bool only_counts);
  void add_running(const SchedulerView& view, JobIndex job, Seconds duration);
  /// Returns until when it was planned to run.
  Seconds remove_running(JobIndex job);

  /// Gives a job without a booking the earliest slot.
  void book(SchedulerView& view, JobIndex job, Seconds duration);
  /// Moves a booking forwards, if there is room.
  void advance(SchedulerView& view, JobIndex job);
  void put_off(SchedulerView& view, JobIndex job, Seconds until);
  /// Books these jobs, which are all that have bookings, anew in this order.
  void book_again(SchedulerView& view, std::span<const JobIndex> jobs);
  /// False if it had no booking.
  bool drop(JobIndex job);
  void drop_all();
  /// Whether a booking is for another size than its job has by now.
  bool is_outdated(const SchedulerView& view) const;

private:
  void refill(const SchedulerView& view);
  void change(const Booking& booking, int sign, bool is_running = false);
  void give_back(Booking& booking);
  void place(SchedulerView& view, JobIndex job, Booking& booking);
  Booking earliest_booking(const SchedulerView& view, JobIndex job, Booking booking);
  Seconds earliest_count(const SchedulerView& view, JobIndex job, Booking& booking, Seconds held_from) const;
  Seconds clear_from(const SchedulerView& view, JobIndex job, Seconds time) const;
  std::int64_t parts_of(const SchedulerView& view, JobIndex job) const;

  bool has_pools_;
  std::int64_t parts_per_node_;
  std::optional<CountPlan> count_plan_; ///< One of these two.
  std::optional<NodePlan> node_plan_;
  std::unordered_map<JobIndex, Booking> bookings_;
  std::unordered_map<JobIndex, Booking> running_;
  Seconds longest_ = 0; ///< Of all durations.
  NodeSet down_;        ///< These as they are in the plan.
  std::vector<Outage> maintenance_;
  std::vector<Outage> reserved_;
  std::vector<Outage> windows_; ///< Both kinds, by their beginning.
};

} // namespace clustersim::schedule
