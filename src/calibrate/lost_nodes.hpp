#pragma once

#include "calibrate/record.hpp"

#include <array>

namespace clustersim::calibrate {

/// The nodes that stood idle in the recorded schedule while jobs waited that could have used them.
struct LostNodes {
  static constexpr Seconds slot = 4 * hour;
  static constexpr std::size_t slots_per_week = 42;

  Seconds origin = 0;                                      ///< The first submission, from which slots and weeks count.
  double share = 0;                                        ///< Of the node time of the median week.
  std::array<double, slots_per_week> by_time_of_week = {}; ///< Sums of nodes.
};

/// The nodes that are idle all through a slot count as lost if they are at least 5% of the machine, and if jobs of two
/// users waited although they could have run there for their whole walltime. One user's jobs may just have been held.
/// Only whole weeks up to the last submission are looked at. A record of under two weeks has no lost nodes.
LostNodes lost_nodes_of(const Record& record, int machine_nodes);

/// A stand-in for outages whose times cannot be foreseen: announced maintenance of the highest nodes, once a week.
struct WeeklyOutage {
  int nodes = 0;
  int hours = 0;
  Seconds first_begin = 0; ///< On the trace's clock.

  bool operator==(const WeeklyOutage&) const = default;
};

/// Those of a quarter, a half and all of the machine that take half or all of the node time that was lost, each
/// at the time of the week at which most was lost.
std::vector<WeeklyOutage> weekly_outages_for(const LostNodes& lost, int machine_nodes);

/// An events file that repeats `outage` until a week after the last submission of `workload`.
std::string events_text(const WeeklyOutage& outage, const Workload& workload, int machine_nodes);

} // namespace clustersim::calibrate
