#pragma once

#include "sweep/workers.hpp"

#include <set>

// A batch is one job array: a script and a list of its tasks' runs under slurm/, named as the job is. Both are written
// before it is submitted, so Slurm's queue tells what is under way however the submitting process ended. The
// first line of the list has the limits, and each further one the runs of a task.
namespace clustersim {

/// Throws InputError for an option of sbatch that the sweep has to set itself.
void check_sbatch_options(const std::vector<std::string>& options);

/// How many of the runs go in each task, in order: `runs_per_task`, or if that is 0, a few minutes' worth by `costs`.
std::vector<std::size_t> pack_runs(const std::vector<Seconds>& costs, std::size_t runs_per_task, int processes);

/// Calls `on_submitted` with the job's id and the number of tasks of each array. Throws Error if Slurm refuses one.
void submit_runs(const Work& work, const std::vector<std::size_t>& tasks, const WorkLimits& limits,
                 const std::vector<std::string>& sbatch_options, const SweepFolder& folder,
                 const std::function<void(const std::string&, std::size_t)>& on_submitted);

/// The runs of the tasks that are pending or running. With `tidies`, which needs the folder's lock, batches that have
/// left the queue are forgotten.
std::set<std::string> queued_runs(const SweepFolder& folder, bool tidies);

/// What a batch script does. Returns as `do_runs`.
int do_task(const std::filesystem::path& batch, std::size_t task);

} // namespace clustersim
