#include "support/catch.hpp"
#include "support/program.hpp"

namespace clustersim::test {

TEST_CASE("a command line is completed by what may stand in that place")
{
  const auto [line, answer] = GENERATE(table<std::string, std::string>({
      {"clustersim co", "words\ncompare\ncompletion\nconvert\n"},
      {"clustersim fit c", "words\ncaps\ncounters\n"},
      {"clustersim run the", "files\ntheta\n"},
      {"clustersim run theta the", "files\ntheta-like\n"},
      {"clustersim run --seed 2 --quiet theta the", "files\ntheta-like\n"},
      {"clustersim run --seed=2 theta the", "files\ntheta-like\n"},
      {"clustersim run theta --sch", "words\n--scheduler\n"},
      {"clustersim run --scheduler ea", "words\neasy\neasy-plus-plus\n"},
      {"clustersim run --out ", "files\n"},
      {"clustersim run --out=", "files\n"},
      {"clustersim run --scheduler=fc", "words\nfcfs\n"},
      {"clustersim run my\\ machine.xml the", "files\ntheta-like\n"},
      {"clustersim run theta \"my jobs", "files\n"},
      {"clustersim report a b ", "files\n"},
      {"clustersim new ", "words\nplugin\n"},
      {"clustersim unknown ", "words\n"},
  }));
  CAPTURE(line);
  CHECK(shell(Scratch(), "clustersim completion --line '" + line + "'").out == answer);
}

TEST_CASE("bash offers shipped platforms beside the user's files")
{
  const Scratch folder;
  folder.write("thesis.xml", "");
  folder.write("try.sh", R"sh(
    eval "$(clustersim completion bash)"
    compopt() { :; } # It works only at a prompt.
    COMP_LINE='clustersim run the' COMP_POINT=18 _clustersim clustersim the run
    echo "${COMPREPLY[*]}")sh");
  CHECK(shell(folder, "bash try.sh").out == "theta thesis.xml\n");
  CHECK_THAT(shell(folder, "clustersim completion csh").err, Catch::Contains("bash, zsh, fish"));
}

} // namespace clustersim::test
