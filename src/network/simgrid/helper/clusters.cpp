#include "network/simgrid/helper/clusters.hpp"
#include "base/limits.hpp"

#include "base/text.hpp"
#include "kernel/simgrid_releases.hpp"
#include "platform/limits.hpp"
#include "platform/names.hpp"

#include <fmt/core.h>

#include <numeric>

namespace clustersim::network {
namespace {

double quantity_or_zero(const platform::XmlElement& element, const char* attribute, Dimension dimension)
{
  const auto value = given(element, attribute);
  return value ? value->quantity(dimension) : 0;
}

template <class Number>
std::vector<Number> numbers_in(const platform::XmlValue& list)
{
  std::vector<Number> numbers;
  for (const platform::XmlValue& number : list.split(','))
    numbers.push_back(number.integer(1));
  return numbers;
}

/// What a `<cluster>` or `<cabinet>` says of each host. Routes may refer to hosts, links and routers by name, so these
/// get the names that SimGrid's own loader gives them.
struct Members {
  explicit Members(const platform::XmlElement& cluster)
      : element(cluster),
        id(cluster["id"].text),
        bandwidth(cluster["bw"].quantity(Dimension::bandwidth)),
        latency(cluster["lat"].quantity(Dimension::time)),
        limit(quantity_or_zero(cluster, "limiter_link", Dimension::bandwidth)),
        sharing(read_sharing(cluster, "sharing_policy", Sharing::SPLITDUPLEX))
  {
    for (const platform::XmlValue& range : cluster["radical"].split(','))
      if (const auto ends = platform::parse_range(range.text))
        for (long long number = ends->first; number <= ends->second; ++number)
          radicals.push_back(number);
  }

  s4u::Host* add_host(s4u::NetZone& zone, long long radical)
  {
    return hosts.emplace_back(
        kernel::add_host(zone, fmt::format("{}{}{}", element["prefix"].text, radical, element["suffix"].text)));
  }

  const platform::XmlElement& element;
  std::string id;
  BytesPerSecond bandwidth;
  Seconds latency;
  BytesPerSecond limit; ///< On both directions of a host together; 0 for none.
  Sharing sharing;
  int limiters = 0;
  std::vector<long long> radicals;
  std::vector<s4u::Host*> hosts;
};

void build_flat(Members& members, s4u::NetZone& parent)
{
  const platform::XmlElement& element = members.element;
  s4u::NetZone& zone = *kernel::add_zone(parent, kernel::Routing::star, members.id);
  const Seconds backbone_latency = quantity_or_zero(element, "bb_lat", Dimension::time);
  const s4u::Link* backbone = nullptr;
  if (backbone_latency > 0 || quantity_or_zero(element, "bb_bw", Dimension::bandwidth) > 0) {
    const Sharing sharing = read_sharing(element, "bb_sharing_policy", Sharing::SHARED);
    if (sharing == Sharing::SPLITDUPLEX)
      element["bb_sharing_policy"].fail("a backbone is SHARED or FATPIPE");
    backbone = make_link(zone, members.id + "_backbone", element["bb_bw"].positive_quantity(Dimension::bandwidth),
                         backbone_latency, sharing);
  }
  for (const long long radical : members.radicals) {
    const std::string name = fmt::format("{}_link_{}", members.id, radical);
    std::vector<s4u::LinkInRoute> way_up;
    if (members.limit > 0)
      way_up.emplace_back(make_link(zone, name + "_limiter", members.limit, 0, Sharing::SHARED));
    way_up.emplace_back(make_link(zone, name, members.bandwidth, members.latency, members.sharing),
                        s4u::LinkInRoute::Direction::UP);
    if (backbone != nullptr)
      way_up.emplace_back(backbone);
    kernel::add_route(zone, members.add_host(zone, radical)->get_netpoint(), nullptr, nullptr, nullptr, way_up);
  }
  const auto named = given(element, "router_id");
  const std::string router =
      named ? std::string(named->text)
            : fmt::format("{}{}_router{}", element["prefix"].text, members.id, element["suffix"].text);
  kernel::add_route(zone, kernel::add_router(zone, router), nullptr, nullptr, nullptr, {});
}

kernel::ClusterParts parts_of(Members& members)
{
  kernel::ClusterParts parts{
      members.bandwidth, members.latency, members.sharing,
      [&](s4u::NetZone& zone, unsigned long index) { return members.add_host(zone, members.radicals.at(index)); }};
  if (members.limit > 0)
    parts.add_limiter = [&](s4u::NetZone& zone) {
      return make_link(zone, fmt::format("{}_link_{}_limiter", members.id, members.limiters++), members.limit, 0,
                       Sharing::SHARED);
    };
  return parts;
}

/// SimGrid routes by a host's position in its fat tree, but counts positions on from all earlier trees of the process.
/// An unused tree therefore takes that count to where the routes of `shape` repeat, so that they are those of a tree
/// that stands alone.
void build_fat_tree(Members& members, s4u::NetZone& parent, const kernel::FatTreeShape& shape)
{
  static unsigned long positions = 0;
  unsigned long period = 1;
  unsigned long ways_up = 1;
  for (std::size_t level = 0; level < shape.up.size(); ++level) {
    ways_up *= shape.up[level];
    period = std::lcm(period, ways_up * shape.cables.at(level));
  }
  if (positions % period != 0) {
    const std::string name = reserved_name("padding " + members.id);
    const auto hosts = static_cast<unsigned>(period - positions % period);
    const auto add_spare = [&](s4u::NetZone& zone, unsigned long index) {
      return kernel::add_host(zone, fmt::format("{} {}", name, index));
    };
    kernel::add_fat_tree(kernel::root_zone(), name, {{hosts}, {1}, {1}}, {1, 0, Sharing::SHARED, add_spare});
    positions += hosts;
  }
  kernel::add_fat_tree(parent, members.id, shape, parts_of(members));
  positions += members.hosts.size();
}

} // namespace

std::string reserved_name(std::string_view purpose)
{
  return std::string(limits::name_bytes + 1, '/').append(purpose);
}

std::optional<platform::XmlValue> given(const platform::XmlElement& element, const char* attribute)
{
  const auto value = element.find(attribute);
  return value && !trim(value->text).empty() ? value : std::nullopt;
}

Sharing read_sharing(const platform::XmlElement& element, const char* attribute, Sharing otherwise)
{
  const auto value = given(element, attribute);
  if (!value)
    return otherwise;
  const std::size_t choice = value->choice({"SHARED", "FATPIPE", "SPLITDUPLEX", "FULLDUPLEX"});
  return choice == 0 ? Sharing::SHARED : choice == 1 ? Sharing::FATPIPE : Sharing::SPLITDUPLEX;
}

s4u::Link* make_link(s4u::NetZone& zone, const std::string& name, BytesPerSecond bandwidth, Seconds latency,
                     Sharing sharing)
{
  s4u::Link* link = sharing == Sharing::SPLITDUPLEX
                        ? kernel::add_split_duplex_link(zone, name, bandwidth)
                        : kernel::add_link(zone, name, bandwidth)->set_sharing_policy(sharing);
  return link->set_latency(latency)->seal();
}

std::vector<s4u::Host*> build_cluster(const platform::XmlElement& cluster, s4u::NetZone& parent)
{
  Members members(cluster);
  const auto named = cluster.find("topology");
  const std::string topology = named ? lower_case(trim(named->text)) : "flat";
  if (topology == "torus") {
    kernel::add_torus(parent, members.id, numbers_in<unsigned long>(cluster["topo_parameters"]), parts_of(members));
  } else if (topology == "fat_tree") {
    const std::vector<platform::XmlValue> lists = cluster["topo_parameters"].split(';');
    build_fat_tree(members, parent,
                   {numbers_in<unsigned>(lists[1]), numbers_in<unsigned>(lists[2]), numbers_in<unsigned>(lists[3])});
  } else if (topology == "flat") {
    build_flat(members, parent);
  } else {
    cluster.fail("contention is not modelled on a Dragonfly beside other clusters; --network ideal runs without it");
  }
  return members.hosts;
}

std::vector<s4u::Host*> build_cabinet(const platform::XmlElement& cabinet, s4u::NetZone& zone,
                                      const s4u::Link* backbone)
{
  Members members(cabinet);
  for (const long long radical : members.radicals) {
    const s4u::Host& host = *members.add_host(zone, radical);
    const auto link = [&](const char* way) {
      return make_link(zone, "link_" + host.get_name() + way, members.bandwidth, members.latency, Sharing::SHARED);
    };
    const s4u::Link* up = link("_UP");
    attach(zone, host, up, link("_DOWN"), backbone);
  }
  return members.hosts;
}

void attach(s4u::NetZone& zone, const s4u::Host& host, const s4u::Link* up, const s4u::Link* down,
            const s4u::Link* backbone)
{
  std::vector way_up{s4u::LinkInRoute(up)};
  std::vector way_down{s4u::LinkInRoute(down)};
  if (backbone != nullptr) {
    way_up.emplace_back(backbone);
    way_down.emplace(way_down.begin(), backbone);
  }
  kernel::add_route(zone, host.get_netpoint(), nullptr, nullptr, nullptr, way_up, false);
  kernel::add_route(zone, nullptr, host.get_netpoint(), nullptr, nullptr, way_down, false);
}

} // namespace clustersim::network
