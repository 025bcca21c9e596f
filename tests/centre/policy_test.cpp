// Pre-emption, advance reservations, budgets and the like, on cases that can be worked out by hand.
#include "centre/jobs.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/warnings.hpp"
#include "workload/requeued_runs.hpp"

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

std::string with_victims(const std::string& terms)
{
  return R"({"share_nodes": true, "qos": {"high": {"preempts": "low"}, "low": {)" + terms + "}}}";
}

} // namespace

TEST_CASE("a pre-empted job is requeued, cancelled or suspended")
{
  const Workload workload = asking({{.runtime = 1000, .qos = "low"}, {.submit = 100, .runtime = 50, .qos = "high"}});
  const auto outcome = [&](const std::string& terms) { return under(with_victims(terms), machine_of(1), workload); };

  const Results requeued = outcome(R"("preempt_mode": "requeue")");
  CHECK(starts_of(requeued) == Starts{150, 100});
  CHECK(requeued.jobs[0].finish == 1150);
  CHECK(requeued.summary.lost_node_hours == Approx(100.0 / 3600));

  const Results graced = outcome(R"("grace_time": "30s")");
  CHECK(starts_of(graced) == Starts{180, 130});

  const Results cancelled = outcome(R"("preempt_mode": "cancel")");
  CHECK(std::tuple(cancelled.jobs[0].state, cancelled.jobs[0].finish) == std::tuple(JobState::killed, 100));
  CHECK(warns_of(cancelled, "jobs-preempted"));

  const Results suspended = outcome(R"("preempt_mode": "suspend")");
  CHECK(suspended.jobs[1].start == 100);
  CHECK(suspended.jobs[0].finish == 1050);
  CHECK(suspended.jobs[0].wait() == 0);
  CHECK(suspended.summary.utilization == Approx(1));

  CHECK(starts_of(outcome(R"("preempt_mode": "off")")) == Starts{0, 1000});
  CHECK(starts_of(under(with_victims(""), machine_of(1), workload, "slurm:batch_sched_delay=0,sched_interval=1")) ==
        Starts{221, 100});
  CHECK(warns_of(under(with_victims(""), machine_of(1), workload, "easy"), "no-effect"));
}

TEST_CASE("a job goes before those that it may pre-empt, and keeps its place among the others")
{
  const Workload workload = asking({{.qos = "other"},
                                    {.submit = 1, .qos = "low"},
                                    {.submit = 2, .qos = "other"},
                                    {.submit = 3, .qos = "high"},
                                    {.submit = 4, .qos = "other"}});
  CHECK(starts_of(under(with_victims(""), machine_of(1), workload)) == Starts{0, 300, 100, 200, 400});
}

TEST_CASE("only those are pre-empted whose room is needed, the smallest first")
{
  const std::string site = R"({"partitions": {"main": {"tier": 2}, "spare": {"preempt_mode": "cancel"}}})";
  const Results results = under(site, machine_of(6),
                                asking({{.runtime = 900, .nodes = 3, .partition = "spare"},
                                        {.runtime = 900, .partition = "spare"},
                                        {.runtime = 900, .nodes = 2, .partition = "main"},
                                        {.submit = 10, .runtime = 5, .nodes = 3, .partition = "main"},
                                        {.submit = 20, .nodes = 5, .partition = "main"}}));
  CHECK(results.jobs[0].finish == 10);
  CHECK(results.jobs[1].finish == 900); // It would not be enough for the last job either.
  CHECK(results.jobs[4].start == 900);
}

TEST_CASE("a suspended job keeps its memory, and the nodes that it did not lend")
{
  const std::string site = with_victims(R"("preempt_mode": "suspend")");
  const Platform platform{.clusters = {{.nodes = 2, .cores = 4, .memory = 100}}};
  const Ask victim{.runtime = 1000, .nodes = 2, .cores = 8, .memory = 120, .qos = "low"};
  const Results results = under(site, platform,
                                asking({victim,
                                        {.submit = 100, .cores = 4, .memory = 40, .qos = "high"},
                                        {.submit = 110, .cores = 1, .qos = "low"},
                                        {.submit = 150, .cores = 2, .qos = "high"}}));
  CHECK(results.jobs[1].start == 100);
  CHECK(results.jobs[3].start == 150);
  CHECK(results.jobs[0].finish == 1150);
  CHECK(results.jobs[2].start == 1150);
  CHECK(
      under(site, platform, asking({victim, {.submit = 100, .cores = 1, .memory = 41, .qos = "high"}})).jobs[1].start ==
      1000);
}

TEST_CASE("the runs of a pre-empted job are one job, unlike those of a job that requeues itself")
{
  Workload workload = read_workload(Scratch().write("jobs.txt", R"(JobID|User|Submit|Start|ElapsedRaw|NNodes|State
7|ann|1700000000|1700000010|20|1|PREEMPTED
7|ann|1700000030|1700000100|5|1|PREEMPTED
7|ann|1700000105|1700000200|300|1|COMPLETED
8|bob|1700000000|1700000000|30|1|PREEMPTED
9|bob|1700000000|1700000000|30|1|REQUEUED
9|bob|1700000030|1700000030|30|1|COMPLETED
)"));
  workload::join_requeued_runs(workload);
  REQUIRE(workload.jobs.size() == 4);
  const Job& job = workload.jobs[0];
  CHECK(std::tuple(job.id, job.submit, job.runtime, job.recorded_wait.value()) ==
        std::tuple("7", 1700000000, 300, 10 + 70 + 95));
}

TEST_CASE("an advance reservation keeps its nodes for its own jobs")
{
  const std::string scheduler = GENERATE(as<std::string>(), "easy", "conservative", "equilibrio", prompt_slurm);
  CAPTURE(scheduler);
  const std::string course =
      R"({"reservations": {"course": {"nodes": "1", "start": 200, "duration": 300, "accounts": "class")";
  const Results named = under(course + "}}}", machine_of(2),
                              asking({{.runtime = 2000},
                                      {.runtime = 201},
                                      {.runtime = 150},
                                      {.reservation = "course"},
                                      {.submit = 350, .account = "class"},
                                      {.submit = 900, .reservation = "course"}}),
                              scheduler);
  CHECK(starts_of(named) == Starts{0, 500, 0, 200, 701, 900});
  CHECK(warns_of(named, "missed-reservation"));

  // It is under way from 200, 1200 and 2200, and leaves gaps of 700 s.
  const Results daily = under(
      course + R"(, "repeat": 1000}}})", machine_of(2),
      asking({{.submit = 600, .runtime = 650, .nodes = 2}, {.submit = 600, .runtime = 701, .nodes = 2}}), scheduler);
  CHECK(daily.jobs[0].start == 1500);
  CHECK(daily.jobs[1].reason.code() == "nodes-reserved");
}

TEST_CASE("if no job names a reservation, its users' jobs may use it")
{
  const std::string site = R"({"accounts": {"school": {}, "class": {"parent": "school"}},
    "reservations": {"r": {"start": "1970-01-01 00:20", "duration": "5m", "repeat": "1000s", "backdated": true, "accounts": "school"}}})";
  CHECK(starts_of(under(site, machine_of(2), asking({{.submit = 250}, {.submit = 250, .account = "class"}}), "easy")) ==
        Starts{500, 250});
}

TEST_CASE("a budget must cover a job's walltime, and is charged what it used")
{
  const std::string scheduler = GENERATE(as<std::string>(), "easy", "conservative", prompt_slurm);
  CAPTURE(scheduler);
  const std::string budget = R"({"users": {"ann": {"budget_node_minutes": 10}})";
  const Ask job{.runtime = 180, .walltime = 360, .user = "ann"};
  const Workload workload = asking({job, job, job});
  const Results once = under(budget + "}", machine_of(3), workload, scheduler);
  CHECK(starts_of(once) == Starts{0, 180, never});
  CHECK(once.jobs[2].reason.code() == "budget-spent");
  CHECK(starts_of(under(budget + R"(, "budget_reset": "daily"})", machine_of(3), workload, scheduler)) ==
        Starts{0, 180, 86400});
  // 1 January 1970 was a Thursday.
  CHECK(under(budget + R"(, "budget_reset": "weekly"})", machine_of(3), workload, scheduler).jobs[2].start ==
        3 * 86400);
  CHECK(under(budget + R"(, "budget_reset": "quarterly"})", machine_of(3), workload, scheduler).jobs[2].start ==
        90 * 86400);
  // Of 360 s, 240 are left after log2(1.5) half-lives.
  CHECK(under(budget + R"(, "budget_half_life": "1d"})", machine_of(3), workload, scheduler).jobs[2].start ==
        Approx(86400 * std::log2(1.5) + 270).margin(400));
}

TEST_CASE("a job past the limit on submitted jobs is refused, unless the real machine took it")
{
  const std::string site = R"({"limits": [{"per": "user", "submitted_jobs": 2}]})";
  const Ask ann{.user = "ann"};
  Workload workload = asking({ann, ann, ann, {.user = "bob"}, {.submit = 100, .user = "ann"}});
  const Results refused = under(site, machine_of(9), workload, "easy");
  CHECK(starts_of(refused) == Starts{0, 0, never, 0, 100});
  CHECK(refused.jobs[2].reason.code() == "too-many-submitted");
  workload.jobs[2].recorded_wait = 0;
  CHECK(starts_of(under(site, machine_of(9), workload, "easy")) == Starts{0, 0, 100, 0, 100});
}

TEST_CASE("fair share follows billing weights, usage factors and the usage that it starts from")
{
  const Platform platform{.clusters = {{.cores = 8, .gpus = 1}}};
  // Ann has used 1 core and the GPU, and Bob 4 cores, when both want the whole node.
  const Workload workload = asking({{.runtime = 1000, .cores = 1, .gpus = 1, .user = "ann", .account = "x"},
                                    {.runtime = 1000, .cores = 4, .user = "bob", .account = "x", .qos = "cheap"},
                                    {.submit = 1, .cores = 8, .user = "ann", .account = "x"},
                                    {.submit = 1, .cores = 8, .user = "bob", .account = "x"}});
  const auto ann_is_first = [&](const std::string& more) {
    const Results results =
        under(R"({"share_nodes": true, "slurm": {"PriorityWeightFairshare": 1000})" + more + "}", platform, workload);
    return results.jobs[2].start < results.jobs[3].start;
  };
  CHECK(ann_is_first(""));
  CHECK_FALSE(ann_is_first(R"(, "partitions": {"p": {"billing": {"cores": 1, "gpus": 3.5}}})"));
  CHECK(ann_is_first(R"(, "partitions": {"p": {"billing": {"cores": 1, "gpus": 3.5, "largest": true}}})"));
  CHECK_FALSE(ann_is_first(R"(, "qos": {"cheap": {"usage_factor": 0.2}})"));
  CHECK(ann_is_first(R"(, "accounts": {"x": {"usage": {"ann": 2000}}})"));
  CHECK_FALSE(ann_is_first(R"(, "accounts": {"x": {"usage": {"ann": 4000}}})"));
}

TEST_CASE("a site that cannot be meant is refused")
{
  const auto read = [](const std::string& json) { return read_site(Scratch().write("site.json", json), 4); };
  CHECK_THROWS_WITH(read(R"({"qos": {"a": {"preempts": "b"}, "b": {"preempts": "a"}}})"), Contains("pre-empts itself"));
  CHECK_THROWS_WITH(read(R"({"qos": {"a": {"preempt_mode": "kill"}}})"),
                    Contains("site.json:1") && Contains("requeue"));
  CHECK_THROWS_WITH(read(R"({"reservations": {"r": {"duration": 5}}})"), Contains("needs a start"));
  CHECK_THROWS_WITH(read(R"({"reservations": {"r": {"start": 0, "duration": "2d", "repeat": "daily"}}})"),
                    Contains("at least its duration"));
  CHECK_THROWS_WITH(read(R"({"reservations": {"r": {"start": "01/02/2024 08:00"}}})"), Contains("day or its month"));
}
