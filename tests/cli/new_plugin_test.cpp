// tests/package builds the project and runs its test.
#include "support/catch.hpp"
#include "support/program.hpp"

namespace clustersim::test {

TEST_CASE("a new plug-in takes its name from its folder")
{
  const Scratch folder;
  REQUIRE(shell(folder, "clustersim new plugin 'my work/short-first/'").status == 0);
  CHECK_THAT(read_file(folder / "my work/short-first/plugin.cpp"), Catch::Contains("{\"short-first\","));
  CHECK(shell(folder, "mkdir here && cd here && clustersim new plugin . && grep '\"here\"' plugin.cpp").status == 0);
  CHECK(shell(folder, "grep -r '@[A-Z]*@' .").out.empty());
}

TEST_CASE("a new plug-in replaces nothing, and has a name that can be used")
{
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"plugin mine", "exists already"},
      {"plugin mine/notes", "exists already"},
      {"plugin EASY", "already a scheduler named 'EASY'"},
      {"plugin 'a\"b'", "cannot name a plug-in"},
      {"plugin 2fast", "cannot name a plug-in"},
      {"plugin .", "exists already"},
      {"plugin -x", "--help"},
      {"plugin", "NAME"},
      {"router other", "plugin"},
  }));
  CAPTURE(arguments);
  const Scratch folder;
  const Outcome outcome = shell(folder, "mkdir mine && echo kept >mine/notes && clustersim new " + arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains(message));
  CHECK(shell(folder, "ls -d */ mine/*; cat mine/notes").out == "mine/\nmine/notes\nkept\n");
}

} // namespace clustersim::test
