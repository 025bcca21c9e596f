#include "engine/outages.hpp"

#include "base/instant.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

using Kind = Outage::Kind;

constexpr std::size_t most_outages = 5'000'000;
constexpr std::size_t most_windows = 10'000;

} // namespace

Outages::Outages(const Platform& platform, const Options& options, Seconds unix_origin, Seconds start)
    : node_count_(platform.node_count()),
      start_(start),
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
  are_unused_ = !events.outages.empty() || !platform.downtimes.empty();
  if (start == never)
    return;
  // A trace whose own clock shows Unix times needs no shift, and has an origin of 0.
  const Seconds shift = events.has_dates ? -unix_origin : 0;
  for (const Outage& outage : events.outages)
    add({outage.kind, outage.begin + shift, outage.end + shift, outage.nodes, outage.notice}, never);
  for (const auto& [node, begin, end, period] : platform.downtimes) {
    const Seconds skipped =
        period > 0 && period < never ? std::max(std::ceil((start - end) / period), 0.0) * period : 0;
    add({Kind::failure, begin + skipped, end + skipped, NodeSet::range(node, node)}, period);
  }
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
  while (!pending_.empty() && pending_.begin()->first <= now) {
    Pending due = std::move(pending_.extract(pending_.begin()).mapped());
    if (std::exchange(due.is_announcement, false)) {
      windows_.insert(std::ranges::upper_bound(windows_, due.outage.begin, {}, &Outage::begin), due.outage);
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
  std::erase_if(windows_, [&](const Outage& window) { return window.end <= now; });
  refresh();
  return losses;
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
  failed_ = closed_ = down_ = {};
  for (const auto& [end, pending] : under_way_) {
    const Outage& outage = pending.outage;
    closed_.add(outage.nodes);
    if (outage.kind != Kind::maintenance)
      down_.add(outage.nodes);
    if (outage.kind == Kind::failure)
      failed_.add(outage.nodes);
  }
  next_time_ = std::min({next_random_, pending_.empty() ? never : pending_.begin()->first,
                         under_way_.empty() ? never : under_way_.begin()->first});
}

void Outages::finish(Results& results)
{
  if (are_unused_ && !results.jobs.empty())
    results.warnings.push_back(
        fmt::format("no event or state profile takes a node out of service during the run, which begins at time {}",
                    format_number(start_)));
  results.outages = std::move(begun_);
}

} // namespace clustersim
