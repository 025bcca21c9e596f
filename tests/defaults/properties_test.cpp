// What must change no figure: a cap that is never reached, a rejected job, a late event, and the selection of others.
#include "support/any_case.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"

#include <algorithm>
#include <cmath>

using namespace clustersim;
using namespace clustersim::test;

namespace {

constexpr int machine_nodes = 8;

struct Case {
  Platform platform;
  Workload workload;
  Options options;

  Results run() const { return simulate(platform, workload, options); }
};

Platform any_platform(Random& random)
{
  Platform platform = machine_of(machine_nodes);
  Cluster& cluster = platform.clusters.front();
  cluster.cores = 4;
  cluster.gpus = 2;
  cluster.link = {1e9, 1e-6};
  // Cap ranges may be missing, or end at or above the maximum.
  const auto device = [&](Watts idle, Watts max) {
    const Watts highest = one_of(random, {0.0, max, max + 100});
    return DevicePower{idle, max, highest > 0 ? idle + 60 : 0, highest, one_of(random, {1.0, 0.6, 0.1})};
  };
  cluster.power = {.base = 100, .cpu = device(50, 250), .gpu = device(40, 400), .asleep = 10};
  platform.storage = {2e9, 1e9, 1e9};
  platform.conversion_loss = one_of(random, {0.0, 0.05});
  return platform;
}

Case any_case(Random& random)
{
  static const Scratch folder;
  static const auto apps = read_apps(folder.write("apps.json", R"({"plain": {"share": 2},
    "cool": {"share": 1, "power": {"cpu": "70W", "gpu": "60W"}},
    "writing": {"share": 1, "io": {"write": "1GB", "every": "15s"}}})"),
                                     Registry())
                               .models;
  Case given{any_platform(random), random_workload(random.bits(), 2 + random.below(25), machine_nodes), {.seed = 7}};
  std::erase_if(given.workload.jobs, [](const Job& job) { return job.nodes > machine_nodes; });
  given.workload.jobs.push_back(workload_of({{20, 1, 30}}).jobs.front());
  given.workload.jobs.back().id = "runs";
  for (Job& job : given.workload.jobs) {
    job.submit += 1000;
    job.cores = job.nodes * (1 + random.below(4));
    job.gpus = random.below(3) == 0 ? job.nodes : 0;
    job.recorded_power = one_of(random, {0.0, 0.0, 260.0, 700.0, 1500.0});
    job.partition = job.nodes <= 3 && random.below(2) == 0 ? "small" : "all";
  }

  Options& options = given.options;
  options.scheduler = one_of(random, {"fcfs", "easy", "easy:order=wfp", "easy-plus-plus", "conservative", "slurm"});
  options.overrun = one_of(random, {Overrun::extend, Overrun::allow});
  options.share_nodes = random.below(3) == 0;
  if (random.below(2) == 0) {
    options.apps = apps;
    options.apps.push_back({.name = "table", .share = 1, .caps = {{250, 400, 10, 90, 80}, {120, 150, 14, 85, 75}}});
  }
  if (random.below(3) == 0)
    options.site.partitions = {{.name = "all"}, {.name = "small", .nodes = NodeSet::range(0, 2)}};
  if (random.below(4) == 0)
    options.sleep_after = 20;
  if (random.below(3) == 0)
    options.jitter = 4;
  return given;
}

/// A further stop of the clock splits a sum, which may then round differently.
bool agree(std::optional<double> one, std::optional<double> other)
{
  return one == other || (one && other && std::abs(*one - *other) <= 1e-9 * (1 + std::abs(*one)));
}

/// `other` may have further jobs after those of `one`.
void assert_same_figures(const Results& one, const Results& other)
{
  for (std::size_t job = 0; job < one.jobs.size(); ++job) {
    RC_ASSERT(one.jobs[job].state == other.jobs[job].state);
    RC_ASSERT(agree(one.jobs[job].start, other.jobs[job].start));
    RC_ASSERT(agree(one.jobs[job].finish, other.jobs[job].finish));
    RC_ASSERT(one.jobs[job].allocation == other.jobs[job].allocation);
    RC_ASSERT(agree(one.energy[job].energy, other.energy[job].energy));
  }
  for (const auto figure : {&Summary::makespan_s, &Summary::energy_j, &Summary::utilization, &Summary::mean_wait_s,
                            &Summary::peak_power_w, &Summary::carbon_kg})
    RC_ASSERT(agree(one.summary.*figure, other.summary.*figure));
}

} // namespace

TEST_CASE("a cap that is never reached changes nothing")
{
  test::property("at the peak of the run without it, or above all that the machine can draw", [] {
    Random random = any_random();
    Case given = any_case(random);
    // A cap that the run only just keeps may still rule out what a backfilling scheduler plans by walltimes, and a job
    // that begins with I/O must have room for its computing. A cap table shows peaks above the mean draw.
    const bool is_tight = random.below(2) == 0;
    if (is_tight) {
      given.options.scheduler = "fcfs";
      std::erase_if(given.options.apps, [](const AppModel& app) { return app.io.write > 0 || !app.caps.empty(); });
      for (Job& job : given.workload.jobs)
        job.runtime += 1;
    }
    const Results free = given.run();
    const Watts cap = is_tight ? *free.summary.peak_power_w : 1e5;
    given.options.power_cap =
        random.below(2) == 0 ? PowerCap{cap} : PowerCap{.series = {{{0, cap}, {1063, 2 * cap}, {1121, cap}}}};
    given.options.power_policy = one_of(random, {"uniform", "demand", "ecoshift"});
    assert_same_figures(free, given.run());
  });
}

TEST_CASE("a rejected job changes nothing")
{
  test::property("before, among or after the others", [] {
    Random random = any_random();
    Case given = any_case(random);
    if (random.below(3) == 0)
      given.options.failures = {.mtbf = 2000, .repair_time = 20};
    if (random.below(3) == 0)
      given.options.power_cap.series = {{{0, 14'000}, {50, 4000}, {100, 14'000}}};
    given.options.carbon = {{{0, 100}, {70, 400}, {1e6, 0}}};
    given.options.align = Alignment::shift;
    given.options.warm_up = given.workload.jobs.size() > 20 ? 1 : 0;
    given.workload.has_gpu_jobs = true; // The jobs that are added would be the first to show that.
    const Results without = given.run();
    for (const Seconds submit : {1.0, 1000.0 + random.below(300), 1e5}) {
      Job& job = given.workload.jobs.emplace_back(workload_of({{submit, 1, 100}}).jobs.front());
      job.id = "rejected at " + std::to_string(submit);
      (random.below(2) == 0 ? job.nodes : job.gpus) = machine_nodes + 1;
    }
    const Results with = given.run();
    RC_ASSERT(with.summary.jobs_rejected == without.summary.jobs_rejected + 3);
    assert_same_figures(without, with);
  });
}

TEST_CASE("an event after the last end changes nothing")
{
  test::property("unless it is announced and within a walltime", [] {
    Random random = any_random();
    Case given = any_case(random);
    const Results calm = given.run();
    const auto kind = one_of(random, {Outage::Kind::failure, Outage::Kind::drain, Outage::Kind::maintenance});
    const Seconds begin = std::ranges::max_element(calm.jobs, {}, &JobResult::finish)->finish +
                          (kind == Outage::Kind::maintenance ? 1e5 : one_of(random, {0.5, 1e5}));
    given.options.failures.events.outages = {
        {kind, begin, begin + one_of(random, {10.0, never}), NodeSet::range(0, random.below(machine_nodes))}};
    assert_same_figures(calm, given.run());
  });
}

TEST_CASE("a job's draw does not depend on which others are selected")
{
  test::property("by --first", [] {
    Random random = any_random();
    Case given = any_case(random);
    // Jobs on one node share its idle draw, and the storage can stretch a job's idle time.
    given.options.share_nodes = false;
    std::erase_if(given.options.apps, [](const AppModel& app) { return app.io.write > 0; });
    const Results all = given.run();
    select_jobs(given.workload, {.first = 1 + static_cast<std::size_t>(random.below(4))});
    const Results some = given.run();
    for (std::size_t job = 0; job < some.jobs.size(); ++job) {
      const auto same = std::ranges::find(all.jobs, some.jobs[job].id, &JobResult::id);
      RC_ASSERT(some.jobs[job].submit == same->submit);
      RC_ASSERT(agree(some.energy[job].energy, all.energy[same - all.jobs.begin()].energy));
    }
  });
}
