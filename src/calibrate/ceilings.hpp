#pragma once

#include "calibrate/record.hpp"

#include <map>

namespace clustersim::calibrate {

/// How much ran at once in the recorded schedule. A limit far below this is contradicted by the record, and one that
/// fits the waits all the same predicts other periods badly.
struct Ceiling {
  long long peak = 0;
  /// The level that 99% of the starts stayed within, if starts pile up there, as they do at a limit that has
  /// exceptions. Otherwise the peak. No job is past it by itself.
  long long usual = 0;
};

/// What a limit counts.
struct LimitKind {
  bool counts_nodes = false; ///< Or else jobs.
  bool per_user = false;
  bool per_partition = false;
};

/// By partition, or under the empty label unless `kind.per_partition`. Jobs that lack the user or the partition that
/// `kind` needs are left out, and so is a ceiling that rests on fewer than 100 starts.
std::map<Label, Ceiling> ceilings_of(const Record& record, LimitKind kind);

} // namespace clustersim::calibrate
