#pragma once

#include "manager/budgets.hpp"
#include "manager/job_classes.hpp"
#include "manager/outage_handler.hpp"
#include "manager/power_handler.hpp"
#include "manager/preemption.hpp"

namespace clustersim::manager {

/// The parts that decide where and when jobs may run, wired to each other. It has no logic of its own.
struct ResourceManager {
  /// The workload's jobs have moved to `job_table`; `workload` gains the warnings of their dependencies. All arguments
  /// but `options` must outlive this object. Throws InputError.
  ResourceManager(const Platform& platform, Workload& workload, site::SiteRules& site, const Scaling& scaling,
                  const Chosen<Placement>& placement, kernel::JobTable& job_table, execution::JobExecutor& executor,
                  execution::Attempts& attempts, kernel::Diagnostics& diagnostics, int procs_per_node,
                  const Options& options);

  Dependencies dependencies;
  Outages outages;
  Allocator allocator;
  Quotas quotas;
  PartitionChoices partition_choices;
  StartRules start_rules;
  std::shared_ptr<AdvanceReservations> advance_reservations;
  std::shared_ptr<ReservationRule> reservation;
  JobClasses job_classes;
  Admission admission;
  Lifecycle lifecycle;
  OutageHandler outage_handler;
  std::optional<PowerHandler> power_handler;
  std::optional<Budgets> budgets;
  std::shared_ptr<Preemption> preemption; ///< Null unless the site has it.
};

} // namespace clustersim::manager
