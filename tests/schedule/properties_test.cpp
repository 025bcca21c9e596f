#include "schedule/conservative/conservative.hpp"
#include "support/catch.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"

using namespace clustersim;
using namespace clustersim::test;

namespace {

struct Case {
  int nodes;
  Workload workload;
};

Case any_case(int most_jobs = 80)
{
  const int nodes = *rc::gen::element(1, 2, 5, 16, 100);
  const int jobs = *rc::gen::inRange(1, most_jobs);
  return {nodes, random_workload(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), jobs, nodes)};
}

std::string any_order()
{
  return "order=" + *rc::gen::element<std::string>("arrival", "sjf", "ljf", "wfp", "priority", "fairshare") +
         *rc::gen::element<std::string>("", ",max_wait=100");
}

/// The shadow time of `head` and the extra nodes, straight from their definition.
std::pair<Seconds, int> shadow_of(const SchedulerView& view, JobIndex head)
{
  std::map<Seconds, int> released;
  for (const JobIndex job : view.running())
    released[std::max(view.now(), view.status(job).start + view.estimate(job))] += view.job(job).nodes;
  int extra = view.free_nodes().size() - view.job(head).nodes;
  for (const auto& [time, nodes] : released) {
    extra += nodes;
    if (extra >= 0)
      return {time, extra};
  }
  return {never, 0};
}

void plain_easy(SchedulerView& view)
{
  start_in_order(view);
  if (view.queue().empty())
    return;
  auto [shadow, extra] = shadow_of(view, view.queue().front());
  for (const JobIndex job : view.queue()) {
    const bool in_time = view.now() + view.estimate(job) <= shadow;
    if (view.fits(job) && (in_time || view.job(job).nodes <= extra)) {
      view.start(job);
      extra -= in_time ? 0 : view.job(job).nodes;
    }
  }
}

void check_schedule(const Case& given, const Results& results, Overrun overrun)
{
  const Summary& summary = results.summary;
  RC_ASSERT(results.jobs.size() == given.workload.jobs.size());
  RC_ASSERT(summary.jobs_completed + summary.jobs_killed + summary.jobs_rejected == results.jobs.size());
  std::vector<std::vector<std::pair<Seconds, Seconds>>> uses(given.nodes);
  for (std::size_t i = 0; i < results.jobs.size(); ++i) {
    const Job& job = given.workload.jobs[i];
    const JobResult& result = results.jobs[i];
    RC_ASSERT(result.ran() == (job.nodes <= given.nodes));
    if (!result.ran())
      continue;
    const Seconds length = overrun == Overrun::allow ? job.runtime : std::min(job.runtime, job.walltime);
    RC_ASSERT(result.start >= job.submit);
    RC_ASSERT(result.finish == result.start + length);
    RC_ASSERT((result.state == JobState::completed) == (length == job.runtime));
    RC_ASSERT(result.allocation.size() == job.nodes);
    for (const int node : result.allocation.nodes())
      uses.at(node).emplace_back(result.start, result.finish);
  }
  for (auto& spans : uses) {
    std::ranges::sort(spans);
    RC_ASSERT(std::ranges::adjacent_find(spans, [](auto a, auto b) { return a.second > b.first; }) == spans.end());
  }
}

} // namespace

TEST_CASE("every scheduler makes a valid schedule")
{
  const std::string name = GENERATE("fcfs", "easy", "conservative", "easy-plus-plus");
  test::property(name, [&] {
    const Case given = any_case();
    const Options options{
        .scheduler = name + ":" + any_order() +
                     ",estimate=" + *rc::gen::element<std::string>("walltime", "last2", "exact") +
                     (name == "fcfs" ? "" : *rc::gen::element<std::string>("", ",depth=0", ",depth=3")),
        .placement = *rc::gen::element<std::string>("first-fit", "contiguous", "fewest-groups", "random",
                                                    "random-router", "random-group"),
        .overrun = *rc::gen::element(Overrun::extend, Overrun::kill, Overrun::allow)};
    check_schedule(given, simulate(machine_of(given.nodes), given.workload, options), options.overrun);
  });
}

TEST_CASE("decimal fractions tie as whole seconds do")
{
  test::property("so a trace in hundredths has the same schedule", [] {
    Case given = any_case();
    std::erase_if(given.workload.jobs, [](const Job& job) { return job.runtime == 0; }); // Planned as a whole second.
    const Options options{.scheduler = *rc::gen::element("fcfs", "easy", "conservative")};
    std::vector<Seconds> expected = starts_of(simulate(machine_of(given.nodes), given.workload, options));
    const double origin = *rc::gen::element(0.0, 164102125400.0);
    for (Seconds& start : expected)
      start = (origin + start) / 100;
    for (Job& job : given.workload.jobs) {
      job.submit = (origin + job.submit) / 100;
      job.runtime /= 100;
      job.walltime /= 100;
    }
    RC_ASSERT(starts_of(simulate(machine_of(given.nodes), given.workload, options)) == expected);
  });
}

TEST_CASE("easy")
{
  test::property("equals the rule written plainly, also with long queues", [] {
    const Case given = any_case(*rc::gen::element(50, 50, 50, 1200));
    const Overrun overrun = *rc::gen::element(Overrun::extend, Overrun::allow);
    const auto starts = [&](Choice<Scheduler> scheduler) {
      return starts_of(simulate(machine_of(given.nodes), given.workload, {std::move(scheduler), "first-fit", overrun}));
    };
    RC_ASSERT(starts("easy") == starts(scheduler_of(plain_easy)));
  });

  test::property("never delays the head past its shadow time", [] {
    const Case given = any_case();
    const auto easy = Registry().schedulers.make(*rc::gen::element("easy", "easy:backfill=sjf", "easy:depth=2"));
    std::map<JobIndex, Seconds> first_shadows;
    const auto watched = scheduler_of([&](SchedulerView& view) {
      start_in_order(view);
      if (!view.queue().empty())
        first_shadows.emplace(view.queue().front(), shadow_of(view, view.queue().front()).first);
      easy->schedule(view);
    });
    const Results results = simulate(machine_of(given.nodes), given.workload, {.scheduler = watched});
    for (const auto& [job, shadow] : first_shadows)
      RC_ASSERT(results.jobs[job].start <= shadow);
  });

  test::property("with depth 0 is fcfs, and so is conservative", [] {
    const Case given = any_case();
    const auto starts = [&](const char* spec) {
      return starts_of(simulate(machine_of(given.nodes), given.workload, {.scheduler = spec}));
    };
    RC_ASSERT(starts("easy:depth=0") == starts("fcfs"));
    RC_ASSERT(starts("conservative:depth=0") == starts("fcfs"));
  });

  test::property("can be called only now and then", [] {
    const Case given = any_case();
    const auto easy = Registry().schedulers.make(*rc::gen::element("easy", "conservative"));
    const auto periodic = scheduler_of([&](SchedulerView& view) {
      if (std::fmod(view.now(), 60) == 0)
        easy->schedule(view);
      view.wake_at(60 * std::floor(view.now() / 60) + 60);
    });
    check_schedule(given, simulate(machine_of(given.nodes), given.workload, {.scheduler = periodic}), Overrun::extend);
  });
}

TEST_CASE("conservative")
{
  test::property("never starts a job later than first promised", [] {
    const Case given = any_case();
    const std::string spec = "conservative:" + any_order() + *rc::gen::element<std::string>("", ",depth=3") +
                             *rc::gen::element<std::string>("", ",estimate=exact");
    schedule::Conservative conservative(Registry().schedulers.parse(spec));
    std::map<JobIndex, Seconds> promises;
    const auto watched = scheduler_of([&](SchedulerView& view) {
      conservative.schedule(view);
      for (const JobIndex job : view.queue())
        if (conservative.planned_start(job) != never)
          promises.emplace(job, conservative.planned_start(job));
      RC_ASSERT(spec.find("depth") != std::string::npos || promises.size() >= view.queue().size());
    });
    const Results results =
        simulate(machine_of(given.nodes), given.workload, {.scheduler = watched, .reveal_runtimes = true});
    for (const auto& [job, promise] : promises)
      RC_ASSERT(results.jobs[job].start <= promise);
  });

  test::property("with exact estimates gives each job the earliest hole that earlier jobs leave", [] {
    Case given = any_case(40);
    std::erase_if(given.workload.jobs, [&](const Job& job) { return job.runtime == 0 || job.nodes > given.nodes; });
    std::ranges::stable_sort(given.workload.jobs, {}, &Job::submit);
    const Results results =
        simulate(machine_of(given.nodes), given.workload, {.scheduler = "conservative:estimate=exact"});
    std::map<Seconds, int> used; // Every time in these workloads is a multiple of 5 s.
    for (const JobResult& job : results.jobs) {
      Seconds start = job.submit;
      for (int tick = 0; 5 * tick < job.execution;)
        if (used[start + 5 * tick++] + job.nodes > given.nodes)
          start += 5 * std::exchange(tick, 0);
      RC_ASSERT(job.start == start);
      for (int tick = 0; 5 * tick < job.execution; ++tick)
        used[start + 5 * tick] += job.nodes;
    }
  });
}

TEST_CASE("the job tree")
{
  test::property("agrees with a sorted list", [] {
    Random random(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), "tree");
    schedule::JobTree tree;
    std::set<schedule::QueuedJob> model;
    const std::uint32_t steps = *rc::gen::element(100, 100, 3000);
    for (std::uint32_t i = 0; i < steps; ++i) {
      const int size = 1 + random.below(50);
      const schedule::QueuedJob job{1.0 * random.below(9), 60.0 - size + random.below(9), i, i, 1.0 * size};
      tree.insert(job);
      model.insert(job);
      for (int searches = i < steps * 2 / 3 ? random.below(4) / 3 : 6; searches > 0; --searches) {
        const schedule::Hole hole{0, 1.0 * random.below(90), 1.0 * random.below(70), 1.0 * random.below(3)};
        const auto expected =
            std::ranges::find_if(model, [&](auto& one) { return hole.holds(one.nodes, one.estimate); });
        const schedule::QueuedJob* found = tree.find(hole, [](const auto&) { return true; });
        RC_ASSERT((found == nullptr) == (expected == model.end()));
        if (found != nullptr) {
          RC_ASSERT(found->job == expected->job);
          RC_ASSERT(tree.erase(model.extract(expected).value()));
        }
      }
      RC_ASSERT((model.empty() ? tree.empty() : tree.front().job == model.begin()->job));
    }
  });
}
