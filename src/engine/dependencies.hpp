#pragma once

#include "engine/arrivals.hpp"

#include <clustersim/results.hpp>
#include <clustersim/workload.hpp>

#include <unordered_map>

namespace clustersim {

/// Why a job that waits for others is rejected.
namespace dependency_faults {
inline constexpr const char* unknown = "depends on a job that is not in the trace";
inline constexpr const char* failed = "depends on a job that did not complete";
} // namespace dependency_faults

/// Keeps jobs from arriving until those that they follow have ended.
class Dependencies {
public:
  /// Holds them in `jobs`, which must outlive this object, and adds warnings to `workload`. Throws InputError for a
  /// cycle, or an id that several jobs have.
  Dependencies(Arrivals& jobs, Workload& workload, bool think_times);

  bool any() const { return !held_.empty(); }
  /// Releases the jobs that waited only for this one, and those that it dooms.
  void settle(JobIndex job, JobState outcome, Seconds now);
  /// One of `dependency_faults`, or null.
  const char* fault(JobIndex job) const
  {
    const auto found = any() ? held_.find(job) : held_.end();
    return found == held_.end() ? nullptr : found->second.fault;
  }

private:
  struct Held {
    std::size_t awaited = 0;
    std::optional<Seconds> think_time = {}; ///< It follows the end of its predecessor, however that ends.
    const char* fault = nullptr;
  };
  class Linker;

  void refuse_cycles(const std::string& trace) const;

  Arrivals& jobs_;
  std::unordered_map<JobIndex, Held> held_;
  std::unordered_map<JobIndex, std::vector<JobIndex>> followers_;
};

} // namespace clustersim
