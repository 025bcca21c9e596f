#include "centre/jobs.hpp"
#include "support/catch.hpp"
#include "support/warnings.hpp"
#include "workload/constraint.hpp"

#include <clustersim/error.hpp>

using namespace clustersim;
using namespace clustersim::test;

namespace {

std::string nodes_of(const Results& results, std::size_t job)
{
  return results.jobs.at(job).allocation.to_string();
}

} // namespace

TEST_CASE("wide jobs share nodes until cores, memory or GPUs run out")
{
  const Platform platform{.clusters = {{.nodes = 2, .cores = 8, .gpus = 2, .memory = 100}}};
  const auto starts = [&](Ask ask) {
    return starts_of(simulate(platform, asking({ask, ask, ask}), {.share_nodes = true}));
  };
  CHECK(starts({.nodes = 2, .cores = 4}) == Starts{0, 0, 0});
  CHECK(starts({.nodes = 2, .cores = 6}) == Starts{0, 0, 100});
  CHECK(starts({.nodes = 2, .cores = 2, .memory = 120}) == Starts{0, 100, 200});
  CHECK(starts({.nodes = 2, .cores = 2, .gpus = 2}) == Starts{0, 0, 100});

  const Results results = simulate(platform, asking({{.nodes = 2, .cores = 5}}), {.share_nodes = true});
  CHECK(results.jobs[0].cores == 5);
  CHECK(results.summary.utilization == Approx(5.0 / 16));
}

TEST_CASE("a wide job on shared nodes draws its part of each")
{
  Platform platform{.clusters = {{.nodes = 2, .cores = 8}}};
  platform.clusters[0].power.base = 100;
  platform.clusters[0].power.cpu = {.idle = 0, .max = 80};
  // The first has 2 cores of each node, and the second 6 of node 0. So they share its 100 W by 1 to 3.
  const Results results = simulate(platform, asking({{.nodes = 2, .cores = 4}, {.cores = 6}}), {.share_nodes = true});
  CHECK(results.energy.at(0).energy == Approx(100 * (25 + 100 + 4 * 10)));
  CHECK(results.energy.at(1).energy == Approx(100 * (75 + 6 * 10)));
  CHECK(results.summary.energy_j == Approx(100 * (200 + 10 * 10)));
}

TEST_CASE("a job in cores takes whatever nodes hold them")
{
  const Platform platform{.clusters = {{.nodes = 1, .cores = 32}, {.nodes = 4, .cores = 8}}};
  const std::string scheduler = GENERATE(as<std::string>(), "easy", "fcfs", "conservative", prompt_slurm);
  CAPTURE(scheduler);
  const Ask in_cores{.nodes = 0, .cores = 24};
  const Results whole = simulate(platform, asking({in_cores, in_cores, {.submit = 200, .nodes = 0, .cores = 64}}),
                                 {.scheduler = scheduler});
  CHECK(starts_of(whole) == Starts{0, 0, 200});
  CHECK(std::vector{nodes_of(whole, 0), nodes_of(whole, 1), nodes_of(whole, 2)} ==
        std::vector<std::string>{"0", "1-3", "0-4"});
  CHECK(whole.jobs[1].nodes == 3);

  // The second job begins with the 8 cores that the first leaves of node 0.
  const Results shared =
      simulate(platform, asking({in_cores, in_cores, {.nodes = 0, .cores = 16}, {.nodes = 0, .cores = 1}}),
               {.scheduler = scheduler, .share_nodes = true});
  CHECK(starts_of(shared) == Starts{0, 0, 0, 100});
  CHECK(nodes_of(shared, 1) == "0-2");
}

TEST_CASE("a job whose record spans unequal nodes runs on them")
{
  const Platform platform{.clusters = {{.nodes = 1, .cores = 32}, {.nodes = 2, .cores = 16}}};
  const std::string scheduler = GENERATE("easy", "conservative", "slurm");
  const Results results = simulate(platform, asking({{.nodes = 2, .cores = 48}, {.nodes = 2, .cores = 50}}),
                                   {.scheduler = scheduler, .share_nodes = GENERATE(false, true)});
  CHECK(nodes_of(results, 0) == "0-1");
  CHECK(results.jobs[1].state == JobState::rejected);
}

TEST_CASE("constraints are read as sbatch has them")
{
  const std::vector<Label> features{"intel", "ib", "gpu-40gb"};
  for (const char* met :
       {"", "intel", "intel&ib", "amd|intel", "intel,gpu-40gb", "ib&(amd|intel)", "[amd|intel]", "amd*2", "!amd"})
    CHECK(workload::meets_constraint(features, met));
  for (const char* unmet : {"amd", "Intel", "intel&amd", "intel|ib&amd", "!ib"})
    CHECK_FALSE(workload::meets_constraint(features, unmet));
  for (const char* broken : {"intel&", "(intel", "intel)", "&", "ib*"})
    CHECK_THROWS_AS(workload::meets_constraint(features, broken), InputError);
}

TEST_CASE("features, types of GPU and weights choose the nodes")
{
  const Platform platform{
      .clusters = {{.cores = 8, .gpus = 2, .features = {"fast"}, .gpu_types = {{"a100", 2}}, .weight = 9},
                   {.cores = 8, .gpus = 2, .gpu_types = {{"t4", 2}}, .weight = 5},
                   {.cores = 8, .weight = 7}}};
  const bool shares = GENERATE(false, true);
  const auto node_for = [&](Ask ask) {
    ask.cores = 1;
    return nodes_of(simulate(platform, asking({ask}), {.share_nodes = shares}), 0);
  };
  CHECK(node_for({}) == "1");
  CHECK(node_for({.constraint = "fast"}) == "0");
  CHECK(node_for({.gpus = 1}) == "1");
  CHECK(node_for({.gpus = 1, .gpu_type = "a100"}) == "0");
  CHECK(node_for({.gpus = 1, .constraint = "fast", .gpu_type = "t4"}).empty());

  const Results plain = simulate(machine_of(1), asking({{.constraint = "fast"}}));
  CHECK(plain.jobs[0].ran());
  CHECK(warns_of(plain, "input-ignored"));
}

TEST_CASE("a job that names several partitions starts in the first that has room")
{
  const Site site{.partitions = {{"a", NodeSet::range(0, 0)}, {"b", NodeSet::range(1, 1)}}};
  const std::string scheduler = GENERATE(as<std::string>(), "fcfs", "easy", "conservative", "equilibrio", prompt_slurm);
  CAPTURE(scheduler);
  const Ask either{.submit = 1, .partition = "a,b"};
  const Results results = simulate(machine_of(2), asking({{.runtime = 500, .partition = "a"}, either, either}),
                                   {.scheduler = scheduler, .site = site});
  CHECK(starts_of(results) == Starts{0, 1, 101});
  CHECK(results.jobs[2].partition == "b");
}

TEST_CASE("a reservation gives way to an earlier one of a partition that overlaps")
{
  // Job 2 is promised both nodes at 100. Job 3 must not delay it, and job 4 need not wait for job 3.
  const Site site{.partitions = {{"all"}, {"last", NodeSet::range(1, 1)}}};
  const Workload workload = asking({{.partition = "all"},
                                    {.submit = 1, .nodes = 2, .partition = "all"},
                                    {.submit = 2, .runtime = 500, .partition = "last"},
                                    {.submit = 3, .runtime = 50, .partition = "all"}});
  const std::string scheduler = GENERATE("easy", "conservative", "equilibrio");
  CHECK(starts_of(simulate(machine_of(2), workload, {.scheduler = scheduler, .site = site})) == Starts{0, 100, 200, 3});
}
