#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/program.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

AppModel app_of(const char* name, const std::string& compute, const std::string& operation)
{
  const Registry registry;
  return {name, {registry.operations.make("compute:time=" + compute), registry.operations.make(operation)}};
}

Platform powered()
{
  Platform platform = read_platform("dragonfly-72");
  platform.clusters.front().gpus = 1;
  platform.clusters.front().power = {.cpu = {50, 250, 100, 250}, .gpu = {40, 400, 100, 400}};
  platform.clusters.front().switch_power = {};
  return platform;
}

Results run(const char* rows, Options options)
{
  options.apps = {
      app_of("flood", "0s", "shift:distance=8,bytes=16384"), app_of("shift", "2us", "shift:distance=8,bytes=16384"),
      app_of("quick", "3us", "alltoall:bytes=2048"),         app_of("slow", "400us", "alltoall:bytes=32768"),
      app_of("ring", "0s", "shift:distance=7,bytes=262144"), app_of("pairs", "0s", "shift:distance=8,bytes=262144"),
      app_of("tree", "1us", "broadcast:bytes=65536")};
  const std::string text = std::string("submit,nodes,app,iterations,walltime\n") + rows;
  return simulate(powered(), read_workload(Scratch().write("trace.csv", text)), options);
}

} // namespace

TEST_CASE("hybrid agrees with packet within two standard errors, and skips most")
{
  const auto [rows, router] = GENERATE(table<const char*, const char*>({
      {"0,16,shift,2000.5,9\n0.002,12,quick,600,9\n", "minimal"},
      {"0,16,shift,2000,9\n0.002,12,quick,600,9\n", "q-adaptive"},
      {"0,8,quick,8000,9\n0,12,slow,150,9\n", "ugal"}, // Iterations that differ forty-fold.
  }));
  const Results truth = run(rows, {.placement = "random", .network = "packet", .router = router});
  for (const char* network : {"hybrid:tolerance=0.03", "hybrid:predictor=regression,horizon=2,tolerance=0.03"}) {
    const Results results = run(rows, {.placement = "random", .network = network, .router = router});
    CHECK(results.summary.simulated_share.value() < 0.5);
    CHECK(results.summary.estimated_runtime_error.value() <= 0.03);
    // The tolerance is a root mean square error, and no bound.
    for (const std::size_t job : {0, 1}) {
      CHECK(results.jobs[job].execution == Approx(truth.jobs[job].execution).epsilon(2 * 0.03));
      CHECK(results.energy.at(job).energy == Approx(truth.energy.at(job).energy).epsilon(2 * 0.03));
      CHECK(results.times[job].packets == Approx(truth.times[job].packets).epsilon(0.1));
    }
    CHECK(results.summary.node_link_load.value() == Approx(truth.summary.node_link_load.value()).epsilon(0.1));
  }
}

TEST_CASE("hybrid waits for a saturated network to settle, and for its router to learn")
{
  const char* const rows = "0,72,flood,1000,9\n";
  const char* const router = GENERATE("ugal", "q-adaptive");
  CHECK(run(rows, {.network = "hybrid", .router = router}).jobs[0].execution ==
        Approx(run(rows, {.network = "packet", .router = router}).jobs[0].execution).epsilon(0.08));
}

TEST_CASE("hybrid follows ranks that run ahead, finish early and leave the network to the rest")
{
  // Eight pairs that never wait for each other get unequal shares of one global link, which is never idle.
  const auto [iterations, most_simulated] = GENERATE(table<int, double>({{20, 0.7}, {200, 0.1}, {20000, 0.02}}));
  const Results results =
      run(("0,16,pairs," + std::to_string(iterations) + ",9\n").c_str(), {.network = "hybrid", .router = "minimal"});
  CHECK(results.jobs[0].execution == Approx(8 * 262144 / 25e9 * iterations).epsilon(0.04));
  CHECK(results.summary.simulated_share.value() < most_simulated);
}

TEST_CASE("hybrid agrees with packet on ranks that drift apart for a while, or wait one way only")
{
  const char* const rows =
      GENERATE("0,20,ring,150,9\n", "0,40,tree,400,9\n", "0,16,pairs,150,9\n0.002,24,tree,900,9\n");
  const Results truth = run(rows, {.network = "packet", .router = "minimal"});
  const Results results = run(rows, {.network = "hybrid", .router = "minimal"});
  CHECK(results.summary.simulated_share.value() < 0.5);
  for (std::size_t job = 0; job < truth.jobs.size(); ++job)
    CHECK(results.jobs[job].execution == Approx(truth.jobs[job].execution).epsilon(0.08));
}

TEST_CASE("a predictor that watches ports is shown what the export writes")
{
  struct Watcher : Predictor {
    bool watches_ports() const override { return watches; }
    Prediction predict(const Query& query) override
    {
      CHECK(query.nodes == NodeSet::range(0, 15));
      CHECK(query.ideal_iteration == Approx(2e-6 + 16384 / 25e9 + 300e-9));
      CHECK(query.port_activity.size() == (watches ? query.read_ports().size() : 0));
      if (watches && ++asked > 4)
        return {1};
      for (const PortActivity& port : query.port_activity)
        sum += port.sent + 3 * port.mean_waiting + 5 * port.mean_occupancy + 7 * port.occupancy[3];
      return {1}; // So that nothing is skipped.
    }
    bool watches = false;
    int asked = 0;
    double sum = 0;
  };
  const auto watcher = std::make_shared<Watcher>();
  const char* const rows = "0,16,shift,12,9\n";
  run(rows, {.network = "hybrid", .predictor = watcher});
  watcher->watches = true;
  run(rows, {.network = "hybrid", .predictor = watcher});
  const Scratch folder;
  run(rows, {.network = "packet", .export_iterations = folder / "out"});
  // The first iteration gives only the first end.
  const Outcome sum = shell(folder,
                            "awk -F, 'NR > 1 && $2 > 0 && $2 < 5 { s += $4 + 3 * $6 + 5 * $7 + 7 * $11 }"
                            " END { printf \"%.0f\", s }' out/counters.csv");
  CHECK(watcher->sum == std::stod(sum.out));
}

TEST_CASE("hybrid skips nothing while its predictor is wrong")
{
  struct Fixed : Predictor {
    Prediction predict(const Query& /*query*/) override { return {time}; }
    Seconds time = 1;
  };
  const auto predictor = std::make_shared<Fixed>();
  const char* const rows = "0,16,shift,50,9\n";
  const Results results = run(rows, {.network = "hybrid", .predictor = predictor});
  CHECK(results.summary.simulated_share == 1);
  CHECK(results.jobs[0].execution == Approx(run(rows, {.network = "packet"}).jobs[0].execution).epsilon(1e-9));
  predictor->time = -1;
  CHECK_THROWS_WITH(run(rows, {.network = "hybrid", .predictor = predictor}), Contains("Fixed' predicted"));
}

TEST_CASE("hybrid's parameters are checked")
{
  const char* const rows = "0,16,shift,5,9\n";
  CHECK_THROWS_WITH(run(rows, {.network = "hybrid:predictor=meen"}), Contains("'mean'"));
  CHECK_THROWS_WITH(run(rows, {.network = "hybrid:horizon=3"}), Contains("unknown parameter 'horizon'"));
  CHECK_THROWS_WITH(run(rows, {.network = "hybrid:tolerance=5"}), Contains("from 0 to below 1"));
  CHECK_THROWS_WITH(run(rows, {.network = "hybrid:predictor=smart"}), Contains("smart needs a model"));
}

TEST_CASE("the export holds every iteration, and changes no result")
{
  const Scratch folder;
  const char* const rows = "0,16,shift,6,9\n";
  const Results results = run(rows, {.network = "packet", .export_iterations = folder / "out", .router = "minimal"});
  CHECK(results.jobs[0].execution ==
        Approx(run(rows, {.network = "packet", .router = "minimal"}).jobs[0].execution).epsilon(1e-9));
  const Outcome times = shell(folder, "awk -F, 'NR > 1 { n++; t += $5 } END { print n, t }' out/iterations.csv");
  CHECK(times.out.starts_with("6 "));
  CHECK(std::stod(times.out.substr(2)) == Approx(results.jobs[0].execution).epsilon(1e-4));
  // All 16 nodes' bytes cross one global link.
  const Outcome bytes =
      shell(folder, R"(awk -F, '$2 == "global" { g[$1] } FILENAME ~ /counters/ && $3 in g { b += $4 })"
                    " END { print b }' out/ports.csv out/counters.csv");
  CHECK(std::stod(bytes.out) == 6 * 16 * 16384);
  CHECK_THROWS_WITH(run(rows, {.export_iterations = folder / "out"}), Contains("needs --network packet"));
}

TEST_CASE("under hybrid")
{
  test::property("every job ends, none is faster than undisturbed, and the cap holds", [] {
    Workload workload = random_workload(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), 6, 8);
    for (Job& job : workload.jobs) {
      job.submit *= 1e-4;
      job.runtime *= 1e-4;
      job.walltime *= 1e-4;
    }
    AppModel app = app_of("a", "10us", "shift:distance=1,bytes=20000");
    app.share = 1;
    const Results results = simulate(powered(), workload,
                                     {.placement = "random",
                                      .overrun = *rc::gen::element(Overrun::extend, Overrun::kill),
                                      .apps = {app},
                                      .network = *rc::gen::element("hybrid", "hybrid:predictor=last,skip=3"),
                                      .power_cap = {.series = {{{0, 2e4}, {1e-3, 7000}, {2e-3, 9000}, {4e-3, 2e4}}}},
                                      .align = Alignment::shift,
                                      .recorded_on = {.is_ideal = true}});
    for (std::size_t job = 0; job < results.jobs.size(); ++job) {
      const JobTimes& times = results.times.at(job);
      RC_ASSERT(results.jobs[job].execution >= times.undisturbed - 1e-12);
      RC_ASSERT(std::abs(times.compute + times.communication + times.suspended - results.jobs[job].execution) < 1e-9);
    }
    RC_ASSERT(results.summary.time_above_cap_s.value_or(0) == 0);
  });
}
