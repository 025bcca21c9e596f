#pragma once

#include "manager/demand.hpp"
#include "manager/occupancy.hpp"

#include <optional>

namespace clustersim::manager {

// For the jobs that may spread their cores unevenly, which have a `Demand::partly`. Memory follows the cores.

/// On the fewest nodes outside `avoided`, by taking those with the most room.
std::optional<Allocation> gather_cores(const NodeKinds& kinds, const Demand& demand, const Occupancy& occupancy,
                                       const NodeSet& avoided);
/// As evenly as the room on just these nodes allows.
std::optional<Allocation> spread_over(const NodeKinds& kinds, const Job& job, const Occupancy& occupancy,
                                      NodeSet nodes);
/// The fewest of `nodes` that would hold it if they were idle, and at least `least`; none if all would not.
NodeSet largest_enough(const Demand& demand, const NodeSet& nodes, int least);

} // namespace clustersim::manager
