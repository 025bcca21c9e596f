#include "io/node_names.hpp"

#include "base/text.hpp"
#include "base/values.hpp"
#include "io/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::inline io {

bool NodeNames::are_from_slurm() const
{
  return platform_ != nullptr && std::ranges::any_of(platform_->clusters, [](const Cluster& cluster) {
           return cluster.props.contains("slurm_names");
         });
}

const std::vector<std::string>& NodeNames::all()
{
  if (!names_.empty() || platform_ == nullptr)
    return names_;
  for (const Cluster& cluster : platform_->clusters) {
    std::vector<std::string> own =
        cluster.node_names.empty() ? std::vector<std::string>() : expand_hosts(cluster.node_names);
    own.resize(cluster.nodes);
    // Someone may have changed the radical since the import.
    if (const auto prop = cluster.props.find("slurm_names"); prop != cluster.props.end()) {
      std::vector<std::string> real = in_context("the prop slurm_names", [&] { return expand_hosts(prop->second); });
      std::move(real.begin(), real.begin() + std::min<std::ptrdiff_t>(std::ssize(real), cluster.nodes), own.begin());
    }
    for (std::string& name : own)
      names_.push_back(name.empty() ? std::to_string(names_.size()) : std::move(name));
  }
  return names_;
}

std::vector<int> NodeNames::listed(std::string_view names)
{
  if (numbers_.empty())
    for (int number = 0; const std::string& name : all())
      numbers_.emplace(name, number++);
  std::vector<int> nodes;
  for (const std::string& name : expand_hosts(names)) {
    const auto found = numbers_.find(name);
    if (found == numbers_.end())
      refuse(name);
    nodes.push_back(found->second);
  }
  return nodes;
}

NodeSet NodeNames::parse(std::string_view text)
{
  if (!are_numbers(text))
    return NodeSet::of(listed(text));
  NodeSet nodes = NodeSet::parse(text);
  if (nodes.empty())
    throw InputError("it does not name nodes");
  if (nodes.ranges().back().last >= count_)
    refuse(std::to_string(nodes.ranges().back().last));
  return nodes;
}

void NodeNames::refuse(std::string_view name)
{
  if (platform_ == nullptr && !are_numbers(name))
    throw InputError(fmt::format("{} is no node number from 0 to {}; to read names, pass the platform and not its size",
                                 quote(name), count_ - 1));
  constexpr std::size_t most_shown = 120;
  const std::string names = fold_hosts({all().begin(), all().end()});
  throw InputError(fmt::format("the platform has no node {}; its nodes are numbered from 0 to {}{}{}{}", quote(name),
                               count_ - 1, names.empty() ? "" : " and named ", names.substr(0, most_shown),
                               names.size() > most_shown ? "..." : ""));
}

} // namespace clustersim::inline io
