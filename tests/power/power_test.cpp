#include "power/timeline.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/program.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

/// Nodes of 350 W idle, 600 W at their lowest caps and 1,950 W at most.
Platform gpu_nodes(int nodes)
{
  Platform platform = machine_of(nodes);
  Cluster& cluster = platform.clusters.front();
  cluster.cores = 32;
  cluster.gpus = 4;
  cluster.power = {.base = 100, .cpu = {50, 250, 100, 250}, .gpu = {50, 400, 100, 400}};
  return platform;
}

Platform sleepy_nodes(int nodes)
{
  Platform platform = machine_of(nodes);
  platform.clusters.front().power = {
      .cpu = {100, 200, 120, 200}, .asleep = 10, .falling_asleep = {5, 110}, .waking = {20, 130}};
  return platform;
}

Workload csv(std::string_view text)
{
  return read_workload(Scratch().write("trace.csv", text));
}

PowerCap steps(std::vector<TimeSeries::Step> list)
{
  return {.series = {std::move(list)}};
}

std::vector<Watts> draws_of(const Results& results)
{
  std::vector<Watts> draws;
  draws.reserve(results.power.size());
  for (const PowerSample& sample : results.power)
    draws.push_back(sample.power);
  return draws;
}

} // namespace

TEST_CASE("a killed job's energy stops with it")
{
  const Results results = simulate(read_platform(source_file("tests/cases/flat-4.xml")), workload_of({{0, 2, 4, 3}}));
  CHECK(results.energy.at(0).energy == 2 * 203 * 3);
  CHECK(results.summary.energy_j == 1788);
  CHECK(results.summary.assumed_power_share == 1);
}

TEST_CASE("an application's draw, conversion loss, switches, PUE and carbon")
{
  Platform platform = gpu_nodes(4);
  const Workload workload = csv("submit,runtime,nodes,app\n0,100,2,a\n");
  Options options{.apps = {{.name = "a", .power = {{150, 300}}}}};
  Results results = simulate(platform, workload, options);
  CHECK(results.energy.at(0).energy == 290'000);
  CHECK(results.summary.energy_j == 360'000);
  CHECK(draws_of(results) == std::vector<Watts>{3600, 1400});
  CHECK(results.summary.assumed_power_share == 0);

  platform.conversion_loss = 0.2;
  platform.pue = 1.5;
  platform.clusters.front().switches = 2;
  platform.clusters.front().switch_power = {200, 200};
  options.carbon = {{{0, 100}, {25, 500}, {50, 200}, {75, 400}}};
  results = simulate(platform, workload, options);
  CHECK(results.summary.peak_power_w.value() == Approx(5000));
  CHECK(results.summary.shared_energy_j.value() == Approx(140'000));
  CHECK(results.summary.energy_delay_product_js.value() == Approx(5e7));
  CHECK(results.summary.carbon_kg.value() == Approx(750'000 / 3.6e6 * 0.3));
  CHECK(results.energy[0].carbon_g == Approx(290'000 / 0.8 * 1.5 / 3.6e6 * 300));
}

TEST_CASE("an application's draw above the platform's maximum is cut to it, with a warning")
{
  const auto on_one_gpu = [](Watts draw) {
    return simulate(gpu_nodes(1), csv("submit,runtime,walltime,gpus,app\n0,100,100,1,a\n"),
                    {.apps = {{.name = "a", .scaling = {{.gpus = 1, .runtime = 100, .gpu_energy = 100 * draw}}}}});
  };
  const Results above = on_one_gpu(500);
  CHECK(above.energy.at(0).energy == 100 * (100 + 250 + 400 + 3 * 50));
  CHECK_THAT(above.warnings.at(0), Contains("the draw of 1 job was cut to the maximum"));
  CHECK(on_one_gpu(400).warnings.empty());
}

TEST_CASE("a job without GPUs leaves them idle, if the trace counts them")
{
  const auto energy = [](const char* rows) {
    return simulate(gpu_nodes(2), csv(std::string("submit,runtime,nodes,gpus\n") + rows)).energy.at(0).energy;
  };
  CHECK(energy("0,100,1,\n") == 100 * 1950);
  CHECK(energy("0,100,1,0\n0,100,1,1\n") == 100 * (100 + 250 + 4 * 50));
  CHECK(energy("0,100,1,0\n") == 100 * (100 + 250 + 4 * 50));
  CHECK(shell(Scratch(), R"(printf 'submit,runtime,nodes,NGPUs\n0,9,1,0.0\n0,9,1,\n' | clustersim convert -)").out ==
        "job_id,submit,runtime,nodes,gpus\n1,0,9,1,0\n2,0,9,1,\n");
}

TEST_CASE("a long suspension does not use up packet time")
{
  const std::string network = GENERATE("packet", "hybrid");
  const Platform platform = read_platform("dragonfly-72");
  const Workload workload = csv("submit,nodes,app,iterations\n0,72,lattice,4\n");
  Options options{.apps = read_apps(source_file("tests/cases/apps.json"), Registry()).models, .network = network};
  const auto execution = [&](Seconds pause) {
    options.power_cap = steps({{0, 30'000}, {300e-6, 13'000}, {300e-6 + pause, 30'000}});
    const Results results = simulate(platform, workload, options);
    CHECK(results.times.at(0).suspended == Approx(pause));
    return results.jobs[0].execution - pause;
  };
  CHECK(execution(3e6) == Approx(execution(1)).margin(1e-8));
}

TEST_CASE("draw follows what a job does")
{
  Platform platform = read_platform("dragonfly-72");
  platform.clusters.front().gpus = 1;
  platform.clusters.front().power = {.cpu = {50, 250}, .gpu = {40, 400}};
  platform.storage = {1e9, 1e9};
  // Sixteen nodes compute for 1 ms and then share one link, so that their messages take 8 x 1 MiB / 25 GB/s.
  const Registry registry;
  const AppModel app{.name = "a",
                     .iteration = {registry.operations.make("compute:time=1ms"),
                                   registry.operations.make("shift:distance=8,bytes=1048576")},
                     .io = {.read = 1e5},
                     .power = {{200, 300}, {.cpu = 100}, {.cpu = 70}}};
  const Results results = simulate(
      platform, csv("submit,nodes,app,iterations\n0,16,a,4\n"),
      {.apps = {app}, .network = GENERATE(as<std::string>(), "flow", "packet", "simgrid"), .router = "minimal"});
  const Seconds communicating = results.jobs[0].execution - 4e-3 - 1.6e-3;
  CHECK(communicating > 5e-4);
  CHECK(results.energy.at(0).energy == Approx(16 * (4e-3 * 500 + communicating * 140 + 1.6e-3 * 110)).epsilon(1e-4));
}

TEST_CASE("uniform gives every device the same part of its range")
{
  // Two busy nodes have 2 x 1,350 W of range; the cap leaves half of it.
  const Results results =
      simulate(gpu_nodes(3), workload_of({{0, 1, 100}, {0, 1, 100}}), {.power_cap = {350 + 1200 + 1350}});
  CHECK(results.summary.peak_power_w.value() == Approx(2900));
  CHECK(results.jobs[0].execution > 100);
  CHECK(results.jobs[0].execution == results.jobs[1].execution);
  CHECK(results.times.at(0).undisturbed == Approx(100));
  CHECK(results.summary.time_slowed_by_cap_s.value() == Approx(results.jobs[0].execution));
  CHECK(simulate(gpu_nodes(3), workload_of({{0, 1, 100}}), {.power_cap = {2900}}).jobs[0].execution == 100);
}

TEST_CASE("a cap holds jobs back, and suspends the latest when it drops")
{
  const Platform platform = read_platform(source_file("tests/cases/flat-4.xml"));
  const Watts one_job = 3 * 95 + 203;
  const Workload workload = workload_of({{0, 1, 100}, {10, 1, 100}});
  CHECK(starts_of(simulate(platform, workload, {.power_cap = {one_job}})) == std::vector<Seconds>{0, 100});

  const Results dip = simulate(platform, workload, {.power_cap = steps({{0, 1000}, {20, one_job}, {50, 1000}})});
  CHECK(dip.jobs[0].finish == 100);
  CHECK(dip.jobs[1].finish == 140);
  CHECK(dip.times.at(1).suspended == 30);
  CHECK(dip.energy.at(1).energy == 100 * 203 + 30 * 95);
  CHECK(dip.summary.jobs_suspended == 1);

  const Results writing = simulate(platform, csv("submit,runtime,nodes,write_bytes\n0,40,1,400e9\n"),
                                   {.power_cap = steps({{0, 1000}, {20, 380}, {50, 1000}})});
  CHECK(writing.jobs[0].finish == Approx(70));
  CHECK(writing.times.at(0).io == Approx(40));
}

TEST_CASE("a cap that cannot be kept is explained")
{
  const Workload workload = workload_of({{0, 1, 100}, {0, 4, 100}, {0, 2, 10}});
  CHECK_THROWS_WITH(simulate(gpu_nodes(4), workload, {.power_cap = {1399}}), Contains("below the 1400 W"));
  CHECK_THROWS_WITH(simulate(machine_of(4), workload, {.power_cap = {1e6}}), Contains("needs power figures"));
  CHECK_THROWS_WITH(simulate(gpu_nodes(4), workload, {.power_cap = steps({{5, 1e4}})}), Contains("--align shift"));
  CHECK_THROWS_WITH(simulate(gpu_nodes(4), workload, {.sleep_after = 60}), Contains("wattage_off"));

  const Results low = simulate(gpu_nodes(4), workload, {.power_cap = {1900}});
  CHECK(low.jobs[1].state == JobState::rejected);
  CHECK(low.summary.jobs_completed == 2);
  CHECK(has_warning(low, "1 rejected"));
  const Results falling =
      simulate(gpu_nodes(4), workload, {.scheduler = "fcfs", .power_cap = steps({{0, 1e4}, {50, 1400}})});
  CHECK(falling.jobs[0].state == JobState::killed);
  CHECK(falling.jobs[0].finish == 50);
  CHECK(falling.summary.jobs_rejected == 2);
}

TEST_CASE("nodes sleep, and a job waits for them to wake")
{
  const Results results =
      simulate(sleepy_nodes(1), workload_of({{0, 1, 10}, {100, 1, 10}, {142, 1, 10}}), {.sleep_after = 10});
  // The third job comes while the node is falling asleep, which it must first finish.
  CHECK(starts_of(results) == std::vector<Seconds>{0, 120, 165});
  for (const JobResult& job : results.jobs)
    CHECK(job.execution == 10);
  CHECK(draws_of(results) == std::vector<Watts>{200, 100, 110, 10, 130, 200, 100, 110, 130, 200, 100});
  CHECK(results.summary.idle_energy_j == 2 * (10 * 100 + 5 * 110 + 20 * 130) + 75 * 10);
}

TEST_CASE("a pstate changes speed and draw")
{
  Platform platform = machine_of(2);
  platform.clusters.front().power.states = {{1e9, 100, 100, 200}, {0.5e9, 80, 80, 120}};
  const auto slow_down_at_10 = [](int state) {
    return scheduler_of([state](SchedulerView& view) {
      if (view.now() == 0) {
        start_in_order(view);
        view.wake_at(10);
      } else if (view.now() == 10) {
        view.set_pstate(NodeSet::range(1, 1), state);
      }
    });
  };
  const Results results = simulate(platform, workload_of({{0, 2, 30}}), {.scheduler = slow_down_at_10(1)});
  CHECK(results.jobs[0].execution == 50);
  CHECK(results.summary.energy_j == 10 * 400 + 40 * 320);
  CHECK_THROWS_WITH(simulate(platform, workload_of({{0, 2, 30}}), {.scheduler = slow_down_at_10(2)}),
                    Contains("pstates 0 to 1"));
}

TEST_CASE("a policy that overspends is named")
{
  struct Greedy : PowerPolicy {
    void control(PowerView& view) override
    {
      for (const JobIndex job : view.started())
        view.set_caps(job, {never, never});
    }
  };
  CHECK_THROWS_WITH(simulate(gpu_nodes(1), workload_of({{0, 1, 1}}),
                             {.power_cap = {1000}, .power_policy = std::make_shared<Greedy>()}),
                    Contains("Greedy") && Contains("the budget is 900 W"));
}

TEST_CASE("a series is shifted or repeated")
{
  const TimeSeries series{{{100, 1}, {110, 3}}};
  const power::Timeline repeated(series, Alignment::repeat, power::Timeline::Ending::stops, {0, 1000, 0});
  CHECK(repeated.at(15) == 3);
  CHECK(repeated.next_change(15) == 20);
  CHECK(repeated.integral(5, 215) == 5 + 30 + 9 * 40 + 10 + 15);
  CHECK(power::Timeline(series, Alignment::shift, power::Timeline::Ending::holds, {7, 1000, 0}).next_change(7) == 17);
  CHECK_THROWS_AS(power::Timeline(series, Alignment::shift, power::Timeline::Ending::stops, {7, 1000, 0}), InputError);
  CHECK(power::Timeline({series.steps, true}, Alignment::none, power::Timeline::Ending::stops, {0, 5, 100}).at(10) ==
        3);
}

TEST_CASE("under any cap")
{
  test::property("it is never passed, every job ends, and the energy adds up", [] {
    const auto seed = *rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>());
    Random random(seed, "caps");
    Platform platform = gpu_nodes(6);
    platform.clusters.push_back(sleepy_nodes(6).clusters.front());
    platform.clusters.back().name = "sleepy";
    platform.clusters.back().cores = 32;
    platform.clusters.back().switches = 1;
    platform.clusters.back().switch_power = {50, 60};
    platform.conversion_loss = 0.05;
    Workload workload = random_workload(seed, 40, 12);
    for (Job& job : workload.jobs)
      job.cores = job.nodes == 1 ? 1 + random.below(32) : 0;
    Options options{.scheduler = *rc::gen::element("easy", "fcfs", "conservative"),
                    .placement = *rc::gen::element("first-fit", "random"),
                    .overrun = *rc::gen::element(Overrun::extend, Overrun::kill),
                    .share_nodes = *rc::gen::arbitrary<bool>(),
                    .power_policy = *rc::gen::element("uniform", "uniform:exact_jobs=0"),
                    .sleep_after = *rc::gen::element(never, 0.0, 7.0),
                    .align = *rc::gen::element(Alignment::shift, Alignment::repeat)};
    const int step_count = 1 + random.below(8);
    for (int step = 0; step < step_count; ++step)
      options.power_cap.series.steps.push_back(
          {step * 23.0, (step_count > 1 ? 3100 : 2910) + 6000 * std::pow(random.uniform(), 3)});

    const Results results = simulate(platform, workload, options);
    const Summary& summary = results.summary;
    RC_ASSERT(summary.jobs_completed + summary.jobs_killed + summary.jobs_rejected == workload.jobs.size());
    RC_PRE(summary.makespan_s > 0);
    Joules integral = 0;
    for (std::size_t sample = 0; sample + 1 < results.power.size(); ++sample) {
      RC_ASSERT(results.power[sample].power <= results.power[sample].cap);
      integral += results.power[sample].power * (results.power[sample + 1].time - results.power[sample].time);
    }
    RC_ASSERT(std::abs(results.power.back().time - results.power.front().time - *summary.makespan_s) < 1e-9);
    RC_ASSERT(std::abs(integral / *summary.energy_j - 1) < 1e-9);
    RC_ASSERT(std::abs((*summary.job_energy_j + *summary.idle_energy_j + *summary.shared_energy_j) / integral - 1) <
              1e-9);
    for (std::size_t job = 0; job < results.jobs.size(); ++job) {
      const JobTimes& times = results.times.at(job);
      RC_ASSERT(std::abs(times.compute + times.suspended - results.jobs[job].execution) < 1e-6);
      RC_ASSERT(results.jobs[job].execution >= times.undisturbed - 1e-9);
    }
  });
}

TEST_CASE("on CPUs alone, energy is that of SimGrid's own plug-in")
{
  const Scratch folder;
  const auto xml = folder.write("cpus.xml", R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-3" core="4" speed="100Mf,60Mf,25Mf" bw="1GBps" lat="1us">
    <prop id="wattage_per_state" value="100:120:200, 93:90:170, 80:140"/>
  </cluster>
</platform>)");
  Random random(3, "jobs");
  Workload workload;
  for (int job = 0; job < 60; ++job)
    workload.jobs.push_back(
        {{.id = std::to_string(job), .submit = 4.0 * job, .nodes = job % 4 == 0 ? 2 : 1}, 1 + 20 * random.uniform()});
  for (Job& job : workload.jobs)
    job.cores = job.nodes == 1 ? 1 + random.below(4) : 0;
  const bool shares = GENERATE(false, true);
  // Jobs that share a node must agree on its pstate.
  const auto state_of = [&](JobIndex job) { return shares ? 0 : static_cast<int>(job % 3); };
  const auto dvfs = scheduler_of([&](SchedulerView& view) {
    for (const JobIndex job : view.queue()) {
      if (!view.fits(job))
        break;
      view.start(job);
      view.set_pstate(view.status(job).allocation, state_of(job));
    }
  });
  const Results results = simulate(read_platform(xml), workload, {.scheduler = dvfs, .share_nodes = shares});

  std::string cores;
  for (JobIndex job = 0; job < workload.jobs.size(); ++job)
    for (const int node : results.jobs[job].allocation.nodes())
      for (int core = 0; core < (shares && workload.jobs[job].cores > 0 ? workload.jobs[job].cores : 4); ++core)
        cores +=
            fmt::format("n{} {} {} {}\n", node, state_of(job), results.jobs[job].start, workload.jobs[job].runtime);
  folder.write("cores", cores);
  const Outcome peer = shell(folder, "'" + built_file("tests/simgrid_energy").string() + "' cpus.xml < cores");
  REQUIRE(peer.status == 0);
  CHECK(results.summary.energy_j.value() == Approx(std::stod(peer.out)).epsilon(1e-9));
}
