#pragma once

#include <clustersim/diagnostic.hpp>
#include <clustersim/job.hpp>
#include <clustersim/outage.hpp>
#include <clustersim/port_counters.hpp>
#include <clustersim/rank_results.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace clustersim {

enum class JobState : std::uint8_t {
  unsubmitted, ///< Also while it waits for other jobs to complete.
  waiting,
  running,
  completed, ///< Results hold only these four.
  walltime_reached,
  rejected,
  killed,
  interrupted, ///< It has left its nodes unfinished, and goes on to `waiting` at the same instant.
};

/// What happened to one job, in its last attempt. Times are on the trace's own clock.
struct JobResult {
  std::string id;
  Label user;
  JobState state = JobState::unsubmitted;
  bool measured = false;    ///< It ran, and counts in the summary's means.
  std::uint16_t groups = 0; ///< Of Dragonflies, that its nodes are in.
  int nodes = 0;
  int cores = 0; ///< That it holds, once it has started.
  int gpus = 0;  ///< That it asked for, or was given from its scaling table.
  /// Below 1 if it shares its nodes: its part of the cores or of the GPUs, whichever is larger, as a mean over them.
  /// While it waits, the least that it could take.
  double share = 1;
  Seconds submit = 0;
  Seconds walltime = never;
  Seconds start = never;
  Seconds finish = never;
  Seconds execution = 0; ///< finish - start, without the rounding of either.
  NodeSet allocation;
  Diagnostic reason;             ///< Why it was rejected, or killed before its walltime.
  Label partition;               ///< The one that the site gave it, or else the one that it named.
  Seconds earlier_execution = 0; ///< Of its attempts before this one, with the time for which it was suspended.

  bool ran() const { return finish != never; }
  /// In nodes.
  double size() const { return nodes * share; }
  /// From its submission to its last start, less the time that it ran meanwhile.
  Seconds wait() const { return start - submit > earlier_execution ? start - submit - earlier_execution : 0; }
  Seconds total_execution() const { return earlier_execution + execution; }
  /// max(1, (wait + total execution) / max(total execution, 10 s)).
  double bounded_slowdown() const;
};

/// Where the time of one job went. Compute, communication, I/O and suspension add up to its execution.
struct JobTimes {
  Seconds undisturbed = 0; ///< What the work that it did takes when nothing slows it.
  Seconds compute = 0;
  Seconds communication = 0;
  Seconds io = 0;
  Seconds suspended = 0;
  /// The part of its delay that it would have on the same nodes of an empty machine, where the model can tell.
  std::optional<Seconds> self_contention;
  std::uint64_t packets = 0; ///< These three are counted at packet level only.
  Seconds total_packet_latency = 0;
  std::uint64_t total_hops = 0;
};

struct Percentiles {
  Seconds p50 = 0;
  Seconds p95 = 0;
  Seconds p99 = 0;
  Seconds max = 0;
};

/// How the times of one job's packets and iterations were spread. Each is empty if the job had none.
struct JobPercentiles {
  std::optional<Percentiles> packet_latency;
  std::optional<Percentiles> iteration_time;
};

struct JobEnergy {
  Joules energy = 0;   ///< Of its nodes, or its part of a shared one.
  double carbon_g = 0; ///< For that energy with conversion loss and PUE; 0 without a carbon series.
};

/// Where a surrogate expects packet-level simulation to put nine jobs in ten.
struct JobInterval {
  Seconds execution_low = 0;
  Seconds execution_high = 0;
  Joules energy_low = 0;
  Joules energy_high = 0;
};

/// How long a job was expected to wait when it was submitted.
struct WaitForecast {
  Seconds from_walltimes = never; ///< If every job ran for its walltime, and none arrived.
  Seconds learned = never;        ///< From the waits that were known by then.
};

/// A job's stay on some nodes, after which it had to start again.
struct Attempt {
  enum class End { failure, maintenance, preemption, resize, suspension };

  JobIndex job = 0;
  End end = End::failure;
  Seconds start = 0;
  Seconds finish = 0;
  NodeSet allocation = {};
  double size = 0;  ///< As `JobResult::size`.
  Seconds lost = 0; ///< The last part of it, whose work was not kept.
  Joules energy = 0;
};

/// All attempts of one job.
struct JobHistory {
  int attempts = 0;
  Seconds queued = 0;           ///< Without the time on nodes, and that in which it waited for other jobs.
  double lost_node_seconds = 0; ///< These two count the last attempt too, if an outage killed it.
  Joules lost_energy = 0;
  Joules earlier_energy = 0; ///< Of the attempts before the last.
};

struct ElasticResult {
  std::string id;
  Label app;
  Seconds finish = never;
  double runs = 0; ///< Of its scaling table, that it has done.
  double node_seconds = 0;
  std::size_t resizes = 0;
  Seconds stalled = 0;
};

/// What the machine draws from `time` until the next sample.
struct PowerSample {
  Seconds time = 0;
  Watts power = 0;
  Watts cap = never;
};

/// What crossed the global links from one group of a Dragonfly to another.
struct GroupLoad {
  int from = 0;
  int to = 0;
  Bytes bytes = 0;
  double load = 0; ///< The share of what those links could carry in the makespan.
};

/// Each member is a key of summary.json; docs/results.md defines them. A figure that no job contributes to is empty.
struct Summary {
  int nodes = 0;
  std::size_t jobs_completed = 0;
  std::size_t jobs_killed = 0;
  std::size_t jobs_rejected = 0;
  std::size_t jobs_skipped = 0;
  std::size_t jobs_unselected = 0;
  std::size_t jobs_measured = 0;
  std::size_t jobs_slowed_past_walltime = 0;
  std::size_t jobs_fragmented = 0;
  std::optional<Seconds> makespan_s;
  std::optional<double> utilization;
  std::optional<Seconds> mean_wait_s;
  std::optional<Seconds> p50_wait_s;
  std::optional<Seconds> p90_wait_s;
  std::optional<Seconds> p95_wait_s;
  std::optional<Seconds> p99_wait_s;
  std::optional<Seconds> max_wait_s;
  std::optional<Seconds> mean_execution_s;
  std::optional<Seconds> mean_turnaround_s;
  std::optional<double> mean_bounded_slowdown;
  std::size_t jobs_with_recorded_wait = 0;
  std::optional<Seconds> recorded_mean_wait_s;
  std::optional<Seconds> recorded_jobs_mean_wait_s; ///< The simulated mean of the same jobs.
  std::optional<double> mean_runtime_slowdown;
  std::optional<Seconds> mean_compute_s;
  std::optional<Seconds> mean_communication_s;
  std::optional<Seconds> mean_io_s;
  std::optional<double> node_link_load;
  std::optional<double> local_link_load;
  std::optional<double> global_link_load;
  std::optional<double> storage_read_load;
  std::optional<double> storage_write_load;
  std::optional<Joules> energy_j;
  std::optional<Joules> job_energy_j;
  std::optional<Joules> idle_energy_j;
  std::optional<Joules> shared_energy_j;
  std::optional<Joules> facility_energy_j;
  std::optional<double> energy_delay_product_js;
  std::optional<Watts> mean_power_w;
  std::optional<Watts> peak_power_w;
  std::optional<double> assumed_power_share;
  std::optional<double> asleep_share;
  std::optional<Seconds> time_slowed_by_cap_s;
  std::optional<Seconds> time_above_cap_s;
  std::optional<double> carbon_kg;
  std::size_t jobs_suspended = 0;
  std::optional<double> simulated_packets;
  std::optional<double> simulated_share;
  std::optional<double> estimated_runtime_error;
  std::optional<Seconds> walltime_wait_error_s;
  std::optional<Seconds> predicted_wait_error_s;
  std::size_t jobs_restarted = 0;
  std::optional<double> mean_attempts;
  std::optional<Seconds> mean_queued_s;
  std::optional<double> lost_node_hours;
  std::optional<Joules> lost_energy_j;
  std::optional<double> availability;
  std::optional<double> harvested_node_hours;
  std::optional<double> harvested_share;
  std::optional<double> elastic_efficiency;
  std::optional<Joules> elastic_energy_j;
  std::optional<std::size_t> jobs_started_late;
  std::optional<Seconds> mean_lateness_s;
};

struct Results {
  std::string workload_name;
  std::vector<JobResult> jobs; ///< By JobIndex.
  std::vector<JobTimes> times; ///< The same; empty if no job has a model or any I/O, and power slows none.
  Summary summary;
  std::vector<std::string> warnings;   ///< The texts of `diagnostics`.
  std::vector<JobEnergy> energy = {};  ///< By JobIndex. Both are empty if the platform has no power figures.
  std::vector<PowerSample> power = {}; ///< Over the makespan.
  bool lists_devices = false; ///< jobs.csv gives cores and GPUs, since nodes were shared or GPU counts could vary.
  std::vector<JobInterval> intervals = {};       ///< By JobIndex, under the surrogate network only.
  std::vector<GroupLoad> group_loads = {};       ///< For every pair, if jobs communicated on a Dragonfly's links.
  std::vector<WaitForecast> wait_forecasts = {}; ///< By JobIndex, with `Options::predict_waits`.
  std::vector<Attempt> attempts = {};            ///< All but each job's last, in the order in which they ended.
  std::vector<JobHistory> histories = {};        ///< By JobIndex; empty without outages, dependencies and restarts.
  std::vector<Outage> outages = {};              ///< Those that began before the run ended.
  std::vector<ElasticResult> elastic = {};
  std::vector<Seconds> recorded_waits = {};     ///< By JobIndex, `never` if not known; empty if the trace records none.
  std::vector<Diagnostic> diagnostics = {};     ///< The run's warnings, with those of the platform and the workload.
  std::vector<JobPercentiles> percentiles = {}; ///< By JobIndex, under the packet network only.
  std::vector<PortCounters> port_counters = {}; ///< At the end of the run, with `Options::port_counters`.
  std::vector<RankResult> ranks = {};           ///< These two are by job, with `Options::rank_results`.
  std::vector<OperationResult> operations = {};
  std::optional<std::vector<RankSpan>> rank_spans = {}; ///< In the order of their ends, with `Options::timeline`.
  std::vector<std::string> node_names = {};             ///< By number, if the platform has names from Slurm.
};

/// Writes the files of docs/results.md into `folder`, which is made if need be. Earlier results there are replaced
/// whole or not at all.
void write_results(const Results& results, const std::filesystem::path& folder);

} // namespace clustersim
