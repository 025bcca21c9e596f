#include "base/node_sets.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>
#include <clustersim/node_set.hpp>

#include <algorithm>
#include <set>

using clustersim::NodeSet;

TEST_CASE("node sets are read and written as ranges")
{
  CHECK(NodeSet::parse("6,0-2 2-4").to_string() == "0-4 6");
  CHECK(NodeSet::parse("0-4 6").size() == 6);
  CHECK(NodeSet::parse("0-1 5-9").lowest(4).to_string() == "0-1 5-6");
  CHECK(NodeSet::parse("").empty());
  for (const char* bad : {"4-2", "a", "-1", "1-", "0-2147483647"})
    CHECK_THROWS_AS(NodeSet::parse(bad), clustersim::InputError);
  CHECK_THROWS_AS(NodeSet::range(3, 2), clustersim::Error);
}

TEST_CASE("node sets agree with std::set")
{
  test::property("through additions and removals", [] {
    NodeSet set;
    std::set<int> model;
    for (int step = 0; step < 12; ++step) {
      std::set<int> nodes;
      for (int ranges = *rc::gen::element(1, 2, 20); ranges > 0; --ranges) {
        const int first = *rc::gen::resize(100, rc::gen::inRange(0, 150));
        for (int node = first + *rc::gen::element(0, 0, 1, 3, 12); node >= first; --node)
          nodes.insert(node);
      }
      const NodeSet other = NodeSet::of({nodes.begin(), nodes.end()});
      RC_ASSERT(set.contains(other) == std::includes(model.begin(), model.end(), nodes.begin(), nodes.end()));
      std::vector<int> common;
      std::ranges::set_intersection(model, nodes, std::back_inserter(common));
      RC_ASSERT(intersection(set, other) == NodeSet::of(common));
      if (*rc::gen::arbitrary<bool>()) {
        set.add(other);
        model.merge(nodes);
      } else {
        set.remove(other);
        std::erase_if(model, [&](int node) { return nodes.contains(node); });
      }
      RC_ASSERT(set.nodes() == std::vector<int>(model.begin(), model.end()));
      RC_ASSERT(set.size() == static_cast<int>(model.size()));
      RC_ASSERT(set.to_string() == NodeSet::of(set.nodes()).to_string());
    }
  });
}
