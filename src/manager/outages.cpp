#include "manager/outages.hpp"

#include "base/instant.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/clocks.hpp"
#include "platform/storage_targets.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace clustersim::manager {
namespace {

using Kind = Outage::Kind;

constexpr std::size_t most_outages = 5'000'000;
constexpr std::size_t most_windows = 1'000'000;

Seconds last_time(Seconds begin, Seconds end)
{
  return end < never ? end : begin;
}

} // namespace

Outages::Outages(const Platform& platform, const Options& options, Seconds unix_origin, Seconds start)
    : node_count_(platform.node_count()),
      storage_targets_(platform::storage_targets(platform)),
      events_(options.failures.events.outages),
      profiles_(platform.downtimes),
      seed_(options.seed),
      mtbf_(options.failures.mtbf),
      repair_time_(options.failures.repair_time),
      random_(options.seed, "failures")
{
  if (!(mtbf_ > 0 && repair_time_ >= 0))
    throw InputError("the mean time between failures must be above 0, and the repair time at least 0");
  const OutageList& events = options.failures.events;
  if (std::cmp_greater(std::ranges::count(events.outages, Kind::maintenance, &Outage::kind), most_windows))
    throw InputError("the events are past the limit of " + count_of(most_windows, "maintenance window"));
  are_possible_ = are_random() || !events.outages.empty() || !platform.downtimes.empty();
  if (start == never)
    return;

  Seconds last_event = 0;
  for (Outage& outage : events_) {
    last_event = std::max(last_event, last_time(outage.begin, outage.end));
    // A trace whose own clock shows Unix times has an origin of 0.
    outage.begin -= events.has_dates ? unix_origin : 0;
    outage.end -= events.has_dates ? unix_origin : 0;
  }
  Seconds last_downtime = 0;
  for (const Downtime& downtime : profiles_)
    last_downtime = std::max(last_downtime, last_time(downtime.begin, downtime.end));
  events_are_shifted_ = is_on_other_clock(last_event, start, unix_origin);
  profiles_are_shifted_ = is_on_other_clock(last_downtime, start, unix_origin);
  if (are_shifted() && options.align != Alignment::shift)
    throw InputError(fmt::format(
        "the {} count seconds from 0, but the trace has dates and begins at the Unix time {}; --align shift counts "
        "them from its first submission",
        events_are_shifted_ ? "events" : "platform's state profiles", format_number(start)));
  begin_at(start);
}

void Outages::begin_at(Seconds start)
{
  start_ = start;
  pending_.clear();
  under_way_.clear();
  windows_.clear();
  first_window_ = 0;
  begun_.clear();
  gone_ = storage_targets_;
  listed_ahead_ = 0;
  are_unused_ = !events_.empty() || !profiles_.empty();
  const Seconds shift = events_are_shifted_ ? start : 0;
  for (const Outage& outage : events_)
    add({outage.kind, outage.begin + shift, outage.end + shift, outage.nodes, outage.notice}, never);
  for (const auto& [node, begin, end, period] : profiles_) {
    const Seconds skipped = profiles_are_shifted_          ? start
                            : period > 0 && period < never ? std::max(std::ceil((start - end) / period), 0.0) * period
                                                           : 0;
    add({Kind::failure, begin + skipped, end + skipped, NodeSet::range(node, node)}, period);
  }
  random_ = Random(seed_, "failures");
  if (are_random())
    next_random_ = start + random_.exponential(mtbf_ / node_count_);
  refresh();
}

void Outages::add(const Outage& outage, Seconds period)
{
  if (!(std::abs(outage.begin) <= 2 * limits::time && outage.begin <= outage.end && outage.notice >= 0 && period > 0) ||
      outage.nodes.empty() || outage.nodes.ranges().back().last >= node_count_)
    throw InputError(fmt::format("the outage from {} to {} of the nodes {} has a time or a node out of range",
                                 outage.begin, outage.end, quote(outage.nodes.to_string())));
  if (outage.end < start_)
    return;
  const bool is_announced = outage.kind == Kind::maintenance;
  pending_.emplace(is_announced ? outage.begin - outage.notice : outage.begin,
                   Pending{outage, period, period == never, is_announced});
  listed_ahead_ += period == never ? 1 : 0;
}

Outages::Losses Outages::advance(Seconds now)
{
  Losses losses;
  std::vector<Outage> announced;
  while (!pending_.empty() && pending_.begin()->first <= now) {
    Pending due = std::move(pending_.extract(pending_.begin()).mapped());
    if (std::exchange(due.is_announcement, false)) {
      announced.push_back(due.outage);
      pending_.emplace(due.outage.begin, due);
      continue;
    }
    begin(due, losses);
    are_unused_ = false;
    if (const Outage& last = due.outage; due.period < never)
      add({last.kind, instant_after(last.begin, due.period), instant_after(last.end, due.period), last.nodes},
          due.period);
  }
  while (next_random_ <= now)
    fail_at_random(losses);
  while (!under_way_.empty() && under_way_.begin()->first <= now)
    listed_ahead_ -= under_way_.extract(under_way_.begin()).mapped().is_listed ? 1 : 0;
  std::ranges::stable_sort(announced, {}, &Outage::begin);
  for (Outage& window : announced) {
    const auto first = windows_.begin() + static_cast<std::ptrdiff_t>(first_window_);
    windows_.insert(std::ranges::upper_bound(first, windows_.end(), window.begin, {}, &Outage::begin),
                    std::move(window));
  }
  drop_past_windows(now);
  refresh();
  return losses;
}

/// Only those that have begun are looked at, and moved up to those that have not.
void Outages::drop_past_windows(Seconds now)
{
  const auto first = windows_.begin() + static_cast<std::ptrdiff_t>(first_window_);
  const auto ahead = std::ranges::upper_bound(first, windows_.end(), now, {}, &Outage::begin);
  const auto past = std::remove_if(std::reverse_iterator(ahead), std::reverse_iterator(first),
                                   [&](const Outage& window) { return window.end <= now; });
  first_window_ = past.base() - windows_.begin();
}

void Outages::begin(const Pending& pending, Losses& losses)
{
  const Outage& outage = pending.outage;
  if (begun_.size() == most_outages)
    throw InputError("the run is past the limit of " + count_of(most_outages, "outage"));
  begun_.push_back(outage);
  if (outage.kind != Kind::drain)
    (outage.kind == Kind::failure ? losses.failed : losses.in_maintenance).add(outage.nodes);
  if (outage.kind == Kind::failure)
    failed_.add(outage.nodes);
  if (outage.end == never)
    gone_.add(outage.nodes);
  if (outage.end == never && pending.is_listed)
    --listed_ahead_;
  under_way_.emplace(outage.end, pending);
}

/// One Poisson process for all nodes, of whose events those for a node that has failed already are dropped. So every
/// scheduler meets the same failures.
void Outages::fail_at_random(Losses& losses)
{
  const Seconds time = next_random_;
  if (const int node = random_.below(node_count_); !failed_.contains(node))
    begin({{Kind::failure, time, time + repair_time_, NodeSet::range(node, node)}, never, false}, losses);
  next_random_ = std::max(time + random_.exponential(mtbf_ / node_count_), std::nextafter(time, never));
  if (gone_.size() == node_count_)
    next_random_ = never;
}

void Outages::refresh()
{
  failed_ = closed_ = down_ = storage_targets_;
  serviced_ = {};
  for (const auto& [end, pending] : under_way_) {
    const Outage& outage = pending.outage;
    closed_.add(outage.nodes);
    if (outage.kind != Kind::maintenance)
      down_.add(outage.nodes);
    else if (end < never)
      serviced_.add(outage.nodes);
    if (outage.kind == Kind::failure)
      failed_.add(outage.nodes);
  }
  next_time_ = std::min({next_random_, pending_.empty() ? never : pending_.begin()->first,
                         under_way_.empty() ? never : under_way_.begin()->first});
}

NodeSet Outages::down_at(Seconds time) const
{
  NodeSet nodes = storage_targets_;
  for (const auto& [end, pending] : under_way_)
    if (pending.outage.kind != Kind::maintenance && (end > time || end == never || pending.period < never))
      nodes.add(pending.outage.nodes);
  return nodes;
}

Seconds Outages::next_repair(Seconds time) const
{
  const auto next = under_way_.upper_bound(time);
  return next != under_way_.end() ? next->first : never;
}

/// When one node comes back, each of the others is down with the same chance, so their number is binomial.
double Outages::repairs_until_up(int wanted, int nodes) const
{
  if (!are_random() || repair_time_ == 0 || repair_time_ == never)
    return 1;
  const int others = nodes - 1;
  const double log_odds = std::log(repair_time_ / mtbf_);
  double log_chance = -others * std::log1p(repair_time_ / mtbf_); // That just `down` of them are down.
  double chance = 0;
  for (int down = 0; down <= nodes - wanted && chance < 0.999; ++down) {
    chance += std::exp(log_chance);
    log_chance += log_odds + std::log(1.0 * (others - down) / (down + 1));
  }
  return 1 / chance;
}

void Outages::finish(Results& results)
{
  if (are_unused_ && !results.jobs.empty())
    results.diagnostics.push_back({"no-effect",
                                   "{setting:-}no event or state profile takes a node out of service during the run, "
                                   "which begins at time {start}",
                                   "--events", start_});
  results.outages = std::move(begun_);
}

} // namespace clustersim::manager
