#include "import/report.hpp"

#include "base/quantity.hpp"
#include "import/platform_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace clustersim::import::conf {
namespace {

std::string shortened(std::string_view text)
{
  const std::string quoted = quote(text);
  return quoted.substr(1, quoted.size() - 2);
}

/// As in " (GPUs a100; weight 10)", or nothing.
std::string traits_of(const Machine::Kind& kind)
{
  Names traits;
  if (!kind.gpu_types.empty())
    traits.push_back("GPUs " + shortened(gpu_types_text(kind)));
  if (!kind.features.empty())
    traits.push_back("features " + shortened(fmt::format("{}", fmt::join(kind.features, ","))));
  if (kind.weight != 1)
    traits.push_back(fmt::format("weight {}", kind.weight));
  if (!kind.leaf_switch.empty())
    traits.push_back("switch " + shortened(kind.leaf_switch));
  return traits.empty() ? "" : fmt::format(" ({})", fmt::join(traits, "; "));
}

std::string describe_machine(const Machine& machine)
{
  constexpr std::size_t most_rows = 50;
  std::string text = fmt::format("\nNodes: {}. {}, and memory is {}.\n", with_commas(machine.nodes),
                                 machine.shares_nodes ? "Jobs share them" : "Jobs take whole nodes",
                                 machine.counts_memory ? "a resource" : "not counted");
  const auto add_row = [&](const auto&... cells) { text += fmt::format("  {:<13} {:>5} {:>4} {:>9}  {}\n", cells...); };
  add_row("Numbers", "Cores", "GPUs", "Memory", "Names");
  for (const auto& [kind, nodes, hosts] : std::span(machine.groups).first(std::min(most_rows, machine.groups.size())))
    add_row(nodes.to_string(), kind.cores, kind.gpus,
            kind.memory > 0 ? format_quantity(kind.memory, Dimension::size) : "-", shortened(hosts) + traits_of(kind));
  if (machine.groups.size() > most_rows)
    text += "  platform.xml has the rest.\n";
  text += fmt::format("Partitions: {}.\n", with_commas(machine.partitions.size()));
  for (const Machine::Queue& queue : machine.partitions)
    text += fmt::format("  {:<13} {}: {}\n", shortened(queue.line->head->value), count_of(queue.nodes.size(), "node"),
                        shortened(machine.names_of(queue.nodes)));
  return text;
}

std::string describe_preemption(const Preemption& preemption)
{
  const bool is_by_qos = preemption.partitions.empty();
  std::string text;
  for (const auto& [name, terms] : is_by_qos ? preemption.victims : preemption.partitions)
    text += fmt::format("  {:<13} {}{}\n", shortened(name), preempt_mode_names[static_cast<int>(terms.mode)],
                        terms.grace_time > 0 ? ", after " + format_number(terms.grace_time) + " s" : "");
  return text.empty() ? ""
                      : (is_by_qos ? "QOS that others pre-empt:\n" : "Partitions that higher tiers pre-empt:\n") + text;
}

std::string describe_policy(const Centre& centre, const ImportedFiles& files)
{
  const Accounting& accounting = centre.accounting;
  std::size_t users = 0;
  for (const auto& [name, account] : accounting.accounts)
    users += account.users.size();
  std::string text = fmt::format(
      "QOS: {}. Accounts: {}. Associations of users: {}. Limits: {}. Reservations: {}. Outages: {}.\n",
      with_commas(accounting.qos.size()), with_commas(accounting.accounts.size()), with_commas(users),
      with_commas(centre.rules.size()), with_commas(centre.reservations.size()), with_commas(files.outages));
  text += describe_preemption(centre.preemption);
  text += centre.slurm.empty() ? "The slurm scheduler keeps its defaults.\n" : "For the slurm scheduler:\n";
  for (const Setting& setting : centre.slurm)
    text += fmt::format("  {}={}\n", setting.key, shortened(setting.value));
  return text;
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

std::string shell_word(const std::filesystem::path& file)
{
  std::string name = file.string();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._+-").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::ranges::all_of(name, is_plain))
    return name;
  std::string word = "'";
  for (const char letter : name)
    word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

std::string run_advice(const Centre& centre, const ImportedFiles& files)
{
  const bool has_switches = std::ranges::any_of(
      centre.machine.groups, [](const Machine::Group& group) { return !group.kind.leaf_switch.empty(); });
  std::string text = fmt::format("\nWrote {}{} {}{}.\n", files.platform.string(), files.events.empty() ? " and" : ",",
                                 files.site.string(), files.events.empty() ? "" : " and " + files.events.string());
  text +=
      has_switches
          ? "Slurm puts a job on as few leaf switches as it can; --placement fewest-groups is nearest to that.\n"
          : "Slurm puts a job on the run of free nodes that fits it best; --placement contiguous is nearest to that.\n";
  if (files.outages > 0 || !centre.reservations.empty())
    text += "Dates are as Slurm printed them. Unless that was in UTC, add --timezone with the zone of all exports.\n";
  return text + fmt::format(
                    "To replay jobs.txt, an export of sacct (docs/what-if.md):\n"
                    "  clustersim run {} jobs.txt --site {} --scheduler slurm{} --placement {} --out replay\n",
                    shell_word(files.platform), shell_word(files.site),
                    files.outages > 0 ? " --events " + shell_word(files.events) : "",
                    has_switches ? "fewest-groups" : "contiguous");
}

} // namespace

std::string report_text(const Centre& centre, const ImportedFiles& files, const Findings& findings)
{
  std::string text;
  for (const std::string& file : files.read)
    text += "Read " + file + "\n";
  return text + describe_machine(centre.machine) + describe_policy(centre, files) +
         findings.assumed.text("Assumed, or left out on purpose:") +
         findings.lost.text("Not carried over, though it affects scheduling:") +
         findings.unknown.text("Keys that Slurm does not have:") +
         fmt::format("\nSettings with no bearing on scheduling: {}.\n", with_commas(findings.inert)) + power_advice() +
         gpu_tracking_advice(centre.conf, centre.machine) + run_advice(centre, files);
}

} // namespace clustersim::import::conf
