#include "support/catch.hpp"
#include "support/property.hpp"

#include <clustersim/registry.hpp>

#include <bit>

namespace clustersim {
namespace {

/// Nodes 0-2 are a flat cluster. Nodes 3-23 fill a Dragonfly's groups of 6 and routers of 3, the last group by half.
const Platform platform{
    .clusters = {{.nodes = 3},
                 {.nodes = 21, .dragonfly = Dragonfly{.groups = 4, .routers_per_chassis = 2, .nodes_per_router = 3}}}};

int group_of(int node)
{
  return (node + 3) / 6;
}

int router_of(int node)
{
  return node < 3 ? node : 2 + node / 3;
}

std::map<int, int> tally(const NodeSet& nodes, int (*unit_of)(int))
{
  std::map<int, int> counts;
  for (const int node : nodes.nodes())
    ++counts[unit_of(node)];
  return counts;
}

NodeSet place(const std::string& name, const NodeSet& free, int nodes, std::uint64_t seed = 1)
{
  static const Registry registry;
  return registry.placements.make(name, seed)->place({{.nodes = nodes}, free, platform});
}

TEST_CASE("fewest-groups takes the tightest group, else the largest first")
{
  const NodeSet free = NodeSet::parse("0-4 6 8-14 20-21"); // 3, 4, 6, 1 and 1 by group.
  for (const auto& [nodes, expected] : std::map<int, std::string>{
           {1, "20"}, {2, "0-1"}, {4, "3-4 6 8"}, {5, "9-13"}, {7, "9-14 20"}, {12, "0-1 3-4 6 8-14"}})
    CHECK(place("fewest-groups", free, nodes).to_string() == expected);
}

TEST_CASE("placements take whole groups or routers")
{
  const std::string name = GENERATE("fewest-groups", "random-group", "random-router");
  const auto unit_of = name == "random-router" ? router_of : group_of;
  test::property(name, [&](std::uint64_t seed) {
    Random random(seed, "free");
    std::vector<int> drawn(1 + random.below(50));
    std::ranges::generate(drawn, [&] { return random.below(24); });
    const NodeSet free = NodeSet::of(drawn);
    const int wanted = 1 + random.below(free.size());
    const NodeSet nodes = place(name, free, wanted, seed);
    RC_ASSERT(nodes.size() == wanted && free.contains(nodes) && nodes == place(name, free, wanted, seed));

    const std::map<int, int> offered = tally(free, unit_of);
    const std::map<int, int> taken = tally(nodes, unit_of);
    RC_ASSERT(std::ranges::count_if(taken, [&](auto unit) { return unit.second < offered.at(unit.first); }) <= 1);
    if (name == "fewest-groups")
      for (unsigned groups = 0; groups < 32; ++groups) {
        int held = 0;
        for (const auto& [group, count] : offered)
          held += (groups >> group & 1) * count;
        RC_ASSERT(held < wanted || std::popcount(groups) >= std::ssize(taken));
      }
  });
}

TEST_CASE("each group or router with a free node has the same chance")
{
  const NodeSet free = NodeSet::parse("0-1 3 5-10 23");
  for (const auto& [name, firsts] : std::map<std::string, std::vector<int>>{{"random-group", {0, 3, 9, 23}},
                                                                            {"random-router", {0, 1, 3, 6, 9, 23}}}) {
    std::map<int, int> hits;
    for (std::size_t seed = 0; seed < 400 * firsts.size(); ++seed)
      ++hits[place(name, free, 1, seed).ranges()[0].first];
    CHECK(hits.size() == firsts.size());
    for (const int node : firsts)
      CHECK(std::abs(hits[node] - 400) < 80); // Four standard deviations.
  }
}

} // namespace
} // namespace clustersim
