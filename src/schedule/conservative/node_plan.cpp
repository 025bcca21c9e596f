#include "schedule/conservative/node_plan.hpp"

#include "base/instant.hpp"
#include "base/node_sets.hpp"
#include "workload/sizing.hpp"

namespace clustersim::schedule {

NodePlan::NodePlan(const Platform& platform)
    : free_{{-never, NodeSet::range(0, platform.node_count() - 1)}}, gpu_nodes_(workload::nodes_with_gpus(platform, 1))
{
}

void NodePlan::advance_to(Seconds now)
{
  free_.erase(free_.begin(), free_.try_emplace(now, std::prev(free_.upper_bound(now))->second).first);
}

std::pair<Seconds, NodeSet> NodePlan::earliest(const NodeSet& suitable, int count, Seconds duration) const
{
  for (auto first = free_.begin(); first != free_.end(); ++first) {
    if (first->second.size() < count)
      continue;
    // Backwards, because every start up to the step at which too few are left would fail there too.
    const Seconds end = instant_after(first->first, duration);
    auto step = end > first->first ? std::prev(free_.lower_bound(end)) : first;
    NodeSet nodes = intersection(suitable, step->second);
    while (step != first && nodes.size() >= count)
      nodes = intersection(nodes, (--step)->second);
    if (nodes.size() < count) {
      first = step;
      continue;
    }
    NodeSet chosen = without(nodes, gpu_nodes_).lowest(count);
    chosen.add(without(nodes, chosen).lowest(count - chosen.size()));
    return {first->first, chosen};
  }
  return {never, {}};
}

void NodePlan::give_back(Seconds start, Seconds end, const NodeSet& nodes)
{
  change(start, end, without(nodes, down_), &NodeSet::add);
  // A job may have begun before a window on its nodes was announced.
  for (auto window = windows_.begin(); window != windows_.end() && window->begin < end; ++window)
    take(std::max(start, window->begin), std::min(end, window->end), window->nodes);
}

void NodePlan::close(NodeSet down, std::span<const Outage> windows)
{
  down_ = std::move(down);
  windows_.assign(windows.begin(), windows.end());
  for (auto& [time, nodes] : free_)
    nodes.remove(down_);
  for (const Outage& window : windows)
    take(window.begin, window.end, window.nodes);
}

void NodePlan::change(Seconds start, Seconds end, const NodeSet& nodes, void (NodeSet::*apply)(const NodeSet&))
{
  start = std::max(start, free_.begin()->first);
  if (start >= end)
    return;
  const auto step_at = [&](Seconds time) {
    return free_.try_emplace(time, std::prev(free_.upper_bound(time))->second).first;
  };
  const auto first = step_at(start);
  const auto last = step_at(end);
  for (auto step = first; step != last; ++step)
    (step->second.*apply)(nodes);
  for (const auto step : {last, first})
    if (step != free_.begin() && std::prev(step)->second == step->second)
      free_.erase(step);
}

} // namespace clustersim::schedule
