#pragma once

#include "storage/storage.hpp"

namespace clustersim {

/// SimGrid's max-min solver. It needs no session, and creates nothing before its first use.
FairShare make_simgrid_fair_share();

} // namespace clustersim
