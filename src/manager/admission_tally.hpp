#pragma once

#include "kernel/diagnostics.hpp"
#include "site/rules.hpp"

namespace clustersim::manager {

/// What admission has done to the jobs of a run, and the warnings that sum it up.
struct AdmissionTally {
  std::map<const Diagnostic*, std::size_t> refusals; ///< By reason.
  std::size_t with_default_walltime = 0;             ///< These three are counted under a site only.
  std::size_t past_default_walltime = 0;
  std::size_t deferred = 0; ///< By a limit on submitted jobs.
  std::size_t without_walltime = 0;

  /// Of the jobs that the machine could not take, with those that the cap killed.
  void warn(kernel::Diagnostics& diagnostics, int machine_nodes, std::size_t killed_for_power);
  void warn_of(kernel::Diagnostics& diagnostics, const Diagnostic& reason);
  void warn_of_site(kernel::Diagnostics& diagnostics, const site::SiteRules& site);
};

Diagnostic missing_walltimes_warning(std::size_t jobs);

} // namespace clustersim::manager
