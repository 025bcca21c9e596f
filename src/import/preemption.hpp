#pragma once

#include "import/accounting.hpp"

#include <clustersim/site.hpp>

namespace clustersim::import::conf {

/// In the order of `Preemptible::Mode`.
inline constexpr const char* preempt_mode_names[]{"off", "requeue", "cancel", "suspend"};

/// Which jobs give way to which: by partition, by QOS or not at all.
struct Preemption {
  std::map<std::string, Preemptible> partitions; ///< Those whose jobs give way to higher tiers.
  std::map<std::string, Names> preempts;         ///< By the QOS that pre-empts.
  std::map<std::string, Preemptible> victims;    ///< The QOS in those lists.
};

/// Applies PreemptType, and hands the cluster's PreemptMode down to partitions or QOS. Throws InputError.
Preemption preemption_of(const ConfFile& conf, const Machine& machine, const Accounting& accounting,
                         Findings& findings);

} // namespace clustersim::import::conf
