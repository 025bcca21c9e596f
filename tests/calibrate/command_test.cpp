#include "planted.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

#include <fmt/core.h>

#include <regex>

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

/// Holds m.xml, and t.csv with the waits of `truth`.
struct Centre : Scratch {
  explicit Centre(const Options& truth, int jobs = 1200, int largest_burst = 12, Seconds origin = 0)
  {
    write("m.xml", R"(<platform version="4.1"><cluster id="c" prefix="" suffix="" radical="1-32" speed="1Gf"
                      bw="1GBps" lat="1us"/></platform>)");
    std::string text = "job_id,submit,runtime,nodes,walltime,recorded_wait,user\n";
    for (const Job& job : planted_trace(truth, jobs, largest_burst).jobs)
      text += fmt::format("{},{},{},{},{},{},{}\n", job.id, origin + job.submit, job.runtime, job.nodes, job.walltime,
                          *job.recorded_wait, job.user.text());
    write("t.csv", text);
  }

  Outcome calibrate(const std::string& arguments) const
  {
    return shell(*this, "clustersim calibrate m.xml " + arguments);
  }
};

std::string first_match(const std::string& text, const std::string& pattern)
{
  std::smatch match;
  REQUIRE(std::regex_search(text, match, std::regex(pattern)));
  return match[1];
}

} // namespace

TEST_CASE("the printed run line gives the reported waits, and the same inputs give the same bytes")
{
  const Centre centre(weekly_maintenance(), 2000, 1, GENERATE(0.0, 1.7e9));
  const std::string arguments =
      "t.csv --out 'my site' --replays 8 --first 1900 --prop core=2 --share-nodes --split 0.6";
  const Outcome outcome = centre.calibrate(arguments);
  REQUIRE(outcome.status == 0);
  const std::string later = outcome.out.substr(outcome.out.find("Later part, held out: 760 jobs"));
  const std::string line = first_match(later, "(clustersim run .*)");
  CHECK_THAT(line, Contains("--prop core=2 --share-nodes --first 1900") && Contains("--events 'my site/events.csv'"));
  const Outcome run = shell(centre, line);
  CHECK(first_match(run.out, "Mean wait +([0-9,]+) s") == first_match(later, "Calibrated +([0-9,]+)"));
  CHECK(first_match(run.out, "as recorded +([0-9,]+) s") == first_match(later, "Recorded +([0-9,]+)"));

  const auto files = [&] { return read_file(centre / "my site/site.json") + read_file(centre / "my site/events.csv"); };
  const std::string before = files();
  CHECK(centre.calibrate(arguments).out == outcome.out);
  CHECK(files() == before);
}

TEST_CASE("a calibration replaces only an unedited one, and as a whole")
{
  const Centre centre(weekly_maintenance(), 2000, 1);
  REQUIRE(centre.calibrate("t.csv --out a --replays 4").status == 0);
  REQUIRE(shell(centre, "test -f a/events.csv && cp -r a copy && cp -r a edited && echo >> edited/site.json").status ==
          0);
  const std::string before = read_file(centre / "a/site.json");

  CHECK(centre.calibrate("t.csv --out a --site a/site.json").status == 2);
  CHECK(read_file(centre / "a/site.json") == before);
  CHECK(centre.calibrate("t.csv --out edited --replays 1").status == 2);
  CHECK(read_file(centre / "edited/site.json") == before + "\n");
  CHECK(std::filesystem::exists(centre / "edited/events.csv"));
  for (const std::string folder : {"a", "copy"}) {
    CHECK(centre.calibrate("t.csv --replays 1 --out " + folder).status == 0);
    CHECK(!std::filesystem::exists(centre / folder / "events.csv"));
  }
}

TEST_CASE("a trace without users gets no limits per user, and says so")
{
  const Centre centre(two_jobs_per_user());
  REQUIRE(shell(centre, "cut -d, -f1-6 t.csv > anonymous.csv").status == 0);
  CHECK_THAT(centre.calibrate("anonymous.csv --out a --replays 30").out, Contains("names no users"));
  CHECK_THAT(read_file(centre / "a/site.json"), !Contains("user") && !Contains("Fairshare"));
}

TEST_CASE("a trace of one user is said to show no outages")
{
  const Centre centre(weekly_maintenance(), 2000, 1);
  REQUIRE(shell(centre, "sed 's/,u[0-9]$/,u0/' t.csv > one.csv").status == 0);
  CHECK_THAT(centre.calibrate("one.csv --out a --replays 4").out, Contains("All early jobs have the same user"));
  CHECK(!std::filesystem::exists(centre / "a/events.csv"));
}

TEST_CASE("what cannot be calibrated gets one error, and no files")
{
  const Centre centre({});
  centre.write("bad.json", "{\n\"limts\": []}");
  centre.write("narrow.json", R"({"limits": [{"max_walltime": "1s"}]})");
  REQUIRE(shell(centre, "cut -d, -f1-5 t.csv > none.csv && sed -E 's/[0-9.]+(,u[0-9])$/0\\1/' t.csv > 0.csv").status ==
          0);
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"none.csv", "records no waits"},
           {"0.csv", "every recorded wait of its early part is 0"},
           {"t.csv --first 300", "early part has 150 jobs with a recorded wait"},
           {"t.csv --split 87.5%", "later part has 150 jobs with a recorded wait"},
           {"t.csv --split 50", "not a share between 0 and 1"},
           {"t.csv --replays 0", "--replays"},
           {"t.csv --load-factor 2", "drops the recorded waits"},
           {"t.csv --site bad.json", "bad.json:2: "},
           {"t.csv --site narrow.json", "0 jobs that the platform and the site can run"}}) {
    const Outcome outcome = centre.calibrate(arguments + " --out a");
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains(message));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK(!std::filesystem::exists(centre / "a"));
  }
}
