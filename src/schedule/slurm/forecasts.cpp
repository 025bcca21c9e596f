#include "schedule/slurm/forecasts.hpp"

#include "base/instant.hpp"
#include "base/node_sets.hpp"

#include <utility>

namespace clustersim::schedule::slurm {

Forecasts::Forecasts(const SchedulerView& view, const site::SlurmSettings& settings,
                     const site::PreemptionRules& preemption)
    : settings_(settings),
      preemption_(preemption),
      clusters_(view.platform()),
      shares_nodes_(view.constraints().sharing),
      sizes_change_(view.constraints().gpu_choice)
{
  const std::vector<NodeSet> partitions = nodes_of_partitions(view);
  std::vector<NodeSet> joined;
  for (NodeSet nodes : partitions) {
    std::erase_if(joined, [&](const NodeSet& other) {
      const bool joins = overlap(nodes, other);
      if (joins)
        nodes.add(other);
      return joins;
    });
    joined.push_back(std::move(nodes));
  }
  for (const NodeSet& nodes : joined)
    regions_.push_back({first_of(nodes), nodes.ranges().back().last - first_of(nodes) + 1});
  for (const NodeSet& nodes : partitions)
    region_numbers_.push_back(
        std::ranges::find_if(joined, [&](const NodeSet& all) { return all.contains(first_of(nodes)); }) -
        joined.begin());
}

/// The view shows where jobs are now, so all leave before any comes.
void Forecasts::catch_up(const SchedulerView& view)
{
  const std::size_t first = std::exchange(events_read_, view.event_count());
  for (std::size_t number = first; number < events_read_; ++number) {
    const JobIndex job = view.event(number).job;
    if (needs_.contains(job))
      needs_.erase(job);
    if (!running_.contains(job))
      continue;
    for (auto& [key, forecast] : forecasts_)
      if (overlap(running_[job].allocation.nodes, forecast.nodes))
        forecast.releases.remove(job);
    running_.erase(job);
  }
  for (std::size_t number = first; number < events_read_; ++number) {
    const JobIndex job = view.event(number).job;
    if (!view.running().contains(job) || running_.contains(job))
      continue;
    const JobResult& status = view.status(job);
    const auto parts = view.parts(job);
    running_.insert(
        job, {instant_after(status.start, view.estimate(job)), {status.allocation, {parts.begin(), parts.end()}}});
    for (auto& [key, forecast] : forecasts_)
      add_to(forecast, view, job);
  }
}

void Forecasts::add_to(Forecast& forecast, const SchedulerView& view, JobIndex job) const
{
  const JobRequest& request = view.job(job);
  if (overlap(running_[job].allocation.nodes, forecast.nodes) &&
      (!preemption_.any() ||
       preemption_.terms(forecast.standing, {request.partition, request.qos}).mode == Preemptible::Mode::off))
    forecast.releases.add(job);
}

Releases& Forecasts::releases(const SchedulerView& view, const Group& group)
{
  const Key key = key_of(group);
  auto found = forecasts_.find(key);
  if (found == forecasts_.end()) {
    const Forecast empty{
        *group.nodes, {group.partition, key.second}, {regions_[region_of(group)], shares_nodes_, running_}};
    found = forecasts_.emplace(key, empty).first;
    for (const JobIndex job : view.running())
      add_to(found->second, view, job);
  }
  Forecast& forecast = found->second;
  if (std::exchange(forecast.pass, pass_) != pass_)
    forecast.releases.plan(view.now(), settings_);
  return forecast.releases;
}

const NodeNeed& Forecasts::need(const SchedulerView& view, JobIndex job, const Group& group)
{
  std::vector<NodeNeed>& needs = needs_.contains(job) ? needs_[job] : needs_.insert(job, {});
  if (sizes_change_)
    needs.clear();
  const auto found = std::ranges::find(needs, group.partition_number, &NodeNeed::partition);
  return found != needs.end() ? *found : needs.emplace_back(find_need(view, job, group));
}

NodeNeed Forecasts::find_need(const SchedulerView& view, JobIndex job, const Group& group)
{
  const NodeSet suitable = view.suitable_nodes(job);
  const JobClass kind = view.classify(job);
  const std::size_t likeness = likenesses_.try_emplace({kind.shape, key_of(group)}, likenesses_.size()).first->second;
  NodeNeed need{group.partition_number,
                view.job(job).nodes,
                view.estimate(job),
                kind,
                likeness,
                NodeMask(regions_[region_of(group)]),
                {}};
  need.suitable.add(suitable);
  if (!shares_nodes_)
    return need;
  for (const NodeSet::Range range : suitable.ranges())
    for (int first = range.first; first <= range.last; first = need.runs.back().nodes.last + 1) {
      const std::size_t number = clusters_.of(first);
      const Cluster& cluster = view.platform().clusters[number];
      const Load own = load_of(view.part_on(job, first));
      const Load all = load_of({cluster.cores, cluster.gpus, cluster.memory > 0 ? cluster.memory : never});
      const Load most = own[0] > 0 ? Load{all[0] - own[0], all[1] - own[1], all[2] - own[2]} : Load();
      need.runs.push_back({{first, std::min(range.last, clusters_.end_of(number) - 1)}, most});
    }
  return need;
}

} // namespace clustersim::schedule::slurm
