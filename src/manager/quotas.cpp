#include "manager/quotas.hpp"

namespace clustersim::manager {

site::QuotaUsage Quotas::charge_of(const Job& job) const
{
  const auto [nodes, most_cores] = allocator_.largest_allocation(job);
  const double cores = job.cores > 0 ? job.cores : most_cores;
  double billing = rules_.billing(job, nodes, cores, job.gpu_type);
  if (job.gpus > 0 && job.gpu_type.empty())
    for (const NodeKind* kind : allocator_.kinds().suited_to(job).kinds)
      for (const auto& [type, count] : kind->gpu_types)
        billing = std::max(billing, rules_.billing(job, nodes, cores, type));
  site::QuotaUsage charge{rules_.quotas(job), {1, nodes, cores, 1.0 * job.gpus, job.memory, billing}};
  const Seconds length = (job.walltime != never ? job.walltime : job.runtime) * rules_.usage_factor(job.qos);
  for (std::size_t kind = site::first_budget; kind < charge.amount.size(); ++kind)
    charge.amount[kind] = charge.amount[kind - site::resource_count] * length;
  return charge;
}

void Quotas::note(JobIndex index, const Job& job)
{
  if (!any())
    return;
  if (charges_.contains(index))
    charges_.erase(index);
  if (const site::QuotaUsage taken = charge_of(job); !taken.quotas.empty())
    charges_.insert(index, taken);
}

void Quotas::give_back(JobIndex job)
{
  usage_.release(charge(job));
  for (const site::Quota* quota : charge(job).quotas)
    ease(*quota);
}

void Quotas::release(JobIndex index, const Job& job, Seconds start, Seconds now)
{
  const site::QuotaUsage& taken = charge(index);
  give_back(index);
  for (site::Quota* quota : taken.quotas) {
    if (!quota->has_budget())
      continue;
    const Seconds length = std::max(now - std::max(start, charged_from_), 0.0) * rules_.usage_factor(job.qos);
    for (std::size_t kind = site::first_budget; kind < taken.amount.size(); ++kind)
      quota->spent[kind] += taken.amount[kind - site::resource_count] * length;
    spent_.push_back(quota);
  }
}

std::optional<std::size_t> Quotas::reached_limit(const site::QuotaUsage& charge) const
{
  const site::Quota* const quota = usage_.exceeded(charge);
  if (quota == nullptr)
    return std::nullopt;
  const std::size_t number = quota->number + 1;
  is_reached_.resize(std::max(is_reached_.size(), number + 1));
  is_reached_[number] = true;
  return number;
}

void Quotas::ease(const site::Quota& quota)
{
  const std::size_t number = quota.number + 1;
  if (number >= is_reached_.size() || !is_reached_[number])
    return;
  is_reached_[number] = false;
  eased_.insert(eased_.end(), {number, any_limit});
}

bool Quotas::is_past_budget(const site::QuotaUsage& charge) const
{
  const Site& site = rules_.site();
  return site.budget_reset == BudgetReset::none && site.budget_half_life == never && !site::Usage().allows(charge);
}

void Quotas::on_state(JobIndex job, JobState state)
{
  if (state > JobState::running && charges_.contains(job))
    charges_.erase(job);
}

} // namespace clustersim::manager
