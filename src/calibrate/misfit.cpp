#include "calibrate/misfit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

namespace clustersim::calibrate {
namespace {

using RecordedJobs = std::span<const RecordedJob>;

Seconds total_wait(RecordedJobs jobs)
{
  return std::accumulate(jobs.begin(), jobs.end(), 0.0, [](Seconds sum, const auto& job) { return sum + job.wait; });
}

template <class GroupOf>
Seconds absolute_errors(RecordedJobs jobs, std::span<const Seconds> waits, GroupOf group_of)
{
  std::map<decltype(group_of(jobs.front())), Seconds> errors;
  for (std::size_t i = 0; i < jobs.size(); ++i)
    errors[group_of(jobs[i])] += waits[i] - jobs[i].wait;
  Seconds sum = 0;
  for (const auto& [group, error] : errors)
    sum += std::abs(error);
  return sum;
}

int by_size(const RecordedJob& job)
{
  return size_class(job.nodes);
}

std::pair<int, std::ptrdiff_t> by_size_and_walltime(const RecordedJob& job)
{
  constexpr std::array bounds{hour, 4 * hour, 16 * hour};
  return {by_size(job), std::ranges::lower_bound(bounds, job.walltime) - bounds.begin()};
}

} // namespace

int size_class(double nodes)
{
  int size = 0;
  for (long long most = 1; static_cast<double>(most) < nodes; most *= 4)
    ++size;
  return size;
}

Score score_of(const Record& record, std::span<const Seconds> waits)
{
  const Seconds recorded = total_wait(record);
  const Seconds simulated = std::accumulate(waits.begin(), waits.end(), 0.0);
  const auto by_week = [&](const RecordedJob& job) { return std::floor((job.submit - record.front().submit) / week); };
  return {simulated / static_cast<double>(record.size()), simulated / recorded - 1,
          absolute_errors(record, waits, by_size) / recorded, absolute_errors(record, waits, by_week) / recorded};
}

double objective_of(const Record& record, std::span<const Seconds> waits)
{
  constexpr std::size_t periods = 4;
  // Otherwise a period in which hardly any job waited would decide alone.
  const Seconds least_total = total_wait(record) / periods / 2;
  double sum = 0;
  double weights = 0;
  for (std::size_t period = 0; period < periods; ++period) {
    const std::size_t first = record.size() * period / periods;
    const std::size_t count = record.size() * (period + 1) / periods - first;
    const RecordedJobs jobs = std::span(record).subspan(first, count);
    const auto simulated = waits.subspan(first, count);
    const auto weight = static_cast<double>(period + 1);
    weights += weight;
    sum += weight *
           (absolute_errors(jobs, simulated, by_size) + absolute_errors(jobs, simulated, by_size_and_walltime)) /
           (2 * std::max(total_wait(jobs), least_total));
  }
  return sum / weights;
}

} // namespace clustersim::calibrate
