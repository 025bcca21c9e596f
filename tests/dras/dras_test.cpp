#include "schedule/job_scorer.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

#include <fmt/format.h>

using namespace clustersim;
using namespace clustersim::test;
using Times = std::vector<Seconds>;

namespace {

std::string model_text(std::string_view kind, std::string_view parameters, std::string_view trained_on = "{}")
{
  return fmt::format(R"({{"format_version": 1, "model": "{}", "trained_on": {}, "held_out": {{}}, "parameters": {}}})",
                     kind, trained_on, parameters);
}

std::string tree(std::string_view first, std::string_view second)
{
  return fmt::format(R"({{"levels": [{}, {}]}})", first, second);
}

std::string network(std::string_view first, std::string_view second)
{
  return fmt::format(R"({{"features": ["nodes", "walltime", "wait", "priority", "usual_runtime", "fits", "free_nodes",
      "free_in_1h", "free_in_6h", "waiting_jobs", "time_to_reservation", "extra_nodes"], "levels": [[{}], [{}]]}})",
                     first, second);
}

/// Its output is `weight` times one feature, plus `bias`.
std::string first_layer(std::size_t feature, double weight, double bias = 0)
{
  std::vector<double> weights(schedule::choice_features.size());
  weights[feature] = weight;
  return fmt::format(R"({{"weights": [[{}]], "biases": [{}]}})", fmt::join(weights, "], ["), bias);
}

Results run(const std::string& kind, const std::string& text, Platform platform, Workload workload,
            Options options = {}, const std::string& more = "")
{
  const Scratch folder;
  options.scheduler = kind + ":model=" + folder.write("m.json", text).string() + more;
  return simulate(std::move(platform), std::move(workload), options);
}

Times tree_starts(const std::string& parameters, int nodes, const std::vector<JobSpec>& jobs, const char* more = "")
{
  return starts_of(run("tree", model_text("tree", parameters), machine_of(nodes), workload_of(jobs), {}, more));
}

const std::string short_first = R"({"if": "walltime", "at_most": 50, "then": 1, "else": 0})";

} // namespace

TEST_CASE("picking the oldest job is easy, under every constraint")
{
  test::property("the same starts on the same nodes", [] {
    Random random(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), "case");
    Platform platform = machine_of(2 + random.below(12));
    platform.clusters[0].cores = 4;
    platform.clusters[0].power = {.cpu = {0, 100}};
    Workload workload = random_workload(random.bits(), 1 + random.below(300), platform.node_count());
    for (Job& job : workload.jobs)
      job.cores = job.nodes * (1 + random.below(4));
    Options options{.share_nodes = random.below(3) == 0};
    if (random.below(3) == 0)
      options.power_cap.share_of_peak = 0.6;
    if (random.below(2) == 0)
      options.failures = {{{{Outage::Kind::maintenance, 50, 90, NodeSet::range(0, 1)}}}, 2000, 20};
    const Results easy = simulate(platform, workload, options);
    const Results oldest = run("tree", model_text("tree", tree("0", "0")), platform, workload, options);
    RC_ASSERT(starts_of(oldest) == starts_of(easy));
    RC_ASSERT(std::ranges::equal(oldest.jobs, easy.jobs, {}, &JobResult::allocation, &JobResult::allocation));
  });
}

TEST_CASE("a network that dislikes walltime is shortest first, and max_wait guards as in easy")
{
  const std::string text = model_text("dras", network(first_layer(1, -1), first_layer(1, -1)));
  for (std::uint64_t seed = 1; seed <= 20; ++seed)
    for (const std::string guard : {"", ",max_wait=100"}) {
      Workload workload = random_workload(seed, schedule::TwoLevelProcess::window, 6);
      for (Job& job : workload.jobs)
        job.walltime = std::min(job.walltime, 200.0);
      CHECK(starts_of(run("dras", text, machine_of(6), workload, {}, guard)) ==
            starts_of(simulate(machine_of(6), workload, {.scheduler = "easy:order=sjf" + guard})));
    }
}

TEST_CASE("each level has its own model, and level 1 sees 50 jobs")
{
  // Jobs 3 and 4 both fit in the node that is free until job 2 can start.
  const std::vector<JobSpec> jobs{{0, 1, 100}, {1, 2, 100}, {2, 1, 90}, {2, 1, 20}};
  CHECK(tree_starts(tree("0", "0"), 2, jobs) == Times{0, 100, 2, 200});
  CHECK(tree_starts(tree("0", short_first), 2, jobs) == Times{0, 100, 200, 2});

  std::vector<JobSpec> crowd(52, {0, 1, 100});
  crowd.push_back({0, 1, 10});
  CHECK(tree_starts(tree(short_first, "0"), 1, crowd).back() == 300);
}

TEST_CASE("an observation holds requests and ended jobs, and no runtime that is still to come")
{
  for (const Seconds hidden : {30.0, 3000.0}) {
    Simulation simulation(machine_of(8), workload_of({{0, 1, 10, 99, "ada"},
                                                      {0, 1, 20, 99, "ada"},
                                                      {0, 5, 100 + hidden, 7200},
                                                      {50, 7, hidden, never},
                                                      {60, 1, hidden, 9000, "ada", 3},
                                                      {60, 2, hidden, 600}}));
    schedule::TwoLevelProcess process;
    std::vector<schedule::Observation> seen;
    while (simulation.advance())
      for (bool open = process.begin(simulation.view()); open; open = process.pick(simulation.view(), 0))
        if (simulation.view().now() == 60)
          seen.push_back(process.observe(simulation.view()));
    using Jobs = decltype(schedule::Observation::jobs);
    using Machine = decltype(schedule::Observation::machine);
    REQUIRE(seen.size() == 2);
    CHECK(seen[0].jobs == Jobs{{7, schedule::longest_seen, 10, 0, schedule::longest_seen, 0},
                               {1, 9000, 0, 3, 15, 1},
                               {2, 600, 0, 0, 600, 1}});
    CHECK(seen[0].machine == Machine{3, 3, 8, 3, 0, 0});
    CHECK(seen[1].level == 2);
    CHECK(seen[1].jobs == Jobs{seen[0].jobs[1], seen[0].jobs[2]});
    CHECK(seen[1].machine == Machine{3, 3, 8, 3, 7140, 1});
  }
}

TEST_CASE("a network's scores follow from its weights")
{
  // 3 of 15 nodes scale to log(4) / log(16) = 0.5, and 15 to 1. The rectifier leaks a hundredth.
  const std::string last = R"(, {"weights": [[10]], "biases": [1]})";
  const auto scorer = schedule::parse_job_scorer(network(first_layer(0, 4, -3) + last, first_layer(6, 4)), "dras");
  schedule::Observation seen{.machine_nodes = 15, .machine = {3}, .jobs = {{3}, {15}}};
  CHECK_THAT(scorer->scores(seen), Catch::Matchers::Approx(Times{0.9, 11}));
  seen.level = 2;
  CHECK_THAT(scorer->scores(seen), Catch::Matchers::Approx(Times{2, 2}));
}

TEST_CASE("a leaf's formula is linear in logarithms and flags")
{
  const std::string root = R"({"if": "nodes", "at_most": 3, "else": 7,
      "then": {"score": 1, "weights": {"nodes": 2, "walltime": -1, "priority": 9, "fits": 0.5}}})";
  // 2 ln(1 + 3 nodes) and ln(1 + 15 minutes) cancel, and a negative priority counts as 0.
  const schedule::Observation seen{.jobs = {{3, 900, 0, -5, 0, 1}, {1, 0}, {4}}};
  CHECK_THAT(schedule::parse_job_scorer(tree(root, "0"), "tree")->scores(seen),
             Catch::Matchers::Approx(Times{1.5, 1 + std::log(4), 7}));
}

TEST_CASE("a model runs under the guard that it was trained with")
{
  const auto starts = [](const char* trained_on, const char* more) {
    return starts_of(run("tree", model_text("tree", tree(short_first, "0"), trained_on), machine_of(1),
                         workload_of({{0, 1, 100}, {1, 1, 100}, {2, 1, 10}}), {}, more));
  };
  CHECK(starts(R"({"max_wait": "1m"})", "") == Times{0, 100, 200});
  CHECK(starts(R"({"max_wait": 60})", "") == Times{0, 100, 200});
  CHECK(starts(R"({"max_wait": "1m"})", ",max_wait=none") == Times{0, 110, 100});
  CHECK(starts(R"({"max_wait": null})", "") == Times{0, 110, 100});
}

TEST_CASE("priorities that could sway a policy get a warning")
{
  for (const double priority : {5, 6}) {
    Workload workload = workload_of({{0, 1, 10}, {0, 1, 10}});
    workload.jobs[0].priority = 5;
    workload.jobs[1].priority = priority;
    CHECK(has_warning(run("tree", model_text("tree", tree("0", "0")), machine_of(1), workload), "from sacct") ==
          (priority != 5));
  }
}

TEST_CASE("a model that cannot be used gets one clear error, and one of another machine a warning")
{
  const std::string good = first_layer(0, 1);
  const auto dras = [&](const std::string& second) { return model_text("dras", network(good, second)); };
  const auto [kind, text, message] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"dras", dras(good).substr(0, 99), "not valid JSON"},
      {"dras", "[]", "not a model file; 'python -m clustersim.learn.dras' writes"},
      {"tree", dras(good), "of the kind 'dras', and one from 'python -m clustersim.learn.irl' is needed"},
      {"dras", model_text("dras", R"({"features": ["nodes"]})"), "trained on other features"},
      {"dras", dras(""), "level 2 must list 1 to 8 layers"},
      {"dras", dras(R"({"weights": [], "biases": [0]})"), "layer 1 of level 2 must have 12 rows of 1 weight"},
      {"dras", dras(good + R"(, {"weights": [[1, 2]], "biases": [0]})"), "layer 2 of level 2 must have 1 row of 1"},
      {"dras", dras(good + R"(, {"weights": [[1, 2]], "biases": [0, 0]})"), "must have one output"},
      {"dras", dras(good + R"(, {"weights": [[null]], "biases": [0]})"), "the model is damaged"},
      {"dras", dras(first_layer(0, 1e300)), "has a number beyond"},
      {"tree", model_text("tree", R"({"levels": [0]})"), "must list two levels"},
      {"tree", model_text("tree", tree("0", "[]")), "a branch must be a score"},
      {"tree", model_text("tree", tree("0", R"({"if": "runtime"})")), "unknown feature 'runtime'"},
      {"tree", model_text("tree", tree("0", R"({"if": "wait", "at_most": 1, "then": 0})")), "'else'"},
      {"tree", model_text("tree", tree("0", R"({"score": 0, "weights": {"free_nodes": 1}})")), "feature of a job"},
      {"tree", model_text("tree", tree("0", R"({"score": 0, "weights": {"wait": 1e308}})")), "a weight beyond"},
      {"tree", model_text("tree", tree("0", "0"), R"({"max_wait": "soon"})"), "max_wait"},
      {"tree", model_text("tree", tree("0", "0"), R"({"nodes": -1})"), "no machine's size"},
  }));
  const Workload one = workload_of({{0, 1, 1}});
  CHECK_THROWS_AS(run(kind, text, machine_of(1), one), InputError);
  CHECK_THROWS_WITH(run(kind, text, machine_of(1), one), Catch::Contains("m.json") && Catch::Contains(message));
  CHECK_THROWS_WITH(simulate(machine_of(1), one, {.scheduler = kind}), Catch::Contains(kind + ":model=FILE"));
  CHECK(has_warning(run("tree", model_text("tree", tree("0", "0"), R"({"nodes": 100})"), machine_of(1), one),
                    "a machine of 100 nodes, and this one has 1"));
}
