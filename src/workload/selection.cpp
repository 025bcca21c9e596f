#include "base/limits.hpp"
#include "base/text.hpp"
#include "workload/whole_trace.hpp"

#include <clustersim/error.hpp>
#include <clustersim/workload.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace clustersim {
namespace {

/// A job may name several, between commas.
bool is_in(const Job& job, Label partition)
{
  const std::string_view names = job.partition.text();
  return job.partition == partition || (names.find(',') != std::string_view::npos &&
                                        std::ranges::count(split_words(names, ", "), partition.text()) > 0);
}

void check_partitions(const std::vector<Job>& jobs, const std::vector<Label>& wanted)
{
  for (const Label partition : wanted) {
    if (std::ranges::any_of(jobs, [&](const Job& job) { return is_in(job, partition); }))
      continue;
    constexpr std::size_t most_listed = 100;
    std::set<Label> present;
    for (const Job& job : jobs)
      if (!job.partition.empty() && present.size() < most_listed)
        present.insert(job.partition);
    if (present.empty())
      throw InputError("the trace names no partitions, so " + quote(partition.text()) + " cannot be selected");
    std::vector<std::string> names(present.size());
    std::ranges::transform(present, names.begin(), &Label::text);
    throw InputError(unknown_name("partition", partition.text(), names));
  }
}

/// The order of the file is kept, and settles ties.
void keep_first(std::vector<Job>& jobs, std::size_t count)
{
  if (count >= jobs.size())
    return;
  std::vector<Seconds> times(jobs.size());
  std::ranges::transform(jobs, times.begin(), &Job::submit);
  std::ranges::nth_element(times, times.begin() + (count - 1));
  const Seconds last = times[count - 1];
  std::size_t ties = std::count(times.begin(), times.begin() + count, last);
  std::erase_if(jobs, [&](const Job& job) {
    const bool kept_tie = job.submit == last && ties > 0;
    ties -= kept_tie ? 1 : 0;
    return job.submit >= last && !kept_tie;
  });
}

void scale_load(std::vector<Job>& jobs, double factor)
{
  const Seconds first = std::ranges::min_element(jobs, {}, &Job::submit)->submit;
  for (Job& job : jobs) {
    job.submit = first + std::round((job.submit - first) / factor * 1e6) / 1e6;
    job.held /= factor;
    job.recorded_wait.reset(); // The real machine never saw this load.
    if (job.submit > limits::time)
      throw InputError(fmt::format("a load factor of {} takes the submissions past {} s", factor, limits::time));
  }
}

} // namespace

void select_jobs(Workload& workload, const Selection& selection)
{
  if (!(selection.load_factor > 0 && std::isfinite(selection.load_factor)))
    throw InputError(fmt::format("the load factor is {}; it must be above 0", selection.load_factor));
  std::vector<Job>& jobs = workload.jobs;
  if (jobs.empty())
    return;
  check_partitions(jobs, selection.partitions);
  workload::note_whole_trace(workload);
  const auto is_out = [&](const Job& job) {
    return job.submit < selection.from || job.submit >= selection.until ||
           (!selection.partitions.empty() &&
            std::ranges::none_of(selection.partitions, [&](Label partition) { return is_in(job, partition); }));
  };
  if (selection.first == 0 || std::ranges::all_of(jobs, is_out)) {
    const auto [first, last] = std::ranges::minmax_element(jobs, {}, &Job::submit);
    throw InputError(fmt::format("no job of {} is selected; on its clock, submissions run from {} to {}",
                                 quote(workload.name), format_number(first->submit), format_number(last->submit)));
  }
  const std::size_t before = jobs.size();
  std::erase_if(jobs, is_out);
  keep_first(jobs, selection.first);
  workload.unselected += before - jobs.size();
  if (selection.load_factor != 1)
    scale_load(jobs, selection.load_factor);
}

} // namespace clustersim
