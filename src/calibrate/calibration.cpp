#include "calibrate/calibration.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "calibrate/search.hpp"
#include "calibrate/unknowns.hpp"

#include <clustersim/error.hpp>
#include <clustersim/simulation.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::calibrate {
namespace {

constexpr std::size_t fewest_jobs_per_part = 200;

/// Throws InputError unless a part can be scored. `which` says what its jobs have in common.
void check_part(const Workload& workload, std::string_view part, const Record& jobs, std::string_view which)
{
  if (jobs.size() < fewest_jobs_per_part)
    throw InputError(fmt::format("{} is too short to calibrate: its {} part has {} {}, and each part needs {}",
                                 quote(workload.name), part, count_of(jobs.size(), "job"), which,
                                 fewest_jobs_per_part));
  if (std::ranges::none_of(jobs, [](const RecordedJob& job) { return job.wait > 0; }))
    throw InputError(fmt::format("{} has nothing to calibrate against: every recorded wait of its {} part is 0",
                                 quote(workload.name), part));
}

/// The first submission of the later part. Jobs that were submitted together stay in one part.
Seconds split_time(const Workload& workload, double share)
{
  Record jobs;
  for (const Job& job : workload.jobs)
    if (job.recorded_wait)
      jobs.push_back({.submit = job.submit, .wait = *job.recorded_wait});
  if (jobs.empty())
    throw InputError(quote(workload.name) + " records no waits, so there is nothing to calibrate against");
  std::ranges::sort(jobs, {}, &RecordedJob::submit);
  const Seconds time = jobs[static_cast<std::size_t>(share * static_cast<double>(jobs.size()))].submit;
  const auto later = std::ranges::lower_bound(jobs, time, {}, &RecordedJob::submit);
  check_part(workload, "early", Record(jobs.begin(), later), "with a recorded wait");
  check_part(workload, "later", Record(later, jobs.end()), "with a recorded wait");
  return time;
}

/// Replays one workload under the known site and additions to it.
struct Replayer {
  const Platform& platform;
  const Workload& workload;
  const KnownSite& known;
  bool share_nodes;

  Results easy() const { return simulate(platform, workload, {.share_nodes = share_nodes, .site = known.site()}); }

  Results slurm(const Addition& addition, Seconds warm_up = 0) const
  {
    const int nodes = platform.node_count();
    Options options{.scheduler = "slurm", .warm_up = warm_up, .share_nodes = share_nodes};
    options.site = parse_site("site.json", known.text_with(addition), nodes);
    if (addition.outage)
      options.failures.events = parse_events("events.csv", events_text(*addition.outage, workload, nodes), nodes);
    return simulate(platform, workload, options);
  }
};

/// Empty unless every job of `record` ran.
std::vector<Seconds> waits_in(const Results& replay, const Record& record)
{
  std::vector<Seconds> waits;
  for (const RecordedJob& job : record) {
    if (!replay.jobs[job.index].ran())
      return {};
    waits.push_back(replay.jobs[job.index].wait());
  }
  return waits;
}

Addition addition_of(const std::vector<Unknown>& unknowns, const Candidate& candidate)
{
  Addition addition;
  for (std::size_t i = 0; i < unknowns.size(); ++i)
    addition.merge(unknowns[i][candidate[i]]);
  return addition;
}

std::vector<std::string> lines_for(const Addition& addition)
{
  std::vector<std::string> lines;
  lines.reserve(addition.slurm.size() + addition.limits.size() + 1);
  for (const auto& [name, value] : addition.slurm)
    lines.push_back(name + "=" + (value.is_string() ? value.get<std::string>() : value.dump()));
  for (const Json& limit : addition.limits)
    lines.push_back("the limit " + limit.dump(-1, ' ', false, Json::error_handler_t::replace));
  if (addition.outage)
    lines.push_back(fmt::format("maintenance of {} for {} h each week", count_of(addition.outage->nodes, "node"),
                                addition.outage->hours));
  return lines;
}

/// Fills in all that follows from the early part, which is all that `early` holds.
Addition fit_early_part(const Replayer& early, const CalibrationOptions& options, Calibration& calibration)
{
  Part& part = calibration.early;
  const Results easy = early.easy();
  part.record = record_of(early.workload, easy);
  check_part(early.workload, "early", part.record, "that the platform and the site can run");
  part.easy = waits_in(easy, part.record);
  if (const Score score = score_of(part.record, part.easy); score.mean_wait > 0)
    calibration.easy_factor = 1 / (1 + score.error);

  const int nodes = early.platform.node_count();
  const LostNodes lost = lost_nodes_of(part.record, nodes);
  const std::vector<Unknown> unknowns = unknowns_of(early.known, part.record, lost, nodes);
  std::vector<int> value_counts(unknowns.size());
  std::ranges::transform(unknowns, value_counts.begin(),
                         [](const Unknown& one) { return static_cast<int>(one.size()); });
  double done = 0;
  const auto objective = [&](const Candidate& candidate) {
    const std::vector<Seconds> waits = waits_in(early.slurm(addition_of(unknowns, candidate)), part.record);
    options.on_progress(++done / static_cast<double>(options.replays));
    return waits.empty() ? never : objective_of(part.record, waits);
  };
  const Found found = search(value_counts, objective, options.replays, Random(options.seed, "calibrate"));

  Addition chosen = addition_of(unknowns, found.best);
  part.calibrated = waits_in(early.slurm(chosen), part.record);
  if (part.calibrated.empty())
    throw InputError("under the known site, the slurm scheduler cannot run all the jobs that EASY runs");
  calibration.replays = found.evaluations;
  calibration.lost_share = lost.share;
  calibration.has_users = names_users(part.record);
  calibration.has_one_user = calibration.has_users && std::ranges::count(part.record, part.record.front().user,
                                                                         &RecordedJob::user) == std::ssize(part.record);
  return chosen;
}

void score_later_part(const Replayer& whole, const Addition& chosen, Seconds split, Calibration& calibration)
{
  const Results easy = whole.easy();
  const Results replay = whole.slurm(chosen, calibration.warm_up);
  calibration.warnings = replay.diagnostics;
  Part& part = calibration.later;
  std::size_t rejected = 0;
  for (const RecordedJob& job : record_of(whole.workload, easy))
    if (job.submit >= split && replay.jobs[job.index].measured)
      part.record.push_back(job);
    else if (job.submit >= split && !replay.jobs[job.index].ran())
      ++rejected;
  check_part(whole.workload, "later", part.record, "that the platform and the site can run");
  if (rejected > 0)
    calibration.warnings.push_back(
        {"calibration-rejects", "the chosen limits reject {jobs:#job} of the later part, which the figures leave out",
         rejected});
  part.calibrated = waits_in(replay, part.record);
  part.easy = waits_in(easy, part.record);
  calibration.unrecorded = std::ranges::count_if(replay.jobs, &JobResult::measured) - part.record.size();
}

} // namespace

Calibration calibrate(const Platform& platform, const Workload& workload, const CalibrationOptions& options)
{
  constexpr Seconds longest_span = 5200 * week; // Lost nodes and maintenance are listed over the whole of it.
  const KnownSite known(options.known_site, platform.node_count());
  const Seconds split = split_time(workload, options.split);
  const auto [first, last] = std::ranges::minmax_element(workload.jobs, {}, &Job::submit);
  if (const Seconds span = last->submit - first->submit; span > longest_span)
    throw InputError(fmt::format("the submissions of {} span {}; leave out stray jobs with --from or --until",
                                 quote(workload.name), format_quantity(span, Dimension::time)));
  Workload early = workload;
  select_jobs(early, {.until = split});

  Calibration calibration{.warm_up = split - first->submit};
  const Addition chosen = fit_early_part({platform, early, known, options.share_nodes}, options, calibration);
  score_later_part({platform, workload, known, options.share_nodes}, chosen, split, calibration);
  calibration.chosen = lines_for(chosen);
  calibration.site_text = known.text_with(chosen);
  if (chosen.outage)
    calibration.events_text = events_text(*chosen.outage, workload, platform.node_count());
  return calibration;
}

} // namespace clustersim::calibrate
