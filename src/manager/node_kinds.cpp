#include "manager/node_kinds.hpp"

#include "base/node_sets.hpp"
#include "workload/constraint.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace clustersim::manager {
namespace {

Bytes memory_of(const Cluster& cluster)
{
  return cluster.memory > 0 ? std::ceil(cluster.memory) : never;
}

/// These rank the kinds.
std::vector<double> figures_of(const Cluster& cluster)
{
  std::vector<double> figures{1.0 * cluster.weight, 1.0 * cluster.gpus, 1.0 * cluster.cores, memory_of(cluster)};
  for (const DevicePower& device : {cluster.power.cpu, cluster.power.gpu})
    figures.insert(figures.end(),
                   {device.idle, device.max, device.lowest_cap, device.highest_cap, device.typical_load});
  for (const PowerState& state : cluster.power.states)
    figures.insert(figures.end(), {state.idle, state.barely_busy, state.busy});
  figures.push_back(cluster.power.first_state);
  return figures;
}

std::int64_t divide_up(std::int64_t amount, int by)
{
  return (amount + by - 1) / by;
}

} // namespace

NodeKinds::NodeKinds(const Platform& platform, int procs_per_node, bool shares_nodes, const Site& site)
    : node_count_(platform.node_count()), procs_per_node_(procs_per_node), shares_nodes_(shares_nodes)
{
  std::map<std::vector<double>, std::map<std::pair<std::vector<Label>, std::map<Label, int>>, NodeKind>> by_rank;
  std::map<std::pair<int, bool>, NodeSet> by_preference;
  for (int first = 0; const Cluster& cluster : platform.clusters) {
    const NodeSet nodes = NodeSet::range(first, first + cluster.nodes - 1);
    first += cluster.nodes;
    const NodeKind kind{0, 0, cluster.cores, cluster.gpus, memory_of(cluster), cluster.features, cluster.gpu_types, {}};
    by_rank[figures_of(cluster)].try_emplace({kind.features, kind.gpu_types}, kind).first->second.nodes.add(nodes);
    by_preference[{cluster.weight, cluster.gpus > 0}].add(nodes);
  }
  for (int rank = 0; auto& [figures, kinds] : by_rank) {
    for (auto& [traits, kind] : kinds)
      kinds_.emplace_back(std::move(kind)).rank = rank;
    ++rank;
  }
  if (by_preference.size() > 1)
    for (auto& [preference, nodes] : by_preference)
      preferences_.push_back(std::move(nodes));

  for (const Partition& partition : site.partitions) {
    const bool has_all = partition.nodes.empty() || partition.nodes.size() == node_count_;
    if (!has_all)
      split_by(partition.nodes);
    if (!has_all || partition.is_exclusive)
      partitions_[partition.name] = {has_all ? NodeSet() : partition.nodes, partition.is_exclusive};
    differ_ |= !has_all;
    has_exclusive_ |= partition.is_exclusive;
  }
  std::ranges::sort(kinds_, {}, [](const NodeKind& kind) { return std::pair(kind.rank, first_of(kind.nodes)); });
  numbers_.resize(kinds_.size() > 1 ? node_count_ : 0);
  for (int number = 0; NodeKind& kind : kinds_) {
    kind.number = number++;
    for (const int node : numbers_.empty() ? std::vector<int>() : kind.nodes.nodes())
      numbers_[node] = kind.number;
    memories_.push_back(kind.memory);
    const NodeKind& first = kinds_.front();
    cores_differ_ |= kind.cores != first.cores;
    differ_ |=
        kind.capacity() != first.capacity() || kind.features != first.features || kind.gpu_types != first.gpu_types;
    has_gpus_ |= kind.gpus > 0;
  }
  differ_ |= !preferences_.empty();
  std::ranges::sort(memories_);
}

void NodeKinds::split_by(const NodeSet& partition)
{
  for (std::size_t number = kinds_.size(); number-- > 0;) {
    if (!overlap(kinds_[number].nodes, partition) || partition.contains(kinds_[number].nodes))
      continue;
    NodeKind outside = kinds_[number];
    outside.nodes.remove(partition);
    kinds_[number].nodes.remove(outside.nodes);
    kinds_.push_back(std::move(outside));
  }
}

int NodeKinds::cores_of(const NodeSet& nodes) const
{
  std::int64_t cores = std::int64_t{nodes.size()} * kinds_.front().cores;
  if (cores_differ_)
    for (const NodeSet::Range range : nodes.ranges())
      for (int node = range.first; node <= range.last; ++node)
        cores += of(node).cores - kinds_.front().cores;
  return static_cast<int>(std::min<std::int64_t>(cores, INT_MAX));
}

const Suited& NodeKinds::suited_to(const JobRequest& job) const
{
  const int cores = cores_differ_ && procs_per_node_ == 0 ? static_cast<int>(divide_up(job.cores, job.nodes)) : 0;
  return suited(job, cores, job.memory / job.nodes);
}

const Suited* NodeKinds::partly_suited_to(const JobRequest& job, const Suited& evenly) const
{
  if (procs_per_node_ > 0 || job.cores <= job.nodes || (!cores_differ_ && !may_share(job)))
    return nullptr;
  // Where all nodes have the same cores, a trace that asks for more may count hardware threads.
  if (!cores_differ_ && job.cores > std::int64_t{job.nodes} * kinds_.front().cores)
    return nullptr;
  // The record of a job that ran shows that it did not spread evenly.
  const bool was_uneven = job.nodes > 1 && (job.cores % job.nodes != 0 || evenly.nodes.size() < job.nodes);
  return job.is_sized_in_cores || was_uneven ? &suited(job, 0, job.memory / job.cores) : nullptr;
}

const Suited& NodeKinds::suited(const JobRequest& job, int cores, Bytes memory) const
{
  const int gpus = has_gpus_ ? static_cast<int>(divide_up(job.gpus, job.nodes)) : 0;
  const auto enough = std::ranges::lower_bound(memories_, memory) - memories_.begin();
  const Label partition = partitions_.empty() ? Label() : job.partition;
  const auto [entry, is_new] = suited_.try_emplace({cores, gpus, enough, partition, job.constraint, job.gpu_type});
  Suited& found = entry->second;
  if (!is_new)
    return found;
  const NodeSet inside = partitions_.contains(partition) ? partitions_.at(partition).nodes : NodeSet();
  for (const NodeKind& kind : kinds_) {
    const auto typed = kind.gpu_types.find(job.gpu_type);
    const int usable_gpus = job.gpu_type.empty() ? kind.gpus : typed != kind.gpu_types.end() ? typed->second : 0;
    if (kind.cores >= cores && usable_gpus >= gpus && kind.memory >= memory &&
        (inside.empty() || inside.contains(first_of(kind.nodes))) &&
        workload::meets_constraint(kind.features, job.constraint.text())) {
      found.kinds.push_back(&kind);
      found.nodes.add(kind.nodes);
    }
  }
  found.is_all = found.kinds.size() == kinds_.size();
  return found;
}

NodePart NodeKinds::part_of(const JobRequest& job, const NodeKind& kind, int place) const
{
  const auto spread = [&](int total) { return total / job.nodes + (place < total % job.nodes ? 1 : 0); };
  const int gpus = std::min(spread(job.gpus), kind.gpus);
  std::int64_t cores = kind.cores;
  if (job.cores > 0)
    cores = std::max(spread(job.cores), 1);
  else if (job.gpus > 0 && kind.gpus > 0)
    cores = std::max<std::int64_t>(cores * gpus / kind.gpus, 1);
  if (job.cores > 0 && procs_per_node_ > 0)
    cores = divide_up(cores * kind.cores, procs_per_node_);
  return {static_cast<int>(std::min<std::int64_t>(cores, kind.cores)), gpus, std::ceil(job.memory / job.nodes)};
}

Allocation NodeKinds::allocation_on(const JobRequest& job, NodeSet nodes) const
{
  Allocation allocation{std::move(nodes)};
  if (!may_share(job) || (numbers_.empty() && !takes_part(job, kinds_.front())))
    return allocation;
  allocation.parts.reserve(allocation.nodes.size());
  for (const NodeSet::Range range : allocation.nodes.ranges())
    for (int node = range.first; node <= range.last; ++node)
      allocation.parts.push_back(part_of(job, of(node), static_cast<int>(allocation.parts.size())));
  make_whole_if_full(allocation);
  return allocation;
}

void NodeKinds::make_whole_if_full(Allocation& allocation) const
{
  if (allocation.total().cores == cores_of(allocation.nodes))
    allocation.parts.clear();
}

double NodeKinds::share_of(const Allocation& allocation) const
{
  double sum = 0;
  allocation.for_each_part([&](int node, const NodePart& part) { sum += share_of_node(part, of(node)); });
  return allocation.is_shared() ? sum / allocation.nodes.size() : 1;
}

} // namespace clustersim::manager
