#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace clustersim;

namespace {

/// The contents of the page's code blocks in that language, one after another.
std::string code_blocks(const std::string& page, const std::string& language)
{
  const std::string opening = "```" + language + "\n";
  std::string code;
  for (auto start = page.find(opening); start != page.npos; start = page.find(opening, start)) {
    start += opening.size();
    code += page.substr(start, page.find("```", start) - start);
  }
  return code;
}

} // namespace

TEST_CASE("The tutorial's commands record an MPI program, and find what the page says")
{
  const std::string page = test::read_file(test::source_file("docs/replay-tutorial.md"));
  const test::Scratch folder;
  if (test::shell(folder, "command -v smpicc").status != 0) {
    WARN("skipped: this host has no smpicc, and the downloaded SimGrid is built without it");
    return;
  }
  std::filesystem::create_directory_symlink(test::source_file("examples"), folder / "examples");
  folder.write("tutorial.sh", code_blocks(page, "sh"));
  const test::Outcome outcome = test::shell(folder, "sh -e tutorial.sh");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);

  const std::string shown = code_blocks(page, "text");
  REQUIRE(!shown.empty());
  for (const std::string_view line : split_words(shown, "\n"))
    CHECK_THAT(outcome.out, Catch::Contains(std::string(line) + "\n"));

  const auto delay = [&](const std::string& run) {
    const auto line = outcome.out.find(run + "/summary.json:");
    REQUIRE(line != std::string::npos);
    return std::stod(outcome.out.substr(outcome.out.find("\": ", line) + 3)) - 1;
  };
  // The computing is measured, so only the order of the delays is the same on every machine.
  CHECK(delay("random-beside") > 3 * delay("random-alone"));
  CHECK(delay("random-beside") > 3 * delay("contiguous-beside"));
  CHECK(delay("contiguous-beside") > delay("contiguous-alone"));
}
