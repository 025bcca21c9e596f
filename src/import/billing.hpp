#pragma once

#include "import/conf_file.hpp"

#include <clustersim/site.hpp>

namespace clustersim::import::conf {

/// Reads a partition's TRESBillingWeights, if it has any. Throws InputError.
std::optional<BillingWeights> billing_of(const ConfFile& conf, const Record& partition, Findings& findings);

} // namespace clustersim::import::conf
