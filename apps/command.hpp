#pragma once

#include "base/settings.hpp"

namespace clustersim {

/// A subcommand. Only main.cpp knows the command-line library, which is slow to compile.
struct Command {
  std::string name;
  std::string help;
  std::vector<Option> options;
  void (*run)(Settings&);
};

inline std::vector<Option> operator+(std::vector<Option> options, const std::vector<Option>& more)
{
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

/// Returns an option's text, which is empty if the option is not given.
inline std::string text_if_given(const Settings& settings, const std::string& name)
{
  return settings.has(name) ? settings.text(name) : "";
}

Command run_command();
Command traffic_command();
Command bench_command();
Command inspect_command();
Command list_command();
Command generate_command();
Command convert_command();
Command import_command();
Command calibrate_command();
Command compare_command();
Command sweep_command();
Command report_command();
Command fit_caps_command();
Command fit_llm_energy_command();
Command fit_counters_command();
Command fit_host_command();
Command predict_command();
Command fit_runtime_command();
Command new_command();
Command completion_command();

/// In the order of --help.
const std::vector<Command>& all_commands();

} // namespace clustersim
