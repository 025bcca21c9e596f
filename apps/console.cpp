#include "console.hpp"

#include "base/output.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

namespace clustersim {
namespace {

spdlog::logger& log()
{
  static spdlog::logger logger = [] {
    spdlog::logger made("clustersim", std::make_shared<spdlog::sinks::stderr_color_sink_st>());
    made.set_pattern("%^%l:%$ %v");
    return made;
  }();
  return logger;
}

} // namespace

void print(std::string_view text)
{
  std::fflush(stdout); // A plug-in may have printed.
  write_file("-", text);
}

void print_warnings(const std::vector<std::string>& warnings)
{
  for (const std::string& warning : warnings)
    log().warn(warning);
}

void print_error(std::string_view message)
{
  log().error(message);
}

} // namespace clustersim
