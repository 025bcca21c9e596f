#include "run/what_if.hpp"

#include "base/limits.hpp"
#include "base/node_sets.hpp"
#include "base/share.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "io/node_names.hpp"
#include "platform/cluster_index.hpp"

#include <fmt/core.h>

#include <cmath>

namespace clustersim::run {
namespace {

/// Returns whether it has any such bound.
bool scale_bounds(Limit& limit, double factor)
{
  std::vector<double*> bounds{&limit.running_jobs, &limit.submitted_jobs};
  for (Limit::Amounts* amounts : {&limit.running, &limit.budget})
    bounds.insert(bounds.end(),
                  {&amounts->nodes, &amounts->cores, &amounts->gpus, &amounts->memory, &amounts->billing});
  std::erase_if(bounds, [](const double* bound) { return *bound == never; });
  for (double* bound : bounds)
    *bound = std::floor(*bound * factor + 1e-9);
  return !bounds.empty();
}

/// A limit is that of the narrowest thing that it names. Other names only say where it applies, as `import` writes
/// them.
std::vector<Label> Limit::* owners_of(const Limit& limit)
{
  if (!limit.users.empty())
    return &Limit::users;
  if (!limit.accounts.empty())
    return &Limit::accounts;
  const bool is_of_qos = limit.qos.size() == 1 || limit.per_qos || (limit.partitions.empty() && !limit.qos.empty());
  return is_of_qos ? &Limit::qos : &Limit::partitions;
}

} // namespace

AddedNodes add_nodes(Platform& platform, std::string_view text)
{
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos)
    throw InputError("expected a count and the node that they are like, as in 16:gpu01, not " + quote(text));
  const int first = platform.node_count();
  const int count = static_cast<int>(parse_integer(trim(text.substr(0, colon)), 0, limits::nodes - first));
  NodeNames names(platform);
  const NodeSet models = names.parse(trim(text.substr(colon + 1)));
  if (models.size() != 1)
    throw InputError(quote(text) + " names several nodes; give one");
  const int model = first_of(models);
  if (count == 0)
    return {model, {}};
  if (std::ranges::any_of(platform.clusters, [](const Cluster& cluster) { return cluster.dragonfly || cluster.graph; }))
    throw InputError(
        "this platform has routers, to which the new nodes would have no links; --prop radical=0-N "
        "changes its size");
  Cluster more = platform.clusters[platform::ClusterIndex(platform).of(model)];
  more.name = fmt::format("added-{}", first);
  more.nodes = count;
  more.switches = 0;
  more.node_names = fmt::format("added[{}-{}]", first, first + count - 1);
  more.props.erase("slurm_names");
  platform.clusters.push_back(std::move(more));
  platform.xml.clear(); // Its routes do not reach the new nodes.
  return {model, NodeSet::range(first, first + count - 1)};
}

void follow_model(const AddedNodes& added, Site& site, OutageList& events)
{
  for (Partition& partition : site.partitions)
    if (partition.nodes.contains(added.model))
      partition.nodes.add(added.nodes);
  const NodeSet before = added.nodes.empty() ? NodeSet() : NodeSet::range(0, first_of(added.nodes) - 1);
  for (AdvanceReservation& reservation : site.reservations)
    if (!reservation.nodes.empty() && reservation.nodes.contains(before))
      reservation.nodes.add(added.nodes);
  for (Outage& outage : events.outages)
    if (outage.kind == Outage::Kind::maintenance && outage.nodes.contains(added.model))
      outage.nodes.add(added.nodes);
}

void scale_limits(Site& site, std::string_view text)
{
  const std::size_t colon = text.find(':');
  const std::size_t equals = text.rfind('=');
  if (colon == std::string_view::npos || equals == std::string_view::npos || equals < colon)
    throw InputError("expected whose limits, and a factor, as in qos:high=0.5, not " + quote(text));
  const std::string_view kind = trim(text.substr(0, colon));
  const std::size_t chosen = parse_choice(kind, {"partition", "qos", "account", "user"});
  const auto owners = std::array{&Limit::partitions, &Limit::qos, &Limit::accounts, &Limit::users}[chosen];
  const auto is_apart =
      std::array{&Limit::per_partition, &Limit::per_qos, &Limit::per_account, &Limit::per_user}[chosen];
  const Label name = trim(text.substr(colon + 1, equals - colon - 1));
  const auto factor = to_share(trim(text.substr(equals + 1)));
  if (!factor || !(*factor >= 0 && *factor < never))
    throw InputError(quote(text.substr(equals + 1)) + " is not a factor such as 0.5, 50% or 2");

  std::vector<std::string> known;
  std::vector<Limit> split_off;
  for (Limit& limit : site.limits) {
    Limit scaled = limit;
    if (owners_of(limit) != owners || !scale_bounds(scaled, *factor))
      continue;
    for (const Label owner : limit.*owners)
      known.emplace_back(owner.text());
    if (std::ranges::count(limit.*owners, name) == 0)
      continue;
    if (limit.*is_apart && (limit.*owners).size() > 1) { // The others keep their own.
      std::erase(limit.*owners, name);
      scaled.*owners = {name};
      split_off.push_back(std::move(scaled));
    } else {
      limit = std::move(scaled);
    }
  }
  if (known.empty())
    throw InputError(fmt::format("no limit of the site bounds the jobs of a named {} together", kind));
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
  if (std::ranges::count(known, name.text()) == 0)
    throw InputError(unknown_name(fmt::format("{} with limits", kind), name.text(), known));
  site.limits.insert(site.limits.end(), split_off.begin(), split_off.end());
}

} // namespace clustersim::run
