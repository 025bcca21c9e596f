#include "schedule/conservative/conservative.hpp"
#include "support/catch.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"
#include "support/warnings.hpp"

using namespace clustersim;
using namespace clustersim::test;

namespace {

struct Case {
  Platform platform;
  Workload workload;
  Options options;
};

/// No device can be capped, so a cap holds jobs back and never slows one.
Case any_case(bool may_share_or_cap = true)
{
  Random random(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), "case");
  Case given;
  for (int kinds = 1 + random.below(3); kinds > 0; --kinds)
    given.platform.clusters.push_back({.name = std::to_string(kinds),
                                       .nodes = 1 + random.below(4),
                                       .cores = 4 << random.below(2),
                                       .gpus = 2 * random.below(3),
                                       .power = {.cpu = {0, 100.0 + 50 * random.below(2)}, .gpu = {0, 100}}});
  const int nodes = given.platform.node_count();
  given.workload = random_workload(random.bits(), 1 + random.below(80), nodes);
  const auto names = std::make_shared<const std::vector<Fields::Name>>(1, Fields::Name{"hosts"});
  const bool pins = random.below(2) == 0;
  for (Job& job : given.workload.jobs) {
    job.nodes = random.below(2) == 0 ? 1 : job.nodes;
    job.cores = job.nodes * random.below(6);
    job.gpus = job.nodes * std::max(random.below(6) - 2, 0);
    if (pins && random.below(6) == 0) {
      const int first = random.below(nodes);
      const std::string hosts = NodeSet::range(first, first + job.nodes - 1 + random.below(2)).to_string();
      job.fields = {names, std::vector<std::string_view>{hosts}};
    }
  }
  given.options.placement = random.below(2) == 0 ? "first-fit" : "random";
  given.options.share_nodes = may_share_or_cap && random.below(2) == 0;
  if (may_share_or_cap && random.below(2) == 0)
    given.options.power_cap.share_of_peak = 0.2 + 0.1 * random.below(7);
  given.options.reveal_runtimes = true;
  return given;
}

Results run(const Case& given, Choice<Scheduler> scheduler)
{
  Options options = given.options;
  options.scheduler = std::move(scheduler);
  return simulate(given.platform, given.workload, options);
}

void check_schedule(const Case& given, const Results& results)
{
  std::vector<const Cluster*> clusters;
  for (const Cluster& cluster : given.platform.clusters)
    clusters.insert(clusters.end(), cluster.nodes, &cluster);
  const auto [fewest, most] = std::ranges::minmax_element(given.platform.clusters, {}, &Cluster::cores);
  const bool has_gpus = std::ranges::any_of(given.platform.clusters, &Cluster::gpus);
  std::vector<std::map<Seconds, std::pair<int, int>>> changes(clusters.size());
  for (std::size_t index = 0; index < results.jobs.size(); ++index) {
    const Job& job = given.workload.jobs[index];
    const JobResult& result = results.jobs[index];
    const int gpus = has_gpus ? (result.gpus + result.nodes - 1) / result.nodes : 0;
    std::vector<int> suitable;
    for (int node = 0; node < std::ssize(clusters); ++node)
      if (clusters[node]->gpus >= gpus &&
          (fewest->cores == most->cores || clusters[node]->cores * result.nodes >= job.cores) &&
          (job.fields["hosts"].empty() || NodeSet::parse(job.fields["hosts"]).contains(node)))
        suitable.push_back(node);
    // A job that too few nodes hold evenly may spread unevenly, which tests/centre checks.
    const bool is_even = std::ssize(suitable) >= result.nodes || result.nodes == 1 || fewest->cores == most->cores;
    if (!is_even)
      continue;
    if (given.options.power_cap.share_of_peak == 0)
      RC_ASSERT(result.ran() == (std::ssize(suitable) >= result.nodes));
    RC_ASSERT(NodeSet::of(suitable).contains(result.allocation));
    RC_ASSERT(result.allocation.size() == (result.ran() ? result.nodes : 0));
    int all_cores = 0;
    for (const int node : result.allocation.nodes())
      all_cores += clusters[node]->cores;
    for (int place = 0; const int node : result.allocation.nodes()) {
      const int held = has_gpus ? result.gpus / result.nodes + (place++ < result.gpus % result.nodes ? 1 : 0) : 0;
      for (const auto& [time, sign] : {std::pair{result.start, 1}, {result.finish, -1}}) {
        RC_ASSERT(result.cores >= std::min(job.cores, clusters[node]->cores));
        changes[node][time].first +=
            sign * (result.nodes == 1          ? result.cores
                    : result.cores < all_cores ? std::clamp(job.cores / result.nodes, 1, clusters[node]->cores)
                                               : clusters[node]->cores);
        changes[node][time].second += sign * held;
      }
    }
  }
  for (std::size_t node = 0; node < clusters.size(); ++node) {
    std::pair<int, int> used;
    for (const auto& [time, change] : changes[node]) {
      used = {used.first + change.first, used.second + change.second};
      RC_ASSERT(used.first <= clusters[node]->cores && used.second <= clusters[node]->gpus);
    }
  }
  RC_ASSERT(results.summary.time_above_cap_s.value_or(0) == 0);
}

/// EASY as the manual gives it.
void easy_by_reservation(SchedulerView& view)
{
  start_in_order(view);
  if (!view.queue().empty())
    view.reserve(view.queue().front());
  for (const JobIndex job : view.queue())
    if (view.fits(job))
      view.start(job);
}

} // namespace

TEST_CASE("every job that can run does, on nodes that suit it and have room")
{
  const std::string name = GENERATE("fcfs", "easy", "easy:order=sjf", "easy-plus-plus", "conservative",
                                    "conservative:order=wfp,depth=3", "equilibrio", "ecosched:max_wait=50,window=9",
                                    "rank", "slurm:PriorityWeightJobSize=9,PriorityWeightFairshare=9");
  test::property(name, [&] {
    Case given = any_case();
    given.options.overrun = *rc::gen::element(Overrun::extend, Overrun::allow);
    given.options.apps = {{.name = "app", .scaling = {{1, 100}, {2, 55}, {4, 50}}}};
    for (Job& job : given.workload.jobs)
      job.app = job.priority == 0 ? "app" : "";
    if (*rc::gen::element(false, false, true)) {
      given.options.sleep_after = 15;
      for (Cluster& cluster : given.platform.clusters) {
        cluster.power.asleep = 0;
        cluster.power.waking = {7, 20};
      }
    }
    check_schedule(given, run(given, name));
  });
}

TEST_CASE("backfilling never delays the head")
{
  test::property("past the time at which it would start if no later job did", [] {
    Case given = any_case();
    std::ranges::stable_sort(given.workload.jobs, {}, &Job::submit);
    const std::string spec =
        *rc::gen::element<std::string>("easy:", "easy:depth=3,", "easy-plus-plus:") + "estimate=exact";
    // An estimate of 0 has run out at the start, so this scheduler extends it and it is no longer exact.
    if (spec.starts_with("easy-plus-plus"))
      std::erase_if(given.workload.jobs, [](const Job& job) { return job.runtime == 0; });
    const auto easy = Registry().schedulers.make(spec);
    std::map<JobIndex, Seconds> shadows;
    const Results results = run(given, scheduler_of([&](SchedulerView& view) {
                                  for (const JobIndex job : view.submitted())
                                    view.expect(job, view.exact_runtime(job));
                                  start_in_order(view);
                                  if (!view.queue().empty())
                                    shadows.emplace(view.queue().front(), view.reserve(view.queue().front()).until);
                                  view.cancel_reservation();
                                  easy->schedule(view);
                                }));
    for (const auto& [job, shadow] : shadows)
      RC_ASSERT(results.jobs[job].start <= shadow);
    if (!shadows.empty())
      RC_ASSERT(shadows.begin()->second == run(given, "fcfs").jobs[shadows.begin()->first].start);
  });

  test::property("and the search of easy misses no job that fits", [] {
    const Case given = any_case();
    RC_ASSERT(starts_of(run(given, "easy")) == starts_of(run(given, scheduler_of(easy_by_reservation))));
  });

  test::property("and on equal nodes a reservation is the same as counting", [] {
    const Case given{machine_of(16), random_workload(*rc::gen::arbitrary<std::uint64_t>(), 200, 16)};
    RC_ASSERT(starts_of(run(given, "easy")) == starts_of(run(given, scheduler_of(easy_by_reservation))));
  });
}

TEST_CASE("conservative keeps its promises")
{
  test::property("on several kinds of node and with pins", [] {
    const Case given = any_case(false);
    schedule::Conservative conservative(
        Registry().schedulers.parse(*rc::gen::element("conservative", "conservative:order=sjf")));
    std::map<JobIndex, Seconds> promises;
    const Results results = run(given, scheduler_of([&](SchedulerView& view) {
                                  conservative.schedule(view);
                                  for (const JobIndex job : view.queue())
                                    promises.emplace(job, conservative.planned_start(job));
                                }));
    RC_PRE(!warns_of(results, "approximate-plan"));
    for (const auto& [job, promise] : promises)
      RC_ASSERT(results.jobs[job].start <= promise && promise < never);
  });
}
