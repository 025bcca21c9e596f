#include "network/packet/nic_model.hpp"
#include "network/shapes.hpp"
#include "network/traffic/probes.hpp"
#include "platform/cluster_graph.hpp"
#include "platform/fat_tree.hpp"
#include "support/any_case.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"
#include "support/property.hpp"
#include "topologies/machines.hpp"

#include <clustersim/simulation.hpp>

using namespace clustersim;
using Catch::Contains;
using network::Transfer;

namespace {

/// So many packets, each of which takes 1 ns on a link.
Transfer in_class(const char* name, int source, int destination, int packets)
{
  return {source, destination, 64.0 * packets, 0, {}, {}, 0, name};
}

/// 72 nodes, of which two are on each router.
Platform platform_with(const std::string& props)
{
  std::string text = test::read_file(test::source_file("tests/cases/booksim-72.xml"));
  text.insert(text.find("</cluster>"), props);
  const test::Scratch folder;
  return read_platform(folder.write("classes.xml", text));
}

std::string classes_prop(const std::string& value)
{
  return R"(<prop id="traffic_classes" value=")" + value + R"("/>)";
}

/// Two jobs that each send 10,000 packets from a node of the first router to one of the second, and as many back.
Results run_two_jobs(const Platform& platform, const std::string& second_class, const char* model)
{
  const test::Scratch folder;
  const std::string shift = R"("iteration": [{"op": "shift", "bytes": 640000}])";
  const std::string apps =
      R"({"one": {)" + shift + R"(}, "two": {"traffic_class": ")" + second_class + R"(", )" + shift + "}}";
  Options options{.network = model, .router = "minimal"};
  options.apps = read_apps(folder.write("apps.json", apps), options.registry).models;
  const char* const trace = "submit,nodes,app,iterations,hosts\n0,2,one,1,0 2\n0,2,two,1,1 3\n";
  return simulate(platform, read_workload(folder.write("trace.csv", trace)), options);
}

} // namespace

TEST_CASE("a class gets its share of a contended link, and all of a free one")
{
  Cluster cluster = platform_with(classes_prop("bulk:25%, urgent:0.75")).clusters[0];
  cluster.congestion_control = GENERATE("none", "slingshot");
  // The link is the source's, one between two routers, and the destination's.
  const auto [source, destination] = GENERATE(table<int, int>({{0, 4}, {1, 3}, {4, 2}}));
  CAPTURE(cluster.congestion_control, source, destination);
  const auto times = [&](const std::vector<Transfer>& messages) {
    return network::time_messages(cluster, {"minimal", Registry().routers, 1}, 1, messages);
  };
  CHECK(times({in_class("bulk", 0, 2, 6000)})[0] * 1e9 == Approx(6000 + 16));

  // However many messages a class has, the other keeps its share.
  std::vector<Transfer> messages(6, in_class("bulk", source, destination, 1000));
  messages.push_back(in_class("urgent", 0, 2, 6000));
  CHECK(times(messages).back() * 1e9 == Approx(6000 / 0.75).epsilon(0.01));
  CHECK(std::ranges::max(times(messages)) * 1e9 == Approx(12000).epsilon(0.01));
  messages.assign(6, in_class("urgent", source, destination, 4000));
  messages.push_back(in_class("bulk", 0, 2, 4000));
  CHECK(times(messages).back() * 1e9 == Approx(4000 / 0.25).epsilon(0.01));
}

TEST_CASE("a jam in one class does not hold up another, and routers see the class")
{
  struct ClassRouter : Router {
    Hop route(RouterView& view, const PacketHeader& packet, PacketNotes& /*notes*/) override
    {
      ++packets[packet.traffic_class];
      return {view.topology().toward_router(view.router(), packet.destination, 0), 0};
    }
    std::map<int, int> packets;
  };
  Cluster cluster = platform_with(classes_prop("bulk:50%,urgent:50%")).clusters[0];
  cluster.dragonfly->vc_buffer = 64 * 32;
  const auto router = std::make_shared<ClassRouter>();
  // Node 0 gets a third of the link to node 2, so two thirds of the link between their routers are left.
  const auto times = network::time_messages(
      cluster, {router, Registry().routers, 1}, 1,
      {in_class("", 0, 2, 9000), in_class("", 4, 2, 9000), in_class("", 6, 2, 9000), in_class("urgent", 1, 3, 8000)});
  CHECK(times[3] * 1e9 == Approx(8000 * 3 / 2.0).epsilon(0.01));
  CHECK(router->packets == std::map<int, int>{{0, 27000}, {1, 8000}});
}

TEST_CASE("an application names its class, which only the models with packets honour")
{
  const Platform platform = platform_with(classes_prop("bulk:20%,urgent:80%"));
  const Results results = run_two_jobs(platform, "urgent", "packet");
  CHECK(results.jobs[0].execution * 1e9 == Approx(20000).epsilon(0.01));
  CHECK(results.jobs[1].execution * 1e9 == Approx(10000 / 0.8).epsilon(0.01));
  const auto is_of_class = [](const Diagnostic& warning) {
    return warning.code() == "no-effect" && warning.argument("setting") == "traffic_class";
  };
  CHECK(std::ranges::none_of(results.diagnostics, is_of_class));
  CHECK(std::ranges::any_of(run_two_jobs(platform, "urgent", "flow").diagnostics, is_of_class));
  CHECK_THROWS_WITH(run_two_jobs(platform, "gold", "flow"), Contains("'gold'") && Contains("bulk, urgent"));
  CHECK_THROWS_WITH(run_two_jobs(platform_with(""), "gold", "packet"), Contains("lacks the prop traffic_classes"));
}

TEST_CASE("the class in an applications file reaches a run from the command line")
{
  const test::Scratch folder;
  folder.write("t.csv", "submit,nodes,app,iterations\n0,2,a,1\n");
  folder.write("a.json", R"({"a": {"traffic_class": "gold", "iteration": [{"op": "shift", "bytes": 8}]}})");
  CHECK_THAT(test::shell(folder, "clustersim run dragonfly-72 t.csv --apps a.json --prop traffic_classes=bulk:70%").err,
             Contains("'gold'") && Contains("bulk"));
}

TEST_CASE("bad classes and congestion controls are refused")
{
  const auto [value, message] = GENERATE(table<const char*, const char*>({{"bulk", "not a name and a share"},
                                                                          {"a:60%,b:60%", "add up to 120%"},
                                                                          {"a:0,b:1", "from 0.1% to 100%"},
                                                                          {"a:10%,a:10%", "a name of its own"},
                                                                          {":10%", "a name of its own"}}));
  CHECK_THROWS_WITH(platform_with(classes_prop(value)), Contains("classes.xml:") && Contains(message));
}

TEST_CASE("a run checks the congestion control and the number of virtual channels")
{
  const auto run_under = [](const std::string& control) {
    return run_two_jobs(platform_with(R"(<prop id="congestion_control" value=")" + control + R"("/>)"), "", "flow");
  };
  CHECK_THROWS_WITH(run_under("tcp"), Contains("congestion_control") && Contains("none, slingshot"));
  CHECK_THROWS_WITH(run_under("slingshot:window=0"), Contains("from 0.01 to 1000"));
  CHECK_THROWS_WITH(run_under(" "), Contains("needs a name"));
  const Platform many = platform_with(classes_prop("a:.1,b:.1,c:.1,d:.1,e:.1,f:.1,g:.1,h:.1"));
  CHECK_THROWS_WITH(simulate_traffic(many, {"q-adaptive"}), Contains("each of 8 traffic classes"));
}

static void check_delivery(Cluster cluster, const std::string& router_name)
{
  Random random = test::any_random();
  cluster.congestion_control = test::one_of(random, {"none", "slingshot", "slingshot:window=0.01,burst=1,express=100"});
  cluster.traffic_classes = {{"a", 0.05}, {"b", 0.6}, {"c", 0.2}};
  cluster.traffic_classes.resize(1 + random.below(3));
  const auto router = Registry().routers.make(router_name);

  // Each flow sends its next message when the last has arrived, until every flow has had two.
  std::vector<Transfer> flows;
  const int nics_per_node = platform::network_figures(cluster).nics;
  const bool has_planes = platform::graph_as<platform::FatTree>(cluster) != nullptr; // They are not linked.
  for (std::size_t tag = 0; tag < 40; ++tag) {
    const int count = random.below(nics_per_node + 1);
    const network::Nics from{random.below(nics_per_node), count};
    flows.push_back({random.below(cluster.nodes), random.below(2) * random.below(cluster.nodes),
                     test::one_of(random, {0.0, 1.0, 64.0, 200.0, 3000.0}), tag, from,
                     has_planes ? from : network::Nics{random.below(nics_per_node), count}, 0,
                     cluster.traffic_classes[random.below(static_cast<int>(cluster.traffic_classes.size()))].name});
  }
  std::vector<int> sent(flows.size(), 1);
  std::vector<int> arrived(flows.size());
  std::vector<Bytes> delivered(flows.size());
  network::NicModel nics(cluster, *router, "the router", 1, network::built_in_congestion_controls(),
                         [&](std::size_t tag) {
                           ++arrived[tag];
                           if (std::ranges::min(arrived) < 2) {
                             ++sent[tag];
                             nics.send(flows[tag]);
                           }
                         });
  nics.on_packet = [&](std::size_t tag, const network::Packet& packet, network::Ticks /*latency*/) {
    delivered[tag] += packet.bytes();
  };
  for (const Transfer& flow : flows)
    nics.send(flow);
  nics.network().run_until(network::to_ticks(32e6 / cluster.link.bandwidth));
  RC_ASSERT(!nics.network().has_events());
  RC_ASSERT(nics.network().packets_under_way() == 0U);
  RC_ASSERT(arrived == sent);
  RC_ASSERT(std::ranges::min(arrived) >= 2);
  for (const Transfer& flow : flows)
    RC_ASSERT(delivered[flow.tag] == sent[flow.tag] * std::max(flow.bytes, 1.0));
}

TEST_CASE("with congestion control and classes no flow starves, every message arrives once, and the network drains")
{
  test::property("on a Dragonfly", [] {
    check_delivery(test::any_dragonfly(), *rc::gen::element("minimal", "valiant", "ugal", "par", "q-adaptive"));
  });
  const auto either_router = [] { return std::string(*rc::gen::element("minimal", "adaptive")); };
  test::property("on a Dragonfly+", [&] { check_delivery(test::any_dragonfly_plus().clusters[0], either_router()); });
  test::property("on a fat tree", [&] { check_delivery(test::any_fat_tree().clusters[0], either_router()); });
}
