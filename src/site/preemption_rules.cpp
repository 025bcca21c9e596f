#include "site/preemption_rules.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <algorithm>

namespace clustersim::site {

using Mode = Preemptible::Mode;

PreemptionRules::PreemptionRules(const Site& site) : site_(site)
{
  for (const Partition& partition : site.partitions) {
    partitions_[partition.name] = &partition;
    if (partition.preemptible.mode != Mode::off)
      lowest_tier_ = std::min(lowest_tier_.value_or(partition.tier), partition.tier);
  }
  for (const auto& [name, qos] : site.qos)
    measure(name, 0);
  if (lowest_tier_ && !heights_.empty())
    throw InputError(
        "jobs are pre-empted either by partition or by QOS, as in Slurm; give partitions a preempt_mode, "
        "or QOS a list 'preempts', but not both");
}

int PreemptionRules::measure(Label qos, int depth)
{
  const auto found = site_.qos.find(qos);
  if (found == site_.qos.end() || found->second.preempts.empty() || heights_.contains(qos))
    return height(qos);
  if (depth > limits::nesting)
    throw InputError("the QOS " + quote(qos.text()) + " pre-empts itself, directly or through others");
  int below = 0;
  for (const Label victim : found->second.preempts)
    below = std::max(below, measure(victim, depth + 1));
  victims_.insert(found->second.preempts.begin(), found->second.preempts.end());
  return heights_[qos] = below + 1;
}

bool PreemptionRules::any_requeues() const
{
  const auto requeues = [](const Partition& partition) { return partition.preemptible.mode == Mode::requeue; };
  for (const auto& [name, qos] : site_.qos)
    for (const Label victim : qos.preempts)
      if (terms({{}, name}, {{}, victim}).mode == Mode::requeue)
        return true;
  return std::ranges::any_of(site_.partitions, requeues);
}

bool PreemptionRules::may_preempt(Standing job) const
{
  return lowest_tier_ ? tier(job.partition) > *lowest_tier_ : heights_.contains(job.qos);
}

Preemptible PreemptionRules::terms(Standing job, Standing victim) const
{
  if (lowest_tier_)
    return tier(job.partition) > tier(victim.partition) ? partitions_.at(victim.partition)->preemptible : Preemptible();
  if (!heights_.contains(job.qos) || std::ranges::count(site_.qos.at(job.qos).preempts, victim.qos) == 0)
    return {};
  return site_.qos.contains(victim.qos) ? site_.qos.at(victim.qos).preemptible : Qos().preemptible;
}

std::pair<int, double> PreemptionRules::importance(Standing victim) const
{
  if (lowest_tier_)
    return {tier(victim.partition), 0};
  return {0, site_.qos.contains(victim.qos) ? site_.qos.at(victim.qos).priority : 0};
}

} // namespace clustersim::site
