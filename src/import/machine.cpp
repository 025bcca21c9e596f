#include "import/machine.hpp"

#include "import/gres_conf.hpp"
#include "import/topology_conf.hpp"
#include "io/input.hpp"
#include "io/node_names.hpp"
#include "io/slurm_values.hpp"
#include "platform/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>

namespace clustersim::import::conf {
namespace {

int devices(const Record& line, double count, std::string_view what)
{
  if (!(count >= 0 && count <= limits::devices_per_node))
    throw InputError(fmt::format("{}: {} {} on a node; the limit is {}", line.head->place, count, what,
                                 with_commas(limits::devices_per_node)));
  return static_cast<int>(count);
}

/// Slurm's CPUs, which sacct counts too: threads, unless CPUs is the number of cores or of sockets.
int cpus_of(const Record& line, Findings& findings)
{
  const auto count = [&](const char* key) { return std::max(1, devices(line, line.number(key, 1), key)) * 1.0; };
  const Setting* given = line.find(line.find("CPUs") != nullptr ? "CPUs" : "Procs");
  const double per_socket = count("CoresPerSocket") * count("ThreadsPerCore");
  double cpus = given != nullptr ? count(given->key.c_str()) : 0;
  double sockets = count("Boards") * count("SocketsPerBoard");
  if (line.find("SocketsPerBoard") == nullptr && line.find("Sockets") != nullptr)
    sockets = count("Sockets");
  else if (line.find("SocketsPerBoard") == nullptr && cpus > 0 && std::fmod(cpus, per_socket) == 0)
    sockets = cpus / per_socket;
  const double cores = sockets * count("CoresPerSocket");
  if (cpus != sockets && cpus != cores && cpus != sockets * per_socket) {
    cpus = sockets * per_socket;
    if (given != nullptr)
      findings.assumed.add(*given, "this fits neither sockets, cores nor threads, so the threads count, as in Slurm");
  }
  const int threads = std::max(1, devices(line, cpus, "CPUs") / static_cast<int>(std::min(cores, cpus)));
  double reserved = line.number("CoreSpecCount", 0);
  reserved = reserved >= cores ? 1 : reserved;
  if (const Setting* list = line.find("CpuSpecList")) { // A listed thread takes its whole core.
    NodeSet whole;
    const NodeSet listed = parsed(*list, NodeSet::parse);
    for (const auto& [first, last] : listed.ranges())
      whole.add(NodeSet::range(first / threads, last / threads));
    reserved = whole.size();
  }
  return static_cast<int>(std::max(1.0, cpus - reserved * threads));
}

/// Each item of Gres is NAME[:TYPE][:no_consume][:COUNT], and may end with its sockets, as in (S:0,1).
int gpus_of(const Record& line, std::map<std::string, int>& types, Findings& findings)
{
  const Setting* gres = line.find("Gres");
  std::string list;
  bool is_in_brackets = false;
  for (const char letter : line.word("Gres")) {
    if (!is_in_brackets && letter != '(')
      list += letter;
    is_in_brackets = letter == '(' || (is_in_brackets && letter != ')');
  }
  double gpus = 0;
  for (const std::string& item : items_of(list)) {
    std::vector<std::string_view> parts = split(item, ':');
    if (std::erase(parts, "no_consume") > 0 || parts.front() != "gpu") {
      findings.lost.add(*gres, "of the generic resources, only consumable GPUs are counted");
      continue;
    }
    const bool has_count = parts.size() > 2 || slurm::to_scaled(parts.back());
    const double count = has_count ? parsed({gres->key, std::string(parts.back()), gres->place}, parse_count) : 1;
    gpus = devices(line, gpus + count, "GPUs");
    if (parts.size() > (has_count ? 2 : 1) && count > 0)
      types[std::string(parts[1])] += static_cast<int>(count);
  }
  return static_cast<int>(gpus);
}

Bytes memory_of(const Record& line)
{
  const double all = line.number("RealMemory", 1);
  const double reserved = line.number("MemSpecLimit", 0);
  return all == never ? 0 : (reserved < all ? all - reserved : all) * slurm::mebibyte;
}

Machine::Kind kind_of(const Record& line, bool counts_memory, Findings& findings)
{
  Machine::Kind kind{.cores = cpus_of(line, findings), .memory = counts_memory ? memory_of(line) : 0};
  kind.gpus = gpus_of(line, kind.gpu_types, findings);
  if (const Setting* list = line.find(line.find("Features") != nullptr ? "Features" : "Feature"))
    for (const std::string_view feature : split_words(list->value, ", "))
      kind.features.emplace_back(feature);
  kind.weight = static_cast<int>(std::min<double>(line.number("Weight", 1), INT_MAX));
  return kind;
}

bool is_down(const Setting& state)
{
  return parsed(state, [](std::string_view text) {
    const std::size_t choice = parse_choice(
        text.substr(0, text.find('+')), {"DOWN", "DRAIN", "DRAINED", "FAIL", "FAILING", "FUTURE", "EXTERNAL", "UNKNOWN",
                                         "CLOUD", "IDLE", "ALLOCATED", "MIXED", "BUSY"});
    return choice < 7 || lower_case(text).find("+drain") != std::string::npos;
  });
}

Machine::Queue queue_of(const Record& line, const NodeSet& nodes, Findings& findings)
{
  const Setting* sharing = line.find(line.find("OverSubscribe") != nullptr ? "OverSubscribe" : "Shared");
  const std::string mode = sharing != nullptr ? lower_case(sharing->value) : "no";
  if (sharing != nullptr)
    parsed(*sharing, [](std::string_view text) {
      return parse_choice(text.substr(0, text.find(':')), {"NO", "YES", "FORCE", "EXCLUSIVE"});
    });
  const bool is_oversubscribed = mode != "no" && mode != "exclusive" && mode != "force:1";
  if (is_oversubscribed)
    findings.lost.add(*sharing, "no core runs two jobs at once");
  const std::string level = line.word("Exclusive");
  return {&line, nodes, level == "node" || level == "topo" || (mode == "exclusive" && !level.starts_with("no")),
          is_oversubscribed};
}

void choose_resources(const ConfFile& conf, Machine& machine, Findings& findings)
{
  const std::string type = conf.global.word("SelectType");
  const std::string parameters = conf.global.word("SelectTypeParameters");
  const auto has = [&](std::string_view word) { return parameters.find(word) != std::string::npos; };
  if (const Setting* setting = conf.global.find("SelectType"))
    parsed(*setting, [](std::string_view text) {
      return parse_choice(text.substr(text.find('/') + 1),
                          {"cons_tres", "cons_res", "linear", "cray_aries", "cray", "serial"});
    });
  // Where the default is select/linear, every record asks for all CPUs of its nodes, so sharing changes nothing.
  machine.shares_nodes = !type.ends_with("linear") && (type.find("cray") == std::string::npos || has("other_cons"));
  const bool names_unit = has("cr_cpu") || has("cr_core,") || parameters.ends_with("cr_core") || has("cr_socket");
  const auto has_memory = [](const Record& line) { return line.find("RealMemory") != nullptr; };
  const bool all_have_memory = std::ranges::all_of(conf.records.at(Section::node), has_memory);
  machine.counts_memory = has("_memory") || (machine.shares_nodes && !names_unit && (!type.empty() || all_have_memory));
  if (has("cr_lln"))
    findings.lost.add(*conf.global.find("SelectTypeParameters"), "jobs are packed, not sent to the least loaded node");
  if (has("cr_memory") && machine.shares_nodes)
    findings.lost.add(*conf.global.find("SelectTypeParameters"), "cores are counted as well as memory");
}

} // namespace

Machine::Machine(const ConfFile& conf, const SlurmFiles& files, Findings& findings) : hosts_(conf)
{
  choose_resources(conf, *this, findings);
  const std::vector<Record>& lines = conf.records.at(Section::node);
  std::vector<Kind> kinds;
  std::vector<bool> is_line_down;
  for (const Record& line : lines) {
    kinds.push_back(kind_of(line, counts_memory, findings));
    if (counts_memory && line.find("RealMemory") == nullptr)
      findings.assumed.add(*line.head, "without RealMemory a node has 1 MiB, as in Slurm");
    const Setting* state = line.find("State");
    is_line_down.push_back(state != nullptr && is_down(*state));
    if (is_line_down.back())
      findings.assumed.add(*line.head, "left out of the platform, being " + line.word("State"));
    else if (line.word("State") == "cloud")
      findings.lost.add(*state, "these nodes are always up");
  }

  const std::vector<Record>& queues = conf.records.at(Section::partition);
  if (queues.size() > most_policies)
    fail_at(conf.files.front(), 0, "more than the limit of " + count_of(most_policies, "partition"));
  std::vector<NodeSet> members;
  NodeSet used;
  std::map<std::string, std::string> places;
  for (const Record& queue : queues) {
    if (const auto [first, is_new] = places.emplace(queue.head->value, queue.head->place); !is_new)
      throw InputError(fmt::format("{}: the partition {} is already defined at {}", queue.head->place,
                                   quote(first->first), first->second));
    used.add(members.emplace_back(hosts_.named(queue.find("Nodes"))));
  }
  NodeSet unused = NodeSet::range(0, static_cast<int>(hosts_.all.size()) - 1);
  unused.remove(used);
  if (!unused.empty())
    findings.assumed.add(
        {"NodeName", hosts_.names(unused), lines[hosts_.all[unused.ranges()[0].first].line].head->place},
        count_of(unused.size(), "node") + " in no partition left out of the platform");
  for (const Record& line : conf.records.at(Section::down_nodes))
    if (line.find("State") == nullptr || is_down(*line.find("State"))) {
      used.remove(hosts_.named(line.head));
      findings.assumed.add(*line.head, "left out of the platform");
    }

  positions_ = used.nodes();
  std::erase_if(positions_, [&](int position) { return is_line_down[hosts_.all[position].line]; });
  nodes = static_cast<int>(positions_.size());
  if (nodes == 0)
    fail_at(conf.files.front(), 0, "no node takes jobs: each is down, or in the Nodes of no PartitionName line");

  form_groups(conf, files, kinds, findings);

  for (std::size_t queue = 0; queue < queues.size(); ++queue) {
    NodeSet numbers;
    for (const NodeSet::Range& range : members[queue].ranges()) {
      const auto first = std::ranges::lower_bound(positions_, range.first) - positions_.begin();
      const auto end = std::ranges::upper_bound(positions_, range.last) - positions_.begin();
      if (first < end)
        numbers.add(NodeSet::range(first, end - 1));
    }
    if (numbers.empty())
      findings.assumed.add(*queues[queue].head, "left out, since it has no node that takes jobs");
    else
      partitions.push_back(queue_of(queues[queue], numbers, findings));
  }
  shares_nodes = shares_nodes && !std::ranges::all_of(partitions, &Queue::is_exclusive);
}

void Machine::form_groups(const ConfFile& conf, const SlurmFiles& files, const std::vector<Kind>& kinds,
                          Findings& findings)
{
  const GresConf gres(files.gres.empty() ? conf.beside("gres.conf") : files.gres, hosts_, findings);
  const LeafSwitches leaves = read_topology(conf, files.topology, hosts_, findings);
  side_files = gres.files;
  side_files.insert(side_files.end(), leaves.files.begin(), leaves.files.end());

  std::vector<int> unswitched;
  std::string_view last_stem;
  for (int number = 0; number < nodes; ++number) {
    const int position = positions_[number];
    Kind kind = kinds[hosts_.all[position].line];
    kind.gpu_types = gres.types_of(position, kind.gpus, kind.gpu_types, findings);
    if (leaves.by_host.contains(position))
      kind.leaf_switch = leaves.by_host.at(position);
    else if (!leaves.files.empty())
      unswitched.push_back(position);
    // A new group at each new stem, as from cpu12 to fat1, keeps the table of numbers and names easy to read.
    const std::string_view name = hosts_.all[position].name;
    const std::string_view stem = name.substr(0, name.find_first_of("0123456789"));
    if (groups.empty() || stem != last_stem || kind != groups.back().kind)
      groups.push_back({std::move(kind), {}, {}});
    groups.back().nodes.add(NodeSet::range(number, number));
    last_stem = stem;
  }
  for (Group& group : groups) {
    const auto first = positions_.begin() + group.nodes.ranges().front().first;
    group.hosts = hosts_.names(NodeSet::of({first, first + group.nodes.size()}));
  }
  if (!unswitched.empty())
    findings.assumed.add({"Nodes", hosts_.names(NodeSet::of(unswitched)), leaves.files.front()},
                         "these hang on no switch, so each run of like nodes counts as a group of its own");
}

Machine::Selection Machine::select(const Setting& list) const
{
  const Names names = parsed(list, expand_hosts);
  std::vector<int> numbers;
  std::vector<std::string_view> left_out;
  std::vector<std::string_view> unknown;
  for (const std::string& name : names) {
    const auto position = hosts_.find(name);
    const auto found = std::ranges::lower_bound(positions_, position.value_or(0));
    if (!position)
      unknown.emplace_back(name);
    else if (found == positions_.end() || *found != *position)
      left_out.emplace_back(name);
    else
      numbers.push_back(static_cast<int>(found - positions_.begin()));
  }
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return {NodeSet::of(numbers), fold_hosts(left_out), fold_hosts(unknown)};
}

std::string Machine::names_of(const NodeSet& numbers) const
{
  std::vector<int> positions = numbers.nodes();
  for (int& number : positions)
    number = positions_[number];
  const std::string names = hosts_.names(NodeSet::of(positions));
  return NodeNames::are_numbers(names) ? numbers.to_string() : names; // A name such as 7 would be read as a number.
}

std::string Machine::all_names() const
{
  return hosts_.names(NodeSet::range(0, static_cast<int>(hosts_.all.size()) - 1));
}

} // namespace clustersim::import::conf
