#include "platform/xml_props.hpp"

#include "base/text.hpp"
#include "io/input.hpp"
#include "platform/dragonfly.hpp"
#include "platform/dragonfly_plus.hpp"
#include "platform/fat_tree.hpp"
#include "platform/host_props.hpp"
#include "platform/limits.hpp"
#include "platform/validate.hpp"
#include "platform/xml_congestion.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clustersim::platform {
namespace {

using Setter = void (*)(NetworkProps&, const XmlValue&);

const std::map<std::string_view, Setter> network_props{
    {"local_bw", [](auto& to, auto& prop) { to.local.bandwidth = prop.positive_quantity(Dimension::bandwidth); }},
    {"global_bw", [](auto& to, auto& prop) { to.global.bandwidth = prop.positive_quantity(Dimension::bandwidth); }},
    {"local_lat", [](auto& to, auto& prop) { to.local.latency = prop.quantity(Dimension::time); }},
    {"global_lat", [](auto& to, auto& prop) { to.global.latency = prop.quantity(Dimension::time); }},
    {"router_lat", [](auto& to, auto& prop) { to.router_latency = prop.quantity(Dimension::time); }},
    {"packet_size", [](auto& to, auto& prop) { to.packet_size = prop.positive_quantity(Dimension::size); }},
    {"vc_buffer", [](auto& to, auto& prop) { to.vc_buffer = prop.positive_quantity(Dimension::size); }},
    {"nics", [](auto& to, auto& prop) { to.nics = prop.integer(1); }},
    {"global_wiring", [](auto& to, auto& prop) { to.wiring = static_cast<GlobalWiring>(prop.choice(wiring_names)); }},
    {"nodes_per_group", [](auto& to, auto& prop) { to.nodes_per_group = prop.integer(1); }},
    {"routers_per_node", [](auto& to, auto& prop) { to.routers_per_node = prop.integer(1); }},
    {"leaf_pattern", [](auto& to, auto& prop) { to.leaf_pattern = prop; }},
};

/// The topologies that a network prop is for, if the cluster has none of them; otherwise empty.
std::string_view topologies_missed(std::string_view prop, const Cluster& cluster)
{
  if (prop == "global_wiring" || prop == "nodes_per_group" || prop == "routers_per_node")
    return cluster.dragonfly ? "" : R"("DRAGONFLY")";
  if (prop == "leaf_pattern")
    return graph_as<DragonflyPlus>(cluster) != nullptr ? "" : R"("DRAGONFLY_PLUS")";
  if (prop == "nics" || prop.starts_with("global_"))
    return has_own_routes(cluster) ? "" : R"("DRAGONFLY" or "DRAGONFLY_PLUS")";
  return has_graph(cluster) ? "" : R"("DRAGONFLY", "DRAGONFLY_PLUS" or "FAT_TREE")";
}

struct StorageProp {
  double Storage::* field;
  Dimension dimension;
};

const std::map<std::string_view, StorageProp> storage_props{
    {"storage_read_bw", {&Storage::read_bandwidth, Dimension::bandwidth}},
    {"storage_write_bw", {&Storage::write_bandwidth, Dimension::bandwidth}},
    {"node_io_bw", {&Storage::node_bandwidth, Dimension::bandwidth}},
    {"burst_buffer_size", {&Storage::burst_buffer_size, Dimension::size}},
    {"burst_buffer_bw", {&Storage::burst_buffer_bandwidth, Dimension::bandwidth}},
};

/// SimGrid's earlier names, and today's. Of two old names for one prop, the later comes first.
constexpr std::pair<std::string_view, std::string_view> renamed_props[]{
    {"watt_per_state", "wattage_per_state"}, {"power_per_state", "wattage_per_state"}, {"watt_off", "wattage_off"}};

bool is_known(std::string_view name)
{
  return std::ranges::find(known_props(), name) != known_props().end() ||
         std::ranges::any_of(renamed_props, [&](const auto& names) { return names.first == name; });
}

/// "a100" for all of a node's GPUs, or "a100:2,t4:2".
void read_gpu_types(const XmlValue& prop, Cluster& cluster)
{
  long long total = 0;
  for (const XmlValue& entry : prop.split(',')) {
    const std::vector<XmlValue> words = entry.split(':');
    const int count = words.size() > 1 ? words.back().integer(1) : cluster.gpus;
    cluster.gpu_types[lower_case(words.front().text)] += count;
    total += count;
  }
  if (total > cluster.gpus || total == 0)
    prop.fail(fmt::format("{} does not go with the {} of the prop 'gpus'; write 'a100', or 'a100:2,t4:2'",
                          quote(prop.text), count_of(cluster.gpus, "GPU")));
}

template <class Visit>
void for_each_prop(const XmlElement& element, const Visit& visit)
{
  element.for_each_child([&](const XmlElement& child) {
    if (child.tag() == "prop")
      visit(XmlValue{child.file, child.line(), child["id"].text, child["value"].text});
  });
}

} // namespace

const std::vector<std::string>& known_props()
{
  static const auto names = [] {
    const auto others = split_words(
        "role router gpus memory base_power cpu_power gpu_power switch_power cpu_cap_range gpu_cap_range "
        "cpu_typical_power gpu_typical_power "
        "wattage_per_state wattage_off sleep_pstates sleep_transition wake_transition switches conversion_loss pue "
        "congestion_control traffic_classes storage_targets features gpu_types weight leaf_switch");
    std::vector<std::string> all(others.begin(), others.end());
    for (const auto& [name, setter] : network_props)
      all.emplace_back(name);
    for (const auto& [name, prop] : storage_props)
      all.emplace_back(name);
    std::ranges::move(host_prop_names(), std::back_inserter(all));
    return all;
  }();
  return names;
}

NetworkProps read_network_props(const XmlElement& cluster, const Link& node_link)
{
  NetworkProps props{{.local = node_link, .global = node_link}};
  for_each_prop(cluster, [&](const XmlValue& prop) {
    if (const auto setter = network_props.find(prop.name); setter != network_props.end())
      setter->second(props, prop);
  });
  return props;
}

void PropReader::read(const XmlElement& element, Cluster& cluster)
{
  PropValues props;
  for_each_prop(element, [&](const XmlValue& prop) {
    const std::string& stored = cluster.props.emplace(prop.name, prop.text).first->second;
    if (stored != prop.text)
      fail_at(element.file->name(), prop.line,
              fmt::format("the prop {} is given as both {} and {}", quote(prop.name), quote(stored), quote(prop.text)));
    props.emplace(prop.name, prop);
    const bool is_of_network = network_props.contains(prop.name) || prop.name == "router";
    if (const std::string_view missed = is_of_network ? topologies_missed(prop.name, cluster) : ""; !missed.empty())
      element.file->warn(prop.line,
                         {"input-ignored", "the prop {what:'} is ignored outside a cluster with topology={topologies}",
                          prop.name, missed});
    else if (prop.name == "router")
      cluster.router = trim(prop.text);
    else if (const auto storage = storage_props.find(prop.name); storage != storage_props.end())
      set_shared(prop, storage_.*storage->second.field, prop.positive_quantity(storage->second.dimension),
                 "all nodes share one storage");
    else if (prop.name == "storage_targets")
      set_targets(prop);
    else if (prop.name == "conversion_loss")
      set_shared(prop, conversion_loss_, read_conversion_loss(prop), "it holds for the whole machine");
    else if (prop.name == "pue")
      set_shared(prop, pue_, read_pue(prop), "it holds for the whole machine");
    else if (prop.name == "congestion_control" || prop.name == "traffic_classes")
      read_congestion_prop(prop, *element.file, cluster);
    else if (prop.name == "gpus")
      cluster.gpus = prop.integer(0);
    else if (prop.name == "memory")
      cluster.memory = prop.positive_quantity(Dimension::size);
    else if (prop.name == "features")
      std::ranges::copy(split_words(prop.text, ", "), std::back_inserter(cluster.features));
    else if (prop.name == "weight")
      cluster.weight = prop.integer(0);
    else if (prop.name == "leaf_switch" && has_graph(cluster))
      element.file->warn(prop.line,
                         {"input-ignored", "the prop {what:'} is ignored on a cluster with routers", prop.name});
    else if (prop.name == "leaf_switch")
      cluster.leaf_switch = trim(prop.text);
    else if (!is_known(prop.name))
      warn_if_near_miss(prop, *element.file);
  });
  for (const auto& [old_name, name] : renamed_props)
    if (const auto old = props.find(old_name); old != props.end())
      props.emplace(name, old->second);
  if (const auto types = props.find("gpu_types"); types != props.end())
    read_gpu_types(types->second, cluster);
  read_power(element, props, cluster);
  cluster.host = read_host_model(props);
}

void PropReader::set_shared(const XmlValue& prop, double& figure, double value, std::string_view reason)
{
  const auto [entry, is_new] = shared_given_.try_emplace(prop.name, prop);
  // 7% and 0.07 may differ in their last bit.
  if (!is_new && std::abs(value - figure) > 1e-15 * figure)
    prop.fail(fmt::format("{} differs from {} on line {}; {}, so give one value", quote(prop.text),
                          quote(entry->second.text), entry->second.line, reason));
  figure = value;
}

void PropReader::set_targets(const XmlValue& prop)
{
  NodeSet targets;
  try {
    targets = NodeSet::parse(prop.text);
  } catch (const InputError&) { // NOLINT(bugprone-empty-catch): the message below also fits an empty list.
  }
  if (targets.empty())
    prop.fail(quote(prop.text) + " is not a list of node numbers from 0, such as '0 8 16-17'");
  const auto [entry, is_new] = shared_given_.try_emplace(prop.name, prop);
  if (!is_new && targets != targets_)
    prop.fail(fmt::format("{} differs from {} on line {}; all nodes share one storage, so give one value",
                          quote(prop.text), quote(entry->second.text), entry->second.line));
  targets_ = std::move(targets);
}

Storage PropReader::storage(int nodes) const
{
  const auto check = [&](std::string_view prop, const auto& call) {
    try {
      call();
    } catch (const InputError& error) {
      const XmlValue& given = shared_given_.at(prop);
      fail_at(given.file->name(), given.line, error.what());
    }
  };
  // Each rate was checked when it was read, which leaves half a burst buffer.
  check(storage_.burst_buffer_size > 0 ? "burst_buffer_size" : "burst_buffer_bw", [&] { validate(storage_); });
  check("storage_targets", [&] { validate_targets(targets_, nodes); });
  Storage storage = storage_;
  storage.targets = targets_.nodes();
  return storage;
}

void PropReader::check_zone(const XmlElement& zone)
{
  for_each_prop(zone, [&](const XmlValue& prop) {
    if (is_known(prop.name))
      zone.file->warn(prop.line, {"input-ignored",
                                  "the prop {what:'} is ignored on a zone; put it on a cluster or host", prop.name});
  });
}

void PropReader::warn_if_near_miss(const XmlValue& prop, XmlFile& file)
{
  const auto [entry, is_new] = near_misses_.try_emplace(prop.name);
  if (near_misses_.size() > limits::prop_names)
    fail_at(file.name(), prop.line, "the file is past the limit of " + count_of(limits::prop_names, "prop name"));
  if (const auto nearest = is_new ? nearest_name(prop.name, known_props()) : std::nullopt)
    entry->second = {"no-effect", "the prop {setting:'} has no effect; did you mean {nearest:'}?", prop.name, *nearest};
  if (!entry->second.empty())
    file.warn(prop.line, entry->second);
}

} // namespace clustersim::platform
