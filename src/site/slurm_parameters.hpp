#pragma once

#include <clustersim/parameters.hpp>

namespace clustersim::site {

/// What slurm.conf says about scheduling, in seconds. A count of 0 is no limit, as it is there.
struct SlurmSettings {
  /// Has Slurm's defaults.
  SlurmSettings();
  /// Takes the name in any letter case, and the value as slurm.conf has it. Throws InputError.
  void set(std::string_view name, std::string_view value);

  bool is_multifactor = false;
  double age_weight = 0;
  double size_weight = 0;
  double share_weight = 0;
  double partition_weight = 0;
  double qos_weight = 0;
  Seconds max_age = 0;
  Seconds half_life = 0; ///< `never` if usage does not fade.
  Seconds calc_period = 0;
  double dampening = 0;
  bool favors_small = false;
  bool size_by_time = false;
  bool classic_shares = false;
  bool raw_partition = false; ///< Its priority is not divided by the highest.
  bool raw_qos = false;

  Seconds sched_interval = 0; ///< `never` if there is no main pass.
  Seconds batch_delay = 0;
  bool has_epilog = false;
  bool defers = false;
  double queue_depth = 0;
  double partition_depth = 0;
  double max_starts = 0;
  Seconds requeue_delay = 0;

  bool backfills = false;
  Seconds bf_interval = 0; ///< `never` if there is no backfill pass.
  Seconds bf_window = 0;
  Seconds bf_resolution = 0;
  Seconds bf_window_linear = 0;
  Seconds bf_min_age = 0;
  double bf_min_priority = 0;
  double bf_partition_bookings = 0;
  double bf_max_tests = 0;
  double bf_max_starts = 0;
  double bf_max_of_array = 0; ///< Here 0 is none.
  double bf_max_of_user = 0;
  double bf_max_of_partition = 0;
  double bf_max_of_association = 0;
  double bf_max_of_user_in_partition = 0;
  bool bf_busy_nodes = false;
};

/// Those of the slurm scheduler: keys of slurm.conf, and options of its SchedulerParameters.
std::vector<Parameter> slurm_parameters();

/// Throws InputError unless the slurm scheduler takes this. An option that is a bare word in slurm.conf, such as
/// `defer`, takes yes, no or an empty value, which means yes.
void check_slurm_parameter(std::string_view name, std::string_view value);

} // namespace clustersim::site
