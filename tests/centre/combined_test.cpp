// Parts of a mixed centre that must hold together, on cases that can be worked out by hand.
#include "centre/jobs.hpp"
#include "io/slurm_values.hpp"
#include "support/catch.hpp"
#include "support/warnings.hpp"

using namespace clustersim;
using namespace clustersim::test;

namespace {

Platform one_large_and_eight_small()
{
  return {.clusters = {{.nodes = 1, .cores = 64}, {.nodes = 8, .cores = 16, .gpus = 4, .features = {"small"}}}};
}

constexpr Seconds hour = 3600;

} // namespace

TEST_CASE("a job in cores widens as far as the limits on nodes allow")
{
  const std::string scheduler = GENERATE(as<std::string>(), "easy", "conservative", prompt_slurm);
  CAPTURE(scheduler);
  const Ask job{.nodes = 0, .cores = 64};
  const auto starts = [&](const std::string& limit) {
    return starts_of(
        under(R"({"limits": [{)" + limit + "}]}", one_large_and_eight_small(), asking({job, job, job}), scheduler));
  };
  CHECK(starts(R"("max_nodes": 4)") == Starts{0, 0, 0});
  CHECK(starts(R"("max_nodes": 3)") == Starts{0, 100, 200});
  CHECK(starts(R"("running_nodes": 9)") == Starts{0, 0, 0});
  CHECK(starts(R"("running_nodes": 8)") == Starts{0, 0, 100});
}

TEST_CASE("a job in cores is sized by the nodes that have its GPUs or features")
{
  const Results results =
      simulate(one_large_and_eight_small(),
               asking({{.nodes = 0, .cores = 32, .gpus = 4}, {.nodes = 0, .cores = 48, .constraint = "small"}}), {});
  CHECK(starts_of(results) == Starts{0, 0});
  CHECK(std::pair(results.jobs[0].nodes, results.jobs[1].nodes) == std::pair(2, 3));
}

TEST_CASE("only a job that has an application keeps one number of nodes")
{
  const Ask job{.nodes = 0, .cores = 64};
  Workload workload = asking({job, job, {.submit = 500, .nodes = 0, .cores = 8}});
  workload.jobs[2].app = "a";
  const Scratch folder;
  const auto apps = folder.write("apps.json", R"({"a": {"iteration": [{"op": "compute", "time": "1ms"}]}})");
  CHECK(starts_of(simulate(one_large_and_eight_small(), workload, {.apps = read_apps(apps, Registry()).models})) ==
        Starts{0, 0, 500});
}

TEST_CASE("conservative finds room for a job in cores beside a reservation that recurs")
{
  const Platform platform{.clusters = {{.nodes = 3, .cores = 8}, {.nodes = 2, .cores = 16}}};
  const Results results =
      under(R"({"reservations": {"r": {"nodes": "0-1", "start": 500, "duration": 700, "repeat": 1500}}})", platform,
            asking({{.submit = 400, .runtime = 1100, .nodes = 0, .cores = 40}}), "conservative");
  CHECK(results.jobs[0].start == 400);
  CHECK(results.jobs[0].allocation.to_string() == "2-4");
  CHECK(warns_of(results, "approximate-plan"));
}

TEST_CASE("under conservative, jobs in cores do not pass an earlier job that they would delay")
{
  const Ask in_cores{.submit = 2, .runtime = 500, .nodes = 0, .cores = 64};
  const Workload workload = asking({{}, {.submit = 1, .nodes = 9}, in_cores, in_cores});
  CHECK(starts_of(simulate(one_large_and_eight_small(), workload, {.scheduler = "conservative"})) ==
        Starts{0, 100, 200, 200});
}

TEST_CASE("a job that names no type of GPU must be able to afford the dearest")
{
  const Platform platform{.clusters = {{.nodes = 2, .gpus = 1, .gpu_types = {{"a100", 1}}}}};
  const std::string site =
      R"({"partitions": {"gpu": {"billing": {"gpu_types": {"a100": 10}}, "running_billing": 10}}})";
  CHECK(starts_of(under(site, platform, asking({{.gpus = 1}, {.gpus = 1}}))) == Starts{0, 100});
}

TEST_CASE("a type of GPU may be a number")
{
  CHECK(slurm::gpu_type_in("cpu=4,gres/gpu:3090=1,gres/gpu=1") == "3090");
  CHECK(slurm::gpu_type_in("gpu:2").empty());
}

TEST_CASE("a suspended job still counts as running")
{
  const std::string site = R"({"qos": {"high": {"preempts": "low"}, "low": {"preempt_mode": "suspend"}},
                               "users": {"ann": {"running_jobs": 1}}, "partitions": {"a": {"nodes": "0"}, "b": {"nodes": "1"}}})";
  const Results results = under(site, machine_of(2),
                                asking({{.user = "ann", .partition = "a", .qos = "low"},
                                        {.submit = 10, .runtime = 50, .partition = "a", .qos = "high"},
                                        {.submit = 20, .user = "ann", .partition = "b"}}));
  CHECK(results.jobs[0].finish == 150);
  CHECK(results.jobs[2].start == 150);
}

TEST_CASE("a job without a walltime gets the default of the partition in which it starts")
{
  const std::string site = R"({"partitions": {"long": {"nodes": "0", "max_walltime": 900},
                                              "short": {"nodes": "1", "max_walltime": 200}}})";
  const Results results =
      under(site, machine_of(2), asking({{.partition = "long"}, {.walltime = never, .partition = "long,short"}}));
  CHECK(std::pair(results.jobs[1].start, results.jobs[1].walltime) == std::pair(0.0, 200.0));
}

TEST_CASE("a job that names several partitions holds all of them under fcfs, and is selected with each")
{
  const std::string site = R"({"partitions": {"a": {"nodes": "0-1"}, "b": {"nodes": "2-3"}}})";
  Workload workload = asking({{.partition = "a"},
                              {.runtime = 50, .partition = "b"},
                              {.submit = 1, .nodes = 2, .partition = "a,b"},
                              {.submit = 2, .partition = "b"}});
  CHECK(starts_of(under(site, machine_of(4), workload, "fcfs")) == Starts{0, 0, 50, 150});
  select_jobs(workload, {.partitions = {"b"}});
  CHECK(workload.jobs.size() == 3);
}

TEST_CASE("daily reservations and budgets follow the clocks of the site")
{
  // Midnight in UTC on 31 March 2024. At 1:00 Paris went from UTC+1 to UTC+2.
  constexpr Seconds change_day = 1711843200;
  const Platform platform = machine_of(1);
  const auto starts = [&](const std::string& site, const Workload& workload) {
    return starts_of(simulate(platform, workload,
                              {.site = read_site(Scratch().write("site.json", site), platform, "Europe/Paris")}));
  };
  CHECK(starts(R"({"reservations": {"r": {"start": "2024-03-29 08:00", "duration": "2h", "repeat": "daily"}}})",
               asking({{.submit = change_day - 16.5 * hour}, {.submit = change_day + 6.5 * hour}})) ==
        Starts{change_day - 15 * hour, change_day + 8 * hour});
  const Ask job{.submit = change_day, .runtime = 60};
  CHECK(starts(R"({"limits": [{"budget_node_minutes": 1}], "budget_reset": "daily"})", asking({job, job})) ==
        Starts{change_day, change_day + 22 * hour});
}

TEST_CASE("wide jobs on the same nodes of a Dragonfly share the nodes' links")
{
  Platform platform = read_platform("dragonfly-72");
  platform.clusters[0].cores = 8;
  const Scratch folder;
  const auto apps = folder.write("apps.json", R"({"a": {"iteration": [{"op": "allreduce", "bytes": 40000000}]}})");
  const auto execution_of = [&](std::size_t jobs) {
    Workload workload = asking(std::vector(jobs, Ask{.runtime = 10, .walltime = 600, .nodes = 2, .cores = 2}));
    for (Job& job : workload.jobs)
      job.app = "a";
    Options options{.share_nodes = true};
    options.apps = read_apps(apps, Registry()).models;
    options.network = "flow:budget=0";
    return simulate(platform, workload, options).jobs[0].execution;
  };
  CHECK(execution_of(1) == Approx(10).epsilon(0.01));
  CHECK(execution_of(4) == Approx(40).epsilon(0.05));
}

TEST_CASE("a wide job on shared nodes finds the nodes on which the power cap allows it")
{
  const auto kind = [](int cores, Watts most) {
    return Cluster{.nodes = 2, .cores = cores, .power = {.cpu = {0, most}}};
  };
  // A core draws 100 W on the first kind, which jobs prefer, and 10 W on the second.
  Options options{.share_nodes = true};
  options.power_cap.share_of_peak = 0.1;
  const Results results =
      simulate({.clusters = {kind(4, 400), kind(4, 400), kind(8, 80)}}, asking({{.nodes = 3, .cores = 3}}), options);
  CHECK(results.jobs[0].allocation.to_string() == "0 4-5");
}
