#pragma once

#include "import/accounting.hpp"

// What jobs have used in the past: where it starts, and how it is forgotten.
namespace clustersim::import::conf {

/// Gives the accounts the usage of their users, from the output of `sshare --all --parsable2`. Throws InputError.
void read_shares(const std::filesystem::path& file, const ConfFile& conf, Accounting& accounting, Findings& findings);

/// How what has been spent of the budgets comes back.
struct BudgetRenewal {
  std::string reset = {}; ///< As in a site file; empty for never.
  Seconds half_life = never;
};

/// Applies PriorityUsageResetPeriod and PriorityDecayHalfLife to GrpTRESMins. Throws InputError.
BudgetRenewal budget_renewal_of(const ConfFile& conf, const Accounting& accounting, Findings& findings);

} // namespace clustersim::import::conf
