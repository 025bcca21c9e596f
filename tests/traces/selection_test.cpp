#include "io/output.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"
#include "workload/formats.hpp"

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

Workload five_jobs()
{
  Workload workload = workload_of({{30, 1, 5}, {10, 1, 5}, {20, 1, 5}, {20, 1, 5}, {50, 1, 5}});
  workload.jobs[0].partition = workload.jobs[3].partition = "gpu";
  return workload;
}

std::string selected(const Selection& selection)
{
  Workload workload = five_jobs();
  select_jobs(workload, selection);
  CHECK(workload.jobs.size() + workload.unselected == 5);
  std::string ids;
  for (const Job& job : workload.jobs)
    ids += job.id + "@" + std::to_string(static_cast<int>(job.submit)) + " ";
  return ids;
}

Results steady_run(int nodes_per_job, int cores_per_job, Seconds runtime, const Platform& platform)
{
  Workload workload = workload_of(std::vector<JobSpec>(101, {0, nodes_per_job, runtime}));
  for (int i = 0; i <= 100; ++i) {
    workload.jobs[i].submit = 100 * i;
    workload.jobs[i].cores = cores_per_job;
  }
  return simulate(platform, workload);
}

} // namespace

TEST_CASE("jobs are selected by time, partition and count, and their pace is changed")
{
  CHECK(selected({.from = 20, .until = 50}) == "1@30 3@20 4@20 ");
  CHECK(selected({.partitions = {"gpu"}}) == "1@30 4@20 ");
  CHECK(selected({.first = 2}) == "2@10 3@20 ");
  CHECK(selected({.from = 20, .first = 3, .load_factor = 2}) == "1@25 3@20 4@20 ");
  CHECK_THROWS_WITH(selected({.from = 60}), Contains("submissions run from 10 to 50"));
  CHECK_THROWS_WITH(selected({.partitions = {"GPU"}}), Contains("did you mean 'gpu'"));
  CHECK_THROWS_WITH(selected({.load_factor = 0}), Contains("must be above 0"));
}

TEST_CASE("warm-up and cool-down are left out of the figures")
{
  // The starts are 0, 100, 200 and 400, and the measured span is from 50 to 350.
  const Workload workload = workload_of({{0, 2, 100}, {50, 2, 100}, {120, 1, 100}, {400, 2, 100}});
  const Summary summary = simulate(machine_of(2), workload, {.warm_up = 50, .cool_down = 50}).summary;
  CHECK(summary.jobs_completed == 4);
  CHECK(summary.jobs_measured == 2);
  CHECK(summary.mean_wait_s == (50 + 80) / 2);
  CHECK(summary.utilization == (2 * 50 + 2 * 100 + 100) / (2 * 300.0));
  CHECK(summary.makespan_s == 500);
  CHECK_THROWS_WITH(simulate(machine_of(2), workload, {.warm_up = 300, .cool_down = 50}),
                    Contains("no job to measure"));
}

TEST_CASE("a warm-up that is spent on a straggler gets a warning")
{
  // At the usual rate of a job a second, the warm-up would hold 20.
  std::vector<JobSpec> jobs{{0, 1, 1}};
  for (int submit = 1001; submit <= 1100; ++submit)
    jobs.push_back({1.0 * submit, 1, 1});
  CHECK(has_warning(simulate(machine_of(2), workload_of(jobs), {.warm_up = 20}), "the warm-up holds only 1 job"));
  jobs.erase(jobs.begin());
  CHECK_FALSE(has_warning(simulate(machine_of(2), workload_of(jobs), {.warm_up = 20}), "warm-up"));
}

TEST_CASE("a trace that does not match its platform gets a warning")
{
  const Platform eight_cores{.clusters = {{.name = "c", .nodes = 2, .cores = 8}}};
  CHECK(steady_run(1, 8, 100, eight_cores).warnings.empty());
  CHECK(has_warning(steady_run(1, 8, 2, eight_cores), "offered load is 1.0%"));
  CHECK(has_warning(steady_run(2, 16, 200, eight_cores), "offered load is 202.0%"));
  CHECK(has_warning(steady_run(0, 2, 100, eight_cores), "inflates the load by 300%"));
}

TEST_CASE("converting a trace")
{
  test::property("to and fro keeps its schedule", [] {
    Workload workload = random_workload(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), 40, 16);
    const double scale = *rc::gen::element(1.0, 0.001, 1.0 / 3, 1000.125);
    for (Job& job : workload.jobs) {
      job.submit *= scale;
      job.runtime *= scale;
      job.walltime *= scale;
    }
    std::ranges::stable_sort(workload.jobs, {}, &Job::submit); // As SWF lists them.
    const Options options{.scheduler = *rc::gen::element("easy", "easy-plus-plus", "conservative:order=fairshare")};
    const auto expected = starts_of(simulate(machine_of(16), workload, options));
    const Scratch scratch;
    for (int step = 0; step < 3; ++step) {
      Output output(scratch / "trace");
      (*rc::gen::arbitrary<bool>() ? workload::write_swf : workload::write_csv_trace)(workload, output);
      output.publish();
      workload = read_workload(scratch / "trace");
      RC_ASSERT(starts_of(simulate(machine_of(16), workload, options)) == expected);
    }
  });
}
