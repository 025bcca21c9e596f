#pragma once

#include "import/accounting.hpp"
#include "import/machine.hpp"

#include <memory>

namespace clustersim::import::conf {

/// The jobs of these partitions that also have one of these QOS. An empty list stands for all.
struct Scope {
  Names partitions = {};
  Names qos = {};

  auto operator<=>(const Scope&) const = default;
};

/// An entry of the site file's "limits".
struct Rule {
  std::string origin; ///< For a comment.
  std::shared_ptr<const Scope> scope;
  Names accounts;
  Names users;
  Names per;
  std::map<std::string, double> bounds;
};

/// Slurm applies the first definition of a limit, and a site file every one that matches. So each definition becomes a
/// rule for just the jobs for which it is the first. The order is that of Slurm's resource_limits.html.
std::vector<Rule> rules_of(const Machine& machine, const Accounting& accounting, Findings& findings);

} // namespace clustersim::import::conf
