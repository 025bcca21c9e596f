#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace clustersim {
namespace {

using Catch::Contains;

/// The blocks of shell commands on a page of the manual.
std::vector<std::string> shell_blocks(const std::string& page)
{
  std::vector<std::string> blocks;
  for (std::size_t at = 0; (at = page.find("```sh\n", at)) != page.npos; at += blocks.back().size())
    blocks.push_back(page.substr(at + 6, page.find("```", at + 6) - at - 6));
  return blocks;
}

TEST_CASE("the commands of the what-if page run, and give what it says")
{
  const std::vector<std::string> blocks = shell_blocks(test::read_file(test::source_file("docs/what-if.md")));
  REQUIRE(blocks.size() == 5);
  const std::string advised = shell_blocks(test::read_file(test::source_file("docs/sacct.md"))).at(0);
  CHECK(blocks[0].starts_with(advised.substr(0, advised.find(" > "))));
  const test::Scratch folder;
  std::filesystem::copy(test::source_file("examples/centre"), folder.path());
  folder.write("page.sh", fmt::format("{}", fmt::join(std::span(blocks).subspan(1), "")));
  const test::Outcome outcome = test::shell(folder, "sh -e page.sh");
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, !Contains("Not carried over") && Contains("142 completed, 0 killed, 0 rejected") &&
                              Contains("(14 nodes)") && Contains("4.8 kW at most") && Contains("The band spans"));
  CHECK_THAT(outcome.out,
             Contains("clustersim run centre/platform.xml jobs.txt --site centre/site.json --scheduler slurm "
                      "--events centre/events.csv --placement contiguous --out replay\n"));

  const std::string means = test::read_file(folder / "study/means.csv");
  const auto rows = split(means, '\n');
  const auto header = split(rows.at(0), ',');
  const auto mean = [&](std::size_t row, std::string_view key) {
    return to_number(split(rows.at(row), ',').at(std::ranges::find(header, key) - header.begin())).value();
  };
  enum Row : std::size_t { today = 1, more_gpus, more_cpus, tighter, capped };
  const auto waits_less = [&](Row one, Row other) {
    return mean(one, "mean_wait_s") + mean(one, "mean_wait_s_ci95") <
           mean(other, "mean_wait_s") - mean(other, "mean_wait_s_ci95");
  };
  CHECK((waits_less(more_gpus, today) && waits_less(more_gpus, more_cpus) && waits_less(today, tighter)));
  const double slowdown = mean(capped, "mean_execution_s") / mean(today, "mean_execution_s");
  CHECK((1 < slowdown && slowdown < 1.24)); // The nodes are not all busy all the time.
}

} // namespace
} // namespace clustersim
