#include "import/hosts.hpp"

#include "io/ascii.hpp"
#include "io/input.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::import::conf {
namespace {

constexpr std::size_t most_names = 20'000'000; ///< In all lists together.

} // namespace

Hosts::Hosts(const ConfFile& conf)
{
  const std::vector<Record>& lines = conf.records.at(Section::node);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    for (std::string& name : parsed(*lines[line].head, expand_hosts))
      all.push_back({std::move(name), line});
    if (all.size() > most_nodes)
      throw InputError(lines[line].head->place + ": more than the limit of " + count_of(most_nodes, "node"));
  }
  if (all.empty())
    fail_at(conf.files.front(), 0, "no NodeName line describes a node; add a line for each kind of dynamic node");
  std::ranges::stable_sort(all, is_host_before, &Host::name);
  if (const auto twice = std::ranges::adjacent_find(all, {}, &Host::name); twice != all.end())
    throw InputError(fmt::format("{}: the node {} is already defined at {}", lines[twice[1].line].head->place,
                                 quote(twice->name), lines[twice->line].head->place));
  for (const Record& set : conf.records.at(Section::node_set)) {
    NodeSet members = named(set.find("Nodes"));
    members.add(with_feature(set.find("Feature"), lines));
    sets_[set.head->value].add(members);
  }
}

std::optional<int> Hosts::find(std::string_view name) const
{
  const auto found = std::ranges::lower_bound(all, name, is_host_before, &Host::name);
  return found != all.end() && found->name == name ? std::optional<int>(found - all.begin()) : std::nullopt;
}

NodeSet Hosts::named(const Setting* list)
{
  if (list == nullptr)
    return {};
  std::vector<int> positions;
  for (const std::string& name : parsed(*list, expand_hosts)) {
    if (is_word(name, "all"))
      return NodeSet::range(0, static_cast<int>(all.size()) - 1);
    const auto found = find(name);
    if (!sets_.contains(name) && !found)
      throw InputError(fmt::format("{}: {}: no NodeName or NodeSet line has {}", list->place, list->key, quote(name)));
    const std::vector<int> members = sets_.contains(name) ? sets_[name].nodes() : std::vector{found.value_or(0)};
    count_names(members.size(), *list);
    positions.insert(positions.end(), members.begin(), members.end());
  }
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  return NodeSet::of(positions);
}

std::vector<int> Hosts::known(const Setting* list, Findings& findings) const
{
  if (list == nullptr)
    return {};
  const Names listed = parsed(*list, expand_hosts);
  std::vector<int> positions;
  std::vector<std::string_view> unknown;
  for (const std::string& name : listed)
    if (const auto position = find(name))
      positions.push_back(*position);
    else
      unknown.emplace_back(name);
  if (!unknown.empty())
    findings.assumed.add({list->key, fold_hosts(unknown), list->place}, "left out, since slurm.conf has no such node");
  return positions;
}

std::string Hosts::names(const NodeSet& positions) const
{
  std::vector<std::string_view> names;
  for (const int position : positions.nodes())
    names.emplace_back(all[position].name);
  return fold_hosts(names);
}

NodeSet Hosts::with_feature(const Setting* feature, const std::vector<Record>& lines)
{
  if (feature == nullptr)
    return {};
  count_names(all.size(), *feature);
  std::vector<bool> has(lines.size());
  for (std::size_t line = 0; line < lines.size(); ++line)
    for (const char* key : {"Feature", "Features"})
      if (const Setting* list = lines[line].find(key))
        has[line] = has[line] || std::ranges::count(split(list->value, ','), feature->value) > 0;
  std::vector<int> positions;
  for (std::size_t position = 0; position < all.size(); ++position)
    if (has[all[position].line])
      positions.push_back(static_cast<int>(position));
  return NodeSet::of(positions);
}

void Hosts::count_names(std::size_t count, const Setting& list)
{
  names_ += count;
  if (names_ > most_names)
    throw InputError(list.place + ": the lists of nodes have more than the limit of " + count_of(most_names, "name"));
}

} // namespace clustersim::import::conf
