#include "base/text.hpp"
#include "command.hpp"
#include "console.hpp"
#include "io/installation.hpp"
#include "io/opened_files.hpp"

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>

namespace clustersim {
namespace {

constexpr int bad_input = 2;
constexpr int failure = 1;
constexpr std::string_view fit_prefix = "fit "; ///< Of the commands that are named by two words.

std::string spelling(const Option& option)
{
  return option.is(Option::positional) ? option.value_name : "--" + option.name;
}

void declare(const Command& command, CLI::App& parser)
{
  for (const Option& option : command.options) {
    if (option.is(Option::flag)) {
      parser.add_flag(spelling(option), option.help)->disable_flag_override();
      continue;
    }
    CLI::Option* added = parser.add_option(spelling(option) + (option.alias.empty() ? "" : ",--" + option.alias));
    added->description(option.help + (option.default_value.empty() ? "" : " [" + option.default_value + "]"));
    if (!option.is(Option::positional))
      added->type_name(option.value_name);
    if (option.is(Option::repeated))
      added->take_all()->allow_extra_args(option.is(Option::positional));
  }
}

/// CLI11 would only say that these were not expected.
void refuse_extras(const std::vector<std::string>& extras, const Command& command)
{
  std::vector<std::string> names;
  for (const Option& option : command.options)
    if (!option.is(Option::positional))
      names.push_back(spelling(option));
  if (names.empty())
    names.emplace_back("--help");
  for (const std::string& extra : extras)
    if (extra.starts_with('-') && extra != "--")
      throw InputError(unknown_name("option", extra.substr(0, extra.find('=')), names));
  for (const std::string& extra : extras)
    if (extra != "--")
      throw InputError("one argument too many: " + quote(extra) + "; see 'clustersim " + command.name + " --help'");
}

int dispatch(int argc, char** argv)
{
  const std::vector<Command>& commands = all_commands();
  CLI::App parser("Simulates an HPC cluster as it works through a job trace.", "clustersim");
  parser.set_version_flag("--version", "clustersim " + std::string(version()));
  parser.allow_extras()->require_subcommand(0, 1);
  std::vector<std::string> names;
  std::vector<std::string> kinds;
  std::vector<CLI::App*> parsers;
  CLI::App* fit = nullptr;
  for (const Command& command : commands) {
    const bool is_fit = command.name.starts_with(fit_prefix);
    if (is_fit && fit == nullptr) {
      fit = parser.add_subcommand("fit", "Train a predictor, or fit a host model")->require_subcommand(0, 1);
      names.emplace_back("fit");
    }
    (is_fit ? kinds : names).push_back(command.name.substr(is_fit ? fit_prefix.size() : 0));
    parsers.push_back((is_fit ? fit : &parser)->add_subcommand((is_fit ? kinds : names).back(), command.help));
    declare(command, *parsers.back());
  }
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return parser.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  if (!parser.remaining().empty() && parser.get_subcommands().empty())
    throw InputError(unknown_name("command", parser.remaining().front(), names));
  if (fit != nullptr && *fit && fit->get_subcommands().empty())
    throw InputError(fit->remaining().empty() ? fmt::format("fit needs a kind of model: {}", fmt::join(kinds, ", "))
                                              : unknown_name("kind of model", fit->remaining().front(), kinds));

  for (const Command& command : commands) {
    const CLI::App& parsed = *parsers[&command - commands.data()];
    if (!parsed)
      continue;
    refuse_extras(parser.remaining(true), command);
    Settings settings(command.options);
    for (const Option& option : command.options)
      if (const CLI::Option& given = *parsed.get_option(spelling(option)))
        settings.set(option.name, option.is(Option::flag) ? std::vector<std::string>{"true"} : given.results(),
                     spelling(option));
    const OpenedFiles files; // So that no output replaces an input, or another output.
    command.run(settings);
    return 0;
  }
  std::fputs(parser.help().c_str(), stderr);
  return bad_input;
}

} // namespace

const std::vector<Command>& all_commands()
{
  static const std::vector<Command> commands{
      run_command(),       traffic_command(),        bench_command(),        inspect_command(),
      list_command(),      generate_command(),       convert_command(),      import_command(),
      calibrate_command(), compare_command(),        sweep_command(),        report_command(),
      fit_caps_command(),  fit_llm_energy_command(), fit_counters_command(), fit_runtime_command(),
      fit_host_command(),  predict_command(),        new_command(),          completion_command()};
  return commands;
}

} // namespace clustersim

int main(int argc, char** argv)
{
  using namespace clustersim;
  guard_standard_streams();
  // A file that outgrows its quota should be an error message, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return dispatch(argc, argv);
  } catch (const InputError& error) {
    print_error(error.what());
    return bad_input;
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
    return failure;
  } catch (const std::exception& error) {
    print_error(error.what());
    return failure;
  }
}
