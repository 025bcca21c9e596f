#include "import/platform_text.hpp"

#include <fmt/format.h>
#include <tinyxml2.h>

namespace clustersim::import::conf {
namespace {

std::string platform_element(const Machine& machine)
{
  tinyxml2::XMLPrinter printer;
  const auto open = [&](const char* tag, std::initializer_list<std::pair<const char*, std::string>> attributes) {
    printer.OpenElement(tag);
    for (const auto& [name, value] : attributes)
      printer.PushAttribute(name, value.c_str());
  };
  const auto prop = [&](const char* name, const std::string& value) {
    open("prop", {{"id", name}, {"value", value}});
    printer.CloseElement();
  };
  open("platform", {{"version", "4.1"}});
  for (const auto& [kind, numbers, hosts] : machine.groups) {
    open("cluster", {{"id", "nodes-" + numbers.to_string()},
                     {"prefix", "node-"},
                     {"suffix", ""},
                     {"radical", numbers.to_string()},
                     {"core", std::to_string(kind.cores)},
                     {"speed", "1Gf"},
                     {"bw", "100Gbps"},
                     {"lat", "1us"}});
    prop("slurm_names", hosts);
    if (kind.gpus > 0)
      prop("gpus", std::to_string(kind.gpus));
    if (!kind.gpu_types.empty())
      prop("gpu_types", gpu_types_text(kind));
    if (!kind.features.empty())
      prop("features", fmt::format("{}", fmt::join(kind.features, ",")));
    if (kind.weight != 1)
      prop("weight", std::to_string(kind.weight));
    if (!kind.leaf_switch.empty())
      prop("leaf_switch", kind.leaf_switch);
    if (kind.memory > 0)
      prop("memory", format_number(kind.memory / (1 << 20)) + "MiB");
    prop("cpu_typical_power", kind.gpus > 0 ? typical_with_gpus : typical_without_gpus);
    if (kind.gpus > 0)
      prop("gpu_typical_power", typical_with_gpus);
    printer.CloseElement();
  }
  printer.CloseElement();
  return printer.CStr();
}

} // namespace

std::string platform_text(const Machine& machine)
{
  return fmt::format(R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- From slurm.conf, which has no power figures or network: speed, bw and lat are made up.
     slurm_names has the names of the radical's nodes, in order. See docs/platforms.md.
     cpu_typical_power and gpu_typical_power apply once cpu_power and gpu_power are added here. They place the draw of a job
     of which nothing is known between idle (0%) and maximum (100%), and are means of other machines: {} of Frontier,
     Marconi100 and Acme for nodes with GPUs, and {} of Fugaku and SURF for the rest. See docs/power-validation.md. -->
{})",
                     typical_with_gpus, typical_without_gpus, platform_element(machine));
}

std::string gpu_types_text(const Machine::Kind& kind)
{
  Names types;
  for (const auto& [type, count] : kind.gpu_types)
    types.push_back(count == kind.gpus ? type : fmt::format("{}:{}", type, count));
  return fmt::format("{}", fmt::join(types, ","));
}

} // namespace clustersim::import::conf
