#include "platform/describe.hpp"
#include "platform/dragonfly.hpp"
#include "platform/dragonfly_graph.hpp"
#include "platform/dragonfly_plus.hpp"
#include "platform/fat_tree.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"
#include "topologies/machines.hpp"

#include <set>

namespace clustersim::test {
namespace {

using Catch::Contains;

/// By a breadth-first search; -1 where no path leads.
std::vector<int> distances_to(const NetworkGraph& graph, int target)
{
  std::vector<int> distances(graph.router_count(), -1);
  distances[target] = 0;
  std::vector<int> reached{target};
  for (std::size_t next = 0; next < reached.size(); ++next)
    for (int port = 0; port < graph.port_count(reached[next]); ++port)
      if (const int other = graph.peer(reached[next], port).router; distances[other] < 0) {
        distances[other] = distances[reached[next]] + 1;
        reached.push_back(other);
      }
  return distances;
}

void check_minimal_ports(const Cluster& cluster)
{
  const auto& graph = *platform::graph_as<platform::IndirectNetwork>(cluster);
  const int target = graph.router_of_nic(cluster.nodes / 2, graph.figures().nics - 1);
  const std::vector<int> distances = distances_to(graph, target);
  std::set<int> on_route;
  for (int node = 0; node < cluster.nodes; ++node)
    on_route.insert(graph.router_of_nic(node, graph.figures().nics - 1));
  while (!on_route.empty()) {
    const int router = on_route.extract(on_route.begin()).value();
    RC_ASSERT(distances[router] <= graph.longest_route().local + graph.longest_route().global);
    if (router == target)
      continue;
    RC_ASSERT(!graph.minimal_ports(router, target).empty());
    for (const int port : graph.minimal_ports(router, target)) {
      const int next = graph.peer(router, port).router;
      RC_ASSERT(distances[next] == distances[router] - 1);
      on_route.insert(next);
    }
  }
}

TEST_CASE("minimal ports lead over shortest paths")
{
  test::property("of a fat tree", [] { check_minimal_ports(any_fat_tree().clusters[0]); });
  test::property("of a Dragonfly+", [] { check_minimal_ports(any_dragonfly_plus().clusters[0]); });
}

TEST_CASE("a Dragonfly+ is wired as its shape says")
{
  test::property("between leaves and spines, and between groups", [] {
    const Cluster cluster = any_dragonfly_plus().clusters[0];
    const auto& graph = *platform::graph_as<platform::DragonflyPlus>(cluster);
    const platform::DragonflyPlusShape& shape = graph.shape();
    std::map<std::pair<int, int>, int> between_routers;
    std::map<std::pair<int, int>, int> between_groups;
    for (int router = 0; router < graph.router_count(); ++router)
      for (int port = 0; port < graph.port_count(router); ++port) {
        const int other = graph.peer(router, port).router;
        if (graph.is_global_at(router, port)) {
          RC_ASSERT(!graph.is_leaf(router));
          RC_ASSERT(std::ranges::count(graph.links_to_group(router, graph.group_of(other)), port) == 1);
          ++between_groups[{graph.group_of(router), graph.group_of(other)}];
        } else {
          RC_ASSERT(graph.is_leaf(router) != graph.is_leaf(other));
          ++between_routers[{router, other}];
        }
      }
    RC_ASSERT(std::ssize(between_groups) == shape.groups * (shape.groups - 1));
    RC_ASSERT(std::ssize(between_routers) == 2 * shape.groups * shape.leaves * shape.spines);
    for (const auto& [groups, links] : between_groups)
      RC_ASSERT(links == shape.links_per_group_pair);
    for (const auto& [routers, links] : between_routers)
      RC_ASSERT(links == shape.links_per_leaf_and_spine);
  });
}

TEST_CASE("the fat tree of 4-port switches has Al-Fares's counts")
{
  // With k = 4 there are k^3 / 4 nodes, 5 k^2 / 4 switches, and as many links as nodes at each level.
  const Platform tree = machine("FAT_TREE", "3;2,2,4;1,2,2;1,1,1", 16);
  CHECK(tree.clusters[0].graph->router_count() == 20);
  CHECK(platform::count_links(*tree.clusters[0].graph).local == 32);
  CHECK_THAT(platform::describe(tree), Contains("3 levels of 8 + 8 + 4 switches; 2 nodes on each leaf"));
}

TEST_CASE("LUMI's nodes have their NICs on four switches of their group")
{
  const Platform lumi = read_platform("lumi");
  const Topology topology(*lumi.clusters[0].dragonfly);
  std::vector<int> endpoints(topology.router_count());
  int misplaced = 0;
  for (int node = 0; node < lumi.node_count(); ++node) {
    std::set<int> routers;
    for (int nic = 0; nic < 4; ++nic) {
      const int router = *routers.insert(topology.router_of_nic(node, nic)).first;
      ++endpoints[router];
      misplaced += topology.group_of(router) == node / 124 ? 0 : 1;
    }
    misplaced += routers.size() == 4 ? 0 : 1;
  }
  CHECK(lumi.node_count() == 24 * 124);
  CHECK(misplaced == 0);
  CHECK(std::ranges::max(endpoints) == 16);
  CHECK(platform::groups_spanned(lumi, NodeSet::range(0, 123)) == 1);
  CHECK(platform::groups_spanned(lumi, NodeSet::range(123, 124)) == 2);
  CHECK_THAT(platform::describe(lumi), Contains("in 24 groups of 124") && Contains(", to 4 routers"));
}

TEST_CASE("a leaf pattern repeats through each group")
{
  const Platform plus = machine("DRAGONFLY_PLUS", "2,1;4,1,1;2", 16, prop("leaf_pattern", "0,1,1,0"));
  std::vector<int> leaves(16);
  for (int node = 0; node < 16; ++node)
    leaves[node] = plus.clusters[0].graph->router_of_nic(node, 0);
  CHECK(leaves == std::vector{0, 1, 1, 0, 2, 3, 3, 2, 5, 6, 6, 5, 7, 8, 8, 7});
  CHECK_THAT(platform::graphviz(plus.clusters[0]), Contains(R"(router 0\nnodes 0 3")"));
  CHECK_THAT(platform::describe(plus), Contains("2 groups x 4 leaves x 2 nodes, and 1 spine per group"));
}

TEST_CASE("a shape that cannot be wired is refused")
{
  const auto plus = [](const char* shape, int nodes, const char* pattern = "0,0") {
    return machine("DRAGONFLY_PLUS", shape, nodes, prop("leaf_pattern", pattern));
  };
  CHECK_THROWS_WITH(plus("2,1;2,2;2", 8), Contains("m.xml:1") && Contains("groups,links;leaves,spines,links;nodes"));
  CHECK_THROWS_WITH(plus("2,1;2,2,1;2", 9), Contains("places for 8 nodes, but the radical names 9"));
  CHECK_THROWS_WITH(plus("2,1;2,0,1;2", 8), Contains("m.xml:1"));
  CHECK_THROWS_WITH(plus("9000,1;2,2,1;2", 8), Contains("m.xml:1") && Contains("the limit is 5,000,000"));
  CHECK_THROWS_WITH(plus("2,1;2,2,1;2", 8, "0"), Contains("m.xml:2") && Contains("it lists 1 node"));
  CHECK_THROWS_WITH(plus("2,1;3,2,1;2", 8, "0,1,0,1"), Contains("divides a group's 3"));
  CHECK_THROWS_WITH(plus("2,1;2,2,1;2", 8, "0,1,2,1"), Contains("it names leaf 2"));
  CHECK_THROWS_WITH(plus("2,1;2,2,1;2", 8, "0,1,1,1"), Contains("more than 2 nodes on leaf 1"));

  const auto dragonfly = [](const std::string& props) { return machine("DRAGONFLY", "2,1;1,1;4,1;2", 14, props); };
  CHECK_THROWS_WITH(dragonfly(prop("routers_per_node", 2)), Contains("must divide both a node's 1 NIC"));
  CHECK_THROWS_WITH(dragonfly(prop("routers_per_node", 3) + prop("nics", 3)), Contains("a group's 4 routers"));
  CHECK_THROWS_WITH(dragonfly(prop("nodes_per_group", 9)), Contains("a group holds from 1 to 8"));
  CHECK_THROWS_WITH(dragonfly(prop("nodes_per_group", 6)), Contains("hold only 12"));
}

TEST_CASE("a prop of another topology is ignored with a warning")
{
  CHECK(machine("FAT_TREE", "1;4;1;1", 4, prop("nics", 2)).warnings.size() == 1);
  CHECK(machine("DRAGONFLY_PLUS", "1,1;2,1,1;2", 4, prop("routers_per_node", 2)).warnings.size() == 1);
  CHECK(machine("TORUS", "2,2", 4, prop("router", "minimal")).warnings.size() == 1);
}

} // namespace
} // namespace clustersim::test
