#include "power/machine_power.hpp"
#include "support/catch.hpp"
#include "support/jobs.hpp"

using namespace clustersim;
using namespace clustersim::test;

namespace {

/// Four nodes of 100 W idle, 150 W at their lowest cap and 300 W at most.
Platform cpu_nodes()
{
  Platform platform = machine_of(4);
  Cluster& cluster = platform.clusters.front();
  cluster.cores = 4;
  cluster.power = {.cpu = {100, 300, 150, 300}, .asleep = 10};
  return platform;
}

struct FakeRun final : power::PoweredRun {
  const Job& record(JobIndex /*job*/) const override { return any_job; }
  void set_speed(JobIndex job, Speed speed) override { speeds[job] = speed.by_caps; }
  void warn(const Diagnostic& /*warning*/) override {}

  Job any_job;
  std::map<JobIndex, double> speeds;
};

/// The parts of MachinePower under a guaranteed cap, without a policy or a run.
struct PowerParts {
  explicit PowerParts(power::Timeline cap) : budget(std::move(cap), 0, 0, hardware, sleep, totals)
  {
    budget.begin_at(0);
  }

  void begin(JobIndex job, const Allocation& allocation)
  {
    const power::NodeFigures nodes = hardware.figures(allocation.nodes);
    jobs.insert(job,
                {.allocation = allocation, .nodes = nodes, .power = powers.of(Job(), allocation, nodes), .order = job});
    meter.open(job);
    caps.set_state(job, power::PoweredJob::State::running);
  }

  Platform platform = cpu_nodes();
  power::Hardware hardware{platform};
  power::JobPowers powers{{}, true};
  power::Sleep sleep{hardware, never};
  power::PoweredJobs jobs;
  power::PowerTotals<power::PowerSum> totals;
  power::Ledger ledger{platform, std::nullopt};
  power::PowerMeter meter{hardware, sleep, jobs, totals.busy_step, ledger};
  power::JobCaps caps{jobs, totals, meter, true, true};
  power::PowerBudget budget;
  power::JobSuspender suspender{jobs, caps, budget, true};
  power::PowerGate gate{hardware, powers, sleep, budget, suspender};
};

power::Timeline caps_of(std::vector<TimeSeries::Step> steps)
{
  return {{.steps = std::move(steps)}, Alignment::none, power::Timeline::Ending::holds, {0, 0, 0}};
}

} // namespace

TEST_CASE("the budget is what the cap leaves after the conversion loss, the switches and the idle nodes")
{
  const Platform platform = cpu_nodes();
  const power::Hardware hardware(platform);
  const power::Sleep sleep(hardware, never);
  power::PowerTotals<power::PowerSum> totals;
  power::PowerBudget budget(caps_of({{0, 2000}, {50, 4000}}), 0.5, 100, hardware, sleep, totals);
  budget.begin_at(0);
  totals.devices_idle.add(200);
  totals.lowest_draw.add(300);
  totals.uncapped_draw.add(600);
  totals.highest.add(900);
  CHECK(budget.for_devices() == 1000 - 100 - 2 * 100);
  CHECK(budget.headroom() == Approx(400));
  CHECK(budget.for_policy() == 900); // The jobs cannot draw more than 700 W, whatever their caps.
  totals.uncapped_draw.add(200);
  CHECK(budget.for_policy() == 700);

  CHECK(budget.first_leaving(500, {}, 0) == 0);
  CHECK(budget.first_leaving(501, {}, 0) == 50);
  CHECK(budget.first_leaving(1501, {}, 0) == never);
}

TEST_CASE("the meter divides a shared node's idle draw among its jobs")
{
  PowerParts parts(power::Timeline{never});
  parts.begin(0, {NodeSet::range(0, 0), {{1}}});
  parts.begin(1, {NodeSet::range(0, 0), {{3}}});
  parts.caps.set_caps(1, {300, 0});
  parts.meter.measure_the_rest();
  parts.ledger.advance(10, {never, false, false, 0});
  CHECK(parts.ledger.energy(0) == 10 * (100 + 50) / 4.0);
  CHECK(parts.ledger.energy(1) == 10 * (100 + 200) * 3 / 4.0);
  CHECK(parts.meter.draw() == 37.5 + 225 + 3 * 100);
}

TEST_CASE("a falling cap suspends the youngest job and closes the gate until it resumes")
{
  // Beside 400 W for the idle machine, a node at its lowest cap needs 50 W.
  PowerParts parts(caps_of({{0, 560}, {10, 470}, {20, 560}}));
  FakeRun run;
  parts.begin(0, {NodeSet::range(0, 0)});
  parts.begin(1, {NodeSet::range(1, 1)});
  CHECK(parts.gate.spare() == Approx(60));
  CHECK(parts.gate.need(Job(), {NodeSet::range(2, 3)}) == 100);
  CHECK_FALSE(parts.gate.could_ever_start(Job(), {NodeSet::range(0, 3)}));

  parts.budget.move_to(10);
  parts.suspender.fit_jobs_to_cap();
  parts.caps.tell_speeds(run);
  CHECK(run.speeds.at(0) > 0);
  CHECK(run.speeds.at(1) == 0);
  CHECK(parts.gate.spare() < 0);
  CHECK(parts.suspender.stranded().empty());

  parts.budget.move_to(20);
  parts.suspender.fit_jobs_to_cap();
  parts.caps.tell_speeds(run);
  CHECK(run.speeds.at(1) == run.speeds.at(0));
  CHECK(parts.gate.spare() == Approx(60));
  CHECK(parts.suspender.jobs_suspended() == 1);
}

TEST_CASE("a job that starts again at once on slow nodes is told no speed until they are awake")
{
  PowerParts parts(power::Timeline{never});
  FakeRun run;
  parts.begin(0, {NodeSet::range(0, 0)});
  parts.suspender.set_paused(0, true);
  parts.meter.close(0);
  parts.jobs.erase(0);
  parts.jobs.insert(0, {.allocation = {NodeSet::range(1, 1)}, .nodes = {.speed = 0.5}});
  parts.caps.tell_speeds(run);
  CHECK(run.speeds.empty());
}

TEST_CASE("a shared node falls asleep only after its last job has left")
{
  const Platform platform = cpu_nodes();
  const power::Hardware hardware(platform);
  power::Sleep sleep(hardware, 60);
  sleep.begin_at(0);
  const NodeSet node = NodeSet::range(0, 0);
  sleep.hold(node, 0);
  sleep.hold(node, 0);
  sleep.release(node, 10);
  sleep.advance(60, never);
  sleep.advance(100, never);
  CHECK(sleep.asleep() == 3);
  sleep.release(node, 100);
  CHECK(sleep.next_time() == 160);
}

TEST_CASE("a cap above the peak is warned of with a code")
{
  const Results results = simulate(cpu_nodes(), workload_of({{0, 1, 10}}), {.power_cap = {5000}});
  REQUIRE(results.diagnostics.size() == 1);
  CHECK(results.diagnostics[0].code() == "no-effect");
  CHECK(results.diagnostics[0].argument("setting") == "--power-cap");
  CHECK(results.diagnostics[0].number("peak_w") == 4 * 300);
}
