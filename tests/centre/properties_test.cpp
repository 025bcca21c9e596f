// Random mixed centres. Each rule is counted again here, apart from the simulator's books.
#include "base/node_sets.hpp"
#include "centre/jobs.hpp"
#include "support/any_case.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"
#include "workload/constraint.hpp"

using namespace clustersim;
using namespace clustersim::test;

namespace {

struct Centre {
  Platform platform;
  Workload workload;
  Options options;
};

Platform any_platform(Random& random)
{
  Platform platform;
  for (int count = 1 + random.below(3); count > 0; --count) {
    Cluster& cluster = platform.clusters.emplace_back();
    cluster = {.nodes = 1 + random.below(4),
               .cores = one_of(random, {4, 8}),
               .gpus = one_of(random, {0, 2}),
               .memory = one_of(random, {16.0, 32.0})};
    cluster.features = {one_of(random, {"intel", "amd"})};
    cluster.weight = random.below(2);
    if (cluster.gpus > 0)
      cluster.gpu_types[one_of(random, {"a100", "t4"})] = cluster.gpus;
  }
  return platform;
}

NodeSet any_nodes(Random& random, int nodes)
{
  const int first = random.below(nodes);
  return NodeSet::range(first, first + random.below(nodes - first));
}

Workload any_jobs(Random& random, bool has_gpus)
{
  std::vector<Ask> asks(1 + random.below(60));
  for (Ask& ask : asks) {
    const int nodes = one_of(random, {1, 1, 1, 2, 3});
    ask = {5.0 * random.below(40),
           5.0 * (1 + random.below(16)),
           0,
           nodes,
           nodes * (1 + random.below(4)),
           has_gpus && random.below(4) == 0 ? nodes : 0,
           1.0 * nodes * random.below(12)};
    ask.walltime = ask.runtime + 5 * random.below(5);
    ask.cores += nodes > 1 && ask.cores < 4 * nodes ? random.below(2) : 0;
    if (ask.gpus == 0 && random.below(6) == 0)
      ask.nodes = 0;
    ask.user = one_of(random, {"ann", "bob"});
    ask.partition = one_of(random, {"all", "all", "some", "some,all"});
    ask.qos = one_of(random, {"low", "high", "top"});
    ask.constraint = one_of(random, {"", "", "", "", "intel", "intel|amd"});
    ask.gpu_type = ask.gpus > 0 ? one_of(random, {"", "a100"}) : "";
    ask.reservation = one_of(random, {"", "", "", "", "", "", "", "r"});
  }
  return asking(asks);
}

Centre any_centre(Random& random, bool with_policies)
{
  Centre centre{any_platform(random)};
  const int nodes = centre.platform.node_count();
  centre.workload = any_jobs(random, std::ranges::any_of(centre.platform.clusters, &Cluster::gpus));
  Site& site = centre.options.site;
  site.share_nodes = random.below(4) > 0;
  site.partitions = {{"all"}, {"some", any_nodes(random, nodes)}};
  if (!with_policies)
    return centre;
  const Preemptible terms{static_cast<Preemptible::Mode>(random.below(4)), 10.0 * random.below(2)};
  if (random.below(2) == 0)
    site.qos = {{"top", {2, {"high", "low"}}}, {"high", {1, {"low"}, terms}}, {"low", {0, {}, terms}}};
  else
    std::tie(site.partitions[0].preemptible, site.partitions[1].tier) = std::tuple(terms, 2);
  if (random.below(2) == 0)
    site.reservations = {{"r", any_nodes(random, nodes), {5.0 * random.below(30)}, 50, one_of(random, {never, 200.0})}};
  const auto bound = [&](double most) { return random.below(3) == 0 ? most : never; };
  site.limits = {{.running_jobs = bound(3),
                  .running = {.cores = bound(12)},
                  .per_user = true,
                  .submitted_jobs = bound(8),
                  .budget = {.cores = bound(3000)}}};
  if (random.below(4) == 0)
    centre.options.failures = {
        .events = {{{Outage::Kind::maintenance, 30, 45, any_nodes(random, nodes)}}}, .mtbf = 2000, .repair_time = 10};
  if (random.below(2) == 0)
    for (Job& job : centre.workload.jobs)
      job.recorded_wait = 0;
  return centre;
}

const Cluster& cluster_of(const Platform& platform, int node)
{
  auto cluster = platform.clusters.begin();
  for (; node >= cluster->nodes; ++cluster)
    node -= cluster->nodes;
  return *cluster;
}

void check_running_jobs(const Centre& centre, const SchedulerView& view)
{
  std::map<int, NodePart> on_node;
  std::map<Label, std::array<double, 3>> of_user; // Jobs that run, their cores, and jobs that run or wait.
  for (const JobIndex index : view.running()) {
    const Job& job = centre.workload.jobs[index];
    const JobResult& status = view.status(index);
    const auto parts = view.parts(index);
    NodePart all;
    for (std::size_t place = 0; const int node : status.allocation.nodes()) {
      const Cluster& cluster = cluster_of(centre.platform, node);
      const NodePart part = parts.empty() ? NodePart{cluster.cores, cluster.gpus, cluster.memory} : parts[place++];
      for (NodePart* sum : {&all, &on_node[node]})
        *sum = {sum->cores + part.cores, sum->gpus + part.gpus, sum->memory + part.memory};
      RC_ASSERT(part.cores > 0 && on_node[node].cores <= cluster.cores);
      RC_ASSERT(on_node[node].gpus <= cluster.gpus && on_node[node].memory <= cluster.memory);
      RC_ASSERT(workload::meets_constraint(cluster.features, view.job(index).constraint.text()));
      RC_ASSERT(view.job(index).gpu_type.empty() || cluster.gpu_types.contains(job.gpu_type));
    }
    RC_ASSERT(all.cores >= job.cores && all.gpus >= job.gpus && all.memory >= job.memory);
    RC_ASSERT(job.nodes == 0 || status.allocation.size() == job.nodes);
    RC_ASSERT(status.partition == "all" || centre.options.site.partitions[1].nodes.contains(status.allocation));
    RC_ASSERT(job.partition.text().find(status.partition.text()) != std::string_view::npos);
    auto& [jobs, cores, submitted] = of_user[job.user];
    std::tie(jobs, cores, submitted) = std::tuple(jobs + 1, cores + job.cores, submitted + 1);
  }
  for (const JobIndex index : view.queue())
    ++of_user[view.job(index).user][2];
  for (const Limit& limit : centre.options.site.limits)
    for (const auto& [user, sums] : of_user)
      RC_ASSERT(sums[0] <= limit.running_jobs && sums[1] <= limit.running.cores && sums[2] <= limit.submitted_jobs);
}

void check_results(const Centre& centre, const Results& results)
{
  std::vector<Attempt> stays = results.attempts;
  for (JobIndex job = 0; job < results.jobs.size(); ++job) {
    const JobResult& last = results.jobs[job];
    RC_ASSERT(last.state == JobState::completed || !last.reason.empty());
    if (last.ran())
      stays.push_back({job, {}, last.start, last.finish, last.allocation});
  }
  const Site& site = centre.options.site;
  std::map<Label, double> core_seconds;
  for (const Attempt& stay : stays) {
    const Job& job = centre.workload.jobs[stay.job];
    core_seconds[job.user] += job.cores * (stay.finish - stay.start);
    RC_ASSERT(core_seconds[job.user] <= site.limits[0].budget.cores);
    for (const AdvanceReservation& reserved : site.reservations)
      for (Seconds begin = reserved.starts[0]; job.reservation.empty() && begin < stay.finish; begin += reserved.repeat)
        RC_ASSERT(begin + reserved.duration <= stay.start || !overlap(reserved.nodes, stay.allocation));
  }
}

/// EASY with a reservation for each queue, which tries every job.
void plain_easy(SchedulerView& view)
{
  std::map<std::size_t, JobIndex> heads;
  for (const JobIndex job : view.queue())
    if (const std::size_t queue = view.classify(job).queue; !heads.contains(queue) && view.fits(job))
      view.start(job);
    else if (heads.emplace(queue, job).second)
      view.reserve(job);
  for (const JobIndex job : view.queue())
    if (view.fits(job)) {
      const JobIndex head = heads.at(view.classify(job).queue);
      view.start(job);
      if (view.queue().contains(head))
        view.reserve(head);
    }
}

void check_every_decision(Random& random, const std::string& name)
{
  Centre centre = any_centre(random, true);
  const auto scheduler = Registry().schedulers.make(name);
  centre.options.scheduler = scheduler_of([&](SchedulerView& view) {
    scheduler->schedule(view);
    check_running_jobs(centre, view);
    RC_ASSERT(view.now() <= 20000); // Longer than all jobs take, one after the other.
  });
  check_results(centre, simulate(centre.platform, centre.workload, centre.options));
}

} // namespace

TEST_CASE("no core, GPU, byte of memory, limit or budget is ever overdrawn, and every job ends")
{
  const std::string name =
      GENERATE(as<std::string>(), "fcfs", "easy", "easy-plus-plus:order=fairshare",
               "easy:order=wfp,depth=3,max_wait=20", "conservative", "conservative:depth=2", "rank", "equilibrio",
               "ecosched", "slurm", prompt_slurm, "slurm:PriorityWeightFairshare=100,PriorityCalcPeriod=10s");
  test::property(name, [&] {
    Random random = any_random();
    check_every_decision(random, name);
  });
}

TEST_CASE("suspended jobs do not wait for each other for ever")
{
  test::property("on centres where they share nodes in a circle", [] {
    Random random(*rc::gen::element(15660904139885959917U, 4813269467731917407U), "case");
    check_every_decision(random, "slurm");
  });
}

TEST_CASE("no job that fits starves behind a stream of small ones")
{
  const std::string name = GENERATE("fcfs", "easy", "conservative", "equilibrio", "ecosched:max_wait=0", "slurm");
  test::property(name, [&] {
    Random random = any_random();
    Centre centre = any_centre(random, false);
    centre.workload.jobs.resize(std::min<std::size_t>(centre.workload.jobs.size(), 6));
    centre.options.scheduler = name;
    const Results alone = simulate(centre.platform, centre.workload, centre.options);
    const std::size_t first_small = centre.workload.jobs.size();
    std::vector<Ask> stream;
    for (Seconds time = 0; time < 2400; time += 12)
      stream.push_back({.submit = time, .runtime = 23, .cores = 1, .partition = one_of(random, {"all", "some"})});
    for (Job& job : asking(stream).jobs) {
      job.id += "-small";
      centre.workload.jobs.push_back(job);
    }
    const Results results = simulate(centre.platform, centre.workload, centre.options);
    // Before the last of six come 17 small jobs and 5 others. Each could take all nodes, in turn, after a pass of
    // Slurm.
    constexpr Seconds latest = 200 + 17 * (23 + 30) + 5 * (100 + 30);
    for (std::size_t job = 0; job < first_small; ++job)
      RC_ASSERT(alone.jobs[job].ran() == (results.jobs[job].start <= latest));
  });
}

TEST_CASE("ruling out jobs by their class gives the starts of an EASY that tries every one")
{
  test::property("equal starts", [] {
    Random random = any_random();
    Centre centre = any_centre(random, false);
    // Elsewhere a job may fit in the few places that are tried for it, although a smaller one did not in its own.
    Site& site = centre.options.site;
    site.partitions[0].nodes = without(NodeSet::range(0, centre.platform.node_count() - 1), site.partitions[1].nodes);
    for (Job& job : centre.workload.jobs) {
      job.nodes = site.share_nodes ? 1 : std::max(job.nodes, 1);
      job.cores = job.nodes * std::min(job.cores / job.nodes, 4);
      job.partition = job.partition == "all" ? "all" : "some";
    }
    const auto starts = starts_of(simulate(centre.platform, centre.workload, centre.options));
    centre.options.scheduler = scheduler_of(plain_easy);
    RC_ASSERT(starts == starts_of(simulate(centre.platform, centre.workload, centre.options)));
  });
}
