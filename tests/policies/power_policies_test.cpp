#include "power/cap_response.hpp"
#include "power/policies/common.hpp"
#include "power/policies/knapsack.hpp"
#include "support/catch.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

#include <cmath>

using namespace clustersim;
using namespace clustersim::test;

namespace {

/// Nodes of 40 W idle and 200 W at most, with caps from 50 W.
Platform cpu_nodes(int nodes)
{
  Platform platform = machine_of(nodes);
  platform.clusters.front().power.cpu = {40, 200, 50, 200};
  return platform;
}

/// On those nodes, of a job that would draw 200 W.
double speed_at(Watts cap)
{
  return power::default_speed(cap, 40, 200);
}

AppModel drawing(const char* name, Watts cpu, std::optional<Watts> gpu = {})
{
  return {.name = name, .power = {{cpu, gpu}}};
}

/// The jobs take the applications in turn.
Results run(Platform platform, Workload workload, const Options& options)
{
  for (std::size_t i = 0; i < workload.jobs.size() && !options.apps.empty(); ++i)
    workload.jobs[i].app = options.apps[i % options.apps.size()].name;
  return simulate(std::move(platform), std::move(workload), options);
}

/// A built-in policy, and a look at the view after each of its calls.
struct Watched : PowerPolicy {
  explicit Watched(const std::string& spec, std::function<void(PowerView&)> after = {})
      : policy(Registry().power_policies.make(spec)), look(std::move(after))
  {
  }
  bool guarantees_cap() const override { return policy->guarantees_cap(); }
  void control(PowerView& view) override
  {
    policy->control(view);
    ++calls;
    if (look)
      look(view);
  }

  std::unique_ptr<PowerPolicy> policy;
  std::function<void(PowerView&)> look;
  int calls = 0;
};

double brute_force(std::span<const power::KnapsackMenu> menus, Watts budget)
{
  if (menus.empty())
    return 0;
  double best = -never;
  for (const auto& [watts, value] : menus.front())
    if (watts <= budget)
      best = std::max(best, value + brute_force(menus.subspan(1), budget - watts));
  return best;
}

Random any_random()
{
  return {*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), "test"};
}

/// Random jobs and applications on nodes of 350 W idle and 1,950 W at most, under a cap that falls and rises.
Results run_at_random(Choice<PowerPolicy> policy)
{
  Random random = any_random();
  const int nodes = *rc::gen::element(2, 9, 3000);
  Platform platform = machine_of(nodes);
  platform.clusters.front().gpus = 4;
  platform.clusters.front().power = {.base = 100, .cpu = {50, 250, 100, 250}, .gpu = {50, 400, 100, 400}};
  Options options{.power_policy = std::move(policy)};
  for (const char* name : {"a", "b", "c"})
    options.apps.push_back(drawing(name, 50 + random.below(201), 50 + random.below(351)));
  for (int step = 0; step < 10; ++step)
    options.power_cap.series.steps.push_back({47.0 * step, nodes * (400.0 + random.below(1400))});
  return run(platform, random_workload(random.below(1000), 25, nodes), options);
}

} // namespace

TEST_CASE("the knapsack equals brute force")
{
  test::property("for watts of very different sizes", [] {
    Random random = any_random();
    std::vector<std::vector<power::KnapsackOption>> options(1 + random.below(6), {{0, 1}});
    Watts all = 0;
    double widest = 0;
    for (auto& menu : options) {
      const double size = std::array{0.25, 1.0, 3.0, 4000.0}[random.below(4)];
      for (int more = random.below(6); more > 0; --more)
        menu.push_back({menu.back().watts + size * (1 + random.below(9)), menu.back().value + 1 + random.below(20)});
      all += menu.back().watts;
      widest = std::max(widest, menu.back().value - 1);
    }
    const std::vector<power::KnapsackMenu> menus(options.begin(), options.end());
    const Watts budget = std::floor(all * random.below(110) / 100);
    const double best = brute_force(menus, budget);
    for (const std::size_t states : {500, 2, 0}) {
      power::KnapsackOption sum{0, 0};
      for (std::size_t menu = 0; const std::size_t option : power::solve_knapsack(menus, budget, states)) {
        sum.watts += menus[menu][option].watts;
        sum.value += menus[menu++][option].value;
      }
      RC_ASSERT(sum.watts <= budget);
      RC_ASSERT(sum.value >= best - (states == 500 ? 0 : widest));
    }
  });
}

TEST_CASE("the knapsack passes over the steepest option when two others are worth more")
{
  const std::vector<power::KnapsackOption> steep{{0, 0}, {6, 7}};
  const std::vector<power::KnapsackOption> plain{{0, 0}, {5, 5}};
  const std::vector<power::KnapsackMenu> menus{steep, plain, plain};
  CHECK(power::solve_knapsack(menus, 10, 500) == std::vector<std::size_t>{0, 1, 1});
  CHECK(power::solve_knapsack(menus, 10, 0) == std::vector<std::size_t>{1, 0, 0});
}

TEST_CASE("demand moves unused power at its first reading, and then rests")
{
  const auto policy = std::make_shared<Watched>("demand");
  const Results results =
      run(cpu_nodes(2), workload_of({{0, 1, 1e7}, {0, 1, 100}}),
          {.apps = {drawing("light", 80), drawing("heavy", 200)}, .power_cap = {270}, .power_policy = policy});
  CHECK(results.jobs[0].finish == 1e7);
  // The light job then keeps a cap of 80 W / 0.8.
  CHECK(results.jobs[1].finish == Approx(10 + (100 - 10 * speed_at(135)) / speed_at(170)));
  CHECK(policy->calls < 10);
}

TEST_CASE("demand takes a CPU that draws 0.9 of its cap to be limited by it")
{
  const AppModel measured{.name = "measured", .caps = {{50, never, 400, 45}, {200, never, 100, 180}}};
  Watts cap_at_first_reading = 0;
  const auto policy = std::make_shared<Watched>("demand", [&](PowerView& view) {
    if (view.now() == 10)
      cap_at_first_reading = view.caps(0).cpu;
  });
  run(cpu_nodes(2), workload_of({{0, 1, 100}, {0, 1, 100}}),
      {.apps = {measured, drawing("light", 56)}, .power_cap = {250}, .power_policy = policy});
  CHECK(cap_at_first_reading == Approx(250 - 56 / 0.8));
}

TEST_CASE("demand gives power back to a job that was metered while it read its input")
{
  Platform platform = cpu_nodes(2);
  platform.storage.read_bandwidth = 1;
  AppModel reader = drawing("reader", 200);
  reader.io.read = 505;
  std::map<Seconds, Watts> caps;
  const auto policy = std::make_shared<Watched>("demand", [&](PowerView& view) {
    if (view.running().size() == 2)
      caps[view.now()] = view.caps(0).cpu;
  });
  run(platform, workload_of({{0, 1, 1000}, {0, 1, 5000}}),
      {.apps = {reader, drawing("heavy", 200)}, .power_cap = {230}, .power_policy = policy});
  CHECK(caps.at(0) == Approx(115));
  CHECK(caps.at(10) == Approx(50));
  CHECK(caps.at(510) == Approx(115));
}

TEST_CASE("ecoshift loses no watts between a small job and a huge one")
{
  const Workload workload = workload_of({{0, 1, 1e4}, {0, 4000, 100}});
  const Results results =
      run(cpu_nodes(4001), workload, {.power_cap = {200 + 4000 * 85.5}, .power_policy = "ecoshift"});
  CHECK(results.jobs[0].finish == Approx(1e4));
  CHECK(results.jobs[1].finish == Approx(100 / speed_at(85.5)));

  const Results by_nodes =
      run(cpu_nodes(4001), workload, {.power_cap = {4001 * 80}, .power_policy = "ecoshift:mean=nodes"});
  CHECK(by_nodes.jobs[1].finish == Approx(100 / speed_at(80)));
}

TEST_CASE("ecoshift is never worse than an even split")
{
  test::property("by its own objective", [] {
    double shortfall = 0;
    const auto compare = [&](PowerView& view) {
      double sum = 0;
      for (const JobIndex job : view.running()) {
        const JobDevices& devices = view.devices(job);
        const DeviceWatts even = power::between(devices.lowest, devices.highest, power::even_fraction(view));
        sum += (view.effect(job, even).speed - view.effect(job, view.caps(job)).speed) /
               view.effect(job, devices.lowest).speed;
      }
      shortfall = std::max(shortfall, sum);
    };
    run_at_random(std::make_shared<Watched>(*rc::gen::element("ecoshift", "ecoshift:step=70,states=0"), compare));
    RC_ASSERT(shortfall < 1e-9);
  });
}

TEST_CASE("demand and ecoshift never pass a cap that drops")
{
  const std::string name = GENERATE("demand", "ecoshift");
  test::property(name, [&] {
    for (const PowerSample& sample : run_at_random(name).power)
      RC_ASSERT(sample.power <= sample.cap * (1 + 1e-8));
  });
}

TEST_CASE("polca throttles in stages, by priority")
{
  // The two jobs draw 400 W, and in the three stages 325, 175 and 100 W.
  const auto [cap, low, high] = GENERATE(
      table<Watts, Watts, Watts>({{510, 200, 200}, {470, 125, 200}, {401, 125, 200}, {350, 50, 125}, {170, 50, 50}}));
  CAPTURE(cap);
  std::pair<Watts, Watts> last;
  const auto policy = std::make_shared<Watched>("polca", [&](PowerView& view) {
    if (view.running().size() == 2)
      last = {view.caps(0).cpu, view.caps(1).cpu};
  });
  const Results results = run(cpu_nodes(2), workload_of({{0, 1, 1e6, -1, "", 0}, {0, 1, 1e6, -1, "", 1}}),
                              {.power_cap = {cap}, .power_policy = policy});
  CHECK(last == std::pair(low, high));
  CHECK(results.summary.peak_power_w == 400);
  CHECK(policy->calls < 20);
}

TEST_CASE("polca brakes at the next reading")
{
  const Results results =
      run(cpu_nodes(1), workload_of({{0, 1, 12}}), {.power_cap = {100}, .power_policy = "polca:interval=10"});
  CHECK(results.summary.time_above_cap_s == 10);
  CHECK(results.jobs[0].finish == Approx(10 + 2 / speed_at(50)));
}

TEST_CASE("polca releases only well below a threshold")
{
  // The draw stays at 200 W, which is 0.85, 0.78 and 0.71 of these caps. The light job's cap shows the stage.
  std::map<Seconds, Watts> caps;
  const auto watched = std::make_shared<Watched>("polca:interval=10", [&](PowerView& view) {
    if (view.running().size() == 2)
      caps[view.now()] = view.caps(0).cpu;
  });
  run(cpu_nodes(2), workload_of({{0, 1, 1000}, {0, 1, 1000, -1, "", 1}}),
      {.apps = {drawing("light", 50), drawing("heavy", 150)},
       .power_cap = {.series = {{{0, 235}, {105, 256}, {205, 280}}}},
       .power_policy = watched});
  CHECK(caps.at(10) == 125);
  CHECK(caps.at(110) == 125);
  CHECK(caps.at(210) == 200);
}

TEST_CASE("a policy without a cap says so")
{
  const std::string name = GENERATE("uniform:exact_jobs=1", "demand", "ecoshift", "polca");
  const Results results = run(cpu_nodes(1), workload_of({{0, 1, 100}}), {.power_policy = name});
  CHECK(has_warning(results, "has no effect without --power-cap"));
  CHECK(results.jobs[0].finish == 100);
}

TEST_CASE("senseless parameters are refused")
{
  const std::string spec =
      GENERATE("demand:interval=0", "demand:interval=none", "demand:target=0.9", "demand:at_cap=85", "ecoshift:step=0",
               "polca:low=0.95", "polca:hysteresis=0.8", "polca:throttle=-1");
  CHECK_THROWS_AS(Registry().power_policies.make(spec), InputError);
}
