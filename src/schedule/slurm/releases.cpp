#include "schedule/slurm/releases.hpp"

#include "base/instant.hpp"
#include "base/node_sets.hpp"
#include "schedule/slurm/ticks.hpp"

#include <algorithm>

namespace clustersim::slurm {

Seconds Releases::expected_end(const SchedulerView& view, JobIndex job)
{
  const Seconds end = instant_after(view.status(job).start, view.estimate(job));
  return end > view.now() ? end : next_tick(view.now(), 1);
}

Releases::Releases(const SchedulerView& view, const SlurmSettings& settings, NodeSet nodes,
                   std::span<const JobIndex> running)
    : nodes_(std::move(nodes))
{
  // See bf_window_linear in the manual page of slurm.conf.
  std::vector<std::vector<JobIndex>> batches;
  Seconds span = 30;
  Seconds origin = 0;
  for (const JobIndex job : running) {
    if (intersection(view.status(job).allocation, nodes_).empty())
      continue;
    const Seconds end = expected_end(view, job);
    if (batches.empty())
      origin = next_tick(end, span);
    if (batches.empty() || end > origin + span)
      batches.emplace_back();
    if (const Seconds linear = settings.bf_window_linear; linear > 0 && end > origin + span)
      span += tick_from(end - origin - span, linear);
    while (end > origin + span)
      span *= 2;
    batches.back().push_back(job);
  }

  Step step{view.now(), nodes_, {}};
  for (; !batches.empty(); batches.pop_back()) {
    steps_.push_back(step);
    steps_.back().time = expected_end(view, batches.back().back());
    for (const JobIndex job : batches.back())
      take(view, job, step);
  }
  steps_.push_back(std::move(step));
  std::ranges::reverse(steps_);
}

void Releases::take(const SchedulerView& view, JobIndex job, Step& step) const
{
  const JobResult& status = view.status(job);
  step.free.remove(status.allocation);
  const int node = first_of(status.allocation);
  if (status.share >= 1 || !nodes_.contains(node))
    return;
  auto load = std::ranges::lower_bound(step.shared, node, {}, &Load::node);
  if (load == step.shared.end() || load->node != node)
    load = step.shared.insert(load, {node});
  load->cores += status.cores;
  load->gpus += status.gpus;
  load->memory += view.job(job).memory;
}

void Releases::add(const SchedulerView& view, JobIndex job)
{
  const Seconds end = expected_end(view, job);
  auto after = std::ranges::lower_bound(steps_, end, {}, &Step::time);
  if (after == steps_.end()) {
    steps_.push_back({end, steps_.back().free, steps_.back().shared});
    after = steps_.end() - 1;
  }
  for (auto step = steps_.begin(); step != after; ++step)
    take(view, job, *step);
}

NodeSet Releases::with_room(const SchedulerView& view, const Step& step, JobIndex job)
{
  const JobRequest& request = view.job(job);
  const double share = view.status(job).share;
  std::vector<int> nodes;
  auto cluster = view.platform().clusters.begin();
  int first = 0;
  for (const Load& load : step.shared) {
    for (; load.node >= first + cluster->nodes; ++cluster)
      first += cluster->nodes;
    // Its share is the better guide where the trace counts cores in another way than the platform, or not at all.
    const bool share_tells = request.cores == 0 || (request.gpus == 0 && view.platform().clusters.size() == 1);
    const double cores = share_tells ? std::round(share * cluster->cores) : request.cores;
    if (load.cores + cores <= cluster->cores && (cluster->gpus == 0 || load.gpus + request.gpus <= cluster->gpus) &&
        (cluster->memory == 0 || load.memory + request.memory <= cluster->memory))
      nodes.push_back(load.node);
  }
  return NodeSet::of(std::move(nodes));
}

} // namespace clustersim::slurm
