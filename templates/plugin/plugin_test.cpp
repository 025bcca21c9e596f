// Checks the scheduler's start times against a schedule that follows from its rule. The argument is the plug-in.
#include <clustersim/clustersim.hpp>

#include <iostream>

using namespace clustersim;

namespace {

/// Three jobs of 100 s, on 3, 4 and 1 of four nodes, are submitted together.
bool starts_at(const Registry& registry, const std::string& scheduler, const std::vector<Seconds>& expected)
{
  const Platform platform{.clusters = {{.name = "four", .nodes = 4}}};
  Workload workload;
  for (const int nodes : {3, 4, 1}) {
    Job& job = workload.jobs.emplace_back();
    job.id = std::to_string(workload.jobs.size());
    job.nodes = nodes;
    job.runtime = 100;
    job.walltime = 100;
  }
  const std::shared_ptr<Scheduler> made = registry.schedulers.make(scheduler);
  const Results results = simulate(platform, workload, {.scheduler = made});

  bool agree = true;
  for (std::size_t job = 0; job < expected.size(); ++job) {
    std::cout << scheduler << ": job " << job + 1 << " starts at " << results.jobs[job].start << " s, expected "
              << expected[job] << " s\n";
    agree = agree && results.jobs[job].start == expected[job];
  }
  return agree;
}

} // namespace

int main(int argc, char** argv)
try {
  Registry registry;
  registry.load(argc > 1 ? argv[1] : "lib@NAME@.so");
  // The second job waits for the first. The third passes it, unless no job counts as small.
  const bool passes = starts_at(registry, "@NAME@", {0, 100, 0});
  const bool waits = starts_at(registry, "@NAME@:small=0", {0, 100, 200});
  return passes && waits ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
