#include "manager/reservation_rule.hpp"

#include "base/instant.hpp"
#include "base/maintenance_windows.hpp"

namespace clustersim::manager {

Leeway ReservationRule::reserve(JobIndex job, std::size_t queue)
{
  if (by_queue_.empty())
    for (const JobIndex other : jobs_.running())
      add(other);
  Reservation& reservation = by_queue_.try_emplace(queue, allocator_, rules_, ends_).first->second;
  if (std::ranges::count(active_, &reservation) == 0)
    active_.push_back(&reservation);
  return make(reservation, job);
}

Leeway ReservationRule::make(Reservation& reservation, JobIndex job)
{
  std::vector<Outage> promised;
  for (auto earlier = active_.begin(); *earlier != &reservation; ++earlier)
    if (const NodeSet* const nodes = (*earlier)->nodes()) {
      const Seconds time = (*earlier)->time();
      promised.push_back(
          {Outage::Kind::maintenance, time, instant_after(time, expected_length((*earlier)->job())), *nodes});
    }
  std::ranges::stable_sort(promised, {}, &Outage::begin);
  if (choices_.open(job).empty())
    return reservation.make({job, jobs_[job], quotas_.charge(job)}, std::move(promised), jobs_.now());
  // In the partition where it is expected to fit first.
  Leeway leeway{};
  Seconds first = never;
  choices_.any(job, [&](const Candidate& candidate) {
    first = std::min(first, reservation.make(candidate, promised, jobs_.now()).until);
    return false;
  });
  choices_.any(job, [&](const Candidate& candidate) {
    leeway = reservation.make(candidate, promised, jobs_.now());
    return leeway.until <= first;
  });
  return leeway;
}

std::vector<Seconds> ReservationRule::times() const
{
  std::vector<Seconds> times(active_.size());
  std::ranges::transform(active_, times.begin(), &Reservation::time);
  return times;
}

void ReservationRule::expect(JobIndex job, Seconds length)
{
  (expected_.contains(job) ? expected_[job] : expected_.insert(job, length)) = length;
  if (!ends_.jobs.contains(job))
    return;
  remove(job);
  add(job);
  for (Reservation* reservation : active_)
    make(*reservation, reservation->job());
}

void ReservationRule::follow_size(JobIndex job, Seconds runtime)
{
  if (expected_.contains(job) && runtime > 0)
    expected_[job] *= jobs_[job].runtime / runtime;
  for (auto& [queue, reservation] : by_queue_)
    reservation.forget(job);
  if (const auto own = std::ranges::find(active_, job, &Reservation::job); own != active_.end())
    make(**own, job);
}

void ReservationRule::add(JobIndex job)
{
  const JobResult& status = jobs_.status(job);
  ExpectedEnds::Running& running = ends_.jobs.insert(
      job, {allocator_.tenancy(job, status.allocation), instant_after(status.start, expected_length(job))});
  running.tenancy.charge = quotas_.charge(job);
  ends_.order.emplace(running.end, job);
  for (auto& [queue, reservation] : by_queue_)
    reservation.add(running);
}

void ReservationRule::remove(JobIndex job)
{
  if (!ends_.jobs.contains(job))
    return;
  const ExpectedEnds::Running& running = ends_.jobs.erase(job);
  ends_.order.erase({running.end, job});
  for (auto& [queue, reservation] : by_queue_)
    reservation.remove(running);
}

std::span<Reservation* const> ReservationRule::binding(JobIndex job) const
{
  return {active_.begin(), std::ranges::find(active_, job, &Reservation::job)};
}

NodeSet ReservationRule::barred(const Candidate& candidate, const MachineState& state) const
{
  if (state.promised.empty() || state.ignores_windows)
    return {};
  return with_windows({}, state.promised, state.time, instant_after(state.time, length_of(candidate)));
}

bool ReservationRule::allows(const Candidate& candidate, const Allocation& allocation, const MachineState& state) const
{
  if (state.is_forecast || active_.empty())
    return true;
  const Seconds end = instant_after(state.time + allocator_.waking_time(allocation.nodes), length_of(candidate));
  return std::ranges::all_of(binding(candidate.index), [&](const Reservation* reservation) {
    return reservation->allows(candidate.job, allocation, candidate.charge, end);
  });
}

std::optional<Kept> ReservationRule::kept(const Candidate& candidate, const MachineState& state) const
{
  if (state.is_forecast || active_.empty())
    return std::nullopt;
  const Seconds end = instant_after(state.time + allocator_.longest_waking(), length_of(candidate));
  const NodeSet& usable = allocator_.demand(candidate.index, candidate.job).usable().nodes;
  std::vector<const Reservation*> touched;
  std::ranges::copy_if(binding(candidate.index), std::back_inserter(touched), [&](const Reservation* reservation) {
    return reservation->nodes() != nullptr && reservation->is_touched(usable, {}, end);
  });
  if (touched.size() <= 1)
    return touched.empty() ? std::nullopt : std::optional(touched.front()->kept(candidate.job));
  Kept all;
  for (const Reservation* reservation : touched)
    all.nodes.add(intersection(reservation->kept(candidate.job).nodes, *reservation->nodes()));
  return all;
}

void ReservationRule::on_state(JobIndex job, JobState state)
{
  if (state > JobState::running && expected_.contains(job))
    expected_.erase(job);
  if (by_queue_.empty())
    return;
  std::erase_if(active_, [&](const Reservation* reservation) { return reservation->job() == job; });
  if (state == JobState::running)
    add(job);
  else if (state == JobState::interrupted) // It waits again as what is left of it.
    for (auto& [queue, reservation] : by_queue_)
      reservation.forget(job);
}

} // namespace clustersim::manager
