#include "network/built_in.hpp"
#include "network/congestion/built_in.hpp"
#include "network/routers/built_in.hpp"
#include "power/policies/built_in.hpp"
#include "predict/iteration_predictors.hpp"
#include "schedule/built_in.hpp"
#include "workload/apps/built_in.hpp"
#include "workload/mappings/mappings.hpp"

#include <clustersim/plugin.hpp>

namespace clustersim {

Registry::Registry()
{
  schedule::add_easy(schedulers);
  schedule::add_fcfs(schedulers);
  schedule::add_conservative(schedulers);
  schedule::add_ecosched(schedulers);
  schedule::add_equilibrio(schedulers);
  schedule::add_green(schedulers);
  schedule::add_learned(schedulers);
  schedule::add_rank(schedulers);
  schedule::add_recorded(schedulers);
  schedule::add_slurm(schedulers);
  schedule::add_first_fit(placements);
  schedule::add_contiguous(placements);
  schedule::add_fewest_groups(placements);
  schedule::add_random(placements);
  schedule::add_random_router(placements);
  schedule::add_random_group(placements);
  network::add_minimal(routers);
  network::add_valiant(routers);
  network::add_ugal(routers);
  network::add_par(routers);
  network::add_q_adaptive(routers);
  network::add_path_improved(routers);
  network::add_adaptive(routers);
  power::add_uniform(power_policies);
  power::add_demand(power_policies);
  power::add_ecoshift(power_policies);
  power::add_polca(power_policies);
  predict::add_iteration_predictors(predictors);
  workload::add_simple_operations(operations);
  workload::add_stencil(operations);
  workload::add_collectives(operations);
  workload::add_training(operations);
  workload::add_simple_mappings(mappings);
  workload::add_traffic_mapping(mappings);
  network::add_auto_network(networks);
  network::add_flow_network(networks);
  network::add_ideal_network(networks);
  network::add_packet_network(networks);
  network::add_simgrid_network(networks);
  network::add_hybrid_network(networks);
  network::add_surrogate_network(networks);
  congestion_controls = network::built_in_congestion_controls();
}

std::vector<const PolicyNames*> Registry::kinds() const
{
  return {&schedulers, &placements,          &routers, &power_policies, &predictors, &operations,
          &networks,   &congestion_controls, &mappings};
}

} // namespace clustersim
