#pragma once

#include "import/listing.hpp"

// The limits in sacctmgr's listings.
namespace clustersim::import::conf {

/// What a bound counts: one job, or the running ones of everybody, of each user or of each account.
enum class Per { job, all, user, account };

/// A bound's kind. Of the records that define one kind, Slurm applies the first.
struct Slot {
  Per per = Per::job;
  std::string name; ///< In the site file, such as "running_nodes".

  auto operator<=>(const Slot&) const = default;
};
using Bounds = std::map<Slot, double>;

std::vector<ColumnSpec> limit_columns();
/// Returns the limits of the current row, or none unless they are enforced. Throws InputError.
Bounds read_bounds(const Listing& rows, bool is_enforced, Findings& findings);

} // namespace clustersim::import::conf
