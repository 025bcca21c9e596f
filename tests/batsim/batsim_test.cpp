#include "base/limits.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"
#include "workload/formats.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

using namespace clustersim;
using Catch::Contains;

namespace {

Workload read(const std::string& text, const ReadOptions& options = {})
{
  Input input("w.json", text);
  return workload::read_batsim(input, options);
}

const std::string ten = R"("p": {"type": "delay", "delay": 10})";
const std::string one_job = R"({"id": 1, "subtime": 0, "res": 1, "profile": "p"})";

/// The jobs begin on line 2, and the profiles two lines below their end.
std::string workload_json(const std::string& jobs, const std::string& profiles = ten)
{
  return "{\"nb_res\": 8, \"jobs\": [\n" + jobs + "\n], \"profiles\": {\n" + profiles + "\n}}";
}

std::string job_with(const std::string& members)
{
  return workload_json(R"({"id": 1, "profile": "p", )" + members + "}");
}

/// "p" holds "1", which holds "2" and so on, each `width` times. The last lasts a second.
std::string chain(int levels, int width)
{
  std::string profiles;
  for (int level = 0; level < levels; ++level)
    profiles +=
        fmt::format(R"("{0}": {{"type": "composed", "seq": ["{1}"{2}]}},)", level == 0 ? "p" : std::to_string(level),
                    level + 1, width == 2 ? fmt::format(R"(, "{}")", level + 1) : "");
  return workload_json(one_job, profiles + fmt::format(R"("{}": {{"type": "delay", "delay": 1}})", levels));
}

} // namespace

TEST_CASE("a Batsim job keeps all its members")
{
  const Workload result = read(R"({"Profiles": {"p": {"Type": "DelayProfile", "delay": "2.5"}, "unused": 3},
    "notes": {"jobs": [1]}, "NB_RES": "8", "jobs": [
    {"id": "a", "subtime": 1.5, "walltime": 60, "res": 4, "profile": "p", "user": "ann", "priority": 3, "queue": "q",
     "extra_data": {"a": [1, "x\":", {}], "b": null}},
    {"ID": 7.0, "SubTime": "2", "walltime": -1, "res": 2.0, "profile": "p", "priority": "high"}]})");
  REQUIRE(result.jobs.size() == 2);
  const Job& first = result.jobs[0];
  const Job& second = result.jobs[1];
  CHECK(std::tie(first.id, first.submit, first.walltime, first.nodes, first.runtime, first.priority) ==
        std::tuple("a", 1.5, 60, 4, 2.5, 3));
  CHECK(std::tie(second.id, second.submit, second.walltime, second.nodes) == std::tuple("7", 2, never, 2));
  CHECK(first.user.text() == "ann");
  CHECK(first.fields["queue"] == "q");
  CHECK(first.fields["extra_data"] == R"({"a":[1,"x\":",{}],"b":null})");
  CHECK(first.fields["profile"].empty());
  CHECK(first.field("profile") == "p");
  CHECK(second.fields["priority"] == "high");
  CHECK(result.warnings.size() == 1);
  CHECK(result.machine_nodes == 8);
}

TEST_CASE("--procs-per-node makes Batsim's resources cores")
{
  const Workload result = read(job_with(R"("subtime": 0, "res": 5)"), {.procs_per_node = 4});
  CHECK(std::tie(result.jobs[0].nodes, result.jobs[0].cores, result.machine_nodes) == std::tuple(2, 5, 2));
}

TEST_CASE("sequences add up, and stop at a part that fails")
{
  const std::string parts = R"("a": {"type": "delay", "delay": 0.1}, "b": {"type": "delay", "delay": 0.2},
    "bad": {"type": "delay", "delay": 5, "ret": 1}, "ab": {"type": "composed", "seq": ["a", "b"], "repeat": 10},
    "stops": {"type": "composed", "seq": ["bad", "a"]}, "p": {"type": "SequentialCompositionProfile", )";
  const auto [members, runtime, fails] = GENERATE(table<std::string, double, std::size_t>({
      {R"("seq": ["a", "b"])", 0.3, 0},
      {R"("seq": ["a"], "repeat": 3)", 0.3, 0},
      {R"("seq": ["ab", "ab"], "repeat": 2, "ret": 2)", 12, 1},
      {R"("seq": ["ab", "stops", "ab"], "repeat": 2)", 8, 1},
  }));
  const Workload result = read(workload_json(one_job, parts + members + "}"));
  CHECK(result.jobs[0].runtime == runtime);
  CHECK(result.oddities.size() == fails);
}

TEST_CASE("shared parts are worked out once, and depth is limited")
{
  CHECK(read(chain(36, 2)).jobs[0].runtime == 0x1p36);
  CHECK_THROWS_WITH(read(chain(37, 2)), Contains("lasts longer than the limit"));
  CHECK(read(chain(limits::nesting, 1)).jobs[0].runtime == 1);
  for (const int levels : {limits::nesting + 1, 200'000})
    CHECK_THROWS_WITH(read(chain(levels, 1)), Contains("nested deeper than the limit"));
}

TEST_CASE("a bad Batsim workload is refused with its line")
{
  const auto profile = [](const std::string& text) { return workload_json(one_job, "\"p\": " + text); };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[1]", "w.json:1: the JSON is not an object; a Batsim workload is expected"},
      {R"({"seed": 1})", "w.json: the JSON has no 'jobs'"},
      {R"({"jobs": []})", "no 'profiles'"},
      {R"({"jobs": {}})", "'jobs' is an object"},
      {R"({"jobs": [], "Jobs": []})", "'Jobs' is given twice"},
      {"{\r\"a\": 1,\r\n\"nb_res\": 0\n}", "w.json:3: 'nb_res' is '0'"},
      {workload_json(one_job).substr(0, 40), "w.json:2: not valid JSON"},
      {workload_json(""), "holds no job"},
      {workload_json("[1, {\"a\": [2]}]"), "w.json:2: a job: it is not an object"},
      {workload_json(one_job + ",\n" + one_job), "w.json:3: job '1' is already on line 2"},
      {job_with(R"("res": 1)"), "w.json:2: job '1': 'subtime' is missing"},
      {job_with("\"res\": 1,\n\"subtime\": \"nan\""), "w.json:3: job '1': 'subtime' is 'nan'"},
      {job_with(R"("res": 1, "subtime": 1e12)"), "'subtime' is '1e12'"},
      {job_with(R"("res": 1, "subtime": 1e999)"), "w.json:2: not valid JSON"},
      {job_with(R"("res": 1.5, "subtime": 0)"), "'res' is '1.5'"},
      {job_with(R"("res": 4000001, "subtime": 0)"), "from 0 to 4000000"},
      {job_with(R"("res": 1, "subtime": 0, "walltime": 0)"), "'walltime' is '0'"},
      {job_with(R"("res": 1, "subtime": 0, "x": 1, "x": 2)"), "'x' is given twice"},
      {job_with(R"("res": 1, "subtime": 0, "Res": 2)"), "'res' is given twice"},
      {job_with("\"x\": " + std::string(1'000'000, '[')), "nested deeper"},
      {job_with("\"x\": \"" + std::string(limits::line_bytes, 'x')), "longer than the limit"},
      {workload_json(one_job, ""),
       "w.json:2: profile 'p', which job '1' (line 2) uses, cannot be simulated: it is not def"},
      {workload_json(one_job, ten + ",\n" + ten), "w.json:5: profile 'p' is already on line 4"},
      {profile(R"({"type": "usage_trace"})"),
       "w.json:4: profile 'p', which job '1' (line 2) uses, cannot be simulated: "
       "its type is 'usage_trace'"},
      {profile(R"({"type": "delay", "delay": -1})"), "'delay' is '-1'"},
      {profile(R"({"type": "delay", "delay": 1, "delay": 2})"), "w.json:4: the key 'delay' is given twice"},
      {profile(R"({"type": "composed", "seq": []})"), "'seq' must be"},
      {profile(R"({"type": "composed", "seq": ["p", 1]})"), "'seq' must be"},
      {profile(R"({"type": "composed", "seq": ["p"], "repeat": 0})"), "'repeat' is '0'"},
      {profile(R"({"type": "composed", "seq": ["q"]})"), "profile 'q', which job '1' (line 2) uses through 'p'"},
      {profile(R"({"type": "composed", "seq": ["q"]}, "q": {"type": "composed", "seq": ["p"]})"), "contains itself"},
  };
  for (const auto& [text, message] : cases)
    CHECK_THROWS_WITH(read(text), Contains(message));
}

TEST_CASE("skip_bad_rows counts every Batsim job that is left out")
{
  const std::string others = R"({"id": 2, "subtime": 0, "res": 1, "profile": "mpi"}, {"id": 3}, null,
    {"id": 4, "subtime": 0, "res": 0, "profile": "p"}, {"id": 5, "id": 6})";
  const std::string profiles = ten + R"(, "mpi": {"type": "usage_trace", "trace": "t"})";
  const Workload result = read(workload_json(others + "," + one_job, profiles), {.skip_bad_rows = true});
  REQUIRE(result.jobs.size() == 1);
  CHECK(result.jobs[0].runtime == 10);
  CHECK(result.skipped == 5);
  CHECK_THAT(result.warnings.back(), Contains("its type is 'usage_trace'"));
  CHECK_THROWS_WITH(read(workload_json(others, profiles), {.skip_bad_rows = true}), Contains("no job is left"));
}

TEST_CASE("damaged Batsim workloads")
{
  test::property("are read or refused, and nothing else", [] {
    std::string text = chain(3, 2);
    for (int edits = *rc::gen::inRange(1, 4); edits > 0; --edits)
      text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
          *rc::gen::elementOf(std::string("{}[]\",:123p- "));
    try {
      RC_ASSERT(read(text).jobs.at(0).runtime >= 0);
    } catch (const InputError& error) {
      RC_ASSERT(std::string_view(error.what()).starts_with("w.json:"));
    }
  });
}
