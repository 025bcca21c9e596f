#pragma once

#include <clustersim/results.hpp>
#include <clustersim/workload.hpp>

namespace clustersim::calibrate {

inline constexpr Seconds hour = 3600;
inline constexpr Seconds week = 7 * 24 * hour;

/// A job as the real machine ran it.
struct RecordedJob {
  JobIndex index = 0; ///< In its workload.
  Seconds submit = 0;
  Seconds wait = 0;
  Seconds runtime = 0;
  Seconds walltime = 0; ///< Its runtime if it has none.
  double nodes = 0;     ///< Below 1 if it shares a node.
  Label user = {};
  Label partition = {};

  Seconds start() const { return submit + wait; }
  Seconds end() const { return start() + runtime; }
};

/// In order of submission.
using Record = std::vector<RecordedJob>;

/// The jobs that have a recorded wait and that ran in `replay`, which supplies their sizes and partitions.
Record record_of(const Workload& workload, const Results& replay);

/// The start or the end of a recorded job.
struct RecordedEvent {
  Seconds time;
  bool is_start;
  const RecordedJob* job;
};

/// In order of time, with ends before starts. Jobs of no length are left out.
std::vector<RecordedEvent> starts_and_ends(const Record& record);

} // namespace clustersim::calibrate
