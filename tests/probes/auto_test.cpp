#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"
#include "support/warnings.hpp"

#include <clustersim/error.hpp>
#include <clustersim/simulation.hpp>

#include <fmt/core.h>

namespace clustersim {
namespace {

using Catch::Contains;

/// 39 senders of 64 KiB, 1,000 times, on a link of 25 GB/s.
constexpr Seconds incast_time = 1000.0 * 39 * 65536 / 25e9;

Results replay(const Platform& platform, const std::string& rows, const Options& options)
{
  return simulate(platform, read_workload(test::Scratch().write("t.csv", "submit,nodes,app,iterations\n" + rows)),
                  options);
}

/// A job of small allreduces, scattered among the nodes of an incast.
Results beside_incast(const std::string& network, int victim_iterations = 2000, int times = 1,
                      const char* control = "none")
{
  Platform platform = read_platform("dragonfly-72");
  platform.clusters[0].congestion_control = control;
  Options options{.placement = "random",
                  .apps = read_apps(test::source_file("tests/cases/network/incast.json"), Registry()).models,
                  .router = "minimal"};
  if (!network.empty())
    options.network = network;
  return replay(platform, fmt::format("0,32,v,{}\n0,40,inc,{}\n", victim_iterations * times, 1000 * times), options);
}

AppModel computing_and(const char* name, const char* time, const std::string& operation)
{
  const Registry registry;
  return {name, {registry.operations.make(std::string("compute:time=") + time), registry.operations.make(operation)}};
}

const std::vector<AppModel>& three_apps()
{
  static const std::vector<AppModel> apps{computing_and("halo", "10us", "stencil:bytes=16384"),
                                          computing_and("fft", "10us", "alltoall:bytes=4096"),
                                          computing_and("sum", "5us", "allreduce:bytes=65536")};
  return apps;
}

const std::string three_jobs = "0,27,halo,400\n0.001,20,fft,300\n0.002,24,sum,300\n";

double mean_error(const Results& ours, const Results& truth)
{
  double sum = 0;
  for (std::size_t job = 0; job < truth.jobs.size(); ++job)
    sum += std::abs(ours.jobs[job].execution / truth.jobs[job].execution - 1);
  return sum / static_cast<double>(truth.jobs.size());
}

TEST_CASE("by default a short run moves every packet")
{
  const Results results = beside_incast("");
  CHECK(results.jobs.at(0).execution == beside_incast("packet").jobs.at(0).execution);
  CHECK(results.jobs.at(1).execution == Approx(incast_time).epsilon(0.01));
  CHECK(results.summary.estimated_runtime_error.value() == 0);
  // The incast's messages have 16 packets, and each of the allreduce's five steps has 32 messages of one.
  CHECK(results.summary.simulated_packets.value() == 1000 * 39 * 16 + 2000 * 5 * 32);
}

TEST_CASE("probes follow an incast whose senders finish one after another, for a victim of any length")
{
  const int iterations = GENERATE(400, 2000);
  const Results truth = beside_incast("packet", iterations);
  const double budget = truth.summary.simulated_packets.value() / 20;
  const Results probed = beside_incast(fmt::format("auto:budget={}", budget), iterations);
  CHECK(probed.summary.simulated_packets.value() <= budget);
  CHECK(probed.jobs[0].execution == Approx(truth.jobs[0].execution).epsilon(0.2));

  const Results longer = beside_incast("", iterations, 1000);
  CHECK(longer.jobs[0].execution == Approx(1000 * truth.jobs[0].execution).epsilon(0.05));
  CHECK(longer.jobs[1].execution == Approx(1000 * incast_time).epsilon(0.02));
}

TEST_CASE("probes follow the free leaves of a tree, and an incast in the background")
{
  const bool is_background = GENERATE(false, true);
  AppModel neighbour = computing_and("n", "5us", is_background ? "incast:bytes=65536" : "gather:bytes=32768");
  neighbour.is_background = is_background;
  const auto under = [&](const char* network) {
    return replay(read_platform("dragonfly-72"), "0,32,n,1000\n0,32,v,1500\n",
                  {.placement = "random",
                   .apps = {neighbour, computing_and("v", "5us", "allreduce:bytes=8")},
                   .network = network,
                   .router = "minimal"});
  };
  CHECK(mean_error(under("auto:budget=1e5"), under("packet")) < 0.05);
}

TEST_CASE(
    "the budget also holds for a job that runs on past its walltime, or on a slower platform than it was recorded on")
{
  const test::Scratch folder;
  Options options{.overrun = Overrun::allow, .apps = three_apps(), .network = "auto:budget=1e5"};
  Platform platform = read_platform("dragonfly-72");
  const auto packets = [&](const std::string& job) {
    return simulate(platform, read_workload(folder.write("t.csv", "submit,nodes,app,runtime,walltime\n" + job)),
                    options)
        .summary.simulated_packets.value();
  };
  CHECK(packets("0,8,halo,0.1,1e-4\n") <= 1e5);
  options.recorded_on.platform = std::make_shared<Platform>(platform);
  platform.clusters[0].link.bandwidth /= 1000;
  CHECK(packets("0,8,halo,0.1,1\n") <= 1e5);
}

TEST_CASE("probes go on, and end, while a cap keeps a job suspended")
{
  // The idle machine draws about 12.5 kW, and each job at least 1.2 kW more.
  const Results results = replay(read_platform("dragonfly-72"), "0,24,halo,1e6\n0,24,fft,1e6\n0,24,sum,1e6\n",
                                 {.placement = "random",
                                  .apps = three_apps(),
                                  .power_cap = {.series = {{{0, 3e4}, {1, 15500}, {1000, 3e4}}}},
                                  .align = Alignment::shift});
  CHECK(results.summary.jobs_suspended > 0);
  CHECK(results.summary.jobs_completed == 3);
}

TEST_CASE("under flow a hot spot holds up its neighbour, unless a congestion control keeps the backlog at the senders")
{
  // Flows see only the incast's mean over its life, which this victim lasts for.
  const Seconds truth = beside_incast("packet").jobs[0].execution;
  const Results flows = beside_incast("flow");
  CHECK(flows.jobs[0].execution > truth / 3);
  CHECK(flows.jobs[0].execution > 2 * beside_incast("flow", 2000, 1, "slingshot").jobs[0].execution);
  CHECK(flows.summary.estimated_runtime_error.value() > 0.1);
}

TEST_CASE(
    "a twentieth of the packets brings flows within 4% of them on every topology, and both models know their error")
{
  const auto [platform, router] = GENERATE(table<std::string, std::string>({{"dragonfly-72", "ugal"},
                                                                            {"dragonfly-72", "valiant"},
                                                                            {"lumi", "minimal"},
                                                                            {"leonardo", "platform"},
                                                                            {"tree", "platform"}}));
  CAPTURE(platform, router);
  const test::Scratch folder;
  folder.write("tree.xml", R"(<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-71" speed="1Gf"
    bw="25GBps" lat="100ns" topology="FAT_TREE" topo_parameters="2;8,9;1,2;1,1"/></platform>)");
  const Platform machine = read_platform(platform == "tree" ? (folder / "tree.xml").string() : platform);
  const auto under = [&, &router = router](const std::string& network, std::uint64_t seed = 1) {
    return replay(machine, three_jobs,
                  {.placement = "random", .seed = seed, .apps = three_apps(), .network = network, .router = router});
  };
  // So few packets see only a handful of iterations, so the errors are means over three placements.
  double error = 0;
  double estimate = 0;
  Results truth;
  for (const std::uint64_t seed : {3, 2, 1}) {
    truth = under("packet", seed);
    const Results probed = under(fmt::format("auto:budget={}", truth.summary.simulated_packets.value() / 20), seed);
    error += mean_error(probed, truth) / 3;
    estimate += probed.summary.estimated_runtime_error.value() / 3;
  }
  CHECK(error < 0.04);
  CHECK(error < 2 * estimate);
  if (platform == "tree")
    return;
  const Results flows = under("flow");
  CHECK(flows.summary.estimated_runtime_error.value() == Approx(mean_error(flows, truth)).margin(0.03));
  const Results unprobed = under("flow:budget=0");
  CHECK(!unprobed.summary.estimated_runtime_error);
  CHECK(flows.jobs[0].execution == Approx(unprobed.jobs[0].execution).epsilon(1e-9));
}

/// Routes minimally, and declares nothing that flows could follow.
class Undeclared final : public Router {
  std::optional<int> begin_on(const NetworkGraph& graph) override { return minimal_->begin_on(graph); }
  Hop route(RouterView& view, const PacketHeader& header, PacketNotes& notes) override
  {
    return minimal_->route(view, header, notes);
  }

  std::unique_ptr<Router> minimal_ = Registry().routers.make("minimal");
};

TEST_CASE("probes learn a router of the user's own, which flows alone refuse")
{
  const auto under = [](const char* network, const Choice<Router>& router) {
    return replay(read_platform("dragonfly-72"), three_jobs,
                  {.apps = three_apps(), .network = network, .router = router});
  };
  const Results truth = under("packet", "minimal");
  REQUIRE(mean_error(under("packet", "ugal"), truth) > 2 * 0.04);
  CHECK(mean_error(under("auto:budget=3e4", std::make_shared<Undeclared>()), truth) < 0.04);
  CHECK_THROWS_WITH(under("flow", std::make_shared<Undeclared>()), Contains("--network auto"));
}

TEST_CASE("an error that is asked for is reached, or else there is a warning")
{
  std::string rows;
  for (int job = 0; job < 60; ++job)
    rows += fmt::format("{},{},{},100\n", 0.001 * job, 12 + job % 7, three_apps()[job % 3].name.text());
  const auto under = [&](const char* network) {
    return replay(read_platform("dragonfly-72"), rows,
                  {.placement = "random", .apps = three_apps(), .network = network});
  };
  const Results starved = under("auto:budget=1e4,error=1%");
  CHECK(starved.summary.estimated_runtime_error.value() > 0.01);
  CHECK(test::warns_of(starved, "error-not-reached"));
  const Results reached = under("auto:error=0.01");
  CHECK(reached.summary.estimated_runtime_error.value() <= 0.01);
  CHECK(!test::warns_of(reached, "error-not-reached"));

  for (const char* network : {"auto:error=2", "auto:error=lots", "auto:error=0%", "auto:budget=-1",
                              "auto:budget=0,error=1%", "flow:budget=many"})
    CHECK_THROWS_AS(under(network), InputError);
}

TEST_CASE("a run of few packets may last for longer than the packet clock does")
{
  const char* const computing = GENERATE("10min", "30d");
  const Options options{.apps = {computing_and("a", computing, "allreduce:bytes=8")}};
  const Workload workload = read_workload(test::Scratch().write("t.csv", "submit,nodes,app,runtime\n0,4,a,1e7\n"));
  CHECK(simulate(read_platform("dragonfly-72"), workload, options).jobs.at(0).execution == Approx(1e7));
}

TEST_CASE("a job too large for any probe is known by a smaller copy")
{
  const std::vector<AppModel> apps{computing_and("fft", "1ms", "alltoall:bytes=4096")};
  const Results results =
      replay(read_platform("theta"), "0,2048,fft,1000\n", {.apps = apps, .network = "auto:budget=1e6"});
  // An iteration of the job itself has 2,048 x 2,047 messages.
  CHECK(results.summary.simulated_packets.value() > 0);
  CHECK(results.summary.simulated_packets.value() <= 1e6);
}

TEST_CASE("with probes")
{
  test::property(
      "the budget holds, runs repeat, and each job's times add up, under caps, kills and checkpoints too", [] {
        Platform platform = read_platform("dragonfly-72");
        platform.storage = {20e9, 10e9, 5e9};
        std::vector<AppModel> apps = three_apps();
        apps.push_back(computing_and("incast", "1us", "incast:bytes=32768"));
        for (AppModel& app : apps) {
          app.share = 1;
          app.io = {1e4, 2e4, 0.05};
        }
        Workload workload = test::random_workload(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), 6, 24);
        for (Job& job : workload.jobs)
          for (Seconds* time : {&job.submit, &job.runtime, &job.walltime})
            *time *= 1e-3;
        const double budget = *rc::gen::element(300.0, 3000.0, 10000.0);
        const Options options{.placement = "random",
                              .overrun = *rc::gen::element(Overrun::extend, Overrun::kill, Overrun::allow),
                              .apps = apps,
                              .network = fmt::format("auto:budget={}", budget),
                              .power_cap = {.watts = *rc::gen::element(never, 18000.0)},
                              .recorded_on = {.is_ideal = true}};
        const Results results = simulate(platform, workload, options);
        const Results again = simulate(platform, workload, options);
        RC_ASSERT(results.summary.simulated_packets.value_or(0) <= budget);
        for (std::size_t job = 0; job < results.jobs.size(); ++job) {
          const JobTimes& times = results.times.at(job);
          RC_ASSERT(results.jobs[job].execution == again.jobs[job].execution);
          RC_ASSERT(std::abs(times.compute + times.communication + times.io + times.suspended -
                             results.jobs[job].execution) < 1e-9);
        }
      });
}

} // namespace
} // namespace clustersim
