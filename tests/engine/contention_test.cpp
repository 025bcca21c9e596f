#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

std::vector<AppModel> case_apps()
{
  return read_apps(source_file("tests/cases/apps.json"), Registry()).models;
}

Workload csv(std::string_view text)
{
  return read_workload(Scratch().write("trace.csv", text));
}

Platform flat_4()
{
  return read_platform(source_file("tests/cases/flat-4.xml"));
}

AppModel app_of(const char* name, std::function<void(Rank&)> rule)
{
  struct Scripted : Application {
    void iterate(Rank& rank) const override { script(rank); }
    decltype(rule) script;
  };
  const auto skeleton = std::make_shared<Scripted>();
  skeleton->script = std::move(rule);
  return {name, {skeleton}};
}

} // namespace

TEST_CASE("eight flows share one global link, unless the router spreads them")
{
  const std::string network = GENERATE(as<std::string>(), "packet", "flow", "simgrid");
  const auto run = [&](const char* router) {
    return simulate(read_platform("dragonfly-72"), read_workload(source_file("tests/cases/shift.csv")),
                    {.apps = case_apps(), .network = network, .router = router});
  };
  const Seconds shared = 20 * 8 * 1048576 / 25e9;
  const Results minimal = run("minimal");
  CHECK(minimal.jobs[0].execution == Approx(shared).epsilon(0.05));
  CHECK(minimal.jobs[0].groups == 2);
  CHECK(minimal.times[0].undisturbed == Approx(20 * (1048576 / 25e9 + 300e-9)));
  CHECK(minimal.times[0].communication == Approx(minimal.jobs[0].execution));
  CHECK(minimal.times[0].packets == (network == "packet" ? 20 * 16 * 256 : 0));
  // One of the 36 links is full in both directions.
  CHECK(minimal.summary.global_link_load.value() == Approx(1.0 / 36).epsilon(0.05));
  CHECK(run("valiant").jobs[0].execution < 0.75 * shared);
  CHECK(has_warning(run("par"), "all adaptive routers alike") == (network != "packet"));
  CHECK(run("ugal").jobs[0].execution < 0.75 * shared);
}

TEST_CASE("the load between groups is counted by direction, and adds up to that of the global links")
{
  const std::string network =
      GENERATE(as<std::string>(), "packet", "flow", "simgrid", "hybrid", "hybrid:iterations=20");
  CAPTURE(network);
  Platform platform = read_platform("dragonfly-72");
  const auto run = [&](const Workload& workload, const char* router) {
    const Results results = simulate(
        platform, workload, {.overrun = Overrun::kill, .apps = case_apps(), .network = network, .router = router});
    REQUIRE(results.group_loads.size() == 72);
    double loads = 0;
    for (const GroupLoad& pair : results.group_loads)
      loads += pair.load;
    CHECK(loads / 72 == Approx(results.summary.global_link_load.value()).epsilon(1e-6));
    return results;
  };
  // Each group's 8 nodes send 1 MiB to the next group, 20 times.
  const auto check_ring = [&](const Workload& workload, int groups, BytesPerSecond capacity) {
    const Results results = run(workload, "minimal");
    for (const GroupLoad& pair : results.group_loads) {
      CAPTURE(groups, pair.from, pair.to);
      const Bytes sent = pair.from < groups && pair.to == (pair.from + 1) % groups ? 20 * 8 * 1048576 : 0;
      if (network != "hybrid" || sent == 0)
        CHECK(pair.bytes == Approx(sent).epsilon(1e-6));
      else if (groups == 2) // Skipped time has no bytes to count, only their rate, which is that of a full link.
        CHECK(pair.load == Approx(1).epsilon(0.05));
      CHECK(pair.load == Approx(pair.bytes / capacity / results.jobs[0].execution));
    }
  };
  check_ring(read_workload(source_file("tests/cases/shift.csv")), 2, 25e9);
  // Jobs that detour, meet, and are killed with messages under way.
  run(csv("submit,nodes,app,iterations,walltime\n0,20,shift,20,0.001\n0.0003,28,shift,5,1\n"), "ugal");
  platform.clusters[0].dragonfly.value().links_per_group_pair = 2;
  check_ring(csv("submit,nodes,app,iterations\n0,24,shift,20\n"), 3, 50e9);
}

TEST_CASE("groups.csv goes with the results that it belongs to, and replaces no file of the user's")
{
  const auto run = [](const char* network) {
    return simulate(read_platform("dragonfly-72"), read_workload(source_file("tests/cases/shift.csv")),
                    {.apps = case_apps(), .network = network, .router = "minimal"});
  };
  const Results with = run("simgrid");
  const Results without = run("ideal");
  const Scratch folder;
  write_results(with, folder.path());
  write_results(with, folder.path());
  CHECK_THAT(read_file(folder / "groups.csv"),
             Catch::StartsWith("from_group,to_group,bytes,load\n0,1,167772160,0.9") && Catch::EndsWith("\n8,7,0,0\n"));
  write_results(without, folder.path());
  CHECK_FALSE(std::filesystem::exists(folder / "groups.csv"));

  folder.write("groups.csv", "user,group\n");
  write_results(without, folder.path());
  const std::string jobs = read_file(folder / "jobs.csv");
  CHECK_THROWS_WITH(write_results(with, folder.path()), Contains("groups.csv: the results would replace this file"));
  CHECK(read_file(folder / "groups.csv") == "user,group\n");
  CHECK(read_file(folder / "jobs.csv") == jobs);
}

TEST_CASE("empty messages take their route's latency, as communication")
{
  const AppModel across = app_of("x", [](Rank& rank) {
    rank.send((rank.number() + 8) % 16, 0);
    rank.receive((rank.number() + 8) % 16);
  });
  const std::string network = GENERATE(as<std::string>(), "packet", "flow", "simgrid");
  const Results results = simulate(read_platform("dragonfly-72"), csv("submit,nodes,app,iterations\n0,16,x,10\n"),
                                   {.apps = {across}, .network = network, .router = "minimal"});
  // Two node links, a global one and two routers; at most two local links and two routers more.
  CHECK(results.jobs[0].execution >= 10 * 700e-9);
  CHECK(results.jobs[0].execution <= 10 * 965e-9);
  CHECK(results.times[0].compute == 0);
  CHECK(results.times[0].communication == Approx(results.jobs[0].execution));
}

TEST_CASE("a job's contention with itself is told from what others cause")
{
  // Each job has four nodes in group 0 and four in group 1, and one global link joins those.
  const AppModel across = app_of("x", [](Rank& rank) {
    rank.send((rank.number() + 4) % 8, 1e6);
    rank.receive((rank.number() + 4) % 8);
  });
  const auto halves = scheduler_of([](SchedulerView& view) {
    for (const JobIndex job : view.queue())
      view.start(job, NodeSet::parse(job == 0 ? "0-3 8-11" : "4-7 12-15"));
  });
  const Results results =
      simulate(read_platform("dragonfly-72"), csv("submit,nodes,app,iterations\n0,8,x,20\n0,8,x,20\n"),
               {.scheduler = halves,
                .apps = {across},
                .network = GENERATE(as<std::string>(), "packet", "flow"),
                .router = "minimal"});
  const Seconds ideal = 20 * 1e6 / 25e9;
  CHECK(std::max(results.jobs[0].execution, results.jobs[1].execution) == Approx(8 * ideal).epsilon(0.05));
  CHECK(results.times[0].self_contention.value() == Approx(3 * ideal).epsilon(0.05));
}

TEST_CASE("jobs share the backbone of a flat cluster, and the uplinks of a fat tree")
{
  const std::string network = GENERATE(as<std::string>(), "flow", "simgrid");
  const AppModel across = app_of("x", [](Rank& rank) {
    rank.send((rank.number() + rank.count() / 2) % rank.count(), 1e9);
    rank.receive((rank.number() + rank.count() / 2) % rank.count());
  });
  const auto run = [&](const std::string& attributes, const char* rows) {
    const std::string xml = R"(<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-7" speed="1Gf"
        bw="1GBps" lat="1us" )" +
                            attributes + "/></platform>";
    return simulate(read_platform(Scratch().write("p.xml", xml)),
                    csv(std::string("submit,nodes,app,iterations\n") + rows), {.apps = {across}, .network = network})
        .jobs[0]
        .execution;
  };
  CHECK(run("", "0,4,x,3\n0,4,x,3\n") == Approx(3).epsilon(0.001));
  CHECK(run(R"(bb_bw="2GBps" bb_lat="0us")", "0,4,x,3\n") == Approx(3 * 4 / 2).epsilon(0.001));
  CHECK(run(R"(bb_bw="2GBps" bb_lat="0us")", "0,4,x,3\n0,4,x,3\n") == Approx(3 * 8 / 2).epsilon(0.01));
  CHECK(run(R"(topology="FAT_TREE" topo_parameters="2;4,2;1,1;1,1")", "0,8,x,3\n") == Approx(3 * 4).epsilon(0.001));
}

TEST_CASE("jobs that write at once share the storage")
{
  const Results results = simulate(flat_4(), read_workload(source_file("tests/cases/shared-io.csv")));
  for (const std::size_t job : {0, 1, 2}) {
    CHECK(results.jobs[job].execution == Approx(job < 2 ? 140 : 100));
    CHECK(results.times[job].compute == Approx(60));
    CHECK(results.times[job].io == Approx(job < 2 ? 80 : 40));
  }
  CHECK(results.summary.storage_write_load.value() == Approx(1200e9 / 10e9 / 1100));
}

TEST_CASE("checkpoints are part of a job's runtime, and collide")
{
  // Alone: 10 s of reading, then three times 20 s of work and 10 s of writing, then 5 s more.
  const AppModel app{.name = "a", .io = {.read = 100e9, .write = 50e9, .every = 20}};
  const auto run = [&](const char* rows) {
    return simulate(flat_4(), csv(std::string("submit,runtime,nodes,walltime,app\n") + rows), {.apps = {app}});
  };
  const Results alone = run("0,105,2,105,a\n");
  CHECK(alone.jobs[0].state == JobState::completed);
  CHECK(alone.jobs[0].execution == 105);
  CHECK(alone.times[0].io == Approx(40));
  const Results together = run("0,105,2,105,a\n0,105,2,35,a\n");
  CHECK(together.jobs[0].execution == Approx(105 + 10 + 5));
  CHECK(together.jobs[1].execution == Approx(20 + 20 + 10)); // Killed halfway through its first checkpoint.
  CHECK(together.summary.jobs_slowed_past_walltime == 1);
}

TEST_CASE("equilibrio runs each writer beside a quiet job")
{
  const Workload workload =
      csv("submit,runtime,nodes,write_bytes\n0,100,2,400e9\n0,100,2,400e9\n0,100,2,0\n0,100,2,0\n");
  const auto starts = [&](const char* spec) { return starts_of(simulate(flat_4(), workload, {.scheduler = spec})); };
  CHECK(starts("equilibrio") == std::vector<Seconds>{0, 100, 0, 100});
  for (const char* spec : {"fcfs", "equilibrio:fairness=1", "equilibrio:known=0", "equilibrio:window=1"})
    CHECK(starts(spec) == std::vector<Seconds>{0, 0, 140, 140});
}

TEST_CASE("what cannot be simulated is said")
{
  CHECK(has_warning(simulate(flat_4(), csv("submit,runtime,nodes,write_bytes\n0,1,1,1e12\n")), "raised to that"));
  CHECK(has_warning(simulate(machine_of(1), csv("submit,runtime,nodes,write_bytes\n0,1,1,1e12\n")), "takes no time"));
  const Workload plain = csv("submit,runtime,nodes,app\n0,1,1,other\n");
  CHECK(has_warning(simulate(flat_4(), plain, {.apps = case_apps()}), "no model, such as 'other'"));
  CHECK(has_warning(simulate(flat_4(), plain, {.router = "par"}), "--router has no effect"));
  CHECK(has_warning(simulate(flat_4(), plain, {.network = "packet"}), "--network has no effect"));
  const Workload iterating = csv("submit,nodes,app,iterations\n0,2,fft,1\n");
  CHECK_THROWS_WITH(simulate(flat_4(), iterating), Contains("no iteration for its application 'fft'"));
  CHECK_THROWS_WITH(simulate(flat_4(), iterating, {.apps = case_apps(), .network = "packet"}),
                    Contains("--network auto, flow and simgrid"));
  CHECK(has_warning(simulate(flat_4(), iterating, {.apps = case_apps(), .router = "par"}), "only a Dragonfly"));

  // The messages match, but each rank waits for the other's before it sends its own.
  const AppModel stuck = app_of("fft", [](Rank& rank) {
    rank.receive(1 - rank.number());
    rank.wait();
    rank.send(1 - rank.number(), 8);
  });
  CHECK_THROWS_AS(simulate(read_platform("dragonfly-72"), iterating, {.apps = {stuck}, .network = "packet"}), Error);
}

TEST_CASE("at packet level a job on one router runs as on the ideal network, to a fraction of an iteration")
{
  const AppModel exchange = app_of("x", [](Rank& rank) {
    rank.compute(1e-4);
    rank.send(1 - rank.number(), 2.5e6);
    rank.receive(1 - rank.number());
  });
  const Results results = simulate(read_platform("dragonfly-72"),
                                   csv("submit,nodes,app,iterations,walltime\n1.7e9,2,x,10.5,1\n1.8e9,2,x,10,0.001\n"),
                                   {.apps = {exchange}, .network = "packet"});
  CHECK(results.jobs[0].execution == Approx(10.5 * 2.003e-4).epsilon(0.001));
  CHECK(results.times[0].compute == Approx(10.5e-4));
  CHECK(results.jobs[1].state == JobState::walltime_reached);
  CHECK(results.jobs[1].execution == Approx(0.001).epsilon(0.001));
}

TEST_CASE("with applications")
{
  std::vector<AppModel> apps = case_apps();
  for (AppModel& app : apps)
    app.share = 1;
  const auto any_seed = [] { return *rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()); };

  test::property("the ideal network changes no start time", [&] {
    const Workload workload = random_workload(any_seed(), 60, 72);
    const Platform platform = read_platform("dragonfly-72");
    RC_ASSERT(starts_of(simulate(platform, workload, {.apps = apps, .network = "ideal"})) ==
              starts_of(simulate(platform, workload)));
  });

  test::property("no job is faster than on the ideal network, and its times add up", [&] {
    Platform platform = read_platform("dragonfly-72");
    platform.storage = {20e9, 10e9, 5e9};
    for (AppModel& app : apps)
      app.io = {1e4, 2e4, 1.5e-4};
    Workload workload = random_workload(any_seed(), 8, 24);
    for (Job& job : workload.jobs) {
      job.submit *= 3e-6;
      job.runtime *= 3e-6;
      job.walltime *= 3e-6;
    }
    const Results results =
        simulate(platform, workload,
                 {.scheduler = *rc::gen::element("easy", "conservative", "equilibrio"),
                  .placement = "random",
                  .overrun = *rc::gen::element(Overrun::extend, Overrun::kill, Overrun::allow),
                  .apps = apps,
                  .network = *rc::gen::element<std::string>("flow", "packet", "simgrid", "auto", "auto:budget=2000"),
                  .recorded_on = {.is_ideal = true}});
    for (std::size_t job = 0; job < results.jobs.size(); ++job) {
      const JobTimes& times = results.times.at(job);
      RC_ASSERT(results.jobs[job].execution >= times.undisturbed - 1e-12);
      RC_ASSERT(std::abs(times.compute + times.communication + times.io - results.jobs[job].execution) < 1e-9);
    }
  });
}
