#include "platform/overrides.hpp"

#include "base/input.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "platform/xml_props.hpp"
#include "platform/xml_reader.hpp"

#include <algorithm>
#include <set>

namespace clustersim {
namespace {

using Element = tinyxml2::XMLElement;

const std::vector<std::string> attributes{"bw",    "lat",  "bb_bw",   "bb_lat",
                                          "speed", "core", "radical", "topo_parameters"};

void collect(Element& element, const std::set<std::string_view>& ids, std::vector<Element*>& found)
{
  const std::string_view tag = element.Name();
  if ((tag == "cluster" || tag == "host" || tag == "cabinet" || tag == "peer") && ids.contains(element.Attribute("id")))
    found.push_back(&element);
  for (Element* child = element.FirstChildElement(); child != nullptr; child = child->NextSiblingElement())
    collect(*child, ids, found);
}

void set_attribute(const std::vector<Element*>& nodes, const char* name, const char* value)
{
  bool is_set = false;
  for (Element* element : nodes)
    if (element->Attribute(name) != nullptr || std::string_view(name) == "core") {
      element->SetAttribute(name, value);
      is_set = true;
    }
  if (!is_set)
    throw InputError("no cluster or host of the platform has the attribute " + quote(name));
}

void set_prop(const std::vector<Element*>& nodes, const char* name, const char* value)
{
  bool is_set = false;
  for (Element* element : nodes)
    for (Element* prop = element->FirstChildElement("prop"); prop != nullptr; prop = prop->NextSiblingElement("prop"))
      if (prop->Attribute("id", name) != nullptr) {
        prop->SetAttribute("value", value);
        is_set = true;
      }
  if (is_set)
    return;
  std::vector<std::string> names = known_props();
  if (std::ranges::count(names, name) == 0) {
    names.insert(names.end(), attributes.begin(), attributes.end());
    throw InputError(unknown_name("prop", name, names));
  }
  for (Element* element : nodes) {
    Element* prop = element->InsertNewChildElement("prop");
    prop->SetAttribute("id", name);
    prop->SetAttribute("value", value);
  }
}

std::string overridden_xml(const Platform& platform, const std::vector<std::string>& overrides)
{
  tinyxml2::XMLDocument document;
  document.Parse(platform.xml.data(), platform.xml.size());
  std::set<std::string_view> ids;
  for (const Cluster& cluster : platform.clusters)
    ids.insert(cluster.name);
  std::vector<Element*> nodes;
  collect(*document.RootElement(), ids, nodes);

  std::set<std::string> seen;
  for (const std::string_view text : overrides) {
    const std::size_t equals = text.find('=');
    if (equals == text.npos)
      throw InputError("expected NAME=VALUE, as in global_bw=25GBps, not " + quote(text));
    const std::string name(trim(text.substr(0, equals)));
    const std::string value(trim(text.substr(equals + 1)));
    if (!seen.insert(name).second)
      throw InputError(quote(name) + " is given twice");
    (std::ranges::count(attributes, name) > 0 ? set_attribute : set_prop)(nodes, name.c_str(), value.c_str());
  }
  tinyxml2::XMLPrinter printer(nullptr, true); // On one line, since its lines would not be those of the user's file.
  document.Print(&printer);
  return printer.CStr();
}

/// Drops the ":1" of "FILE:1: message".
std::string without_line(std::string message, const std::string& file)
{
  return message.starts_with(file + ":1:") ? message.erase(file.size(), 2) : message;
}

} // namespace

Platform read_platform(const std::filesystem::path& file, const std::vector<std::string>& overrides)
{
  Platform original = read_platform(file);
  if (overrides.empty())
    return original;
  const std::string xml = in_context("--prop", [&] { return overridden_xml(original, overrides); });
  Input input(file.string(), xml);
  try {
    Platform platform = read_platform(input);
    platform.name = original.name;
    for (std::string& warning : platform.warnings)
      warning = without_line(warning, input.name());
    return platform;
  } catch (const InputError& error) {
    throw InputError("--prop: " + without_line(error.what(), input.name()));
  }
}

} // namespace clustersim
