#include "network/packet/packet_network.hpp"
#include "platform/cluster_graph.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"
#include "topologies/machines.hpp"

#include <clustersim/registry.hpp>

#include <set>

namespace clustersim::test {
namespace {

/// Every NIC sends messages of three packets as fast as it can. Half of them go to the node half a machine further on,
/// which fills a few links and so calls for detours.
struct MessageFlood final : network::Endpoints {
  static constexpr int packets_per_message = 3;

  struct Message {
    int nic;
    int destination;
    int sent = 0;
    int arrived = 0;
  };

  MessageFlood(const Cluster& flooded, Router& router)
      : cluster(flooded),
        nics(platform::network_figures(flooded).nics),
        network(flooded, router, "the router", 1, *this),
        open(static_cast<std::size_t>(flooded.nodes) * nics, -1)
  {
    for (int nic = 0; nic < cluster.nodes * nics; ++nic)
      network.call_when_ready(nic, 0);
  }

  void ready(int nic) override
  {
    if (open[nic] < 0 && stopped)
      return;
    if (open[nic] < 0) {
      open[nic] = static_cast<int>(messages.size());
      const int ahead = random.below(2) == 0 ? cluster.nodes / 2 : random.below(cluster.nodes);
      messages.push_back({nic, (nic / nics + ahead) % cluster.nodes});
    }
    Message& message = messages[open[nic]];
    const bool is_last = ++message.sent == packets_per_message;
    network.send(nic, message.destination, is_last ? 1 + random.below(1000) : 1000, network.time(), open[nic]);
    if (is_last)
      open[nic] = -1;
    network.call_when_ready(nic, 0);
  }

  void deliver(const network::Packet& packet, network::Ticks /*time*/) override
  {
    Message& message = messages.at(packet.tag);
    misdelivered += packet.node == message.destination ? 0 : 1;
    ++message.arrived;
  }

  /// Whether the first `count` messages have arrived, and a later one from every NIC.
  bool has_served_all(std::size_t count) const
  {
    std::set<int> served;
    for (std::size_t number = 0; number < messages.size(); ++number) {
      const bool has_arrived = messages[number].arrived == packets_per_message;
      if (number < count && !has_arrived)
        return false;
      if (number >= count && has_arrived)
        served.insert(messages[number].nic);
    }
    return served.size() == open.size();
  }

  const Cluster& cluster;
  int nics;
  network::PacketNetwork network;
  std::vector<int> open; ///< By NIC: the message that it is sending, or -1.
  Random random{1, "flood"};
  std::vector<Message> messages;
  int misdelivered = 0;
  bool stopped = false;
};

void check_delivery(const Platform& platform, const std::string& spec)
{
  const auto router = Registry().routers.make(spec);
  MessageFlood flood(platform.clusters[0], *router);
  flood.network.run_until(network::to_ticks(30e-6));
  const std::size_t early = flood.messages.size();
  while (!flood.has_served_all(early)) {
    RC_ASSERT(flood.network.time() < network::to_ticks(0.1));
    flood.network.check_for_deadlock();
    flood.network.run_until(flood.network.time() * 5 / 4);
  }
  flood.stopped = true;
  flood.network.run_out();
  RC_ASSERT(flood.network.packets_under_way() == 0U);
  RC_ASSERT(flood.misdelivered == 0);
  for (const MessageFlood::Message& message : flood.messages)
    RC_ASSERT(message.arrived == MessageFlood::packets_per_message);
  for (const PortCounters& port : flood.network.counters())
    RC_ASSERT(port.occupancy == 0);
}

TEST_CASE("at full load every message arrives once, no flow starves, and the network drains")
{
  test::property("on a Dragonfly whose nodes have NICs on several routers", [] {
    const Registry registry;
    check_delivery(any_spread_dragonfly(),
                   (*rc::gen::resize(100, rc::gen::elementOf(registry.routers.entries()))).name);
  });
  const std::vector<std::string> routers{"minimal", "adaptive", "adaptive:bias=0"};
  test::property("on a Dragonfly+", [&] { check_delivery(any_dragonfly_plus(), routers[one_of(0, 1, 2)]); });
  test::property("on a fat tree", [&] { check_delivery(any_fat_tree(), routers[one_of(0, 1)]); });
}

} // namespace
} // namespace clustersim::test
