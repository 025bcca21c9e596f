#include "base/node_sets.hpp"
#include "support/any_case.hpp"
#include "support/catch.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"

using namespace clustersim;
using namespace clustersim::test;

namespace {

constexpr int nodes = 12;
constexpr int cores = 4;
constexpr Bytes memory = 8;

struct Case {
  Platform platform = machine_of(nodes);
  Workload workload;
  Options options;
};

Limit any_limit(Random& random)
{
  const auto some = [&](Label name) { return std::vector<Label>(random.below(4) == 0 ? 1 : 0, name); };
  const auto bound = [&](int odds, int most) { return random.below(odds) == 0 ? 1.0 + random.below(most) : never; };
  const auto toss = [&] { return random.below(3) == 0; };
  return {.partitions = some("p0"),
          .qos = some("low"),
          .accounts = some("physics"),
          .users = some("ann"),
          .max = {.nodes = 1 + bound(6, nodes)},
          .max_walltime = bound(6, 100),
          .running_jobs = bound(2, 3),
          .running = {bound(3, nodes), bound(4, 40), bound(4, 16), bound(4, 60)},
          .per_partition = toss(),
          .per_qos = toss(),
          .per_account = toss(),
          .per_user = toss()};
}

Case any_case(Random& random)
{
  Case given{.workload = random_workload(random.bits(), 1 + random.below(40), nodes)};
  Cluster& cluster = given.platform.clusters[0];
  std::tie(cluster.cores, cluster.gpus, cluster.memory) = std::tuple(cores, 2, memory);
  for (Job& job : given.workload.jobs) {
    job.nodes = random.below(2) == 0 ? 1 : job.nodes;
    job.cores = job.nodes * (1 + random.below(cores));
    job.gpus = job.nodes * random.below(2);
    job.memory = job.nodes * random.below(9);
    job.user = one_of(random, {"ann", "bob"});
    job.account = one_of(random, {"physics", "arts"});
    job.qos = one_of(random, {"low", "high"});
    job.partition = one_of(random, {"", "", "p0", "p1"});
    job.recorded_wait = random.below(20);
  }
  Site& site = given.options.site;
  for (int count = random.below(4), number = 0; number < count; ++number) {
    const int first = random.below(nodes / 2);
    site.partitions.push_back({.name = "p" + std::to_string(number),
                               .nodes = NodeSet::range(first, first + random.below(nodes - first)),
                               .is_exclusive = random.below(4) == 0});
  }
  if (site.partitions.empty())
    for (Job& job : given.workload.jobs)
      job.partition = one_of(random, {"p0", "p1"});
  site.limits.resize(random.below(4));
  std::ranges::generate(site.limits, [&] { return any_limit(random); });
  site.share_nodes = random.below(2) == 0;
  given.options.placement = one_of(random, {"first-fit", "random"});
  if (random.below(3) == 0)
    given.options.failures = {
        .events = {{{Outage::Kind::maintenance, 30, 45, NodeSet::range(2, 7)}}}, .mtbf = 600, .repair_time = 10};
  return given;
}

/// Which of a limit's counts the job adds to, if any.
std::optional<std::array<Label, 4>> counted_as(const Limit& limit, const Job& job, Label partition)
{
  const auto lets = [](const std::vector<Label>& names, Label name) { return names.empty() || names[0] == name; };
  if (!lets(limit.partitions, partition) || !lets(limit.qos, job.qos) || !lets(limit.accounts, job.account) ||
      !lets(limit.users, job.user))
    return std::nullopt;
  return std::array{limit.per_partition ? partition : Label(), limit.per_qos ? job.qos : Label(),
                    limit.per_account ? job.account : Label(), limit.per_user ? job.user : Label()};
}

/// By brute force, apart from the engine's books.
bool can_take(const Site& site, const Partition& partition, const Job& job)
{
  const bool shares = site.share_nodes && !partition.is_exclusive && job.cores < job.nodes * cores;
  const double size = shares ? std::max(1.0 * job.cores / cores, job.gpus / 2.0) : job.nodes;
  return job.nodes <= partition.nodes.size() && std::ranges::all_of(site.limits, [&](const Limit& limit) {
           return !counted_as(limit, job, partition.name) ||
                  (job.nodes <= limit.max.nodes && size <= limit.running.nodes && job.cores <= limit.running.cores &&
                   job.gpus <= limit.running.gpus && job.memory <= limit.running.memory &&
                   (job.walltime == never || job.walltime <= limit.max_walltime));
         });
}

void check_routes(const Case& given, const Results& results)
{
  const Site& site = given.options.site;
  for (std::size_t index = 0; index < results.jobs.size(); ++index) {
    const Job& job = given.workload.jobs[index];
    const JobResult& result = results.jobs[index];
    const auto partitions = site.partitions.empty()
                                ? std::vector<Partition>{{job.partition, NodeSet::range(0, nodes - 1)}}
                                : site.partitions;
    const auto partition = std::ranges::find_if(partitions, [&](const Partition& tried) {
      return (job.partition.empty() || job.partition == tried.name) && can_take(site, tried, job);
    });
    RC_ASSERT(result.ran() == (partition != partitions.end()));
    if (result.ran())
      RC_ASSERT(result.partition == partition->name && partition->nodes.contains(result.allocation));
    else
      RC_ASSERT(result.state == JobState::rejected && !result.reason.empty());
  }
}

void check_limits(const Case& given, const Results& results)
{
  std::vector<Attempt> stays = results.attempts;
  for (JobIndex job = 0; job < results.jobs.size(); ++job)
    if (const JobResult& last = results.jobs[job]; last.ran())
      stays.push_back({job, {}, last.start, last.finish, last.allocation, last.size()});
  for (const Attempt& moment : stays) {
    std::map<std::pair<const Limit*, std::array<Label, 4>>, std::array<double, 5>> used;
    std::map<int, Bytes> memory_used;
    for (const Attempt& stay : stays) {
      if (stay.start > moment.start || stay.finish <= moment.start)
        continue;
      const Job& job = given.workload.jobs[stay.job];
      for (const int node : stay.allocation.nodes())
        RC_ASSERT((memory_used[node] += job.memory / job.nodes) <= memory);
      for (const Limit& limit : given.options.site.limits)
        if (const auto count = counted_as(limit, job, results.jobs[stay.job].partition)) {
          auto& sum = used[{&limit, *count}];
          sum = {sum[0] + 1, sum[1] + stay.size, sum[2] + job.cores, sum[3] + job.gpus, sum[4] + job.memory};
          RC_ASSERT(sum[0] <= limit.running_jobs && sum[1] <= limit.running.nodes && sum[2] <= limit.running.cores &&
                    sum[3] <= limit.running.gpus && sum[4] <= limit.running.memory);
          RC_ASSERT(stay.finish - stay.start <= limit.max_walltime + 1e-9);
        }
    }
  }
}

} // namespace

TEST_CASE("no limit is ever passed, and just the jobs that no partition can take are rejected")
{
  const std::string scheduler =
      GENERATE("fcfs", "easy", "easy:order=wfp,depth=3,max_wait=20", "easy-plus-plus:order=fairshare", "conservative",
               "conservative:depth=2", "rank", "equilibrio", "ecosched", "green", "recorded", "slurm", "a user's");
  test::property(scheduler, [&] {
    Random random = any_random();
    Case given = any_case(random);
    given.options.scheduler = scheduler == "a user's" ? Choice<Scheduler>(scheduler_of(start_in_order)) : scheduler;
    const Results results = simulate(given.platform, given.workload, given.options);
    check_routes(given, results);
    check_limits(given, results);
  });
}

TEST_CASE("limits that are never reached change no start")
{
  const std::string scheduler = GENERATE("fcfs", "easy", "easy-plus-plus", "equilibrio");
  test::property(scheduler, [&] {
    const Workload workload = random_workload(any_random().bits(), 60, nodes);
    const Site site{.partitions = {{"all"}}, .limits = {{.running_jobs = 1000, .running = {nodes + nodes}}}};
    RC_ASSERT(starts_of(simulate(machine_of(nodes), workload, {.scheduler = scheduler, .site = site})) ==
              starts_of(simulate(machine_of(nodes), workload, {.scheduler = scheduler})));
  });
}

TEST_CASE("setting jobs aside gives the starts of an EASY that looks at every job")
{
  const auto plain_easy = scheduler_of([](SchedulerView& view) {
    for (std::optional<JobIndex> head; !head || view.is_at_limit(*head);) {
      view.cancel_reservation();
      head.reset();
      for (const JobIndex job : view.queue())
        if (view.fits(job))
          view.start(job);
        else if (!head && !view.is_at_limit(job))
          view.reserve(head.emplace(job));
      if (!head)
        return;
    }
  });
  test::property("equal starts", [&] {
    Random random = any_random();
    Case given = any_case(random);
    given.options = {.site = {.limits = given.options.site.limits}};
    for (Job& job : given.workload.jobs) // So that many are alike.
      std::tie(job.cores, job.gpus, job.memory, job.walltime) = std::tuple(0, 0, 0, one_of(random, {20.0, 60.0}));
    const auto starts = starts_of(simulate(given.platform, given.workload, given.options));
    given.options.scheduler = plain_easy;
    RC_ASSERT(starts == starts_of(simulate(given.platform, given.workload, given.options)));
  });
}
