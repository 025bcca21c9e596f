#pragma once

#include "engine/scaling.hpp"
#include "results/summary.hpp"

#include <clustersim/options.hpp>
#include <clustersim/workload.hpp>

namespace clustersim {

/// Checks a run's inputs, and returns the workload sized in nodes and with jitter. Throws InputError.
Workload prepare_workload(const Platform& platform, Workload workload, const Options& options, Scaling& scaling);
/// Once their runtimes are final. Leaves a warning for each rule of replay that they set off.
std::vector<Job> take_jobs(const Platform& platform, Workload& workload, bool shares_nodes, bool has_site);
std::string missing_walltimes_warning(std::size_t jobs);

/// What is left between warm-up and cool-down. Throws InputError if no job is submitted then.
MeasuredSpan measured_span(const Workload& workload, const Options& options);

} // namespace clustersim
