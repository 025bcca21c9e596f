#include "base/node_sets.hpp"
#include "schedule/elastic/node_counts.hpp"
#include "support/any_case.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"

#include <numeric>

using namespace clustersim;
using namespace clustersim::test;

namespace {

constexpr int nodes = 12;

struct Case {
  Platform platform;
  Workload workload;
  Options options;

  Results run() const { return simulate(platform, workload, options); }
};

/// Three groups, with links so slow that seconds are few packets, and jobs that talk and checkpoint for much of the
/// time.
Case any_case(Random& random)
{
  static const Scratch folder;
  static const Platform platform = read_platform(folder.write("p.xml", R"(<platform version="4.1">
    <cluster id="c" prefix="n" suffix="" radical="0-11" speed="1Gf" core="4" bw="8kBps" lat="1ms" topology="DRAGONFLY"
      topo_parameters="3,1;1,1;2,1;2"><prop id="base_power" value="20W"/><prop id="cpu_power" value="30W:200W"/>
      <prop id="cpu_cap_range" value="80W:200W"/><prop id="wattage_off" value="5W"/><prop id="wake_transition" value="3s:60W"/>
      <prop id="storage_read_bw" value="4MBps"/><prop id="storage_write_bw" value="2MBps"/></cluster></platform>)"));
  static const auto apps = read_apps(folder.write("apps.json", R"({"plain": {"share": 1},
    "talking": {"share": 1, "iteration": [{"op": "compute", "time": "1s"}, {"op": "shift", "distance": 1, "bytes": 4096}],
      "io": {"read": "100kB", "write": "500kB", "every": "4s"}}})"),
                                     Registry())
                               .models;
  Case given{platform, random_workload(random.bits(), 1 + random.below(25), nodes), {.seed = random.bits() >> 12}};
  for (Job& job : given.workload.jobs)
    job.cores = job.nodes * (1 + random.below(4));
  Options& options = given.options;
  options.network = one_of(random, {"ideal", "flow", "packet", "hybrid", "simgrid"});
  if (random.below(4) > 0)
    options.apps = apps;
  options.placement = one_of(random, {"first-fit", "random"});
  options.overrun = one_of(random, {Overrun::extend, Overrun::extend, Overrun::kill});
  options.share_nodes = random.below(3) == 0;
  if (random.below(3) == 0)
    options.power_cap.series = {
        {{0, 1000.0 + random.below(1500)}, {30, 700.0 + random.below(900)}, {60, 2500}, {1e9, 2500}}};
  options.power_policy = one_of(random, {"uniform", "demand", "ecoshift"});
  options.predict_waits = random.below(4) == 0;
  options.restart_cost = random.below(2);
  options.resize_cost = random.below(3);
  return given;
}

/// Half of the times are ends of jobs in the run without outages.
void add_outages(Case& given, Random& random)
{
  const Results calm = given.run();
  Failures& failures = given.options.failures;
  for (int count = random.below(8); count >= 0; --count) {
    const Seconds end = calm.jobs[random.below(static_cast<int>(calm.jobs.size()))].finish;
    const Seconds begin = end < never && random.below(2) == 0 ? end : 100 * random.uniform();
    const int first = random.below(nodes);
    failures.events.outages.push_back(
        {static_cast<Outage::Kind>(random.below(3)), begin, begin + one_of(random, {0.0, 1.0, 7.5, 20.0, 50.0, never}),
         NodeSet::range(first, std::min(first + random.below(5), nodes - 1)), one_of(random, {never, 5.0})});
  }
  if (random.below(2) == 0)
    failures.mtbf = 600;
  failures.repair_time = one_of(random, {0.0, 10.0, 10.0, never});
  failures.on_failure = one_of(random, {OnFailure::requeue, OnFailure::requeue, OnFailure::resubmit, OnFailure::kill});
  failures.max_restarts = 5;
}

/// Pre-empts and resizes at random, and leaves the rest to a built-in scheduler.
std::shared_ptr<Scheduler> meddling(const std::shared_ptr<Scheduler>& inner, Random random)
{
  return scheduler_of([=, left = 15](SchedulerView& view) mutable {
    for (const JobIndex job : view.running())
      if (random.below(4) == 0 && left-- > 0)
        random.below(2) == 0 ? view.preempt(job, one_of(random, {Keep::checkpoint, Keep::progress}))
                             : void(view.resize(job, 1 + random.below(nodes)));
    inner->schedule(view);
  });
}

/// Whether the job was only on the nodes because it had been slowed, and then stood still while the window lasted.
bool has_paused(const Results& results, const Attempt& stay, const Outage& window)
{
  if (window.kind != Outage::Kind::maintenance || stay.start >= window.begin || results.times.empty())
    return false;
  // Only the last attempt has its times, and a window without an end is not waited for.
  if (stay.start != results.jobs[stay.job].start || window.end == never)
    return true;
  const JobTimes& times = results.times[stay.job];
  return times.suspended >= std::min(stay.finish, window.end) - window.begin - 1e-6;
}

void check_stays(const Results& results)
{
  std::vector<Attempt> stays = results.attempts;
  for (const JobResult& job : results.jobs) {
    RC_ASSERT(job.state >= JobState::completed && job.state <= JobState::killed);
    RC_ASSERT(job.ran() == (job.state != JobState::rejected));
    RC_ASSERT(job.reason.empty() == (job.state == JobState::completed || job.state == JobState::walltime_reached));
    if (job.ran())
      stays.push_back({.job = static_cast<JobIndex>(&job - results.jobs.data()),
                       .start = job.start,
                       .finish = job.finish,
                       .allocation = job.allocation,
                       .size = job.size()});
  }
  for (const Attempt& stay : stays) {
    RC_ASSERT(stay.start <= stay.finish && stay.lost >= 0 && stay.lost <= stay.finish - stay.start + 1e-9);
    for (const Outage& outage : results.outages)
      if (outage.kind != Outage::Kind::drain && !intersection(outage.nodes, stay.allocation).empty())
        RC_ASSERT(stay.finish <= outage.begin || stay.start >= outage.end || has_paused(results, stay, outage));
    for (const Attempt& other : stays)
      if (&other != &stay && stay.size == stay.allocation.size() &&
          !intersection(other.allocation, stay.allocation).empty())
        RC_ASSERT(stay.finish <= other.start || stay.start >= other.finish);
  }
}

void check_energy(const Results& results)
{
  const Summary& summary = results.summary;
  if (!summary.energy_j)
    return;
  Joules jobs = 0;
  for (const JobEnergy& job : results.energy)
    jobs += job.energy;
  for (const Attempt& attempt : results.attempts)
    jobs += attempt.energy;
  Joules drawn = 0;
  for (std::size_t sample = 1; sample < results.power.size(); ++sample)
    drawn += results.power[sample - 1].power * (results.power[sample].time - results.power[sample - 1].time);
  RC_ASSERT(*summary.job_energy_j == Approx(jobs));
  RC_ASSERT(*summary.energy_j == Approx(drawn));
  RC_ASSERT(drawn ==
            Approx(jobs + *summary.idle_energy_j + *summary.shared_energy_j + summary.elastic_energy_j.value_or(0)));
  RC_ASSERT(summary.lost_energy_j.value_or(0) <= jobs * (1 + 1e-9));
}

const AppModel training{.name = "training", .scaling = {{1, 100}, {2, 55}, {8, 20}}};

double work_of(std::span<const schedule::Claim> claims, const std::vector<int>& counts)
{
  return std::inner_product(claims.begin(), claims.end(), counts.begin(), 0.0, std::plus(),
                            std::mem_fn(&schedule::Claim::work));
}

double most_work(std::span<const schedule::Claim> claims, int at_hand)
{
  double most = 0;
  for (int count = 0; count <= at_hand && !claims.empty(); ++count)
    most = std::max(most, claims.front().work(count) + most_work(claims.subspan(1), at_hand - count));
  return most;
}

} // namespace

TEST_CASE("with outages at any moment no job is lost or runs on a failed node, and energy adds up")
{
  const std::string scheduler =
      GENERATE(as<std::string>(), "fcfs", "easy", "easy-plus-plus:order=fairshare,max_wait=20", "conservative",
               "equilibrio", "ecosched", "green", "rank", "slurm:PriorityWeightFairshare=9");
  test::property(scheduler, [&] {
    Random random = any_random();
    Case given = any_case(random);
    given.options.scheduler = scheduler;
    if (random.below(4) == 0)
      given.options.sleep_after = 2;
    add_outages(given, random);
    const bool meddles = random.below(3) == 0;
    if (meddles)
      given.options.scheduler = meddling(Registry().schedulers.make(scheduler), random);
    const Results results = given.run();
    RC_ASSERT(results.jobs.size() == given.workload.jobs.size());
    check_stays(results);
    check_energy(results);
    // Nothing but an outage or the cap may keep a job from the end that it has without them.
    for (std::size_t job = 0; job < results.jobs.size(); ++job)
      if (results.jobs[job].state == JobState::walltime_reached && given.options.overrun == Overrun::extend &&
          given.options.apps.empty())
        RC_ASSERT(given.workload.jobs[job].runtime > given.workload.jobs[job].walltime);
  });
}

TEST_CASE("an outage after the run changes no start")
{
  test::property("", [] {
    Random random = any_random();
    const Workload workload = random_workload(random.bits(), 60, nodes);
    Options options{.scheduler = one_of(random, {"easy", "conservative", "easy:order=sjf"})};
    const auto calm = starts_of(simulate(machine_of(nodes), workload, options));
    options.failures.events.outages = {{Outage::Kind::maintenance, 1e9, 2e9, NodeSet::range(0, 5)}};
    RC_ASSERT(starts_of(simulate(machine_of(nodes), workload, options)) == calm);
  });
}

TEST_CASE("elastic jobs change no start, and keep within the idle nodes and the cap")
{
  test::property("", [] {
    Random random = any_random();
    Case given = any_case(random);
    given.options.apps.push_back(training);
    add_outages(given, random);
    const Results alone = given.run();
    given.options.elastic = {{{"a", "training"}, {"b", "training", 10, 2, 5, 0.5}, {"c", "training", 3.3, 1, 8, 1}},
                             random.below(2) == 0,
                             30,
                             2};
    const Results results = given.run();
    RC_ASSERT(starts_of(results) == starts_of(alone));
    RC_ASSERT(results.summary.harvested_share.value_or(0) <= 1 + 1e-9);
    RC_ASSERT(results.summary.time_above_cap_s == alone.summary.time_above_cap_s);
    check_energy(results);
  });
}

TEST_CASE("an elastic job stalls when its nodes change, and ends after its runs")
{
  // It has 2 nodes from 0, none from 100, and all 4 from 110, on which it does 1/55 + (1/20 - 1/55) / 3 runs a second.
  const Results results = simulate(read_platform(source_file("tests/cases/flat-4.xml")),
                                   workload_of({{0, 2, 100}, {100, 4, 10}, {1000, 1, 0}}),
                                   {.apps = {training}, .elastic = {{{.id = "a", .app = "training", .runs = 3}}}});
  const Seconds working = (3 - 80 / 55.0) / (1 / 55.0 + (1 / 20.0 - 1 / 55.0) / 3);
  const ElasticResult& job = results.elastic.at(0);
  CHECK(job.finish == Approx(130 + working));
  CHECK(job.stalled == 40);
  CHECK(job.node_seconds == Approx(2 * 100 + 4 * (20 + working)));
  CHECK(results.summary.elastic_energy_j.value() == Approx(job.node_seconds * (203 - 95)));
}

TEST_CASE("elastic jobs follow the dates of the trace, and end with its last job that ran")
{
  Workload workload = workload_of({{0, 2, 100}, {1000, 5, 1}});
  workload.unix_origin = 1.7e9;
  const Results results =
      simulate(machine_of(4), workload, {.apps = {training}, .elastic = {{{"a", "training", 1.7e9 + 30}}}});
  CHECK(results.elastic.at(0).node_seconds == 2 * 70);
}

TEST_CASE("the node counts of elastic jobs equal brute force")
{
  test::property("", [] {
    Random random = any_random();
    for (int round = 0; round < 20; ++round) {
      std::vector<schedule::RateCurve> curves(1 + random.below(4));
      std::vector<schedule::Claim> claims;
      for (schedule::RateCurve& curve : curves) {
        for (int count = 1 + random.below(3); curve.points.empty() || random.below(4) > 0; count += 1 + random.below(5))
          curve.points.push_back({count, count * random.uniform()});
        claims.push_back({&curve, random.below(9), 100.0 - random.below(21), 80});
      }
      const int at_hand = random.below(14);
      for (const auto choose : {schedule::best_counts, schedule::equal_counts}) {
        const std::vector<int> counts = choose(claims, at_hand);
        RC_ASSERT(std::reduce(counts.begin(), counts.end()) <= at_hand);
        for (std::size_t job = 0; job < counts.size(); ++job)
          RC_ASSERT(counts[job] == 0 || (counts[job] >= curves[job].least() && counts[job] <= curves[job].most()));
      }
      RC_ASSERT(work_of(claims, schedule::best_counts(claims, at_hand)) == Approx(most_work(claims, at_hand)));
    }
  });
}
