#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/program.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

using namespace clustersim;
using namespace clustersim::test;

namespace {

constexpr Seconds hour = 3600;

/// From two days before time 0: 100 g/kWh from 10:00 to 12:00, 200 until 14:00, and otherwise 400.
TimeSeries sunny_days()
{
  TimeSeries series;
  for (int h = 0; h < 24 * 12; ++h)
    series.steps.push_back({(h - 48) * hour, h % 24 < 10 || h % 24 >= 14 ? 400.0 : h % 24 < 12 ? 100 : 200});
  return series;
}

Results run(const Workload& workload, const std::string& scheduler, TimeSeries carbon = sunny_days())
{
  Platform platform = machine_of(4);
  platform.clusters.front().power.cpu = {0, 1000};
  return simulate(platform, workload, {.scheduler = scheduler, .carbon = std::move(carbon)});
}

} // namespace

TEST_CASE("green starts a job at the cleanest time within its bound")
{
  const auto [parameters, start, grams] = GENERATE(table<std::string, double, double>({{"", 10, 200},
                                                                                       {"max_delay=none", 10, 200},
                                                                                       {"max_delay=8h", 9, 500},
                                                                                       {"max_delay=6h", 1, 800},
                                                                                       {"min_saving=0.8", 1, 800}}));
  const Results results = run(workload_of({{hour, 1, 2 * hour}}), "green:" + parameters);
  CHECK(results.jobs[0].start == start * hour);
  CHECK(results.energy[0].carbon_g == Approx(grams));
}

TEST_CASE("green spreads delayed jobs over the clean hours, and lets others pass")
{
  const Workload workload = workload_of({{hour, 4, 2 * hour}, {2 * hour, 4, 2 * hour}, {3 * hour, 4, 60, -1, "", 1}});
  CHECK(starts_of(run(workload, "green:flexible=priority")) == std::vector{10 * hour, 12 * hour, 3 * hour});
}

TEST_CASE("green books a job that shares a node by its share")
{
  Platform platform = machine_of(1);
  platform.clusters.front().cores = 3;
  platform.clusters.front().power.cpu = {0, 1000};
  Workload workload = workload_of(std::vector<JobSpec>(4, {hour, 1, 2 * hour}));
  for (Job& job : workload.jobs)
    job.cores = 1;
  Options options{.scheduler = "green", .carbon = sunny_days()};
  options.share_nodes = true;
  CHECK(starts_of(simulate(platform, workload, options)) == std::vector{10 * hour, 10 * hour, 10 * hour, 12 * hour});
}

TEST_CASE("a run names what green finds in no job")
{
  const Scratch folder;
  folder.write("t.csv", "submit,runtime,nodes,qos\n0,60,1,high\n9,60,1,Low\n");
  const Outcome outcome =
      shell(folder, "clustersim run dragonfly-72 t.csv --scheduler green:flexible=qos,names=low+lwo");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Catch::Contains("no job has the qos 'lwo'") && !Catch::Contains("'low'"));
}

TEST_CASE("green delays only the flexible jobs")
{
  const std::string which = GENERATE("qos,names=x+low", "partition,names=Night", "column", "priority,high_priority=5");
  const Workload workload = read_workload(Scratch().write("trace.csv",
                                                          "submit,runtime,nodes,qos,partition,Flexible,priority\n"
                                                          "0,60,1,Low,night,YES,4\n0,60,1,high,day,,5\n"));
  const Results results = run(workload, "green:flexible=" + which);
  CHECK(starts_of(results) == std::vector{10 * hour, 0.0});
  CHECK(has_warning(results, which.starts_with("qos") ? "no job has the qos 'x'" : "green") ==
        which.starts_with("qos"));
}

TEST_CASE("green is easy when it can delay nothing, and says why")
{
  const Workload workload = random_workload(1, 200, 4);
  const std::vector<Seconds> easy = starts_of(run(workload, "easy:order=sjf"));
  const Results without_carbon = run(workload, "green:order=sjf", {});
  CHECK(starts_of(without_carbon) == easy);
  CHECK(has_warning(without_carbon, "without --carbon"));
  const Results without_column = run(workload, "green:order=sjf,flexible=column");
  CHECK(starts_of(without_column) == easy);
  CHECK(has_warning(without_column, "without the column"));

  TimeSeries no_past = sunny_days();
  no_past.steps.erase(no_past.steps.begin(), no_past.steps.begin() + 48);
  CHECK(starts_of(run(workload, "green:order=sjf", no_past)) == easy);

  for (const char* spec : {"green:flexible=qos", "green:days=0", "green:min_saving=5"})
    CHECK_THROWS_AS(run(workload, spec), InputError);
}

TEST_CASE("green cannot see the future")
{
  test::property("other intensities from some time on change no start before it", [] {
    Random random(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), "test");
    std::vector<JobSpec> jobs(40);
    for (JobSpec& job : jobs)
      job = {100.0 * random.below(4000), 1 + random.below(4), 60.0 * random.below(200)};
    const Seconds change = hour * random.below(120);
    TimeSeries other = sunny_days();
    for (TimeSeries::Step& step : other.steps)
      if (step.time >= change)
        step.value = random.below(900);
    const std::vector<Seconds> one = starts_of(run(workload_of(jobs), "green:days=2"));
    const std::vector<Seconds> two = starts_of(run(workload_of(jobs), "green:days=2", other));
    for (std::size_t job = 0; job < jobs.size(); ++job)
      RC_ASSERT(std::min(one[job], change) == std::min(two[job], change));
  });
}
