#include "import/import.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

#include <clustersim/platform.hpp>

#include <fmt/core.h>

namespace clustersim {
namespace {

using Catch::Contains;

std::string import_text(const test::Scratch& folder, const std::string& conf)
{
  return import::import_slurm({folder.write("slurm.conf", conf)}, folder / "out");
}

TEST_CASE("AllowAccounts and DenyAccounts bind only where associations are enforced")
{
  const std::string conf = test::read_file(test::source_file("tests/cases/defaults/allow-accounts.conf"));
  const std::string denying = conf.substr(0, conf.find("AllowAccounts")) + "DenyAccounts=chem\n";
  // The flags that set ACCOUNTING_ENFORCE_ASSOCS in Slurm's read_config.c, and those that do not.
  const std::pair<std::string, bool> cases[]{
      {"", false},   {"nojobs,nosteps", false}, {"0", false},     {"1", true},
      {"qos", true}, {"Associations", true},    {"wckeys", true}, {"safe", true}};
  for (const auto& [flags, binds] : cases)
    for (const std::string& text : {conf, denying}) {
      CAPTURE(flags, text);
      const test::Scratch folder;
      const std::string report =
          import_text(folder, flags.empty() ? text : fmt::format("{}AccountingStorageEnforce={}", text, flags));
      CHECK((report.find("binds no job") == std::string::npos) == binds);
      const test::Outcome run =
          test::shell(folder,
                      "clustersim run out/platform.xml \"$CASES\"/defaults/allow-accounts.txt --site "
                      "out/site.json --scheduler slurm --out results");
      REQUIRE(run.status == 0);
      CHECK((test::read_file(folder / "results/jobs.csv").find("REJECTED") != std::string::npos) == binds);
    }
}

TEST_CASE("an import says when sacct cannot show the machine's GPUs")
{
  const std::string conf = test::read_file(test::source_file("tests/cases/defaults/untracked-gpus.conf"));
  const auto report = [](const std::string& text) { return import_text(test::Scratch(), text); };
  CHECK_THAT(report(conf), Contains("cannot show GPUs.") && Contains("add gres/gpu to\nAccountingStorageTRES"));
  CHECK_THAT(report(conf + "AccountingStorageTRES=gres/gpumem"), Contains("cannot show GPUs."));
  CHECK_THAT(report(conf + "AccountingStorageTRES=gres/gpu:a100"), Contains("other than those of the types"));
  CHECK_THAT(report(conf + "AccountingStorageTRES=cpu,GRES/gpu"), !Contains("cannot show"));
  CHECK_THAT(report("NodeName=n CPUs=4\nPartitionName=p Nodes=ALL"), !Contains("cannot show"));
}

TEST_CASE("an imported platform has a typical load for each kind of node")
{
  const test::Scratch folder;
  CHECK_THAT(import_text(folder, "NodeName=c CPUs=4\nNodeName=g CPUs=4 Gres=gpu:2\nPartitionName=p Nodes=ALL"),
             Contains("65% of the way from idle to maximum, or 30% on nodes with GPUs"));
  const Platform platform = read_platform(folder / "out/platform.xml");
  CHECK(platform.warnings.empty());
  CHECK(platform.clusters.at(0).power.cpu.typical_load == 0.65);
  CHECK(platform.clusters.at(1).power.cpu.typical_load == 0.3);
  CHECK(platform.clusters.at(1).power.gpu.typical_load == 0.3);
}

} // namespace
} // namespace clustersim
