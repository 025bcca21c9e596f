#pragma once

#include <clustersim/parameters.hpp>
#include <clustersim/site.hpp>
#include <clustersim/workload.hpp>

namespace clustersim {

/// Warnings for a queue order or an estimate that needs something which no job of the workload has.
std::vector<std::string> idle_parameter_warnings(const Arguments& scheduler, const Workload& workload,
                                                 const Site& site);

} // namespace clustersim
