#include "planted.hpp"
#include "calibrate/calibration.hpp"
#include "calibrate/site_draft.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace clustersim;
using namespace clustersim::calibrate;
using namespace clustersim::test;

namespace {

Calibration calibrated(const Workload& workload, const CalibrationOptions& options = {.replays = 60})
{
  return calibrate::calibrate(machine_of(planted_nodes), workload, options);
}

Score later_score(const Calibration& calibration)
{
  return score_of(calibration.later.record, calibration.later.calibrated);
}

} // namespace

TEST_CASE("a planted limit and a planted weight are found, and predict the later part")
{
  Options truth = two_jobs_per_user();
  truth.site.slurm = {{"PriorityWeightAge", "500"}, {"PriorityWeightJobSize", "3000"}}; // No ratio that is tried.
  const Calibration found = calibrated(planted_trace(truth));
  const Site site = parse_site("", found.site_text, planted_nodes);
  REQUIRE(site.limits.size() == 1);
  CHECK(site.limits[0].per_user);
  CHECK(site.limits[0].running_jobs == 2);
  CHECK(site.slurm.contains("PriorityWeightJobSize"));
  CHECK(found.events_text.empty());
  CHECK(later_score(found).misfit_by_size < 0.05);
}

TEST_CASE("planted maintenance is carried into the later part")
{
  const Calibration found = calibrated(planted_trace(weekly_maintenance(), 2000, 1));
  REQUIRE(!found.events_text.empty());
  const Outage last = parse_events("", found.events_text, planted_nodes).outages.back();
  CHECK(last.nodes.size() == planted_nodes);
  CHECK(last.begin > found.later.record.back().submit);
  CHECK(std::abs(std::fmod(last.begin, week) - 48 * hour) <= 4 * hour);
  CHECK(std::abs(later_score(found).error) < 0.2);
}

TEST_CASE("nothing is added to a site that has Slurm's defaults")
{
  const Calibration found = calibrated(planted_trace({}));
  CHECK(found.site_text == "{}\n");
  CHECK(later_score(found).misfit_by_week == 0);
}

TEST_CASE("the later part has no say in the choice")
{
  Workload workload = planted_trace(two_jobs_per_user());
  const Calibration before = calibrated(workload, {.split = 0.25, .replays = 40});
  for (Job& job : std::span(workload.jobs).subspan(300)) {
    job.recorded_wait = 1e6;
    job.runtime /= 2;
    job.nodes = 3;
    job.user = "another";
  }
  const Calibration after = calibrated(workload, {.split = 0.25, .replays = 40});
  CHECK(after.early.record.size() == 300);
  CHECK(after.site_text == before.site_text);
  CHECK(after.early.calibrated == before.early.calibrated);
  CHECK(after.easy_factor == before.easy_factor);
}

TEST_CASE("the known parts of a site stay, even where the record contradicts them")
{
  const Scratch folder;
  const auto file = folder.write("known.json", R"({"QOS": {"high": {"priority": 5}}, // A comment.
    "Limits": [{"per": "user", "running_jobs": 50}], "Slurm": {"priorityweightage": "7", "BF_INTERVAL": 31}})");
  const Calibration found = calibrated(planted_trace(two_jobs_per_user()), {.known_site = file, .replays = 40});
  const Site site = parse_site("", found.site_text, planted_nodes);
  CHECK(site.qos.at("high").priority == 5);
  CHECK(site.slurm.at("priorityweightage") == "7");
  CHECK(site.slurm.at("BF_INTERVAL") == "31");
  CHECK(site.limits.at(0).running_jobs == 50);
  CHECK(std::ranges::count(site.limits, 2, &Limit::running_jobs) == 0);
}

TEST_CASE("a later job that a chosen limit rejects is counted")
{
  Workload workload = planted_trace({.site = {.limits = {{.running = {.nodes = 16}, .per_user = true}}}});
  workload.jobs.back().nodes = 17;
  const Calibration found = calibrated(workload, {.replays = 30});
  CHECK(found.later.record.size() == 599);
  REQUIRE(!found.warnings.empty());
  CHECK(found.warnings.back().code() == "calibration-rejects");
  CHECK(found.warnings.back().number("jobs") == 1);
}

TEST_CASE("a planted limit of one partition is found")
{
  Workload workload = planted_trace({});
  for (Job& job : workload.jobs)
    job.partition = job.nodes <= 2 ? "small" : "large";
  const Options truth{.scheduler = "slurm", .site = {.limits = {{.partitions = {"small"}, .running_jobs = 2}}}};
  const Results results = simulate(machine_of(planted_nodes), workload, truth);
  for (std::size_t job = 0; job < workload.jobs.size(); ++job)
    workload.jobs[job].recorded_wait = results.jobs[job].wait();
  const Calibration found = calibrated(workload);
  CHECK(std::ranges::count_if(parse_site("", found.site_text, planted_nodes).limits, [](const Limit& limit) {
          return limit.partitions == std::vector<Label>{"small"} && limit.running_jobs == 2 && !limit.per_user;
        }) == 1);
  CHECK(later_score(found).misfit_by_size < 0.05);
}
