#include "engine/simgrid/fabric.hpp"

#include "base/text.hpp"
#include "engine/simgrid/rehearsal.hpp"
#include "engine/simgrid/zones.hpp"
#include "platform/limits.hpp"
#include "platform/xml_reader.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>

#include <algorithm>
#include <cstring>

namespace clustersim {
namespace {

namespace s4u = simgrid::s4u;

[[noreturn]] void refuse(const Platform& platform, std::string_view reason)
{
  throw InputError(
      fmt::format("contention in the network cannot be modelled on {}, which {}; --network ideal runs the "
                  "applications without it",
                  quote(platform.name), reason));
}

std::vector<s4u::Host*> build_one_switch(const Platform& platform)
{
  if (std::ranges::any_of(platform.clusters, [](const Cluster& cluster) { return cluster.link.bandwidth <= 0; }))
    refuse(platform, "has nodes without a link");
  s4u::NetZone* zone = s4u::create_star_zone("switch");
  std::vector<s4u::Host*> hosts;
  for (const Cluster& cluster : platform.clusters)
    for (int node = 0; node < cluster.nodes; ++node) {
      const std::string name = std::to_string(hosts.size());
      hosts.push_back(zone->create_host(name, 1));
      const s4u::Link* link =
          zone->create_split_duplex_link(name, cluster.link.bandwidth)->set_latency(cluster.link.latency);
      zone->add_route(hosts.back()->get_netpoint(), nullptr, nullptr, nullptr,
                      {{link, s4u::LinkInRoute::Direction::UP}});
    }
  zone->seal();
  return hosts;
}

bool same_network(const Cluster& one, const Cluster& other)
{
  return one.nodes == other.nodes && one.link.bandwidth == other.link.bandwidth &&
         one.link.latency == other.link.latency && one.dragonfly.has_value() == other.dragonfly.has_value();
}

/// Some mistakes, such as missing coordinates, abort only when a route is asked for.
void try_routes(const std::vector<s4u::Host*>& hosts)
{
  for (std::size_t host = 1; host < hosts.size(); ++host)
    for (const auto& [from, to] : {std::pair(host - 1, host), std::pair(host, host - 1)})
      try {
        std::vector<s4u::Link*> links;
        Seconds latency = 0;
        hosts[from]->route_to(hosts[to], links, &latency);
      } catch (const std::exception&) {
        continue; // A missing route matters only if a job needs it.
      }
}

std::vector<s4u::Host*> build_from_xml(const Platform& platform)
{
  std::vector<s4u::Host*> hosts;
  visit_platform(platform.name, platform.xml, [&](const XmlElement& root, const Platform& written) {
    if (!std::ranges::equal(platform.clusters, written.clusters, same_network))
      throw InputError("the nodes or links of " + quote(platform.name) +
                       " no longer match its XML; clear Platform::xml to connect them all to one switch");
    rehearse([&] { try_routes(build_zones(root, written.clusters)); },
             "SimGrid cannot build the network of " + quote(platform.name) + ": ");
    hosts = build_zones(root, written.clusters);
  });
  return hosts;
}

} // namespace

SimGridFabric::SimGridFabric(const Platform& platform) : name_(platform.name), nodes_(platform.node_count())
{
  if (std::ranges::any_of(platform.clusters, [](const Cluster& cluster) { return cluster.dragonfly.has_value(); }))
    refuse(platform, "has other compute nodes beside a Dragonfly");
  if (nodes_ > limits::simgrid_hosts)
    refuse(platform, "is no Dragonfly and is past the limit of " + count_of(limits::simgrid_hosts, "node"));
  hosts_ = platform.xml.empty() ? build_one_switch(platform) : build_from_xml(platform);
  // The names of a fat tree's links hold a count that goes on from run to run, so compare numbers by value.
  std::vector<s4u::Link*> links = s4u::Engine::get_instance()->get_all_links();
  std::ranges::sort(links, [](const s4u::Link* one, const s4u::Link* other) {
    return strverscmp(one->get_cname(), other->get_cname()) < 0;
  });
  for (const s4u::Link* link : links)
    if (link->get_name() != "__loopback__") {
      wire_of_.emplace(link, wires_.size());
      wires_.push_back({link->get_bandwidth(), link->get_sharing_policy() != s4u::Link::SharingPolicy::FATPIPE});
    }
}

Seconds SimGridFabric::route(int from, int to, std::vector<int>& crossed)
{
  Seconds latency = 0;
  bool found = false;
  links_.clear();
  try {
    hosts_[from]->route_to(hosts_[to], links_, &latency);
    found = !links_.empty() || (is_placed_by_coordinates(*hosts_[from]) && is_placed_by_coordinates(*hosts_[to]));
  } catch (const std::exception&) {
    found = false;
  }
  if (!found)
    throw InputError(fmt::format("{} has no route from {} to {}; add one, or use --network ideal", quote(name_),
                                 quote(hosts_[from]->get_name()), quote(hosts_[to]->get_name())));
  crossed.clear();
  for (const s4u::Link* link : links_)
    if (const auto wire = wire_of_.find(link); wire != wire_of_.end())
      crossed.push_back(wire->second);
  return latency;
}

} // namespace clustersim
