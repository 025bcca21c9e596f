#pragma once

#include "base/job_map.hpp"
#include "schedule/estimator.hpp"
#include "schedule/job_tree.hpp"
#include "schedule/partition_queues.hpp"

#include <array>

namespace clustersim::schedule {

/// One number that a learned policy sees. docs/gymnasium.md defines them.
struct ChoiceFeature {
  enum class Unit { nodes, seconds, number, flag };

  std::string_view name;
  Unit unit;
  double top = 1; ///< Larger values look alike to a network. For nodes it is the machine's size.

  /// `scaled` is linear below about this value, and logarithmic above.
  double knee() const { return unit == Unit::seconds ? 60 : 1; }
  double top_on(int machine_nodes) const { return unit == Unit::nodes ? machine_nodes : top; }
};

inline constexpr Seconds longest_seen = 30 * 86400;
inline constexpr std::size_t job_feature_count = 6;
inline constexpr std::size_t machine_feature_count = 6;
/// Those of a job, and then those of the machine.
inline constexpr std::array<ChoiceFeature, job_feature_count + machine_feature_count> choice_features{{
    {"nodes", ChoiceFeature::Unit::nodes},
    {"walltime", ChoiceFeature::Unit::seconds, longest_seen},
    {"wait", ChoiceFeature::Unit::seconds, longest_seen},
    {"priority", ChoiceFeature::Unit::number, 0x1p32}, // Slurm's largest.
    {"usual_runtime", ChoiceFeature::Unit::seconds, longest_seen},
    {"fits", ChoiceFeature::Unit::flag},
    {"free_nodes", ChoiceFeature::Unit::nodes},
    {"free_in_1h", ChoiceFeature::Unit::nodes},
    {"free_in_6h", ChoiceFeature::Unit::nodes},
    {"waiting_jobs", ChoiceFeature::Unit::number, 10'000},
    {"time_to_reservation", ChoiceFeature::Unit::seconds, longest_seen},
    {"extra_nodes", ChoiceFeature::Unit::nodes},
}};

/// What a policy sees when it has to pick a job, in nodes and seconds.
struct Observation {
  int level = 1;
  int machine_nodes = 0;
  std::array<float, machine_feature_count> machine{};
  std::vector<std::array<float, job_feature_count>> jobs; ///< The candidates in queue order; any may be picked.
};

/// Takes the features of `choice_features` into [0, 1].
class FeatureScale {
public:
  explicit FeatureScale(int machine_nodes);
  double operator()(std::size_t feature, double value) const;

private:
  std::array<double, choice_features.size()> factors_{};
};

/// DRAS's decision process (Fan, Lan and others). At level 1 jobs are picked from the front of the queue and started,
/// until one does not fit, which is reserved. At level 2 jobs are picked among those that do not delay it, until none
/// is left. Whoever always picks the first candidate is EASY. An object serves one run:
///
///     for (bool open = process.begin(view); open;)
///       open = process.pick(view, decide(process.observe(view)));
class TwoLevelProcess {
public:
  static constexpr std::size_t window = 50;

  /// A candidate that has waited `max_wait` is picked without asking, oldest first.
  explicit TwoLevelProcess(Seconds max_wait = never);

  /// These two go on until there is a choice, and return false if the scheduler's call is over. There is none among
  /// fewer than two candidates, or while no waiting job fits.
  bool begin(SchedulerView& view);
  bool pick(SchedulerView& view, std::size_t slot);

  /// At most `window`.
  const std::vector<JobIndex>& candidates() const { return candidates_; }
  const Observation& observe(const SchedulerView& view);

private:
  struct Waiting {
    QueuedJob place;
    Seconds usual_runtime;
  };

  void catch_up(const SchedulerView& view);
  bool settle(SchedulerView& view);
  void warn_of_priorities(SchedulerView& view);
  void apply(SchedulerView& view, JobIndex job);
  void list_front(const SchedulerView& view);
  void serve_other_partitions(SchedulerView& view);
  void list_backfills(SchedulerView& view);
  std::optional<JobIndex> forced_pick(const SchedulerView& view) const;

  Seconds max_wait_;
  std::unique_ptr<Estimator> estimator_;
  JobMap<Waiting> waiting_;
  JobTree by_arrival_;
  PartitionQueues queues_;
  std::uint32_t arrivals_ = 0;
  std::vector<std::uint32_t> arrival_of_; ///< By job, once it has left the queue.
  std::size_t events_read_ = 0;
  bool has_warned_ = false;

  std::optional<JobIndex> reserved_;
  Leeway leeway_{};
  std::vector<JobIndex> candidates_;
  Observation observation_;
};

} // namespace clustersim::schedule
