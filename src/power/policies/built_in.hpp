#pragma once

#include <clustersim/registry.hpp>

namespace clustersim {

void add_power_policies(Catalog<PowerPolicy>& catalog);

} // namespace clustersim
