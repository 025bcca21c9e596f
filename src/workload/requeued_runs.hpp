#pragma once

#include <clustersim/workload.hpp>

namespace clustersim::workload {

/// Slurm's accounting has a record for each run of a job that was pre-empted and requeued. Makes one job of them, with
/// the submission of the first and the runtime of the last, for a simulation that decides on pre-emption itself.
void join_requeued_runs(Workload& workload);

} // namespace clustersim::workload
