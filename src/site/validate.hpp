#pragma once

#include <clustersim/site.hpp>

// Each throws InputError for what cannot be meant.
namespace clustersim::site {

void validate(const Partition& partition, int machine_nodes);
void validate(const Limit& limit);
void validate(const AdvanceReservation& reservation, int machine_nodes);
void validate(const Site& site, int machine_nodes);

} // namespace clustersim::site
