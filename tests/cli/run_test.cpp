#include "support/catch.hpp"
#include "support/program.hpp"

using namespace clustersim::test;
using Catch::Contains;

namespace {

const std::string run_rules = R"(clustersim run "$CASES/flat-4.xml" "$CASES/easy-rules.swf" )";
const std::string with_faulty = run_rules + R"(--plugin "$BUILD/tests/libfaulty.so" )";

} // namespace

TEST_CASE("run prints a summary and writes the result files")
{
  const Scratch folder;
  const Outcome outcome = shell(folder, run_rules + "--out results");
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, Contains("16 completed, 1 killed, 0 rejected, 0 skipped"));
  CHECK_THAT(read_file(folder / "results/jobs.csv"),
             Contains("\n2,easy-rules,1,1,3,10,1,COMPLETED_SUCCESSFULLY,100,10,110,99,109,10.9,10.9,0-1 3,6090,1,,\n"));
  CHECK_THAT(read_file(folder / "results/summary.json"),
             Contains("\"format_version\": 1,") && Contains("\"makespan_s\": 5110,"));
}

TEST_CASE("another process, given the saved config in another folder, writes the same bytes")
{
  const Scratch folder;
  const Outcome outcome = shell(folder, R"(
    clustersim generate --jobs 300 --platform dragonfly-72 --out 'my trace.swf' &&
    clustersim run dragonfly-72 'my trace.swf' --placement random --jitter 1m --seed 7 --out a --quiet &&
    mkdir elsewhere && cd elsewhere && clustersim run --config ../a/config.json --out b --quiet && diff -r ../a b &&
    clustersim run --config ../a/config.json --seed 8 --out c --quiet && ! cmp -s b/jobs.csv c/jobs.csv)");
  CHECK(outcome.status == 0);
  CHECK((outcome.out + outcome.err).empty());
}

TEST_CASE("paths in a config file are relative to it")
{
  const Scratch folder;
  folder.write("study.json", R"({"platform": "dragonfly-72", "trace": "t.swf", "Procs_Per_Node": 1, "out": "here"})");
  CHECK(shell(folder, "clustersim generate >t.swf && cd / && clustersim run --config \"$FOLDER/study.json\"").status ==
        0);
  CHECK(exists(folder / "here/jobs.csv"));
}

TEST_CASE("a trace whose jobs are all rejected is a result that says so")
{
  const Scratch folder;
  folder.write("big.swf", "1 0 -1 10 64 -1 -1 64 10 -1 1 1 -1 -1 -1 -1 -1 -1\n");
  const Outcome outcome = shell(folder, R"(clustersim run "$CASES/flat-4.xml" big.swf --out .)");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Contains("no job can run"));
  CHECK_THAT(read_file(folder / "summary.json"), Contains("\"mean_wait_s\": null"));
  CHECK_THAT(read_file(folder / "jobs.csv"), Contains("REJECTED,,,,,,,,,,0,larger than the machine,\n"));
}

TEST_CASE("a failure gives one message and its status, and leaves earlier results whole")
{
  const auto [command, status, message] = GENERATE(table<std::string, int, const char*>({
      {"clustersim rnu", 2, "did you mean 'run'?"},
      {"clustersim run theta", 2, "TRACE is missing"},
      {"clustersim run thetta small", 2, "none of the shipped platforms (aurora,"},
      {"clustersim run theta absent.swf", 2, "absent.swf: cannot read the file"},
      {run_rules + "--shceduler fcfs", 2, "did you mean '--scheduler'?"},
      {run_rules + "extra", 2, "one argument too many: 'extra'"},
      {run_rules + "--overrun stop", 2, "--overrun: unknown value 'stop'; choose from extend, kill, allow"},
      {run_rules + "--jitter 1q", 2, "--jitter: unknown unit 'q'"},
      {run_rules + "--seed 1.5", 2, "--seed: '1.5' is not a whole number"},
      {"echo '{\n\"sead\": 1}' >c.json; " + run_rules + "--config c.json", 2, "c.json:2: unknown option 'sead'"},
      {"echo '{\n\n\"seed\": }' >c.json; " + run_rules + "--config c.json", 2, "c.json:3: not valid JSON"},
      {"echo '{\"format_version\": 99}' >c.json; " + run_rules + "--config c.json", 2, "reads up to 1"},
      {run_rules + "--plugin absent.so", 2, "absent.so: cannot load the plug-in"},
      {run_rules + R"(--plugin "$BUILD/tests/libfuture.so")", 2, "built for API version 999"},
      {run_rules + R"(--plugin "$BUILD/tests/libold_strings.so")", 2, "-D_GLIBCXX_USE_CXX11_ABI=0, and this"},
      {run_rules + R"(--plugin "$BUILD/tests/libchecked_containers.so")", 2, "-D_GLIBCXX_DEBUG, and this"},
      {run_rules + R"(--plugin "$BUILD/tests/libother_release.so")", 2, "built for another version than clustersim"},
      {with_faulty + "--scheduler throwing", 1, "scheduler 'throwing' threw an exception: out of ideas"},
      {with_faulty + "--scheduler idle", 1, "scheduler 'idle' left 17 jobs waiting"},
      {with_faulty + "--placement take-all", 1, "placement 'take-all' gave job '1' at time 0 4 nodes"},
      {"ulimit -f 20; clustersim run dragonfly-72 small", 1, "writing failed"},
  }));
  CAPTURE(command);
  const Scratch folder;
  REQUIRE(shell(folder, run_rules + "--out results && cp -r results before").status == 0);
  const Outcome outcome = shell(folder, command + " --out results");
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, Contains(message));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK(shell(folder, "diff -r before results").status == 0);
}

TEST_CASE("results never replace an input, and need a folder")
{
  const Scratch folder;
  CHECK_THAT(shell(folder, "clustersim generate >jobs.csv; clustersim run theta jobs.csv --out .").err,
             Contains("would replace this input"));
  CHECK_THAT(shell(folder, "echo {} >config.json; " + run_rules + "--out .").err, Contains("this file of yours"));
  const Outcome outcome = shell(folder, run_rules + "--out jobs.csv/results");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("jobs.csv/results: cannot make the folder"));
}

TEST_CASE("list and inspect describe what there is")
{
  const Scratch folder;
  CHECK_THAT(shell(folder, "clustersim list").out, Contains("order=arrival") && Contains("frontier"));
  CHECK_THAT(shell(folder, "clustersim list schedulers").out,
             Contains("PriorityType=priority/multifactor Or") && Contains("PriorityWeightAge=0               The"));
  CHECK_THAT(shell(folder, R"(clustersim list placement --plugin "$BUILD/tests/libfaulty.so")").out,
             Contains("take-all") && !Contains("easy"));
  CHECK_THAT(shell(folder, "clustersim inspect theta").out, Contains("4,360"));
  CHECK_THAT(shell(folder, "clustersim generate --jobs 1234 | clustersim inspect -").out, Contains("1,234"));
}
