#pragma once

#include "base/settings.hpp"
#include "sweep/folder.hpp"

#include <set>

// What `sweep` says of a folder. The settings are that command's.
namespace clustersim {

/// Tells how far the sweep is, and with `collects` writes its tables. Returns how many runs are neither done nor
/// queued.
std::size_t take_stock(const Settings& settings, const SweepFolder& folder, const SweepPlan& plan,
                       const std::set<std::string>& queued, bool collects);
/// Throws Error unless it is 0.
void fail_for(std::size_t unfinished);
/// Until no task of the folder is in the queue.
void wait_for_slurm(const Settings& settings, const SweepFolder& folder);
/// `sweep --status`.
void show_status(Settings& settings);

} // namespace clustersim
