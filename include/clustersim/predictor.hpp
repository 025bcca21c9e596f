#pragma once

#include <clustersim/job.hpp>
#include <clustersim/node_set.hpp>
#include <clustersim/port_counters.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>

namespace clustersim {

/// What a predictor is asked about.
struct Query {
  /// For a fitted model: its inputs, by the names of their columns.
  std::map<std::string, double, std::less<>> features = {};

  // `--network hybrid` fills these instead, each time that a job ends an iteration.
  JobIndex job = 0;
  /// When its slowest rank ended each iteration since the job mix last changed, on a clock that stands still while
  /// iterations are skipped. There are at least two.
  std::span<const Seconds> iteration_ends = {};
  /// Reads every port of the network, which takes as long as moving as many packets.
  std::function<std::vector<PortCounters>()> read_ports = {};
  NodeSet nodes = {};          ///< The job's, numbered within the Dragonfly.
  Seconds ideal_iteration = 0; ///< Its time for one iteration without contention.
  /// Of every port in the iteration that has just ended, in the order of `read_ports`. Empty unless the predictor
  /// `watches_ports`.
  std::span<const PortActivity> port_activity = {};
};

struct Prediction {
  double value = 0;
  std::optional<double> low = {}; ///< Of an interval that holds nine cases in ten, if the predictor has one.
  std::optional<double> high = {};
};

/// Stands in for a simulation or a measurement. One object serves all jobs of a run, and may learn as it is asked.
class Predictor {
public:
  virtual ~Predictor() = default;

  /// Under `hybrid`, the mean time of the job's iterations to come. A fitted model throws InputError for a feature
  /// that is missing or out of its range.
  virtual Prediction predict(const Query& query) = 0;
  /// Whether it needs `Query::port_activity`, for which all ports are read several times in each iteration.
  virtual bool watches_ports() const { return false; }
};

/// Reads a file that `clustersim fit` wrote. `target` names a column that it predicts; by default its first. Throws
/// InputError.
std::unique_ptr<Predictor> read_predictor(const std::filesystem::path& file, std::string_view target = {});

} // namespace clustersim
