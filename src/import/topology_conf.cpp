#include "import/topology_conf.hpp"

#include "io/input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace clustersim::import::conf {
namespace {

using Switches = std::map<std::string, const Record*>;

Switches switches_of(const ConfFile& topology, Findings& findings)
{
  Switches switches;
  for (const Record& line : topology.lines) {
    if (line.find("BlockSizes") != nullptr) {
      findings.lost.add(*line.find("BlockSizes"), "no job waits until it fits into whole blocks");
      continue;
    }
    const Setting* name = line.find(line.find("SwitchName") != nullptr ? "SwitchName" : "BlockName");
    if (name == nullptr || name->value.empty())
      throw InputError(line.head->place + ": the line has no SwitchName or BlockName");
    if (line.find("SwitchName") != nullptr && (line.find("Nodes") != nullptr) == (line.find("Switches") != nullptr))
      throw InputError(name->place + ": the switch " + quote(name->value) + " needs either Nodes or Switches");
    if (const auto [first, is_new] = switches.emplace(name->value, &line); !is_new)
      throw InputError(
          fmt::format("{}: {} is already defined at {}", name->place, quote(name->value), first->second->head->place));
  }
  if (switches.empty())
    fail_at(topology.files.front(), 0, "the file has no SwitchName or BlockName line");
  return switches;
}

/// Checks the switches above the leaves, and notes what is lost with them.
void review_levels(const Switches& switches, Findings& findings)
{
  std::set<std::string> below;
  std::set<std::set<std::string>> child_sets; ///< Spines with the same children are one level.
  const Record* upper = nullptr;
  for (const auto& [name, line] : switches) {
    const Setting* list = line->find("Switches");
    if (list == nullptr)
      continue;
    const Names children = parsed(*list, expand_hosts);
    for (const std::string& child : children)
      if (!switches.contains(child)) {
        Names known;
        for (const auto& [other, unused] : switches)
          known.push_back(other);
        throw InputError(list->place + ": Switches: " + unknown_name("switch", child, known));
      }
    below.insert(children.begin(), children.end());
    child_sets.emplace(children.begin(), children.end());
    upper = line;
  }
  if (child_sets.size() > 1)
    findings.lost.add(*upper->head, "of the switches only the leaves count, and a job may span any of them");
  for (const auto& [name, line] : switches)
    if (switches.size() > 1 && line->find("SwitchName") != nullptr && line->find("Nodes") != nullptr &&
        !below.contains(name))
      findings.lost.add(*line->head, "a job may span this leaf and others, though no switch joins them");
}

/// Returns the file to read, or nothing.
std::filesystem::path topology_file(const ConfFile& conf, const std::filesystem::path& given, Findings& findings)
{
  const Setting* plugin = conf.global.find("TopologyPlugin");
  const std::string name = conf.global.word("TopologyPlugin");
  const bool needs_file = name.ends_with("tree") || name.ends_with("block");
  std::filesystem::path file = given.empty() ? conf.beside("topology.conf") : given;
  if (const auto newer = conf.beside("topology.yaml"); given.empty() && !newer.empty()) {
    findings.lost.add({"Topology", "topology.yaml", newer.string()}, "this file is not read, so no node has a switch");
    return {};
  }
  if (needs_file && file.empty())
    findings.lost.add(*plugin, "the switches are not known without topology.conf beside slurm.conf, or --topology");
  if (needs_file)
    return file;
  if (!name.empty() && !name.ends_with("none") && !name.ends_with("default") && !name.ends_with("flat"))
    findings.lost.add(*plugin, "of the topologies, only topology/tree and topology/block are carried over");
  if (!file.empty())
    findings.assumed.add(plugin != nullptr ? *plugin : Setting{"TopologyPlugin", "", conf.files.front()},
                         given.empty() ? "topology.conf is left out, as in Slurm; --topology reads it all the same"
                                       : "the file of --topology counts, though Slurm would not read it");
  return given;
}

} // namespace

LeafSwitches read_topology(const ConfFile& conf, const std::filesystem::path& given, const Hosts& hosts,
                           Findings& findings)
{
  const std::filesystem::path file = topology_file(conf, given, findings);
  if (file.empty())
    return {};
  const ConfFile topology(file, "SwitchName Switches Nodes LinkSpeed BlockName BlockSizes");
  review_levels(switches_of(topology, findings), findings);
  LeafSwitches leaves{{}, topology.files};
  for (const Record& line : topology.lines) {
    const Setting* name = line.find(line.find("SwitchName") != nullptr ? "SwitchName" : "BlockName");
    bool overlaps = false;
    for (const int position : hosts.known(name != nullptr ? line.find("Nodes") : nullptr, findings))
      overlaps |= leaves.by_host.emplace(position, name->value).first->second != name->value;
    if (overlaps)
      findings.assumed.add(*name, "a node that hangs on several leaves keeps the first");
  }
  return leaves;
}

} // namespace clustersim::import::conf
