#include "support/catch.hpp"
#include "support/jobs.hpp"
#include "support/program.hpp"

using namespace clustersim;
using namespace clustersim::test;

namespace {

/// Of the mean wait of the later half of the jobs, against their record.
double error_on_second_half(const Workload& workload, int nodes, const Options& options)
{
  const Results results = simulate(machine_of(nodes), workload, options);
  Seconds simulated = 0;
  Seconds recorded = 0;
  for (std::size_t job = workload.jobs.size() / 2; job < workload.jobs.size(); ++job) {
    simulated += results.jobs[job].wait();
    recorded += workload.jobs[job].recorded_wait.value();
  }
  return std::abs(simulated / recorded - 1);
}

void check_against_easy(const std::string& name, int nodes, Options options)
{
  const Scratch folder;
  const std::filesystem::path trace = data_file("traces/" + name);
  REQUIRE(shell(folder, "clustersim inspect '" + trace.string() + "' --outages events.csv").status == 0);
  options.failures.events = read_events(folder / "events.csv", nodes);
  Workload workload = read_workload(trace, {.procs_per_node = 1});
  for (Job& job : workload.jobs) // Polaris's two queue numbers are of unknown meaning.
    job.partition = {};
  std::ranges::stable_sort(workload.jobs, {}, &Job::submit);
  CHECK(error_on_second_half(workload, nodes, options) <= error_on_second_half(workload, nodes, {}) / 2);
}

} // namespace

// These policies were chosen on the first halves.
TEST_CASE("outages and a chosen policy halve EASY's error against the recorded waits", "[data]")
{
  check_against_easy("theta-2022.swf.gz", 4360, {.scheduler = "fcfs:order=wfp"});

  Site queues = read_site(source_file("benchmarks/polaris_queues.json"), 560);
  queues.partitions.push_back({"whole"});
  check_against_easy("polaris-2023.swf.gz", 560, {.scheduler = "slurm:PriorityWeightAge=1000", .site = queues});
}
