#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

using Texts = std::vector<std::string>;
using Times = std::vector<Seconds>;

const Cluster gpu_pair{.name = "gpu", .nodes = 2, .cores = 8, .gpus = 4};
const Cluster cpu_pair{.name = "cpu", .nodes = 2, .cores = 16};
const Platform mixed{.clusters = {gpu_pair, cpu_pair}};
const Platform gpus_only{.clusters = {gpu_pair}};
const Platform one_gpu_node{.clusters = {{.name = "gpu", .cores = 8, .gpus = 4}}};

Results run(const Platform& platform, const std::string& csv, const Options& options = {}, int procs_per_node = 0)
{
  return simulate(platform, read_workload(Scratch().write("jobs.csv", csv), {procs_per_node}), options);
}

Texts nodes_of(const Results& results)
{
  Texts texts;
  for (const JobResult& job : results.jobs)
    texts.push_back(job.allocation.to_string());
  return texts;
}

/// Nodes that draw nothing idle and cannot be capped.
Cluster drawing(int nodes, Watts busy)
{
  return {.name = std::to_string(busy), .nodes = nodes, .power = {.cpu = {0, busy}}};
}

const std::vector<AppModel> apps{
    {.name = "wide", .scaling = {{1, 100, 1000}, {2, 60, 1200}, {4, 55, 2200}}},
    {.name = "narrow", .scaling = {{1, 30, 300}, {2, 40, 800}}},
    {.name = "capped", .caps = {{100, 100, 90}, {200, 400, 70}, {100, 400, 80}, {200, 100, 85}}}};

} // namespace

TEST_CASE("a job gets only nodes that suit it")
{
  const Results results = run(mixed,
                              "submit,runtime,nodes,cores,gpus,hosts\n"
                              "0,5,1,,,\n0,5,1,,1,\n10,5,3,,,\n20,5,2,32,,\n30,5,,,,1 3\n40,5,1,,,1-2\n"
                              "50,5,3,,3,\n50,5,1,16,1,\n50,5,1,,1,2\n50,5,1,,,9\n50,5,1,,,nid07\n60,5,,,5,\n");
  CHECK(nodes_of(results) == Texts{"2", "0", "0 2-3", "2-3", "1 3", "2", "", "", "", "", "2", "0-1"});
  CHECK_THAT(std::string(results.jobs[6].reason.text()), Contains("GPUs or memory per node"));
  CHECK_THAT(std::string(results.jobs[8].reason.text()), Contains("pinned"));
  for (const char* text : {"2 jobs rejected for needing", "2 jobs rejected for being pinned", "no node 'nid07'"})
    CHECK(has_warning(results, text));

  const Results without_gpus = run({.clusters = {cpu_pair}}, "submit,runtime,nodes,cores,gpus\n0,5,1,32,2\n");
  CHECK(without_gpus.summary.jobs_completed == 1);
  CHECK(has_warning(without_gpus, "more GPUs per node"));
  CHECK(has_warning(without_gpus, "more cores per node"));

  const auto misplaces = scheduler_of([](SchedulerView& view) { view.start(0, NodeSet::range(2, 2)); });
  CHECK_THROWS_WITH(run(mixed, "submit,runtime,gpus\n0,5,1\n", {misplaces}), Contains("do not suit it"));
}

TEST_CASE("awake nodes go first")
{
  Cluster cluster = drawing(2, 100);
  cluster.power.asleep = 0;
  cluster.power.waking = {30, 0};
  const Results results =
      run({.clusters = {cluster}}, "submit,runtime,nodes\n0,1,1\n0,50,1\n55,1,1\n", {.sleep_after = 10});
  CHECK(nodes_of(results) == Texts{"0", "1", "1"});
  CHECK(results.jobs[2].start == 55);
}

TEST_CASE("small jobs share the fullest node that has room")
{
  const std::string csv = "submit,runtime,cores,gpus\n0,10,4,\n0,10,6,\n0,10,2,\n0,10,,2\n0,10,1,\n";
  const Results results = run(gpus_only, csv, {.share_nodes = true});
  CHECK(nodes_of(results) == Texts{"0", "1", "1", "0", "0"});
  CHECK(starts_of(results) == Times{0, 0, 0, 0, 10});
  CHECK(results.summary.utilization == (2 + 1.0 / 8) * 10 / (2 * 20));
  const Scratch folder;
  write_results(results, folder.path());
  CHECK_THAT(read_file(folder / "jobs.csv"), Contains(",cores,gpus\n") && Contains(",4,2\n"));

  const std::string halves = "submit,runtime,cores\n0,10,1\n0,10,1\n0,10,1\n";
  CHECK(nodes_of(run(gpus_only, halves, {.share_nodes = true}, 2)) == Texts{"0", "0", "1"});
  CHECK(has_warning(run(gpus_only, halves, {.share_nodes = true}, 1), "--share-nodes has no effect"));
}

TEST_CASE("backfilling keeps what the head waits for")
{
  const std::string scheduler = GENERATE("easy", "easy-plus-plus", "conservative");
  CAPTURE(scheduler);
  // In each, job 2 is the head, job 3 would delay it, and job 4 does not.
  CHECK(starts_of(run(mixed, "submit,runtime,nodes,gpus\n0,10,1,1\n0,10,2,2\n0,50,1,1\n0,50,2,\n", {scheduler})) ==
        Times{0, 10, 20, 0});
  CHECK(starts_of(run(one_gpu_node, "submit,runtime,cores\n0,10,4\n0,10,6\n0,50,3\n0,50,2\n",
                      {.scheduler = scheduler, .share_nodes = true})) == Times{0, 10, 20, 0});
  CHECK(starts_of(run({.clusters = {drawing(20, 100)}}, "submit,runtime,nodes\n0,10,2\n0,10,4\n0,50,2\n0,50,1\n",
                      {.scheduler = scheduler, .power_cap = {500}})) == Times{0, 10, 20, 0});
}

TEST_CASE("under a cap a job takes the nodes that need less")
{
  const Results results = run({.clusters = {drawing(2, 400), drawing(2, 100)}}, "submit,runtime,nodes\n0,5,2\n0,5,3\n",
                              {.placement = "random", .power_cap = {300}});
  CHECK(nodes_of(results) == Texts{"2-3", ""});
}

TEST_CASE("tables supply sizes and runtimes")
{
  const Results results =
      run(gpus_only, "submit,app,gpus,runtime\n0,wide,,\n100,narrow,,\n200,wide,3,\n300,wide,,7\n400,capped,,\n",
          {.apps = apps});
  // 1/3 is two thirds of the way from 1/2 to 1/4.
  const std::vector<std::pair<int, Seconds>> expected{{4, 55}, {1, 30}, {3, 60 - 5 * 2.0 / 3}, {4, 7}, {0, 70}};
  for (std::size_t job = 0; job < expected.size(); ++job) {
    CHECK(results.jobs[job].gpus == expected[job].first);
    CHECK(results.jobs[job].execution == Approx(expected[job].second));
  }
  CHECK_THROWS_WITH(run(gpus_only, "submit,app\n0,other\n", {.apps = apps}), Contains("no size and no runtime"));
  CHECK_THROWS_WITH(run(gpus_only, "submit,app,gpus\n0,wide,8\n", {.apps = apps}), Contains("only goes from 1 to 4"));

  const auto chooses = [](int gpus) {
    return scheduler_of([=](SchedulerView& view) {
      if (!view.queue().empty() && view.set_gpus(0, gpus))
        view.start(0);
    });
  };
  const std::string csv = "submit,app,runtime,walltime\n0,wide,110,165\n";
  const JobResult slower = run(gpus_only, csv, {.scheduler = chooses(1), .apps = apps}).jobs[0];
  CHECK(slower.execution == Approx(200));
  CHECK(slower.walltime == Approx(300));
  CHECK_THROWS_WITH(run(gpus_only, csv, {.scheduler = chooses(3), .apps = apps}), Contains("not among the counts"));
}

TEST_CASE("ecosched pairs jobs at the counts that take the least energy")
{
  // Two GPUs are within 15% of four. A pair on them fills a node, which a pair with `narrow` does not.
  const Results results = run(gpus_only, "submit,app\n0,wide\n0,narrow\n0,wide\n0,narrow\n0,narrow\n",
                              {.scheduler = "ecosched", .apps = apps, .share_nodes = true});
  CHECK(nodes_of(results) == Texts{"0", "1", "0", "1", "1"});
  CHECK(starts_of(results) == Times{0, 0, 0, 0, 30});
  CHECK(results.jobs[0].gpus == 2);
}
