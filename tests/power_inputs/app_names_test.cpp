#include "workload/apps/app_names.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"
#include "workload/apps/merge.hpp"

namespace clustersim {
namespace {

using Catch::Contains;

TEST_CASE("names of applications that differ in letter case or blanks give the result of one spelling")
{
  const test::Scratch folder;
  const auto jobs_with = [&](const std::string& apps) {
    const test::Outcome run = test::shell(
        folder,
        "clustersim run \"$CASES\"/gpu-4.xml \"$CASES\"/files/solver.csv --power-cap 3800W --out out --apps " + apps);
    REQUIRE(run.status == 0);
    // The application's spelling may differ.
    return std::pair(test::shell(folder, "tr -d ' ' < out/jobs.csv | tr A-Z a-z").out, run.err);
  };
  const std::string header = "app,cpu_cap_w,gpu_cap_w,runtime_s\n";
  folder.write("one.csv", header + "solver,250,400,1000\nsolver,250,150,1500\n");
  folder.write("other.csv", header + "Sol ver,250,400,1000\nSol ver,250,150,1500\n");
  folder.write("first.json", R"({"SOLVER": {"ranks_per_node": 2, "iteration": [{"op": "compute", "time": 1}]}})");
  const std::string expected = jobs_with("one.csv").first;
  CHECK_THAT(expected, Contains(",2061.") || Contains(",2060."));

  const auto [mixed, warnings] = jobs_with("\"$CASES\"/files/caps-letter-case.csv");
  CHECK(mixed == expected);
  CHECK_THAT(warnings, Contains("'Solver' and, on line 3, 'solver'"));
  CHECK(jobs_with("other.csv").first == expected);
  CHECK_THAT(jobs_with("first.json --apps one.csv").first, Contains(",2061.") || Contains(",2060."));
}

TEST_CASE("two spellings that one file defines stay two applications, and a third spelling is refused")
{
  workload::AppMerger merger;
  merger.add({{"fft"}, {"FFT"}}, "a.json");
  CHECK_THROWS_WITH(merger.add({{"Fft"}}, "b.csv"), Contains("b.csv") && Contains("'FFT' or 'fft'"));
  const std::vector<AppModel> apps = std::move(merger).take();
  REQUIRE(apps.size() == 2);
  Workload workload;
  workload.jobs.emplace_back().app = "FFT";
  workload::match_app_names(workload, apps);
  CHECK(workload.jobs[0].app == "FFT");
  CHECK(workload.warnings.empty());
  workload.jobs[0].app = "Fft";
  CHECK_THROWS_WITH(workload::match_app_names(workload, apps), Contains("'fft' or 'FFT'"));
}

} // namespace
} // namespace clustersim
