#include "io/input.hpp"
#include "platform/describe.hpp"
#include "platform/validate.hpp"
#include "platform/xml_reader.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace clustersim {
namespace {

using Catch::Contains;
using Cases = std::vector<std::pair<std::string, std::string>>;

Platform read_text(const std::string& text)
{
  Input input("p.xml", text);
  return platform::parse_platform(input);
}

/// The body starts on line 2.
std::string document(const std::string& body, const std::string& version = "4.1")
{
  return fmt::format("<platform version='{}'>\n{}\n</platform>\n", version, body);
}

/// The children start on the next line.
std::string cluster(const std::string& radical, const std::string& attributes = "", const std::string& children = "")
{
  return fmt::format(
      "<cluster id='c' prefix='n' suffix='' radical='{}' speed='2Gf' bw='200Gbps' lat='1us' {}>\n{}</cluster>", radical,
      attributes, children);
}

std::string dragonfly(const std::string& shape, const std::string& children = "")
{
  return cluster("0-69", "topology='DRAGONFLY' topo_parameters='" + shape + "'", children);
}

std::string host(const std::string& id, const std::string& attributes = "", const std::string& children = "")
{
  return fmt::format("<host id='{}' speed='1Gf' {}>{}</host>", id, attributes, children);
}

std::string prop(const std::string& id, const std::string& value)
{
  return fmt::format("<prop id='{}' value='{}'/>", id, value);
}

std::string repeated(const std::string& text, int times)
{
  std::string all;
  while (times-- > 0)
    all += text;
  return all;
}

const std::string textbook = "9,1;1,1;4,1;2";

TEST_CASE("a platform's warning has a code, a subject and a place, also when it repeats")
{
  const std::string host = "<host id='h{}' speed='1Gf'>" + prop("switches", "2") + "</host>";
  const Platform platform = read_text(document(fmt::format(fmt::runtime(host + host), 1, 2)));
  REQUIRE(platform.warnings.size() == 1);
  const Diagnostic& warning = platform.warnings[0];
  CHECK(warning.code() == "no-effect");
  CHECK(warning.argument("setting") == "switches");
  CHECK(warning.argument("place") == "p.xml:2");
  CHECK(warning.number("repeats") == 1);
}

TEST_CASE("every kind of element gives its nodes, in file order")
{
  const Platform platform = read_text(document(
      "<config><prop id='network/TCP_gamma' value='1'/></config><zone id='z' routing='Full'><AS id='y' "
      "routing='Full'>" +
      cluster("1-4, 7,9-10", "core='8'", prop("gpus", "4") + prop("colour", " red")) +
      "</AS><host id='h' speed='3Gf, 2Gf,0f' pstate='1'/><peer id='p' speed='1Mf' bw_in='1MBps' bw_out='1MBps'/>"
      "<cabinet id='k' prefix='k' suffix='' radical='1-2' speed='1f' bw='1kBps' lat='2ms'/></zone>"));
  REQUIRE(platform.clusters.size() == 4);
  const Cluster& first = platform.clusters[0];
  CHECK(std::tie(first.name, first.nodes, first.cores, first.gpus, first.flops) == std::tuple("c", 7, 8, 4, 2e9));
  CHECK(std::tie(first.link.bandwidth, first.link.latency) == std::tuple(25e9, 1e-6));
  CHECK(first.props == std::map<std::string, std::string>{{"colour", " red"}, {"gpus", "4"}});
  CHECK(platform.clusters[1].flops == 3e9);
  CHECK(platform.clusters[2].name == "p");
  CHECK(platform.clusters[3].link.latency == 2e-3);
  CHECK(platform.node_count() == 11);
  CHECK(platform.warnings.empty());
}

TEST_CASE("files are read as people save them")
{
  const std::string declaration = "<?xml version='1.0'?>\r\n";
  const std::string doctype = "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n<!-- it's <a> -->";
  for (const std::string& start : {"\xef\xbb\xbf" + declaration, "\n" + declaration, declaration + doctype})
    CHECK(read_text(start + document(cluster("0-3"), "4")).node_count() == 4);
  CHECK(read_text(document("<host id='h' power='5E6' state='ON'/>", "3")).clusters[0].flops == 5e6);
  CHECK(read_text(document(cluster("0-11", "topology='torus' topo_parameters='3, 2, 2'"))).node_count() == 12);
  CHECK(read_text(document(cluster("1-8", "topology='FAT_TREE' topo_parameters='2;4,2;1,2;1,2'"))).node_count() == 8);
  CHECK(read_platform(test::source_file("tests/cases/flat-4.xml")).name == "flat-4");
}

TEST_CASE("Batsim's master and storage are not compute nodes")
{
  const Platform platform =
      read_text(document(host("master_host") + cluster("0-3", "", prop("role", "master")) + "<host id='s' speed='0f'>" +
                         prop("role", "storage") + "</host>" + host("a", "", prop("role", "compute_node"))));
  REQUIRE(platform.node_count() == 1);
  CHECK(platform.clusters[0].name == "a");
}

TEST_CASE("a Dragonfly takes its props, or their defaults")
{
  const Dragonfly plain = *read_text(document(dragonfly("2,3;4,5;6,7;8"))).clusters[0].dragonfly;
  CHECK(std::tie(plain.groups, plain.links_per_group_pair, plain.chassis_per_group, plain.links_per_chassis_pair,
                 plain.routers_per_chassis, plain.links_per_router_pair,
                 plain.nodes_per_router) == std::tuple(2, 3, 4, 5, 6, 7, 8));
  const auto figures = [](const Dragonfly& d) {
    return std::vector<double>{d.local.bandwidth, d.local.latency, d.global.bandwidth, d.global.latency,
                               d.router_latency,  d.packet_size,   d.vc_buffer,        1.0 * d.nics};
  };
  CHECK(figures(plain) == std::vector<double>{25e9, 1e-6, 25e9, 1e-6, 0, 4096, 65536, 1});
  const std::string props = prop("local_bw", "1GBps") + prop("local_lat", "2ns") + prop("global_bw", "3GBps") +
                            prop("global_lat", "4ns") + prop("router_lat", "5ns") + prop("packet_size", "64B") +
                            prop("vc_buffer", "1KiB") + prop("nics", "2") + prop("global_wiring", "Palmtree");
  const Dragonfly tuned = *read_text(document(dragonfly(textbook, props))).clusters[0].dragonfly;
  CHECK(figures(tuned) == std::vector<double>{1e9, 2e-9, 3e9, 4e-9, 5e-9, 64, 1024, 2});
  CHECK(tuned.wiring == GlobalWiring::palmtree);
}

TEST_CASE("a mistake is refused with its line")
{
  const Cases cases{
      {"", "1: the platform has no compute node"},
      {host("master_host"), "1: the platform has no compute node"},
      {cluster("0-3", "\ncores='4'"), "3: unknown <cluster> attribute 'cores' (did you mean 'core'?)"},
      {"<clustr/>", "2: in <platform>, unknown element 'clustr' (did you mean 'cluster'?)"},
      {"<include file='other.xml'/>", "2: <include> is not supported"},
      {"<router id='r'><host/></router>", "2: <router> cannot hold other elements"},
      {"host id='h' speed='1f'/>", "2: <platform> cannot hold text"},
      {"<host id='h'/>", "2: <host> needs the attribute 'speed'"},
      {"<host id='h' power='1'/>", "2: power: this is version 3's name"},
      {"<host id='h' speed='1Gf,1GHz'/>", "2: speed: unknown unit 'GHz'"},
      {"<host id='h' speed='0f'/>", "1: the platform has no compute node"},
      {"<host id=h/>", "2: this is not valid XML: an attribute"},
      {host("h", "pstate='1'"), "2: pstate: 1 is past the last"},
      {host("h", "core='2.5'"), "2: core: '2.5' is not a whole number"},
      {host("h", "", prop("role", "mastr")), "2: role: unknown value 'mastr' (did you mean 'master'?)"},
      {cluster("0", "", prop("gpus", "-1")), "3: gpus: '-1' is not a whole number"},
      {cluster("0", "", prop("gpus", "1") + prop("gpus", "2")), "3: the prop 'gpus' is given as both '1' and '2'"},
      {cluster("3-1"), "2: radical: '3-1' is neither"},
      {cluster("1-2-3"), "2: radical: '1-2-3' is neither"},
      {cluster("1,"), "2: radical: '' is neither"},
      {cluster("3000000000"), "2: radical: '3000000000' is too large"},
      {cluster("0-5,4-9"), "2: the name 'n4' is already used on line 2"},
      {cluster("0-20") + host("n12"), "3: the name 'n12' is already used on line 2"},
      {cluster("0") + cluster("1"), "3: the name 'c' is already used on line 2"},
      {cluster("0-9", "topology='TORUS' topo_parameters='3,3'"), "2: topo_parameters: '3,3' has places for 9 nodes"},
      {cluster("0-3", "topology='FAT_TREE' topo_parameters='2;4;1;1'"), "2: topo_parameters: '2;4;1;1' does not"},
      {cluster("0", "topology='MESH'"), "2: topology: unknown value 'MESH'; choose from FLAT, TORUS"},
      {dragonfly("9,1;4,1;2"), "2: topo_parameters: '9,1;4,1;2' does not have the form"},
      {dragonfly("9,0;1,1;4,1;2"), "2: topo_parameters: '0' is not a whole number of at least 1"},
      {dragonfly("8,1;1,1;4,1;2"), "2: in 'c', it has 70 nodes, but its Dragonfly holds only 64"},
      {dragonfly("65536,1;65536,1;1,1;1"), "2: in 'c', the number of routers is 4294967296"},
      {dragonfly("20000,1;1,1;1,1;1"), "2: in 'c', the number of links is 200010000"},
      {dragonfly("9,1;1,1;4,1;99999999999"), "2: topo_parameters: '99999999999' is too large"},
      {dragonfly(textbook, prop("vc_buffer", "1KiB")), "2: in 'c', vc_buffer (1024 B) must hold at least one packet"},
      {dragonfly(textbook, prop("local_bw", "0")), "3: local_bw: '0' must be above 0"},
      {cluster("0-99999999999"), "2: the file is past the limit of 4,000,000 hosts"},
      {cluster("&#48;-4000000"), "2: the file is past the limit of 4,000,000 hosts"},
      {host("h") + cluster("1-4000000"), "2: the file is past the limit of 4,000,000 hosts"},
      {repeated("<zone>", 1'000'000), "2: the file is past the limit of 64 levels"},
      {repeated("<a/>", 2'500'000), "2: the file is past the limit of 2,500,000 elements"},
      {host("h", repeated("a='<' ", 40)), "2: the file is past the limit of 32 attributes"},
      {host(repeated("h", 256)), "2: id: 'hhh"},
      {host("&#&#"), "2: '&#' starts no character reference"},
      {host("h") + "</platform>", "3: this closing tag has no opening tag"},
      {host("h") + "</platform><platform>", "2: the element 'platform' is outside <platform>"},
  };
  for (const auto& [body, message] : cases)
    CHECK_THROWS_WITH(read_text(document(body)), Contains("p.xml:" + message));
  for (const auto& [text, message] : Cases{{"", "the file is empty"},
                                           {"; MaxNodes: 4", "a platform is SimGrid XML"},
                                           {"<!-- -->", "no <platform>"},
                                           {"<html/>", "must be <platform>"},
                                           {"<platform/>", "but has none"},
                                           {document(host("h"), "5"), "but has '5'"},
                                           {"<!DOCTYPE p [<!ENTITY e SYSTEM 'other.xml'>]>", "declares entities"}})
    CHECK_THROWS_WITH(read_text(text), Contains(message));
}

TEST_CASE("what has no effect gets one warning")
{
  const Cases cases{
      {host("a", "speed_file='x'") + host("b", "speed_file='y'"), "(also in 1 other place)"},
      {host("a", "speed_file='missing.txt'"), "p.xml:2: speed_file is ignored"},
      {host("a") + "<trace id='t' periodicity='1'>0 1</trace><trace_connect kind='SPEED' trace='t' element='a'/>",
       "<trace_connect>"},
      {cluster("0", "", prop("global_bw", "1GBps")), "p.xml:3: the prop 'global_bw' is ignored outside"},
      {cluster("0", "", prop("GPUs", "4")), "did you mean 'gpus'?"},
      {cluster("0", "topo_parameters='1,1;1,1;1,1;1'"), "topology is FLAT"},
      {"<zone id='z' routing='Full'>" + prop("gpus", "4") + host("a") + "</zone>", "ignored on a zone"},
      {"<cabinet id='k' prefix='master_host' suffix='' radical='0-1' speed='1' bw='1' lat='0'/>", "are compute nodes"},
  };
  for (const auto& [body, message] : cases) {
    const Platform platform = read_text(document(body));
    REQUIRE(platform.warnings.size() == 1);
    CHECK_THAT(platform.warnings[0], Contains(message));
  }
}

TEST_CASE("a platform built in memory gets the same checks")
{
  CHECK_NOTHROW(platform::validate(Platform{.clusters = {{.nodes = 4}}}));
  CHECK_THROWS_WITH(platform::validate(Platform{}), Contains("no compute node"));
  CHECK_THROWS_WITH(platform::validate(Platform{.clusters = {{.nodes = 0}}}), Contains("nodes is 0"));
  CHECK_THROWS_WITH(platform::validate(Platform{.clusters = {{.flops = NAN}}}), Contains("speed is nan"));
  CHECK_THROWS_WITH(platform::validate(Platform{.clusters = {{.link = {1, -1}}}}), Contains("lat is -1 s"));
  CHECK_THROWS_WITH(platform::validate(Platform{.clusters = {{.link = {1, 0}, .dragonfly = Dragonfly{}}}}),
                    Contains("local_bw"));
  CHECK_THROWS_WITH(platform::validate(Platform{.clusters = {1000, {.nodes = 4'000'000}}}), Contains("is 4000000000"));
}

TEST_CASE("the description groups like hosts and counts a Dragonfly's links")
{
  // 9 groups of 4 routers have 9 x 6 local links, and 36 pairs of groups.
  CHECK(platform::describe(
            read_text(document(host("a") + dragonfly(textbook, prop("gpus", "2")) + host("b") + host("d")))) ==
        R"(Platform p: 73 nodes, 73 cores, 140 GPUs
  Nodes  Numbers  Cores  GPUs  Memory  Core speed  Link           Name
  3      0 71-72  1      0     -       1 Gflop/s   -              a and 2 more
  70     1-70     1      2     -       2 Gflop/s   25 GB/s, 1 us  c

Dragonfly c
  Shape             9 groups x 1 chassis x 4 routers x 2 nodes
  Filled            70 of 72 places (97%), in 9 groups
  Node links        1 per node at 25 GB/s, 1 us
  Local links       54 at 25 GB/s, 1 us
  Global links      36 at 25 GB/s, 1 us; 1 per pair of groups, absolute wiring
  Global bandwidth  900 GB/s in each direction, over all global links
  Diameter          3 links between routers
  Routers           36, crossed in 0 s
  Packets           4 KiB; 64 KiB of buffer per virtual channel
)");
  Platform varied;
  for (int cores = 1; cores <= 100; ++cores)
    varied.clusters.push_back({.nodes = 2, .cores = cores});
  CHECK_THAT(platform::describe(varied), Catch::EndsWith("and 176 more nodes of 88 other kinds\n"));
}

TEST_CASE("properties of the reader")
{
  test::property("a radical names as many nodes as a set holds, or is refused for a repeat", [] {
    std::string radical;
    std::multiset<int> numbers;
    for (int ranges = *rc::gen::inRange(1, 5); ranges > 0; --ranges) {
      const int first = *rc::gen::inRange(0, 60);
      const int last = first + *rc::gen::inRange(0, 9);
      radical += fmt::format("{}-{}{}", first, last, ranges > 1 ? "," : "");
      for (int number = first; number <= last; ++number)
        numbers.insert(number);
    }
    if (std::adjacent_find(numbers.begin(), numbers.end()) == numbers.end())
      RC_ASSERT(read_text(document(cluster(radical))).node_count() == std::ssize(numbers));
    else
      RC_ASSERT_THROWS_AS(read_text(document(cluster(radical))), InputError);
  });
  test::property("a damaged file gives a valid platform or an error that names it", [] {
    std::string text = document(dragonfly(textbook, prop("nics", "2")) + host("h", "pstate='0'"));
    text.replace(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size())), *rc::gen::inRange(0, 4),
                 *rc::gen::element<std::string>("", "<", ">", "'", "/", "-", ",", ";", "0", "9999999", "&"));
    try {
      platform::validate(read_text(text));
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).starts_with("p.xml:"));
    }
  });
}

} // namespace
} // namespace clustersim
