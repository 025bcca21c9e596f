#include "manager/resource_manager.hpp"

#include "manager/built_in_rules.hpp"

namespace clustersim::manager {

ResourceManager::ResourceManager(const Platform& platform, Workload& workload, site::SiteRules& site,
                                 const Scaling& scaling, const Chosen<Placement>& placement,
                                 kernel::JobTable& job_table, execution::JobExecutor& executor,
                                 execution::Attempts& attempts, kernel::Diagnostics& diagnostics, int procs_per_node,
                                 const Options& options)
    : dependencies(job_table.arrivals(), workload, options.think_times),
      outages(platform, options, workload.unix_origin, job_table.arrivals().next_time()),
      allocator(platform, procs_per_node, options.share_nodes || site.site().share_nodes, site.site()),
      quotas(site, allocator),
      partition_choices(job_table, allocator, quotas),
      start_rules(allocator),
      advance_reservations(
          std::make_shared<AdvanceReservations>(site, job_table, allocator, workload.unix_origin, options.align)),
      reservation(std::make_shared<ReservationRule>(job_table, allocator, quotas, partition_choices, start_rules)),
      job_classes(site.site(), job_table, allocator, quotas, partition_choices, *advance_reservations, start_rules,
                  *reservation),
      admission(job_table, allocator, site, quotas, partition_choices, *advance_reservations, *reservation, scaling,
                dependencies, attempts, diagnostics),
      lifecycle(platform, job_table, allocator, quotas, start_rules, *reservation, admission, executor, attempts,
                diagnostics, placement),
      outage_handler(outages, job_table, allocator, admission, lifecycle, executor, attempts, diagnostics)
{
  allocator.use(executor.power(), outages.can_close_nodes() ? &outages : nullptr);
  if (executor.power() != nullptr)
    power_handler.emplace(job_table, allocator, admission, lifecycle, executor);

  if (site.have_quotas()) {
    start_rules.add(std::make_shared<LimitRule>());
    job_table.add_listener(quotas);
  }
  if (WideningRule::is_needed(site.site(), job_table.arrivals().trace()))
    start_rules.add(std::make_shared<WideningRule>(quotas));
  if (Budgets::any(site.site()))
    job_table.add_listener(budgets.emplace(job_table, site, quotas, admission, workload.unix_origin));
  if (site.site().partitions.size() > 1)
    job_table.add_listener(partition_choices);
  if (advance_reservations->any()) {
    advance_reservations->set_on_lasting([this] { admission.refuse_hopeless(); });
    start_rules.add(advance_reservations);
    job_table.add_listener(*advance_reservations);
  }
  if (site::PreemptionRules(site.site()).any()) {
    preemption = std::make_shared<Preemption>(site.site(), job_table, allocator, start_rules, *reservation, admission,
                                              lifecycle, executor);
    start_rules.add(preemption);
    job_table.add_listener(*preemption);
  }
  if (outages.can_close_nodes()) {
    start_rules.add(std::make_shared<OutageRule>(outages, allocator));
    job_table.add_listener(outage_handler);
  }
  if (allocator.counts_power())
    start_rules.add(std::make_shared<PowerRule>(allocator));
  start_rules.add(reservation);
  job_table.add_listener(*reservation);
}

} // namespace clustersim::manager
