#include "network/packet/deadlock.hpp"
#include "network/packet/packet_network.hpp"
#include "network/shapes.hpp"
#include "network/traffic/pattern.hpp"
#include "network/traffic/probes.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

const Chosen<Router> minimal("minimal", Registry().routers, 1);

/// Every NIC sends numbered packets of any size to any node as fast as it can, and notes what arrives.
struct Flood : network::Endpoints {
  Flood(const Cluster& flooded, Router& router) : cluster(flooded), network(flooded, router, "the router", 1, *this)
  {
    for (int nic = 0; nic < cluster.nodes * cluster.dragonfly->nics; ++nic)
      network.call_when_ready(nic, 0);
  }
  virtual ~Flood() = default;

  void ready(int nic) override
  {
    if (stopped)
      return;
    sent.emplace_back(nic, random.below(cluster.nodes));
    deliveries.push_back(0);
    network.send(nic, sent.back().second, random.below(4) == 0 ? 1 + random.below(64) : 64, network.time(),
                 sent.size() - 1);
    network.call_when_ready(nic, 0);
  }
  void deliver(const network::Packet& packet, network::Ticks /*time*/) override
  {
    deliveries.at(packet.tag) += packet.node == sent[packet.tag].second ? 1 : 100;
  }

  const Cluster& cluster;
  network::PacketNetwork network;
  Random random{1, "flood"};
  std::vector<std::pair<int, int>> sent;
  std::vector<int> deliveries;
  bool stopped = false;
};

std::shared_ptr<Router> router_of(std::function<Hop(RouterView&, const PacketHeader&)> rule)
{
  struct Scripted : Router {
    Hop route(RouterView& view, const PacketHeader& packet, PacketNotes& /*notes*/) override
    {
      return script(view, packet);
    }
    decltype(rule) script;
  };
  const auto router = std::make_shared<Scripted>();
  router->script = std::move(rule);
  return router;
}

} // namespace

TEST_CASE("an idle network takes one serialisation on the slowest link, plus latencies")
{
  Cluster cluster = booksim_72().clusters[0];
  for (int node = 0; node < 72; ++node) {
    const network::Path path = network::trace_packet(cluster, minimal, 1, 7, node);
    const auto hops = [&](PortCounters::Kind kind) {
      return std::ranges::count_if(path.steps, [&](const network::PathStep& step) { return step.link.kind == kind; });
    };
    CHECK(path.latency * 1e9 ==
          Approx(5 + 12 * hops(PortCounters::Kind::local) + 102 * hops(PortCounters::Kind::global)));
  }
  // Node 7 to node 71 is one global hop and one local; node 2 to node 71 is slow, fast, slow.
  cluster.dragonfly->local.bandwidth = 8e9;
  CHECK(network::trace_packet(cluster, minimal, 1, 2, 71).latency * 1e9 == Approx(8 + 4 + 2 * 12 + 102));
}

TEST_CASE("messages are cut into packets, share links fairly, and use every NIC")
{
  Cluster cluster = booksim_72().clusters[0];
  // 100 packets and a half, then the 4 ns to the neighbour.
  CHECK(network::time_messages(cluster, minimal, 1, {{0, 1, 6432}})[0] * 1e9 == Approx(104.5));
  // Two over one local link, and two out of one node.
  for (const int second_source : {1, 0})
    for (const Seconds time : network::time_messages(cluster, minimal, 1, {{0, 2, 640000}, {second_source, 3, 640000}}))
      CHECK(time * 1e9 == Approx(20000).epsilon(0.002));
  cluster.dragonfly->nics = 4;
  CHECK(network::time_messages(cluster, minimal, 1, {{0, 1, 6400}})[0] * 1e9 == Approx(25 + 4));
}

TEST_CASE("saturated throughput is what the links and the credits allow")
{
  Platform platform = booksim_72();
  Dragonfly& shape = *platform.clusters[0].dragonfly;
  const auto accepted = [&] {
    // Short of credits a link sends in bursts, so the window is a whole number of their round trips.
    const TrafficResults results = simulate_traffic(platform, {"minimal", "adversarial", 1, 4e-6, 25 * 203e-9});
    CHECK(results.saturated);
    return results.accepted;
  };
  CHECK(accepted() == Approx(1.0 / 8).epsilon(0.02));
  // A credit of the global link is back after 2 x 100 + 2 + 1 ns, and there is one for each packet of buffer.
  const int buffer = GENERATE(25, 100);
  shape.vc_buffer = 64 * buffer;
  CHECK(accepted() == Approx(buffer / 203.0 / 8).epsilon(0.02));
  shape.vc_buffer = 16384;
  shape.links_per_group_pair = 4;
  CHECK(accepted() == Approx(4.0 / 8).epsilon(0.02));
}

TEST_CASE("routers that detour carry adversarial traffic, and adaptive ones uniform traffic too")
{
  const std::string router = GENERATE("valiant", "ugal", "ugal-global", "par", "q-adaptive", "path-improved");
  CAPTURE(router);
  const auto sustains = [&](const char* pattern, double load) {
    const TrafficResults results = simulate_traffic(booksim_72(), {router, pattern, load, 4e-6, 5e-6});
    return !results.saturated && results.accepted > 0.99 * load;
  };
  CHECK(sustains("adversarial", router == "path-improved" ? 0.45 : 0.3));
  CHECK(sustains("uniform", 0.75) == (router != "valiant"));
}

TEST_CASE("one overloaded node is saturation")
{
  // Node 0 gets 0.1 x (72 x share + 1 - share) of its link's rate.
  const auto run = [](const char* pattern) { return simulate_traffic(booksim_72(), {"minimal", pattern, 0.1}); };
  CHECK(!run("hot-spot:share=0.1").saturated);
  CHECK(run("hot-spot:share=0.15").saturated);
}

TEST_CASE("the default window lets the queues of slow links fill")
{
  // A global link takes 1/9 of what 8 nodes send, so one that is 40 times slower is full at a load of 9 / 8 / 40.
  Platform platform = booksim_72();
  platform.clusters[0].dragonfly->global.bandwidth /= 40;
  Seconds warmup = 0;
  const auto sampler = [&](Seconds now, auto /*ports*/) { warmup = warmup > 0 ? warmup : now; };
  CHECK(!simulate_traffic(platform, {.router = "minimal", .load = 0.9 * 9 / 8 / 40, .sampler = sampler}).saturated);
  CHECK(warmup == Approx(300 * 40e-9));
}

TEST_CASE("doubtful figures bring a warning, and endless work is refused")
{
  Platform platform = booksim_72();
  const auto warnings = [&](const TrafficOptions& options) {
    return Catch::Detail::stringify(simulate_traffic(platform, options).warnings);
  };
  const auto sampler = [](Seconds, auto /*ports*/) {};
  CHECK(simulate_traffic(platform, {"minimal", "adversarial", 0.1}).warnings.empty());
  CHECK_THAT(warnings({.load = 1e-4}), Contains("too few"));
  const Diagnostic early = simulate_traffic(platform, {.warmup = 0}).warnings.at(0);
  CHECK(early.code() == "traffic-unsettled");
  CHECK(early.argument("cause") == "warm-up");
  // 1% more than the global links carry.
  CHECK_THAT(warnings({"minimal", "adversarial", 0.126}), Contains("has not settled"));
  // Node 0 gets 0.43 x (72 x 0.02 + 0.98) = 104% of its link's rate.
  CHECK_THAT(warnings({"minimal", "hot-spot:share=0.02", 0.43}), Contains("sent node 0 10"));
  CHECK_THAT(warnings({.sampler = sampler, .sample_interval = 1}), Contains("no counters"));
  CHECK_THROWS_WITH(warnings({.sampler = sampler, .sample_interval = 1e-12}), Contains("100,000,000 rows"));
  CHECK_THROWS_WITH(warnings({.measure = 5}), Contains("3.6e+10 packets"));
  CHECK_THROWS_WITH(network::time_messages(platform.clusters[0], minimal, 1, {{0, 1, 64'000'000'000'000}}),
                    Contains("1e+12 packets"));
  platform.clusters[0].dragonfly->global.latency = 0.01;
  CHECK_THROWS_WITH(warnings({}), Contains("default times"));
}

TEST_CASE("counters add up to the traffic")
{
  std::vector<std::map<PortCounters::Kind, PortCounters>> totals;
  const auto sampler = [&](Seconds, std::span<const PortCounters> ports) {
    CHECK(ports.size() == 2 * (72 + 54 + 36));
    auto& sums = totals.emplace_back();
    for (const PortCounters& port : ports) {
      sums[port.kind].sent += port.sent;
      sums[port.kind].stalled += port.stalled;
      sums[port.kind].occupancy += port.occupancy;
    }
  };
  Platform platform = booksim_72();
  platform.clusters[0].dragonfly->vc_buffer = 64 * 50;
  simulate_traffic(platform, {"minimal", "adversarial", 1, 4060e-9, 2030e-9, false, 1, sampler});
  REQUIRE(totals.size() == 2);
  // In each round trip of 203 ns, each of 9 global links sends 50 packets and waits for the rest of the time.
  const PortCounters& before = totals[0][PortCounters::Kind::global];
  const PortCounters& after = totals[1][PortCounters::Kind::global];
  CHECK(after.sent - before.sent == Approx(9 * 10 * 50 * 64).epsilon(0.01));
  CHECK(after.stalled - before.stalled == Approx(9 * 10 * 153e-9).epsilon(0.01));
  CHECK(after.occupancy == Approx(9 * 50 * 64).epsilon(0.01));
}

TEST_CASE("patterns send where they say")
{
  Cluster cluster = booksim_72().clusters[0];
  cluster.nodes = 60; // The eighth group is half full, and the ninth empty.
  Random random(1, "test");
  const auto targets = [&](const char* spec, int source) {
    const auto pattern = network::make_pattern(spec, cluster, 1);
    std::map<int, int> hits;
    for (int draw = 0; draw < 4000; ++draw)
      ++hits[pattern->destination(source, random)];
    return hits;
  };
  CHECK(targets("uniform", 5).size() == 60);
  CHECK(targets("adversarial", 59).rbegin()->first == 7);
  CHECK(targets("adversarial:offset=7", 0).begin()->first == 56);
  CHECK(targets("adversarial:offset=7", 0).size() == 4);
  CHECK(targets("neighbour:distance=2", 59) == std::map<int, int>{{1, 4000}});
  CHECK(targets("neighbour:weight=3+neighbour:distance=2", 0)[1] == Approx(3000).margin(110));
  CHECK(targets("hot-spot:nodes=2,share=1", 0)[30] == Approx(2000).margin(130));
  std::set<int> partners;
  for (int source = 0; source < 60; ++source)
    partners.insert(network::make_pattern("permutation", cluster, 1)->destination(source, random));
  CHECK(partners.size() == 60);
  CHECK_THROWS_WITH(targets("adversarial:offset=8", 0), Contains("from 0 to 7"));
}

TEST_CASE("a faulty router is reported")
{
  using Rule = std::function<Hop(RouterView&, const PacketHeader&)>;
  const auto [rule, message] = GENERATE(table<Rule, const char*>({
      {[](RouterView& view, const PacketHeader& packet) {
         // Only group 0 goes round in a ring, so other packets keep moving.
         const int next = view.router() < 4 && packet.destination < 4 ? (view.router() + 1) % 4 : packet.destination;
         return Hop{view.topology().toward_router(view.router(), next, 0), packet.global_hops};
       },
       "caused a deadlock"},
      {[](RouterView&, const PacketHeader&) { return Hop{5, 0}; }, "chose port 5"},
      {[](RouterView&, const PacketHeader&) { return Hop{0, 2}; }, "virtual channels 0 to 1"},
      {[](RouterView& view, const PacketHeader&) { return Hop{static_cast<int>(view.queue(-1)), 0}; },
       "does not exist"},
      {[](RouterView&, const PacketHeader&) -> Hop { throw std::range_error("lost"); }, "threw an exception: lost"},
  }));
  Platform platform = booksim_72();
  platform.clusters[0].dragonfly->vc_buffer = 64;
  CHECK_THROWS_WITH(simulate_traffic(platform, {router_of(rule), "adversarial:offset=0", 1}), Contains(message));

  const auto circling = router_of([](RouterView&, const PacketHeader&) { return Hop{0, 0}; });
  CHECK_THROWS_WITH(network::trace_packet(booksim_72().clusters[0], {circling, Registry().routers, 1}, 1, 0, 71),
                    Contains("over 255 links"));
}

TEST_CASE("channels that wait for each other are deadlocked only if no buffer has room")
{
  // Channel 7's buffer holds a packet that waits for 8, and so on round to 7. Channel 3 only waits for that cycle.
  const network::ChannelLines lines{{3, {{1, 64}}}, {7, {{9, 64}, {3, 64}}}, {8, {{7, 64}}}, {9, {{8, 64}}}};
  std::vector<std::size_t> cycle = network::find_deadlock(lines, 127);
  REQUIRE(cycle.size() == 3);
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));
  CHECK(cycle == std::vector<std::size_t>{7, 8, 9});
  CHECK(network::find_deadlock(lines, 128).empty());
}

TEST_CASE("at full load with buffers of one packet")
{
  const std::string spec = GENERATE(from_range(all_routers));
  test::property(spec + " starves no sender, delivers each packet once, and drains", [&] {
    const Cluster cluster = any_dragonfly();
    const auto router = Registry().routers.make(spec);
    Flood flood(cluster, *router);
    flood.network.run_until(network::to_ticks(0.5e-6));
    flood.network.check_for_deadlock();
    // While the flood goes on, everything sent so far arrives, and every NIC gets to send again.
    const std::size_t early = flood.sent.size();
    std::set<int> served;
    for (std::size_t seen = early; served.size() < static_cast<std::size_t>(cluster.nodes) * cluster.dragonfly->nics ||
                                   std::count(flood.deliveries.begin(), flood.deliveries.begin() + early, 0) > 0;) {
      RC_ASSERT(flood.network.time() < network::to_ticks(100e-6));
      flood.network.run_until(flood.network.time() + network::to_ticks(0.25e-6));
      for (; seen < flood.sent.size(); ++seen)
        served.insert(flood.sent[seen].first);
    }
    flood.stopped = true;
    flood.network.run_out();
    RC_ASSERT(flood.network.packets_under_way() == 0U);
    RC_ASSERT(std::ranges::count(flood.deliveries, 1) == std::ssize(flood.sent));
    for (const PortCounters& port : flood.network.counters())
      RC_ASSERT(port.occupancy == 0);
  });
}

TEST_CASE("the event wheel")
{
  test::property("keeps the order of time, and of insertion at equal times", [] {
    Random random(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()), "wheel");
    network::EventWheel wheel;
    std::multimap<network::Ticks, std::uint32_t> model;
    std::uint32_t pushed = 0;
    const auto push = [&](network::Ticks now) {
      const network::Ticks time = now + (network::Ticks{random.below(3)} << random.below(40));
      wheel.push({time, ++pushed, 0});
      model.emplace(time, pushed);
    };
    for (network::Ticks end = 0; end < network::Ticks{1} << 50; end = 3 * end + 1) {
      wheel.run_until(
          end, [](const auto&) {},
          [&](const network::EventWheel::Event& event) {
            RC_ASSERT(event.subject == model.begin()->second);
            model.erase(model.begin());
            if (random.below(2) == 0)
              push(event.time);
          });
      RC_ASSERT((model.empty() ? wheel.empty() : model.begin()->first >= end));
      for (int count = random.below(80); count > 0; --count)
        push(end);
    }
  });
}
