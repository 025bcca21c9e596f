#pragma once

#include "calibrate/site_draft.hpp"

namespace clustersim::calibrate {

/// One part of a site that the search may set. The first of its values adds nothing.
using Unknown = std::vector<Addition>;

/// The parts that `known` leaves open, with the values that the record allows.
std::vector<Unknown> unknowns_of(const KnownSite& known, const Record& record, const LostNodes& lost,
                                 int machine_nodes);

bool names_users(const Record& record);

} // namespace clustersim::calibrate
