#include "platform/xml_reader.hpp"

#include "base/text.hpp"
#include "base/values.hpp"
#include "io/input.hpp"
#include "platform/host_props.hpp"
#include "platform/host_role.hpp"
#include "platform/limits.hpp"
#include "platform/names.hpp"
#include "platform/state_profiles.hpp"
#include "platform/validate.hpp"
#include "platform/xml_limits.hpp"
#include "platform/xml_props.hpp"
#include "platform/xml_schema.hpp"
#include "platform/xml_topology.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::platform {
namespace {

std::string_view explain(tinyxml2::XMLError error)
{
  switch (error) {
    case tinyxml2::XML_ERROR_PARSING_ATTRIBUTE:
      return "an attribute is repeated, or is not written as name=\"value\" with straight quotes";
    case tinyxml2::XML_ERROR_MISMATCHED_ELEMENT:
    case tinyxml2::XML_ERROR_PARSING:
      return "the element that starts here is not closed by its own closing tag or by '/>'";
    case tinyxml2::XML_ERROR_PARSING_COMMENT:
      return "the comment is not closed by '-->'";
    case tinyxml2::XML_ERROR_PARSING_DECLARATION:
      return "'<?...?>' must be complete and come before everything else";
    case tinyxml2::XML_ERROR_PARSING_TEXT:
      return "there is text outside the elements";
    case tinyxml2::XML_ERROR_EMPTY_DOCUMENT:
      return "the file is empty";
    default:
      return "a tag is malformed or cut off";
  }
}

/// SimGrid's own parser lets a comment stand before `<?xml ...?>`, which XML does not.
void blank_late_declaration(std::string& text)
{
  if (!trim(text).starts_with("<!--"))
    return;
  const std::size_t begin = text.find("<?xml");
  const std::size_t end = text.find("?>", begin);
  if (end != std::string::npos)
    std::replace_if(text.begin() + begin, text.begin() + end + 2, [](char letter) { return letter != '\n'; }, ' ');
}

XmlElement parse(const std::string& text, XmlFile& file, tinyxml2::XMLDocument& document)
{
  if (!trim(text).empty() && !trim(text).starts_with('<'))
    fail_at(file.name(), 0, "a platform is SimGrid XML, but this file starts with " + quote(trim(text)));
  check_xml_limits(file.name(), text);
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS)
    fail_at(file.name(), document.ErrorLineNum(),
            fmt::format("this is not valid XML: {}", explain(document.ErrorID())));
  const XmlElement root{&file, document.RootElement()};
  if (root.node == nullptr)
    fail_at(file.name(), 0, "the file has no <platform> element");
  if (root.tag() != "platform")
    root.fail("the outermost element must be <platform>, not " + quote(root.tag()));
  if (const auto* extra = root.node->NextSiblingElement())
    fail_at(file.name(), extra->GetLineNum(),
            fmt::format("the element {} is outside <platform>", quote(extra->Name())));
  return root;
}

double read_version(const XmlElement& root)
{
  const auto given = root.find("version");
  const double version = given ? to_number(trim(given->text)).value_or(0) : 0;
  if (version != 3 && version != 4 && version != 4.1)
    root.fail(fmt::format("<platform> needs version=\"4.1\", \"4\" or \"3\", but has {}",
                          given ? quote(given->text) : "none"));
  return version;
}

/// "theta" for both theta.xml and theta.xml.gz.
std::string stem_of(const std::filesystem::path& file)
{
  const std::filesystem::path stem = file.stem();
  return stem.extension() == ".xml" ? stem.stem() : stem;
}

/// Collects the compute nodes in file order.
class Reader {
public:
  Reader(double version, std::span<const TopologyType> topologies) : version_(version), topologies_(topologies) {}

  Platform read(const XmlElement& root)
  {
    visit(root);
    if (clusters_.empty())
      root.fail(
          "the platform has no compute node: it needs a <cluster> or <host> that has a speed and is neither master nor "
          "storage");
    names_.check_unique(*root.file);
    link_names_.check_unique(*root.file);
    Platform platform{.name = stem_of(root.file->name()),
                      .clusters = std::move(clusters_),
                      .conversion_loss = props_.conversion_loss(),
                      .pue = props_.pue()};
    platform.storage = props_.storage(platform.node_count());
    in_context(root.file->name(), [&] { validate_host_models(platform); });
    return platform;
  }

private:
  void visit(const XmlElement& element)
  {
    check_schema(element);
    const std::string_view tag = element.tag();
    if (tag == "host" || tag == "peer")
      read_host(element);
    else if (tag == "cluster" || tag == "cabinet")
      read_cluster(element);
    else if (tag == "link" || tag == "backbone")
      link_names_.add_id(element);
    else if (tag == "router")
      names_.add_id(element);
    else if (tag == "zone" || tag == "AS") {
      names_.add_id(element);
      PropReader::check_zone(element);
    }
    element.for_each_child([&](const XmlElement& child) { visit(child); });
  }

  void read_host(const XmlElement& element)
  {
    names_.add_host(element);
    add(element, {.name = std::string(element["id"].text), .node_names = host_list_of(element)});
  }

  void read_cluster(const XmlElement& element)
  {
    // A cluster is a zone to SimGrid, and a cabinet is not.
    if (element.tag() == "cluster")
      names_.add_id(element);
    Cluster cluster{
        .name = std::string(element["id"].text),
        .nodes = names_.add_hosts(element),
        .link = {element["bw"].positive_quantity(Dimension::bandwidth), element["lat"].quantity(Dimension::time)},
        .node_names = host_list_of(element)};
    read_topology(element, topologies_, cluster);
    if (add(element, std::move(cluster)) && element["prefix"].text == "master_host" &&
        !clusters_.back().props.contains("role"))
      element.warn({"input-doubtful",
                    "hosts with the prefix {what:'} are compute nodes unless they have "
                    "<prop id=\"role\" value=\"master\"/>",
                    "master_host"});
  }

  /// Reads what clusters and hosts have in common. Returns whether these are compute nodes.
  bool add(const XmlElement& element, Cluster cluster)
  {
    read_speeds(element, cluster.power);
    const bool has_speed = std::ranges::any_of(cluster.power.states, [](const auto& state) { return state.flops > 0; });
    if (const auto cores = element.find("core"))
      cluster.cores = cores->integer(1);
    props_.read(element, cluster);
    if (role_of(element) != HostRole::compute_node)
      return false;
    if (!has_speed) {
      element.warn({"input-ignored", "a {what} whose speed is 0 is not a compute node", "host"});
      return false;
    }
    try {
      validate(cluster);
    } catch (const InputError& error) {
      element.fail(error.what());
    }
    clusters_.push_back(std::move(cluster));
    return true;
  }

  void read_speeds(const XmlElement& element, NodePower& node) const
  {
    const auto power = element.find("power");
    if (power && (version_ != 3 || element.find("speed")))
      power->fail("this is version 3's name for 'speed'; give only 'speed'");
    const std::vector<XmlValue> states = (power ? *power : element["speed"]).split(',');
    const auto pstate = element.find("pstate");
    const std::size_t chosen = pstate ? pstate->integer(0) : 0;
    if (chosen >= states.size())
      pstate->fail(
          fmt::format("{} is past the last of the host's speeds, which is number {}", chosen, states.size() - 1));
    node.first_state = static_cast<int>(chosen);
    for (const XmlValue& state : states)
      node.states.push_back({.flops = state.quantity(Dimension::speed)});
  }

  double version_;
  std::span<const TopologyType> topologies_;
  Names names_; ///< Of hosts, routers and zones, which SimGrid keeps in one table.
  Names link_names_;
  PropReader props_;
  std::vector<Cluster> clusters_;
};

} // namespace

Platform parse_platform(Input& input)
{
  return parse_platform(input, built_in_topologies());
}

Platform parse_platform(Input& input, std::span<const TopologyType> topologies)
{
  std::string text = input.read_all(limits::platform_bytes);
  blank_late_declaration(text);
  XmlFile file(input.name());
  tinyxml2::XMLDocument document;
  const XmlElement root = parse(text, file, document);
  Platform platform = Reader(read_version(root), topologies).read(root);
  platform.downtimes = read_state_profiles(root, platform);
  platform.warnings = file.warnings();
  platform.xml = std::move(text);
  return platform;
}

void visit_platform(const std::string& name, const std::string& text,
                    const std::function<void(const XmlElement&, Platform)>& visit)
{
  XmlFile file(name);
  tinyxml2::XMLDocument document;
  const XmlElement root = parse(text, file, document);
  visit(root, Reader(read_version(root), built_in_topologies()).read(root));
}

} // namespace clustersim::platform
