#pragma once

#include "manager/lifecycle.hpp"
#include "manager/outages.hpp"

namespace clustersim::manager {

/// The jobs that have lent their cores to a more important one. Each keeps the rest of its allocation from others,
/// takes back what comes free, and goes on once it has all of it.
class SuspendedJobs {
public:
  struct Suspended {
    JobIndex job;
    Seconds since;
    Allocation wanted;
    Allocation kept = {}; ///< Always in parts.
  };

  SuspendedJobs(const kernel::JobTable& jobs, Allocator& allocator, Lifecycle& lifecycle)
      : jobs_(jobs), allocator_(allocator), lifecycle_(lifecycle)
  {
  }

  /// The earliest first.
  const std::vector<Suspended>& all() const { return all_; }
  /// Frees all that a running job holds, or that a suspended one keeps, until the next `settle`.
  void lend(JobIndex job);
  /// Has the jobs that want some of these nodes take what is free of them. Returns whether any left the list.
  bool settle(NodeSet nodes);

private:
  void keep_what_is_free(Suspended& suspended);

  const kernel::JobTable& jobs_;
  Allocator& allocator_;
  Lifecycle& lifecycle_;
  std::vector<Suspended> all_;
};

} // namespace clustersim::manager
