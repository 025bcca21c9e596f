#include "schedule/conservative/plan.hpp"

#include "base/instant.hpp"
#include "base/maintenance_windows.hpp"
#include "base/node_sets.hpp"

#include <cmath>
#include <utility>

namespace clustersim::schedule {
namespace {

/// So many windows of maintenance are planned around, and all that a job which starts soon could reach.
constexpr std::size_t windows_ahead = 64;

} // namespace

Plan::Plan(const SchedulerView& view, bool only_counts)
    : has_pools_(view.constraints().suitability),
      // The usual numbers of cores divide this, so that shares add up exactly.
      parts_per_node_(view.constraints().sharing ? 1024LL * 27 * 25 * 7 * 11 * 13 * 17 : 1)
{
  if (has_pools_ && !only_counts)
    node_plan_.emplace(view.platform());
  else
    count_plan_.emplace(view.platform().node_count(), parts_per_node_);
}

bool Plan::follow(const SchedulerView& view, bool only_counts)
{
  std::span<const Outage> maintenance = view.maintenance();
  const auto near =
      std::ranges::upper_bound(maintenance, view.now() + 2 * longest_, {}, &Outage::begin) - maintenance.begin();
  const bool is_current =
      maintenance_.size() >= std::min(std::max<std::size_t>(near, windows_ahead / 2), maintenance.size()) &&
      maintenance_.size() <= maintenance.size() &&
      std::ranges::equal(maintenance_, maintenance.first(maintenance_.size()));
  if (is_current && !(node_plan_ && only_counts) && view.down_nodes() == down_ &&
      std::ranges::equal(view.reserved_periods(), reserved_)) {
    if (node_plan_)
      node_plan_->advance_to(view.now());
    else
      count_plan_->advance_to(view.now());
    return false;
  }
  if (node_plan_ && only_counts) {
    node_plan_.reset();
    count_plan_.emplace(view.platform().node_count(), parts_per_node_);
  }
  maintenance = maintenance.first(std::min(std::max<std::size_t>(near, windows_ahead), maintenance.size()));
  down_ = view.down_nodes();
  maintenance_.assign(maintenance.begin(), maintenance.end());
  reserved_.assign(view.reserved_periods().begin(), view.reserved_periods().end());
  windows_.clear();
  std::ranges::merge(maintenance_, reserved_, std::back_inserter(windows_), {}, &Outage::begin, &Outage::begin);
  bookings_.clear();
  refill(view);
  return true;
}

void Plan::refill(const SchedulerView& view)
{
  if (node_plan_) {
    node_plan_.emplace(view.platform()).advance_to(view.now());
    node_plan_->close(down_, windows_);
  } else {
    count_plan_->clear(view.now(), down_, windows_);
  }
  for (const auto& [job, held] : running_)
    change(held, 1, true);
  for (const auto& [job, booking] : bookings_)
    change(booking, 1);
}

void Plan::change(const Booking& booking, int sign, bool is_running)
{
  const Availability::Slot& slot = booking.slot;
  if (node_plan_ && sign > 0)
    node_plan_->take(slot.start, slot.end, booking.nodes);
  else if (node_plan_)
    node_plan_->give_back(slot.start, slot.end, booking.nodes);
  else if (is_running && !booking.nodes.empty())
    count_plan_->change(booking.nodes, slot, sign);
  else
    count_plan_->change(booking.pool, slot, sign);
}

void Plan::give_back(Booking& booking)
{
  change(booking, -1);
  booking.slot.end = booking.slot.start;
}

std::int64_t Plan::parts_of(const SchedulerView& view, JobIndex job) const
{
  const JobResult& status = view.status(job);
  return status.nodes * std::llround(status.share * static_cast<double>(parts_per_node_));
}

void Plan::add_running(const SchedulerView& view, JobIndex job, Seconds duration)
{
  const JobResult& status = view.status(job);
  Booking& held = running_[job] = {
      {status.start, instant_after(status.start, duration), parts_of(view, job)}, duration, status.allocation};
  // While it runs in an advance reservation, its nodes are out of the plan already.
  for (const Outage& period : view.reserved_periods())
    if (period.begin <= status.start && overlap(period.nodes, held.nodes))
      held.slot.start = std::max(held.slot.start, period.end);
  change(held, 1, true);
}

Seconds Plan::remove_running(JobIndex job)
{
  const auto entry = running_.extract(job);
  change(entry.mapped(), -1, true);
  return entry.mapped().slot.end;
}

void Plan::book(SchedulerView& view, JobIndex job, Seconds duration)
{
  longest_ = std::max(longest_, duration);
  place(view, job, bookings_[job] = {.duration = duration});
}

/// In whichever of its partitions has the earliest slot.
void Plan::place(SchedulerView& view, JobIndex job, Booking& booking)
{
  if (view.partitions(job).empty()) {
    booking = earliest_booking(view, job, booking);
  } else {
    std::optional<Booking> best;
    for (const Label partition : view.partitions(job)) {
      view.try_partition(job, partition);
      Booking here = earliest_booking(
          view, job, {.duration = booking.duration, .partition = partition, .not_before = booking.not_before});
      if (!best || here.slot.start < best->slot.start)
        best = std::move(here);
    }
    view.open_partitions();
    booking = std::move(*best);
  }
  change(booking, 1);
}

Plan::Booking Plan::earliest_booking(const SchedulerView& view, JobIndex job, Booking booking)
{
  booking.slot.nodes = parts_of(view, job);
  if (node_plan_) {
    std::tie(booking.slot.start, booking.nodes) =
        node_plan_->earliest(view.suitable_nodes(job), view.status(job).nodes, booking.duration);
  } else {
    if (has_pools_) {
      const NodeSet suitable = view.suitable_nodes(job);
      const auto known = count_plan_->pool_of(suitable);
      booking.pool = known ? *known : count_plan_->add_pool(suitable);
      if (!known)
        refill(view);
    }
    booking.slot.start = earliest_count(view, job, booking, never);
  }
  booking.slot.end = instant_after(booking.slot.start, booking.duration);
  return booking;
}

/// The first time from `time` at which enough of the same nodes are in service for all of the job's walltime.
Seconds Plan::clear_from(const SchedulerView& view, JobIndex job, Seconds time) const
{
  const NodeSet suitable = view.suitable_nodes(job);
  for (; time < never; time = next_window_end(windows_, time))
    if (without(suitable, with_windows(down_, windows_, time, instant_after(time, view.estimate(job)))).size() >=
        view.status(job).nodes)
      break;
  return time;
}

/// Counts alone would promise a time at which the job cannot start even on an empty machine, and keep all others
/// waiting behind it.
Seconds Plan::earliest_count(const SchedulerView& view, JobIndex job, Booking& booking, Seconds held_from) const
{
  const auto by_count = [&](Seconds from) {
    return count_plan_->earliest(booking.pool, booking.slot.nodes, booking.duration, held_from, from);
  };
  if (!has_outages())
    return by_count(-never);
  if (booking.not_before < view.now())
    booking.not_before = clear_from(view, job, view.now());
  for (Seconds from = booking.not_before; from < held_from;) {
    const Seconds start = by_count(from);
    from = start == from || start == held_from ? start : clear_from(view, job, start);
    if (from == start)
      return start;
  }
  return held_from;
}

void Plan::advance(SchedulerView& view, JobIndex job)
{
  Booking& booking = bookings_.at(job);
  if (node_plan_ || !booking.partition.empty()) {
    give_back(booking);
    return place(view, job, booking);
  }
  if (const Seconds start = earliest_count(view, job, booking, booking.slot.start); start < booking.slot.start) {
    give_back(booking);
    booking.slot = {start, instant_after(start, booking.duration), booking.slot.nodes};
    change(booking, 1);
  }
}

void Plan::put_off(SchedulerView& view, JobIndex job, Seconds until)
{
  Booking& booking = bookings_.at(job);
  give_back(booking);
  booking.not_before = until;
  place(view, job, booking);
}

void Plan::book_again(SchedulerView& view, std::span<const JobIndex> jobs)
{
  for (const JobIndex job : jobs)
    give_back(bookings_.at(job));
  // A job that someone else started may have shared nodes with the bookings that were just given back.
  if (node_plan_)
    for (const auto& [job, held] : running_)
      change(held, 1, true);
  for (const JobIndex job : jobs)
    place(view, job, bookings_.at(job));
}

bool Plan::drop(JobIndex job)
{
  const auto entry = bookings_.extract(job);
  if (entry)
    change(entry.mapped(), -1);
  return !entry.empty();
}

void Plan::drop_all()
{
  for (const auto& [job, booking] : std::exchange(bookings_, {}))
    change(booking, -1);
}

bool Plan::is_outdated(const SchedulerView& view) const
{
  return view.constraints().gpu_choice && std::ranges::any_of(bookings_, [&](const auto& entry) {
           const auto& [job, booking] = entry;
           return booking.partition.empty() &&
                  (booking.slot.nodes != parts_of(view, job) || !view.suitable_nodes(job).contains(booking.nodes));
         });
}

} // namespace clustersim::schedule
