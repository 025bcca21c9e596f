#include "platform/xml_topology.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim {
namespace {

using Lists = std::vector<std::vector<int>>;

/// "3,4;2" is {{3, 4}, {2}}.
Lists read_lists(const XmlValue& parameters)
{
  Lists lists;
  for (const XmlValue& list : parameters.split(';')) {
    lists.emplace_back();
    for (const XmlValue& number : list.split(','))
      lists.back().push_back(number.integer(1));
  }
  return lists;
}

void expect_form(const XmlValue& parameters, const Lists& lists, const std::vector<std::size_t>& sizes,
                 std::string_view form)
{
  if (!std::ranges::equal(lists, sizes, {}, std::ranges::size))
    parameters.fail(fmt::format("{} does not have the form '{}'", quote(parameters.text), form));
}

/// SimGrid makes as many hosts as the shape has places, whatever the radical says, so a mismatch is ambiguous.
void expect_nodes(const XmlValue& parameters, const std::vector<int>& factors, int nodes)
{
  double places = 1;
  for (const int factor : factors)
    places *= factor;
  if (places != nodes)
    parameters.fail(
        fmt::format("{} has places for {} nodes, but the radical names {}", quote(parameters.text), places, nodes));
}

} // namespace

std::optional<Dragonfly> read_topology(const XmlElement& element, const Cluster& cluster)
{
  static const std::vector<std::string> topologies{"FLAT", "TORUS", "FAT_TREE", "DRAGONFLY"};
  const auto named = element.find("topology");
  const std::string& topology = topologies[named ? named->choice(topologies) : 0];
  if (topology == "FLAT") {
    if (const auto unused = element.find("topo_parameters"); unused && !unused->text.empty())
      element.warn("topo_parameters is ignored, because the cluster's topology is FLAT");
    return std::nullopt;
  }

  const XmlValue parameters = element["topo_parameters"];
  const Lists lists = read_lists(parameters);
  if (topology == "TORUS") {
    expect_form(parameters, lists, {lists[0].size()}, "x,y,...");
    expect_nodes(parameters, lists[0], cluster.nodes);
    return std::nullopt;
  }
  if (topology == "FAT_TREE") {
    const std::size_t levels = lists[0][0];
    expect_form(parameters, lists, {1, levels, levels, levels}, "levels;children,...;parents,...;links,...");
    expect_nodes(parameters, lists[1], cluster.nodes);
    return std::nullopt;
  }
  expect_form(parameters, lists, {2, 2, 2, 1}, "groups,links;chassis,links;routers,links;nodes");
  for (const char* name : {"limiter_link", "bb_bw", "sharing_policy"})
    if (const auto given = element.find(name); given && lower_case(given->text) != "splitduplex")
      element.warn(
          fmt::format("{} is ignored on a Dragonfly, whose links all have their full rate in each direction", name));
  return Dragonfly{.groups = lists[0][0],
                   .links_per_group_pair = lists[0][1],
                   .chassis_per_group = lists[1][0],
                   .links_per_chassis_pair = lists[1][1],
                   .routers_per_chassis = lists[2][0],
                   .links_per_router_pair = lists[2][1],
                   .nodes_per_router = lists[3][0],
                   .local = cluster.link,
                   .global = cluster.link};
}

} // namespace clustersim
