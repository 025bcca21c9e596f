#include "schedule/fair_share.hpp"

#include <cmath>
#include <numbers>

namespace clustersim::schedule {

QueueOrder::Lane FairShare::admit(const JobRequest& request, QueuedJob& /*job*/)
{
  return {number_of(request.user), 0};
}

double FairShare::current_key(const SchedulerView& view, const QueuedJob& job)
{
  const std::size_t user = number_of(view.job(job.job).user);
  return key_at(usages_[user], view.now());
}

void FairShare::account(const JobRequest& request, Seconds time, double nodes)
{
  Usage& usage = usages_[number_of(request.user)];
  usage = {node_seconds_at(usage, time), time, usage.nodes + nodes, usage.jobs + (nodes > 0 ? 1 : -1),
           key_at(usage, time)};
  if (usage.jobs == 0) // Parts of nodes add up with rounding.
    usage.nodes = 0;
}

double FairShare::key_at(const Usage& usage, Seconds time) const
{
  if (usage.jobs == 0 || time == usage.since)
    return usage.key;
  return std::max(std::log2(node_seconds_at(usage, time)) + time / half_life_, usage.key);
}

std::size_t FairShare::number_of(Label user)
{
  const auto [entry, is_new] = numbers_.try_emplace(user, usages_.size());
  if (is_new)
    usages_.emplace_back();
  return entry->second;
}

double FairShare::node_seconds_at(const Usage& usage, Seconds time) const
{
  const Seconds elapsed = time - usage.since;
  if (half_life_ == never)
    return usage.node_seconds + usage.nodes * elapsed;
  // The solution of du/dt = nodes - u / lifetime.
  const Seconds lifetime = half_life_ / std::numbers::ln2;
  return usage.node_seconds * std::exp(-elapsed / lifetime) - usage.nodes * lifetime * std::expm1(-elapsed / lifetime);
}

} // namespace clustersim::schedule
