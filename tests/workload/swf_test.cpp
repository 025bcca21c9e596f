#include "support/property.hpp"
#include "texts.hpp"

#include "base/text.hpp"
#include "support/catch.hpp"
#include "workload/describe.hpp"
#include "workload/sizing.hpp"
#include "workload/validate.hpp"

#include <clustersim/error.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

/// A job of 4 processors that runs for 10 s, with some fields (counted from 1) replaced.
std::string record(int id, std::initializer_list<std::pair<int, std::string_view>> changes = {})
{
  auto fields = split_words("0 -1 10 4 -1 -1 4 20 -1 1 1 -1 -1 -1 -1 -1 -1");
  for (const auto& [field, text] : changes)
    fields[field - 2] = text;
  return fmt::format("{} {}\n", id, fmt::join(fields, " "));
}

std::string replaced(std::string text, std::string_view from, std::string_view to)
{
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

constexpr const char* header = "; MaxNodes: 2\n; MaxProcs: 8\n";
constexpr const char* records =
    "7 5 3 10.5 6 9 2 5 20 4 1 11 12 13 14 15 6 30\n"
    "8 6 -1 0 4 -1 2 -1 0 -1 -1 -1 -1 -1 0 -1 -1 -1\n";
constexpr const char* names =
    "job submit wait run procs cpu mem req_procs user_est req_mem status user group exe "
    "queue partition prev think\n";

} // namespace

TEST_CASE("every SWF field has its place")
{
  // Memory is 4 KiB x 5 processors, and 2 KiB x 4.
  CHECK(listing(read_text(std::string(header) + records)) ==
        "2 nodes\n"
        "7 at 5 runs 10.5 of 20 on 2/5 with 20480 B by 11/12/15 waited 3 status=1 allocated_processors=6 queue=14 "
        "executable=13 cpu_time=9 used_memory=2 preceding_job=6 think_time=30\n"
        "8 at 6 runs 0 of inf on 1/4 with 8192 B by //0 waited -1 allocated_processors=4 queue=0 used_memory=2\n");
  const Workload extra = read_text(record(1, {{18, "-1 -1 lammps"}}) + record(2));
  CHECK(extra.jobs[0].field("status") == "1");
  CHECK(extra.jobs[0].fields["status"].empty());
  CHECK(extra.jobs[0].fields["column_19"].empty());
  CHECK(extra.jobs[0].fields["column_20"] == "lammps");
  CHECK_THAT(extra.warnings.at(0), Contains("1 record (first on line 2) did not have the first record's 20 columns"));
}

TEST_CASE("processors become nodes by the option, else the header")
{
  const auto [text, option, nodes, machine] = GENERATE(table<std::string, int, int, int>({
      {"", 0, 0, 0},
      {"", 3, 2, 0},
      {"; MaxNodes: 5\n", 0, 0, 5},
      {"; MaxProcs: 10\n", 0, 0, 0},
      {"; MaxNodes: 5 (3 2)\n; MaxProcs: 10\n", 0, 2, 5},
      {"; MaxNodes: 5\n; MaxProcs: 10\n", 1, 4, 10},
      {"; MaxNodes: 4\n; MaxProcs: 6\n", 0, 3, 4},
      {"; MaxNodes: -1\n; MaxProcs:\n", 0, 0, 0},
  }));
  for (const std::string& file : {text + record(1), record(1) + text}) {
    const Workload workload = read_text(file, option);
    CAPTURE(file, option);
    CHECK(std::tuple(workload.jobs[0].nodes, workload.jobs[0].cores, workload.machine_nodes) ==
          std::tuple(nodes, 4, machine));
    CHECK(listing(read_text(swf_text(workload))) == listing(workload));
  }
}

TEST_CASE("SWF reads the same however it was saved")
{
  const std::string body = records;
  const std::string clean = header + body;
  const std::vector<std::string> files{
      replaced(clean, " ", "\t"),
      replaced(clean, " ", "\t\t"),
      replaced(clean, " ", " \t "),
      replaced(clean, " ", ","),
      replaced(clean, " ", ";"),
      replaced(replaced(clean, " ", ";"), ".", ","),
      replaced(replaced(clean, " ", "\t"), "-1", ""),
      replaced(replaced(clean, " ", ","), "\n", ",,\r\n,,,\r\n"),
      "\xef\xbb\xbf" + replaced(clean, "\n", "\r\r"),
      replaced(lower_case(clean), ";", "#"),
      replaced(replaced(clean, " 11 ", " 11.0 "), " -1 ", " -1.00 "),
      header + replaced(body, "\n", " ; checked\n"),
      "\"; MaxNodes: 2\";;\n\";\";\"MAXPROCS:\";\"8\"\n" + replaced(replaced(body, "10.5", "\"10,5\""), " ", ";"),
      "2023 jobs of our cluster\n\n" + (header + (names + body)),
      header + replaced(names + body, " ", ", "),
      header + replaced("0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17\n" + body, " ", ","),
  };
  for (const std::string& file : files) {
    CAPTURE(file);
    CHECK(listing(read_text(file)) == listing(read_text(clean)));
    CHECK(read_text(file).warnings.empty());
  }
}

TEST_CASE("unusable records are skipped and explained")
{
  const Workload workload = read_text(record(1) + record(2, {{5, "0"}, {8, "-1"}}) + record(3, {{4, "-1"}}) +
                                      record(4, {{2, "-1"}}) + record(5, {{4, "-7"}}));
  CHECK(workload.jobs.size() == 1);
  CHECK(workload.skipped == 4);
  CHECK(workload.warnings ==
        std::vector<Diagnostic>{"t.swf: skipped 4 records: 1 with no size (line 2), 2 with a negative or unknown "
                                "runtime (first on line 3), 1 with no submit time (line 4)"});
}

TEST_CASE("the parts of a pre-empted job are one job")
{
  const std::string parts = record(1, {{4, "3"}, {11, "2"}}) + record(1, {{2, "-1"}, {4, "7"}, {11, "3"}});
  for (const std::string& file : {parts, record(1) + parts, parts + record(1)}) {
    // Job 2 has an exit code for its status.
    const Workload workload = read_text(file + record(2, {{11, "2"}}));
    REQUIRE(workload.jobs.size() == 2);
    CHECK(workload.jobs[0].runtime == 10);
    CHECK(workload.skipped == 0);
    CHECK_THAT(workload.warnings.at(0), Contains("partial executions"));
  }
}

TEST_CASE("bad SWF is refused with its place and value")
{
  const std::string last_part = record(1, {{11, "3"}});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "t.swf: the file holds no job record"},
      {std::string(header) + names, "t.swf: the file holds no job record"},
      {replaced(std::string(30, '\n'), "\n", "<host/>\n"), "this is not an SWF trace"},
      {record(1, {{4, "-1"}}), "no record gives a job that can run: 1 with a negative"},
      {record(1, {{4, "nan"}}), "t.swf:1: field 4 (run_time) is 'nan', which is not a number"},
      {record(1) + record(2, {{12, "ann"}}), "t.swf:2: field 12 (user) is 'ann'"},
      {record(1) + record(2, {{4, "1-2"}}), "t.swf:2: field 4 (run_time) is '1-2'"},
      {record(1) + record(2, {{4, "99999999999999999999"}}), "'99999999999999999999', which is past the limit"},
      {"x" + record(1), "t.swf:1: field 1 (job_number) is 'x1'"},
      {record(-1), "t.swf:1: field 1 (job_number) is '-1'"},
      {record(1) + "2 0 -1 10", "t.swf:2: an SWF record has 18 fields, but this line has 4 and ends before field 5"},
      {"id,submit,runtime\n1,0,5\n", "t.swf:2: an SWF record has 18 fields, but this line has 3"},
      {record(1, {{2, "1700000000000"}}), "field 2 (submit_time) is '1700000000000', which is past the limit"},
      {record(1, {{8, "2.5"}}), "field 8 (requested_processors) is '2.5'"},
      {record(1, {{8, "1e10"}}), "field 8 (requested_processors) is '1e10'"},
      {record(1, {{10, "1e300"}}), "field 10 (requested_memory) is '1e300'"},
      {header + record(1, {{8, "16000001"}}), "t.swf:3: field 8"},
      {record(1, {{4, "3,600"}}), "'3,600', which may be thousands or a fraction"},
      {replaced(record(1, {{4, "3.600"}}), " ", ";"), "'3.600', which may be thousands or a fraction"},
      {replaced(" " + record(1) + record(2), " ", ";"), "t.swf:1: this line may be a comment or a record"},
      {replaced(names, "submit wait", "wait submit") + record(1), "t.swf:1: column 3 is named 'submit'"},
      {"; MaxNodes: 1,152\n", "t.swf:1: MaxNodes is '1,152'"},
      {"; MaxNodes: 4\n; MaxNodes: 5\n", "t.swf:2: MaxNodes is 5 here and 4"},
      {"; MaxNodes: 4\n; MaxProcs: 2\n" + record(1), "MaxProcs (2) is less than MaxNodes (4)"},
      {record(5) + record(9) + record(5), "t.swf:3: job '5' is already on line 1"},
      {last_part + last_part, "t.swf:2: job '1' is already on line 1"},
      {"; Preemption: No\n" + record(1) + last_part, "t.swf:3: job '1' is already on line 2"},
  };
  for (const auto& [file, message] : cases) {
    CAPTURE(file);
    CHECK_THROWS_AS(read_text(file), InputError);
    CHECK_THROWS_WITH(read_text(file), Contains(message));
  }
  CHECK_THROWS_WITH(read_text(record(1), -2), Contains("--procs-per-node is -2"));
}

TEST_CASE("duplicate ids are found in any order")
{
  test::property("as by std::set", [] {
    const auto ids = *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 2000)));
    std::string file;
    for (const int id : ids)
      file += record(id);
    if (std::set(ids.begin(), ids.end()).size() == ids.size())
      RC_ASSERT(read_text(file).jobs.size() == ids.size());
    else
      RC_ASSERT_THROWS_AS(read_text(file), InputError);
  });
  // More jobs than one chunk of TraceBuilder holds.
  const std::string after_id = record(0).substr(1);
  std::string falling;
  for (int id = 270'000; id > 0; --id)
    falling += std::to_string(id) + after_id;
  CHECK(read_text(falling).jobs.at(269'999).id == "1");
  CHECK_THROWS_WITH(read_text(falling + record(10)), Contains("t.swf:270001: job '10' is already on line 269991"));
}

TEST_CASE("a trace is named after its file")
{
  const Scratch scratch;
  CHECK(read_workload(scratch.write("KTH-2.1-cln.swf.gz", record(1))).name == "KTH-2.1-cln");
  CHECK(read_workload("small").name == "small");
}

TEST_CASE("written SWF reads back as the same jobs")
{
  const Workload read = read_text(header + replaced(records, "\n", " -1 x\n"));
  CHECK(listing(read_text(swf_text(read))) == listing(read));

  Workload named{.jobs = {{{.id = "a", .nodes = 2, .user = "ann"}}, {{.id = "b", .nodes = 3, .user = "1"}}}};
  CHECK(listing(read_text(swf_text(named)), false) ==
        "0 nodes\n"
        "1 at 0 runs 0 of inf on 2/2 with 0 B by 1// waited -1\n"
        "2 at 0 runs 0 of inf on 3/3 with 0 B by 2// waited -1\n");
  named.jobs.push_back({{.id = "c", .cores = 4}});
  CHECK_THROWS_AS(swf_text(named), InputError);
}

TEST_CASE("sizes in cores take the platform's nodes")
{
  const auto resolved = [](std::vector<Cluster> clusters) {
    Workload workload{.jobs = {{{.cores = 9}}, {{.nodes = 7, .cores = 9}}}};
    workload::resolve_sizes(workload, {.clusters = std::move(clusters)});
    return fmt::format("{} {} [{}]", workload.jobs[0].nodes, workload.jobs[1].nodes,
                       fmt::join(std::vector<std::string>(workload.warnings.begin(), workload.warnings.end()), "|"));
  };
  CHECK(resolved({{.cores = 1}}) == "9 7 []");
  CHECK_THAT(resolved({{.cores = 4}}), Contains("3 7 [") && Contains("4 cores per") && Contains("--procs-per-node"));
  CHECK_THAT(resolved({{.cores = 64}, {.cores = 8}}), Contains("1 7 [") && Contains("8 cores per node, or up to 64"));
  CHECK_THROWS_AS(resolved({}), InputError);
}

TEST_CASE("jobs built in memory are checked")
{
  CHECK_NOTHROW(workload::validate({{.nodes = 1}}));
  CHECK_NOTHROW(workload::validate({{.walltime = 0.5, .cores = 1, .priority = -3}}));
  const std::vector<std::pair<Job, std::string>> cases{
      {{{.id = "j"}}, "job 'j' has no size"},
      {{{.id = "j", .submit = -1, .nodes = 1}}, "job 'j': submit is -1"},
      {{{.nodes = 1}, NAN}, "runtime is nan"},
      {{{.nodes = 1}, never}, "runtime is inf"},
      {{{.nodes = 1}, 1, -1}, "recorded_wait is -1"},
      {{{.walltime = 0, .nodes = 1}}, "walltime is 0"},
      {{{.walltime = NAN, .nodes = 1}}, "walltime is nan"},
      {{{.nodes = 4'000'001}}, "nodes is 4000001"},
      {{{.cores = -1}}, "cores is -1"},
      {{{.nodes = 1, .gpus = -1}}, "gpus is -1"},
      {{{.nodes = 1, .memory = NAN}}, "memory is nan"},
      {{{.nodes = 1, .priority = NAN}}, "priority is nan"},
  };
  for (const auto& [job, message] : cases)
    CHECK_THROWS_WITH(workload::validate(job), Contains(message));
}

TEST_CASE("a trace is described")
{
  const std::string jobs = record(1, {{2, "100"}, {3, "6"}, {4, "30"}}) + record(2, {{4, "0"}, {9, "-1"}}) +
                           record(3, {{2, "50"}, {3, "2"}, {4, "15"}, {8, "12"}, {12, "2"}}) + record(4, {{4, "-1"}});
  // The load is (1 x 30 + 3 x 15) / (2 x 100).
  CHECK(workload::describe(read_text(header + jobs)) == R"(Trace                     t
Format                    swf
Records                   4 (1 skipped)
Jobs                      3
Span of submissions       1.67 min, from 0 s to 100 s
Size in nodes             1 to 3, median 1, mean 1.7
Runtime                   0 s to 30 s, median 15 s, mean 15 s
Users                     2
Node-hours                0.0208
Offered load              37.5% of 2 nodes
Recorded mean wait        4 s, over 2 jobs
Oddities
  no walltime             1 job
  ran past walltime       1 job
  zero runtime            1 job
  out of order            1 job
  larger than its machine 1 job
  1 skipped: with a negative or unknown runtime (line 6)
)");
  CHECK_THAT(workload::describe(read_text("; MaxNodes: 2\n" + jobs)),
             Contains("Size in cores             4 to 12") && Contains("sizes are in cores") && !Contains("larger"));
  CHECK_THAT(workload::describe(read_text(header + record(1))), Contains("submitted at once"));
  CHECK_THAT(workload::describe({}), Contains("Jobs                      0"));
}
