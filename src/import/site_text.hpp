#pragma once

#include "import/preemption.hpp"
#include "import/reservations.hpp"
#include "import/rules.hpp"
#include "import/usage.hpp"

namespace clustersim::import::conf {

/// All that goes into a site file.
struct Centre {
  const ConfFile& conf;
  const Machine& machine;
  std::vector<Setting> slurm; ///< The scheduler's parameters.
  Accounting accounting;
  std::vector<Rule> rules = {};
  Preemption preemption = {};
  BudgetRenewal budgets = {};
  std::vector<ReservationEntry> reservations = {};
};

/// Returns the site file, without a title. Throws InputError.
std::string site_text(const Centre& centre, Findings& findings);

} // namespace clustersim::import::conf
