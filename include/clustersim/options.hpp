#pragma once

#include <clustersim/elastic.hpp>
#include <clustersim/outage.hpp>
#include <clustersim/registry.hpp>
#include <clustersim/time_series.hpp>

#include <memory>
#include <string>
#include <vector>

namespace clustersim {

/// A policy by name, as in "easy:order=sjf", or as an object.
template <class Policy>
struct Choice {
  Choice(std::string text) : spec(std::move(text)) {}
  Choice(const char* text) : spec(text) {}
  template <class Derived>
  Choice(std::shared_ptr<Derived> policy) : object(std::move(policy))
  {
  }

  std::string spec;
  std::shared_ptr<Policy> object;
};

/// When a job's walltime is up.
enum class Overrun {
  extend, ///< When its undisturbed progress reaches the walltime, so that being slowed never kills it.
  kill,   ///< When the elapsed time does.
  allow,  ///< Never.
};

/// The most that the whole machine may draw, in one of three ways.
struct PowerCap {
  Watts watts = never;
  double share_of_peak = 0;
  TimeSeries series = {};
};

/// The network on which the runtimes of a trace were recorded. They hold what the jobs' messages cost them there.
struct RecordedOn {
  bool is_ideal = false;                         ///< They hold no contention at all.
  std::shared_ptr<const Platform> platform = {}; ///< Otherwise this with its own router, or else the run's platform.
};

/// Follows a run.
class Observer {
public:
  virtual ~Observer() = default;

  /// Called whenever a job has entered the state `status.state`.
  virtual void observe(Seconds now, JobIndex job, const JobResult& status) = 0;
  /// Called for each of `Results::diagnostics` as it arises.
  virtual void diagnose(const Diagnostic& warning) { warn(warning.text()); }
  /// For an observer that needs only the words.
  virtual void warn(const std::string& /*text*/) {}
};

struct Options {
  Choice<Scheduler> scheduler = "easy";
  Choice<Placement> placement = "first-fit";
  Overrun overrun = Overrun::extend;
  Seconds jitter = 0; ///< Each submission is delayed by a random time up to this.
  std::uint64_t seed = 1;
  /// Jobs submitted this soon after the first submission, or before the last, run but are left out of the means.
  Seconds warm_up = 0;
  Seconds cool_down = 0;
  bool reveal_runtimes = false; ///< Allows `SchedulerView::exact_runtime` and `recorded_start`.
  std::vector<AppModel> apps = {};
  std::string network = "auto";                 ///< How jobs that communicate slow each other down, as for `--network`.
  std::shared_ptr<Predictor> predictor = {};    ///< For "hybrid", in place of one that is named.
  std::filesystem::path export_iterations = {}; ///< A folder for the iteration times and port counters of "packet".
  Choice<Router> router = "platform";           ///< That name stands for `Cluster::router`.
  bool share_nodes = false;                     ///< Jobs may share their nodes, by cores, GPUs and memory.
  PowerCap power_cap = {};
  Choice<PowerPolicy> power_policy = "uniform";
  Seconds sleep_after = never; ///< A node that has been idle for so long goes to sleep.
  TimeSeries carbon = {};      ///< Of the grid, in grams per kWh.
  Alignment align = Alignment::none;
  bool predict_waits = false; ///< Fills `Results::wait_forecasts`, which changes no decision.
  Failures failures = {};
  Seconds restart_cost = 0; ///< A job that was interrupted or pre-empted does no work for so long when it starts again,
  Seconds resize_cost = 20; ///< and one whose nodes change, for so long.
  bool think_times = false; ///< A job of an SWF trace is submitted its think time after its preceding job has ended.
  Elastic elastic = {};
  Site site = {};
  std::vector<std::shared_ptr<Observer>> observers = {};
  Registry registry = {};     ///< Where policies' names are looked up.
  bool port_counters = false; ///< Fills `Results::port_counters`. It needs the packet network.
  bool rank_results = false;  ///< Fills `Results::ranks` and `Results::operations`.
  bool timeline = false;      ///< Fills `Results::rank_spans`, and has `write_results` write a timeline.
  RecordedOn recorded_on = {};
  /// Keeps probes of the network for other runs, which changes no result. All runs that name one folder must have the
  /// same code, and mean the same application by the same name.
  std::filesystem::path probe_folder = {};
};

} // namespace clustersim
