#pragma once

#include <clustersim/options.hpp>
#include <clustersim/workload.hpp>

namespace clustersim {

class SimGridSession;

/// Reads off the platform's routes the figures that it does not state, if the run needs them: the links of single
/// hosts, and the rates of a host with Batsim's storage role. Throws InputError.
void add_figures_from_routes(Platform& platform, Workload& workload, const Options& options, SimGridSession& session);

} // namespace clustersim
