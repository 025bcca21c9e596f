#include "manager/advance_reservations.hpp"

#include "base/instant.hpp"
#include "base/text.hpp"
#include "io/clocks.hpp"

#include <fmt/core.h>

#include <cmath>
#include <unordered_set>

namespace clustersim::manager {
namespace {

constexpr int most_periods_shown = 32;
/// A job that fits between no two of so many beginnings and ends of reservations never will.
constexpr int most_changes_tried = 2000;

} // namespace

AdvanceReservations::AdvanceReservations(const site::SiteRules& rules, const kernel::JobTable& jobs,
                                         const Allocator& allocator, Seconds unix_origin, Alignment align)
    : rules_(rules),
      jobs_(jobs),
      allocator_(allocator),
      zone_(rules.site().timezone),
      machine_(NodeSet::range(0, allocator.node_count() - 1)),
      all_(rules.site().reservations)
{
  std::unordered_set<Label> named;
  for (const Job& job : jobs.arrivals().trace())
    if (!job.reservation.empty() && named.insert(job.reservation).second && unknown_.empty() &&
        std::ranges::count(all_, job.reservation, &AdvanceReservation::name) == 0)
      unknown_ = job.reservation;
  const Seconds first = jobs.arrivals().next_time();
  for (AdvanceReservation& reservation : all_) {
    if (reservation.nodes.empty())
      reservation.nodes = machine_;
    if (named.contains(reservation.name))
      reservation.users = reservation.accounts = {};
    by_name_[reservation.name] = &reservation;
    ever_reserved_.add(reservation.nodes);
    const bool is_shifted = first < never && !reservation.has_dates &&
                            is_on_other_clock(std::ranges::max(reservation.starts) + 1, first, unix_origin);
    if (is_shifted && align != Alignment::shift)
      throw InputError(
          fmt::format("the reservation {} counts seconds from 0, but the trace has dates; give it a date, "
                      "or --align shift to count from the first submission",
                      quote(reservation.name.text())));
    are_shifted_ |= is_shifted;
    const Seconds shift = is_shifted ? first : reservation.has_dates ? -unix_origin : 0;
    const bool follows_clocks =
        reservation.has_dates && !rules.site().timezone.empty() && std::fmod(reservation.repeat, 86400) == 0;
    for (const Seconds start : reservation.starts)
      by_reservation_.emplace(reservation.name,
                              series_.emplace_back(Series{&reservation, start + shift, reservation.until + shift,
                                                          follows_clocks ? &zone_ : nullptr, unix_origin}));
  }
  std::ranges::stable_sort(series_, {}, &Series::earliest);
}

Seconds AdvanceReservations::Series::begin_from(Seconds time) const
{
  const auto [duration, repeat] = std::pair(reservation->duration, reservation->repeat);
  if (repeat == never || time == never)
    return start + duration > time || (duration == never) ? start : never;
  const auto begin_of = [&, repeat = repeat](double count) {
    return zone != nullptr ? zone->by_the_clock(start + unix_origin, count * repeat) - unix_origin
                           : start + count * repeat;
  };
  double count = std::floor((time - start - duration) / repeat);
  while (begin_of(count) + duration <= time)
    ++count;
  const Seconds begin = begin_of(reservation->is_backdated ? count : std::max(count, 0.0));
  return begin < until ? begin : never;
}

const AdvanceReservation* AdvanceReservations::named_by(const Job& job) const
{
  const auto found = job.reservation.empty() ? by_name_.end() : by_name_.find(job.reservation);
  return found != by_name_.end() ? found->second : nullptr;
}

Seconds AdvanceReservations::own_begin(const Job& job, Seconds time) const
{
  Seconds begin = never;
  if (!job.reservation.empty())
    for (auto [series, end] = by_reservation_.equal_range(job.reservation); series != end; ++series)
      begin = std::min(begin, series->second.begin_from(time));
  return begin;
}

bool AdvanceReservations::is_member(const Job& job, const AdvanceReservation& reservation) const
{
  if (std::ranges::count(reservation.users, job.user) > 0)
    return true;
  return !reservation.accounts.empty() && std::ranges::any_of(rules_.lineage(job.account), [&](Label account) {
    return std::ranges::count(reservation.accounts, account) > 0;
  });
}

std::size_t AdvanceReservations::membership(const Job& job) const
{
  std::vector<bool> uses;
  for (const AdvanceReservation& reservation : all_)
    if (!reservation.users.empty() || !reservation.accounts.empty())
      uses.push_back(is_member(job, reservation));
  return memberships_.try_emplace(std::move(uses), memberships_.size()).first->second;
}

NodeSet AdvanceReservations::closed_to(const Job& job, Seconds from, Seconds until) const
{
  if (const Seconds begin = own_begin(job, from); begin < never)
    return begin <= from ? without(machine_, named_by(job)->nodes) : machine_;
  NodeSet closed;
  const auto reaches = [&](Seconds begin) { return begin < until || begin <= from; };
  for (auto series = series_.begin(); series != series_.end() && reaches(series->earliest()); ++series)
    if (const Seconds begin = series->begin_from(from);
        begin < never && reaches(begin) && !is_member(job, *series->reservation))
      closed.add(series->reservation->nodes);
  return closed;
}

NodeSet AdvanceReservations::barred(const Candidate& candidate, const MachineState& state) const
{
  if (state.ignores_windows)
    return {};
  return closed_to(candidate.job, state.time,
                   instant_after(state.time + allocator_.longest_waking(), candidate.longest()));
}

Seconds AdvanceReservations::next_opening(Seconds after) const
{
  Seconds first = never;
  for (auto series = series_.begin(); series != series_.end() && series->earliest() < first; ++series) {
    const Seconds begin = series->begin_from(after);
    first = std::min(first, begin > after ? begin : begin + series->reservation->duration);
  }
  return first;
}

std::span<const Outage> AdvanceReservations::periods() const
{
  if (periods_)
    return *periods_;
  periods_.emplace();
  for (const Series& series : series_) {
    Seconds time = jobs_.now();
    for (int shown = 0; shown < most_periods_shown && time < never; ++shown) {
      const Seconds begin = series.begin_from(time);
      time = begin + series.reservation->duration;
      if (begin < never)
        periods_->push_back({Outage::Kind::maintenance, begin, time, series.reservation->nodes});
    }
  }
  std::ranges::stable_sort(*periods_, {}, &Outage::begin);
  return *periods_;
}

const Diagnostic* AdvanceReservations::obstacle(const Demand& demand) const
{
  if (series_.empty())
    return nullptr;
  const Job& job = demand.job;
  const NodeSet suitable = demand.suitable_among(machine_);
  const auto is_enough_without = [&](const NodeSet& closed) {
    return Allocator::is_enough(demand, without(suitable, closed));
  };
  if (const Seconds begin = own_begin(job, jobs_.now()); begin < never)
    return is_enough_without(closed_to(job, begin, begin)) ? nullptr : &obstacles::reservation_size;
  if (is_enough_without(ever_reserved_) || std::ranges::none_of(series_, &Series::is_lasting))
    return nullptr;
  const Seconds length = allocator_.longest_waking() + Candidate{0, job}.longest();
  Seconds time = jobs_.now();
  for (std::size_t tried = 0; tried < most_changes_tried + 2 * series_.size() && time < never; ++tried) {
    if (is_enough_without(closed_to(job, time, instant_after(time, length))))
      return nullptr;
    time = next_opening(time);
  }
  return &obstacles::reserved;
}

bool AdvanceReservations::apply_events()
{
  const Seconds now = jobs_.now();
  if (now < next_change_)
    return false;
  any_begun_ |= next_change_ > -never;
  std::erase_if(series_, [&](const Series& series) { return series.begin_from(now) == never; });
  next_change_ = next_opening(now);
  periods_.reset();
  const std::size_t lasting = std::ranges::count_if(series_, [&](const Series& series) {
    const bool is_under_way = series.begin_from(now) <= now;
    any_begun_ |= is_under_way;
    return series.is_lasting() && (is_under_way || series.start <= now);
  });
  // A job may also have missed the last of its own reservation.
  const bool has_one_ended = std::exchange(series_left_, series_.size()) > series_.size();
  if (std::exchange(lasting_begun_, lasting) < lasting || (has_one_ended && lasting > 0))
    on_lasting_();
  return !jobs_.queue().empty();
}

void AdvanceReservations::on_state(JobIndex job, JobState state)
{
  if (state == JobState::running && named_by(jobs_[job]) != nullptr && own_begin(jobs_[job], jobs_.now()) == never)
    ++jobs_too_late_;
}

std::vector<Diagnostic> AdvanceReservations::warnings() const
{
  std::vector<Diagnostic> warnings;
  if (!unknown_.empty())
    warnings.push_back(
        {"input-ignored",
         "some jobs name a {what} that the site does not have, such as {name:'}, and run as any other job",
         "reservation", unknown_.text()});
  if (jobs_too_late_ > 0)
    warnings.push_back({"missed-reservation",
                        "{jobs:#job} did not start within the reservation named, and ran later as "
                        "any other job",
                        jobs_too_late_});
  if (any() && !any_begun_)
    warnings.push_back({"site-rules-unused", "none of the site's {what} is under way during the run", "reservations"});
  return warnings;
}

} // namespace clustersim::manager
