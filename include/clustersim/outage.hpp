#pragma once

#include <clustersim/diagnostic.hpp>
#include <clustersim/node_set.hpp>
#include <clustersim/platform.hpp>
#include <clustersim/units.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace clustersim {

/// A time in which some nodes take no jobs. Outages may overlap.
struct Outage {
  enum class Kind {
    failure,     ///< Jobs on the nodes are interrupted. Schedulers do not know that it comes.
    drain,       ///< The same, but running jobs go on.
    maintenance, ///< Once it is announced, no job starts that would reach into it by its walltime.
  };

  Kind kind = Kind::failure;
  Seconds begin = 0;
  Seconds end = never;
  NodeSet nodes = {};
  Seconds notice = never; ///< How long before it begins maintenance is announced.

  bool operator==(const Outage&) const = default;
};

struct OutageList {
  std::vector<Outage> outages = {};
  bool has_dates = false; ///< The times are Unix seconds, and not on the trace's own clock.
  std::vector<Diagnostic> warnings = {};
};

/// Reads CSV with the columns `time,event,nodes`, for a machine of `nodes` nodes. Dates that carry no zone are in
/// `timezone`, or UTC if that is empty. Throws InputError.
OutageList read_events(const std::filesystem::path& file, int nodes, const std::string& timezone = {});
/// The same, and the file may give the names of the platform's nodes.
OutageList read_events(const std::filesystem::path& file, const Platform& platform, const std::string& timezone = {});

/// What becomes of a running job that loses a node.
enum class OnFailure {
  requeue,  ///< It waits again, at its old place in the queue.
  resubmit, ///< It waits again, at the end of the queue.
  kill,
};

struct Failures {
  OutageList events = {};
  Seconds mtbf = never;       ///< The mean time for which one node works before it fails at random.
  Seconds repair_time = 3600; ///< After a random failure.
  OnFailure on_failure = OnFailure::requeue;
  int max_restarts = 100; ///< A job is killed that would restart more often than this without a new checkpoint.
};

} // namespace clustersim
