#include "network/shapes.hpp"
#include "platform/dragonfly.hpp"
#include "platform/dragonfly_graph.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/topological_sort.hpp>

using namespace clustersim;
using namespace clustersim::test;

namespace {

/// A router on a network whose queues are whatever chance says, so that every branch of its rule is taken.
class AnyLoad : public RouterView {
public:
  explicit AnyLoad(const Topology& topology) : topology_(topology) {}

  const Topology& topology() const override { return topology_; }
  int router() const override { return here; }
  Seconds now() const override { return 0; }
  Random& random() override { return random_; }
  Bytes queue_at(int /*router*/, int /*port*/) const override { return 1e3 * random_.below(2) * random_.uniform(); }
  void send_back(int /*subject*/, double /*value*/) override {}

  int here = 0;

private:
  const Topology& topology_;
  mutable Random random_{1, "load"};
};

/// Whether the routes of many packets between every two routers make channels wait for each other in a circle.
bool has_cycle(const Topology& topology, Router& router, int channels)
{
  using Graph = boost::adjacency_list<boost::setS, boost::vecS, boost::directedS>;
  Graph dependencies(topology.router_count() * topology.most_ports() * channels);
  AnyLoad view(topology);
  router.begin(topology);
  const int routers = topology.router_count();
  for (int packets = std::max(6 * routers * routers, 3000), sent = 0; sent < packets; ++sent) {
    PacketHeader packet{sent % routers, sent / routers % routers, static_cast<std::uint32_t>(view.random().bits())};
    PacketNotes notes;
    int held = -1;
    for (view.here = packet.source; view.here != packet.destination; ++packet.hops) {
      const Hop hop = router.route(view, packet, notes);
      RC_ASSERT(hop.port < topology.port_count(view.here));
      RC_ASSERT(hop.virtual_channel < router.virtual_channels(topology));
      const int wanted = (view.here * topology.most_ports() + hop.port) * channels + hop.virtual_channel % channels;
      if (held >= 0)
        add_edge(held, wanted, dependencies);
      held = wanted;
      packet.global_hops += topology.is_global(hop.port) ? 1 : 0;
      view.here = topology.peer(view.here, hop.port).router;
    }
  }
  try {
    std::vector<std::size_t> order;
    boost::topological_sort(dependencies, std::back_inserter(order));
    return false;
  } catch (const boost::not_a_dag&) {
    return true;
  }
}

} // namespace

TEST_CASE("each wiring sends a group's links where its formula says")
{
  // Group 2 of 6, whose one router has all five links.
  const auto [wiring, expected] = GENERATE(table<GlobalWiring, std::vector<int>>({
      {GlobalWiring::absolute, {0, 1, 3, 4, 5}},
      {GlobalWiring::relative, {3, 4, 5, 0, 1}},
      {GlobalWiring::palmtree, {1, 0, 5, 4, 3}},
      {GlobalWiring::circulant, {3, 1, 4, 0, 5}},
  }));
  const Topology topology({.groups = 6, .local = {1, 0}, .global = {1, 0}, .wiring = wiring});
  for (int port = 0; port < 5; ++port)
    CHECK(topology.peer(2, port).router == expected[port]);
}

TEST_CASE("the graph gives the diameter and a drawing")
{
  Cluster cluster = booksim_72().clusters[0];
  CHECK(platform::diameter(*cluster.dragonfly) == 3);
  const std::string drawing = platform::graphviz(cluster);
  CHECK(std::ranges::count(drawing, '-') == 2 * (54 + 36) + 36); // Each link, and each router's range of nodes.
  CHECK_THAT(drawing, Catch::Contains("r0 -- r4 [color=blue];") && Catch::Contains("router 35\\nnodes 70-71"));
  cluster.dragonfly->groups = 1;
  cluster.dragonfly->chassis_per_group = 30; // More routers than one search covers.
  CHECK(platform::diameter(*cluster.dragonfly) == 2);
}

TEST_CASE("a Dragonfly of any shape")
{
  test::property("has the links that its shape says, each with two ends", [] {
    const Dragonfly shape = *any_dragonfly().dragonfly;
    const Topology topology(shape);
    std::map<std::pair<int, int>, int> between_groups;
    int local_ends = 0;
    for (int router = 0; router < topology.router_count(); ++router) {
      for (int port = 0; port < topology.port_count(router); ++port) {
        const Topology::Port far = topology.peer(router, port);
        RC_ASSERT((topology.peer(far.router, far.port) == Topology::Port{router, port}));
        RC_ASSERT(topology.is_global(port) == (topology.group_of(router) != topology.group_of(far.router)));
        ++(topology.is_global(port) ? between_groups[{topology.group_of(router), topology.group_of(far.router)}]
                                    : local_ends);
      }
    }
    RC_ASSERT(local_ends == 2 * platform::size_of(shape).local_links);
    RC_ASSERT(static_cast<int>(between_groups.size()) == shape.groups * (shape.groups - 1));
    for (const auto& [groups, links] : between_groups)
      RC_ASSERT(links == shape.links_per_group_pair);
  });
}

TEST_CASE("no built-in router has a cycle of channel dependencies")
{
  std::string spec = GENERATE(from_range(all_routers));
  spec += spec == "q-adaptive" ? ":explore=0.5" : "";
  test::property(spec, [&] {
    const Topology topology(*any_dragonfly().dragonfly);
    const auto router = Registry().routers.make(spec);
    RC_ASSERT(!has_cycle(topology, *router, router->virtual_channels(topology)));
  });
}

TEST_CASE("the check does find the cycle that minimal routes make on one channel")
{
  CHECK(has_cycle(Topology(*booksim_72().clusters[0].dragonfly), *Registry().routers.make("minimal"), 1));
}
