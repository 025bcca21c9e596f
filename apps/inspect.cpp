#include "base/input.hpp"
#include "base/installation.hpp"
#include "base/output.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "console.hpp"
#include "platform/describe.hpp"
#include "platform/dragonfly_graph.hpp"
#include "platform/xml_reader.hpp"
#include "run/trace_options.hpp"
#include "workload/describe.hpp"

namespace clustersim {
namespace {

void inspect(Settings& settings)
{
  const std::string& name = settings.text("file");
  Input input(file_or_shipped(name, find_shipped(name, "traces") ? "traces" : "platforms"));
  constexpr std::size_t enough = 4096;
  if (trim(input.peek(enough)).starts_with('<')) {
    Platform platform = read_platform(input);
    for (const Option& option : trace_options())
      if (settings.given(option.name))
        platform.warnings.push_back("--" + option.name + " has no effect on a platform");
    print_warnings(platform.warnings);
    if (settings.has("graphviz")) {
      write_file(settings.text("graphviz"), graphviz(dragonfly_of(platform)));
    }
    if (!settings.has("graphviz") || settings.text("graphviz") != "-")
      print(describe(platform));
  } else {
    if (settings.has("graphviz"))
      throw InputError("--graphviz draws a platform, and " + quote(name) + " is not one");
    const Workload workload = load_trace(input, settings);
    print_warnings(workload.warnings);
    print(describe(workload));
  }
}

} // namespace

Command inspect_command()
{
  std::vector<Option> options = trace_options();
  options.push_back({"graphviz", "FILE", "Also write the platform's Dragonfly for Graphviz; - for standard output"});
  options.push_back({"file", "FILE", "A platform or a trace", "", Option::positional});
  return {"inspect", "Say how a platform or a trace was understood, and what is odd in it", options, inspect};
}

} // namespace clustersim
