#include "base/limits.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "console.hpp"
#include "io/input.hpp"
#include "io/installation.hpp"
#include "io/output.hpp"
#include "sweep/slurm_commands.hpp"

#include <clustersim/registry.hpp>

#include <fmt/core.h>
#include <boost/algorithm/string/replace.hpp>

#include <list>

namespace clustersim {
namespace {

/// The name stands in C++, CMake and shell text, where these letters need no quoting.
std::string scheduler_name(const std::filesystem::path& folder)
{
  const std::string name = (std::filesystem::absolute(folder / "").lexically_normal()).parent_path().filename();
  const std::string letters = "abcdefghijklmnopqrstuvwxyz";
  if (lower_case(name).find_first_of(letters) != 0 ||
      lower_case(name).find_first_not_of(letters + "0123456789-_") != std::string::npos)
    throw InputError(quote(name) + " cannot name a plug-in: begin with a letter, and use letters, digits, - and _");
  const Registry built_in;
  for (const PolicyInfo& scheduler : built_in.schedulers.entries())
    if (scheduler.name == lower_case(name))
      throw InputError(fmt::format("there is already a scheduler named {}; try my-{}", quote(name), name));
  return name;
}

std::string as_cmake_text(std::string text)
{
  for (const char* special : {"\\", "\"", "$", ";"})
    boost::replace_all(text, special, std::string("\\") + special);
  return text;
}

void new_plugin(Settings& settings)
{
  namespace fs = std::filesystem;
  settings.choice("what", {"plugin"});
  const fs::path folder = settings.text("name");
  if (std::error_code ignored; fs::exists(folder, ignored) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    fail_at(folder.string(), 0, "this exists already, and is no empty folder; choose another name");
  const std::string name = scheduler_name(folder);

  make_folder(folder);
  std::list<Output> files;
  std::vector<Output*> drafts;
  for (const char* file : {"CMakeLists.txt", "README.md", "plugin.cpp", "plugin_test.cpp"}) {
    std::string text = Input(template_folder("plugin") / file).read_all(limits::settings_bytes);
    boost::replace_all(text, "@NAME@", name);
    boost::replace_all(text, "@PACKAGE@", as_cmake_text(cmake_package_folder()));
    drafts.push_back(&files.emplace_back(folder / file));
    drafts.back()->write(text);
  }
  Output::publish_together(drafts);
  print(
      fmt::format("Wrote the scheduler {}. To build, test and run it:\n"
                  "  cd {}\n"
                  "  cmake -S . -B build && cmake --build build && (cd build && ctest)\n"
                  "  clustersim run theta theta-like --plugin build/lib{}.so --scheduler {}\n",
                  name, sweep::shell_word(folder.string()), name, name));
}

} // namespace

Command new_command()
{
  return {"new",
          "Write a project for a scheduler of your own, with a test",
          {{"what", "WHAT", "The word plugin", "", Option::positional},
           {"name", "NAME", "The new folder, and the name of the scheduler", "", Option::positional}},
          new_plugin};
}

} // namespace clustersim
