#include "network/flow/group_detours.hpp"
#include "network/shapes.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"

using namespace clustersim;

TEST_CASE("detours within groups")
{
  test::property("load the links as if each demand went through each third router in turn", [] {
    const Dragonfly shape = *test::any_dragonfly().dragonfly;
    network::Links links(shape);
    const int routers = links.topology().routers_per_group();
    RC_PRE(routers > 2);
    Random random(*rc::gen::arbitrary<std::uint64_t>(), "demands");
    std::vector<network::RouterDemand> demands;
    std::vector<Bytes> expected(links.count());
    for (int count = 0; count < 5; ++count) {
      const int first = routers * random.below(shape.groups);
      const int from = first + random.below(routers);
      const int to = first + (from + 1 + random.below(routers - 1)) % routers;
      const Bytes bytes = 1 + random.below(1000);
      demands.push_back({from, to, bytes});
      for (int third = first; third < first + routers; ++third)
        for (const auto& leg : {links.within_group(from, third), links.within_group(third, to)})
          for (const int link : leg)
            if (third != from && third != to && link != network::Links::none)
              expected[link] += bytes / (routers - 2);
    }
    network::Tally<network::Carried> carried(links.count());
    network::Paths(links).add_minimal(demands, carried);
    network::GroupDetours(links, {1, 1, true}, 1).apply(demands, {}, 0, carried);
    for (int link = 0; link < links.count(); ++link)
      RC_ASSERT(std::abs(carried.of(link).minimal - expected[link]) < 1e-6);
  });
}

TEST_CASE("only the demands on a busy link detour, and only until it keeps up with the nodes")
{
  // Links carry a byte a second, and the step's nodes take 4 s. One link has 10 bytes, and another half a byte.
  network::Links links({.routers_per_chassis = 8, .local = {1, 0}, .global = {1, 0}});
  const std::vector<network::RouterDemand> demands{{0, 1, 10}, {2, 3, 0.5}};
  network::Tally<network::Carried> carried(links.count());
  network::Paths(links).add_minimal(demands, carried);
  const Bytes queued = 1;
  network::GroupDetours(links, {0, 1, true}, queued).apply(demands, {}, 4, carried);
  CHECK(carried.of(links.to_column(0, 1)).minimal == Approx(4 + queued).epsilon(0.01));
  CHECK(carried.of(links.to_column(0, 5)).minimal == Approx(5.0 / 6).epsilon(0.01));
  CHECK(carried.of(links.to_column(2, 3)).minimal == 0.5);
}
