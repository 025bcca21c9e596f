#include "calibrate/lost_nodes.hpp"

#include "base/text.hpp"
#include "io/table_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clustersim::calibrate {
namespace {

constexpr Seconds slot = LostNodes::slot;

/// The nodes that are idle all through each slot.
std::vector<double> idle_nodes_by_slot(const Record& record, int machine_nodes)
{
  const Seconds origin = record.front().submit;
  std::vector<double> idle(static_cast<std::size_t>((record.back().submit - origin) / slot));
  const std::vector<RecordedEvent> events = starts_and_ends(record);
  auto next = events.begin();
  double free = machine_nodes;
  const auto pass_event = [&] {
    free += next->is_start ? -next->job->nodes : next->job->nodes;
    ++next;
  };
  for (std::size_t i = 0; i < idle.size(); ++i) {
    const Seconds begin = origin + static_cast<double>(i) * slot;
    while (next != events.end() && next->time <= begin)
      pass_event();
    idle[i] = free;
    while (next != events.end() && next->time < begin + slot) {
      pass_event();
      idle[i] = std::min(idle[i], free);
    }
  }
  return idle;
}

/// Whether the jobs that could have run in a slot have more than one owner. A job without a user is its own.
struct PassedOver {
  const RecordedJob* first = nullptr;
  bool has_two_owners = false;

  void add(const RecordedJob& job)
  {
    if (first == nullptr)
      first = &job;
    else if (job.user.empty() || job.user != first->user)
      has_two_owners = true;
  }
};

std::vector<PassedOver> passed_over_by_slot(const Record& record, const std::vector<double>& idle)
{
  const Seconds origin = record.front().submit;
  std::vector<PassedOver> slots(idle.size());
  for (const RecordedJob& job : record) {
    const auto end =
        static_cast<std::size_t>(std::min((job.start() - origin) / slot, static_cast<double>(idle.size())));
    for (auto from = static_cast<std::size_t>(std::ceil((job.submit - origin) / slot)); from < end;) {
      std::size_t to = from;
      while (to < end && idle[to] >= job.nodes)
        ++to;
      if (static_cast<double>(to - from) * slot >= job.walltime)
        for (std::size_t i = from; i < to; ++i)
          slots[i].add(job);
      from = to + 1;
    }
  }
  return slots;
}

Seconds worst_time_of_week(const LostNodes& lost, int hours)
{
  const auto length = static_cast<std::size_t>(std::ceil(hours * hour / slot));
  std::array<double, LostNodes::slots_per_week> sums{};
  for (std::size_t first = 0; first < sums.size(); ++first)
    for (std::size_t i = first; i < first + length; ++i)
      sums[first] += lost.by_time_of_week[i % sums.size()];
  return lost.origin + static_cast<double>(std::ranges::max_element(sums) - sums.begin()) * slot;
}

} // namespace

LostNodes lost_nodes_of(const Record& record, int machine_nodes)
{
  constexpr double least_share = 0.05;
  LostNodes lost{record.front().submit};
  if (record.back().submit - lost.origin < 2 * week)
    return lost;
  const std::vector<double> idle = idle_nodes_by_slot(record, machine_nodes);
  const std::vector<PassedOver> passed_over = passed_over_by_slot(record, idle);
  std::vector<double> by_week(idle.size() / LostNodes::slots_per_week);
  for (std::size_t i = 0; i < by_week.size() * LostNodes::slots_per_week; ++i)
    if (passed_over[i].has_two_owners && idle[i] >= least_share * machine_nodes) {
      lost.by_time_of_week[i % LostNodes::slots_per_week] += idle[i];
      by_week[i / LostNodes::slots_per_week] += idle[i];
    }
  std::ranges::sort(by_week);
  const double median = (by_week[(by_week.size() - 1) / 2] + by_week[by_week.size() / 2]) / 2;
  lost.share = median / machine_nodes / LostNodes::slots_per_week;
  return lost;
}

std::vector<WeeklyOutage> weekly_outages_for(const LostNodes& lost, int machine_nodes)
{
  constexpr int most_hours = 96; // Large jobs need the rest of the week.
  std::vector<WeeklyOutage> outages;
  for (const double scale : {1.0, 0.5})
    for (const int nodes : {machine_nodes / 2, machine_nodes, machine_nodes / 4}) {
      const auto hours =
          nodes == 0 ? 0 : static_cast<int>(std::lround(scale * lost.share * week / hour * machine_nodes / nodes));
      if (hours < 1 || hours > most_hours)
        continue;
      const WeeklyOutage outage{nodes, hours, worst_time_of_week(lost, hours)};
      if (std::ranges::find(outages, outage) == outages.end())
        outages.push_back(outage);
    }
  return outages;
}

std::string events_text(const WeeklyOutage& outage, const Workload& workload, int machine_nodes)
{
  const Seconds until = std::ranges::max_element(workload.jobs, {}, &Job::submit)->submit + week;
  // The reader takes late times for Unix seconds, even where the trace's own clock has run that long.
  const Seconds shift = until + week >= earliest_unix_time ? workload.unix_origin : 0;
  const std::string nodes = NodeSet::range(machine_nodes - outage.nodes, machine_nodes - 1).to_string();
  std::string text = "time,event,nodes,duration\n";
  for (int weeks = 0; outage.first_begin + weeks * week < until; ++weeks)
    text += fmt::format("{},maintenance,{},{}h\n", format_number(outage.first_begin + weeks * week + shift), nodes,
                        outage.hours);
  return text;
}

} // namespace clustersim::calibrate
