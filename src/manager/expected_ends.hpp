#pragma once

#include "base/job_map.hpp"
#include "manager/occupancy.hpp"

namespace clustersim::manager {

/// The running jobs, with what each holds, by when they are expected to end.
struct ExpectedEnds {
  struct Running {
    Tenancy tenancy;
    Seconds end;
  };
  using Order = std::set<std::pair<Seconds, JobIndex>>;

  JobMap<Running> jobs;
  Order order;
};

} // namespace clustersim::manager
