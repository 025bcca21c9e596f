#include "import/import.hpp"

#include "base/quantity.hpp"
#include "import/keys.hpp"
#include "import/node_events.hpp"
#include "import/site_text.hpp"
#include "io/digest.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "io/utf8.hpp"
#include "platform/limits.hpp"
#include "platform/xml_reader.hpp"

#include <clustersim/site.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <tinyxml2.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace clustersim::import {
namespace {

namespace fs = std::filesystem;
using namespace conf;

/// Slurm 23.11 changed these two defaults, and slurm.conf does not say which version reads it.
void note_defaults(const ConfFile& conf, const std::vector<Setting>& slurm, Findings& findings)
{
  const auto is_weight = [](const Setting& setting) {
    return setting.key.starts_with("PriorityWeight") && to_number(setting.value) != 0;
  };
  if (const auto weight = std::ranges::find_if(slurm, is_weight);
      weight != slurm.end() && conf.global.find("PriorityType") == nullptr)
    findings.assumed.add(*weight, "without PriorityType the weights count, as they do since Slurm 23.11");
  if (conf.global.find("SelectType") == nullptr)
    findings.assumed.add({"SelectType", "", conf.files.front()}, "not set, so jobs share nodes, as since Slurm 23.11");
}

// docs/power-validation.md derives both.
constexpr const char* typical_with_gpus = "30%";
constexpr const char* typical_without_gpus = "65%";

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
    Names types;
    for (const auto& [type, count] : kind.gpu_types)
      types.push_back(count == kind.gpus ? type : fmt::format("{}:{}", type, count));
    if (!types.empty())
      prop("gpu_types", fmt::format("{}", fmt::join(types, ",")));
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

/// The platform file, in SimGrid's XML.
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

/// Lines for the import's report, on what the platform file lacks and assumes about power.
std::string power_advice()
{
  return fmt::format(
      "slurm.conf has no power figures or network. Add them to platform.xml, or to a run as in\n"
      "--prop cpu_power=60W:280W --prop cpu_typical_power={0} (docs/platforms.md). A job of which nothing is known "
      "then\n"
      "draws what is typical of other machines: {0} of the way from idle to maximum, or {1} on nodes with GPUs.\n",
      typical_without_gpus, typical_with_gpus);
}

/// The last line of each file is a comment with a checksum of the rest, which tells whether it has been edited.
struct GeneratedFile {
  fs::path file;
  std::string_view opening;
  std::string_view closing;
  std::string body;

  std::string sealed(std::string_view text) const
  {
    return fmt::format("{}{} A new import replaces this file only while it is unchanged: {}{}\n", text, opening,
                       digest_of(text), closing);
  }

  bool is_intact() const
  {
    if (fs::file_size(file) > 2 * limits::platform_bytes)
      return false;
    const std::string old = (std::ostringstream() << std::ifstream(file).rdbuf()).str();
    return old == sealed(std::string_view(old).substr(0, old.rfind(opening)));
  }

  FileKind kind() const
  {
    return {.writer = "clustersim import",
            .looks_right = [](std::string_view head) { return head.find(" From slurm.conf") != head.npos; },
            .is_intact = [this] { return is_intact(); }};
  }
};

void check_readable(const GeneratedFile& platform, const GeneratedFile& site)
{
  Input xml(platform.file.string(), platform.body);
  const Platform nodes = platform::parse_platform(xml);
  const int memory = memfd_create("site", MFD_CLOEXEC); // The reader needs a file, and this one cannot be left behind.
  const std::string draft = fmt::format("/proc/self/fd/{}", memory);
  write_file(draft, site.body);
  try {
    read_site(draft, nodes);
  } catch (const InputError& error) {
    close(memory);
    const std::string_view message = error.what();
    throw InputError("the configuration gives no usable site: " +
                     std::string(message.substr(message.find(": ", draft.size()) + 2)));
  }
  close(memory);
}

std::string shortened(std::string_view text)
{
  const std::string quoted = quote(text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string describe(const Machine& machine)
{
  constexpr std::size_t most_rows = 50;
  std::string text = fmt::format("\nNodes: {}. {}, and memory is {}.\n", with_commas(machine.nodes),
                                 machine.shares_nodes ? "Jobs of one node share it" : "Jobs take whole nodes",
                                 machine.counts_memory ? "a resource" : "not counted");
  const auto add_row = [&](const auto&... cells) { text += fmt::format("  {:<13} {:>5} {:>4} {:>9}  {}\n", cells...); };
  add_row("Numbers", "Cores", "GPUs", "Memory", "Names");
  for (const auto& [kind, nodes, hosts] : std::span(machine.groups).first(std::min(most_rows, machine.groups.size())))
    add_row(nodes.to_string(), kind.cores, kind.gpus,
            kind.memory > 0 ? format_quantity(kind.memory, Dimension::size) : "-", shortened(hosts));
  if (machine.groups.size() > most_rows)
    text += "  platform.xml has the rest.\n";
  text += fmt::format("Partitions: {}.\n", with_commas(machine.partitions.size()));
  for (const auto& [line, nodes, is_exclusive, is_oversubscribed] : machine.partitions)
    text += fmt::format("  {:<13} {}: {}\n", shortened(line->head->value), count_of(nodes.size(), "node"),
                        shortened(machine.names_of(nodes)));
  return text;
}

std::string describe(const Accounting& accounting, std::size_t rules, const std::vector<Setting>& slurm)
{
  std::size_t users = 0;
  for (const auto& [name, account] : accounting.accounts)
    users += account.users.size();
  std::string text =
      fmt::format("QOS: {}. Accounts: {}. Associations of users: {}. Limits: {}.\n", with_commas(accounting.qos.size()),
                  with_commas(accounting.accounts.size()), with_commas(users), with_commas(rules));
  text += slurm.empty() ? "The slurm scheduler keeps its defaults.\n" : "For the slurm scheduler:\n";
  for (const Setting& setting : slurm)
    text += fmt::format("  {}={}\n", setting.key, shortened(setting.value));
  return text;
}

} // namespace

std::string import_slurm(const SlurmFiles& files, const fs::path& folder)
{
  Findings findings;
  const ConfFile conf(files.conf);
  const std::vector<Setting> slurm = review_keys(conf, findings);
  const Machine machine(conf, findings);
  note_defaults(conf, slurm, findings);
  Centre centre{conf, machine, slurm, accounting_of(conf, files, findings)};
  centre.rules = rules_of(machine, centre.accounting, findings);
  centre.preemption = preemption_of(conf, machine, centre.accounting, findings);
  if (!files.reservations.empty())
    centre.reservations = read_reservations(files.reservations, machine, findings);
  NodeEvents outages;
  if (!files.events.empty())
    outages = read_node_events(files.events, conf.global.word("ClusterName"), machine, findings);

  const GeneratedFile platform{folder / "platform.xml", "<!--", " -->", platform_text(machine)};
  const GeneratedFile site{
      folder / "site.json", "//", "",
      "// From slurm.conf. Dates are in the run's --timezone. See docs/site.md.\n" + site_text(centre, findings)};
  const GeneratedFile events{
      folder / "events.csv", "#", "",
      "# From slurm.conf and sacctmgr's events. Dates are in the run's --timezone. See docs/failures.md.\n" +
          outages.table};
  make_folder(folder);
  Output platform_output(platform.file, platform.kind());
  Output site_output(site.file, site.kind());
  check_readable(platform, site);
  platform_output.write(platform.sealed(valid_utf8(platform.body)));
  site_output.write(site.sealed(valid_utf8(site.body)));
  std::vector<Output*> outputs{&site_output, &platform_output};
  std::optional<Output> events_output;
  if (!files.events.empty()) {
    outputs.push_back(&events_output.emplace(events.file, events.kind()));
    events_output->write(events.sealed(valid_utf8(events.body)));
  }
  Output::publish_together(outputs);

  std::string text;
  for (const std::string& file : conf.files)
    text += "Read " + file + "\n";
  return text + describe(machine) + describe(centre.accounting, centre.rules.size(), slurm) +
         findings.assumed.text("Assumed, or left out on purpose:") +
         findings.lost.text("Not carried over, though it affects scheduling:") +
         findings.unknown.text("Keys that Slurm does not have:") +
         fmt::format(
             "\nSettings with no bearing on scheduling: {}.\n"
             "Wrote {} and {}. Run them with --site and --scheduler slurm.\n",
             with_commas(findings.inert), platform.file.string(), site.file.string()) +
         power_advice() + gpu_tracking_advice(conf, machine);
}

} // namespace clustersim::import
