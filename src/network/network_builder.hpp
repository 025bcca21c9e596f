#pragma once

#include "network/network_model.hpp"

#include <clustersim/registry.hpp>

namespace clustersim::network {

class LazyFabric;
class ProbeStore;
struct NetworkSetup;

/// What a job's nodes would draw during a further delay in the network. The job has ended, and has used `energy`.
using DelayDraw = std::function<Watts(const JobResult& job, const JobTimes& times, Label app, Joules energy)>;

/// The options of a run that its network depends on.
struct NetworkOptions {
  const Registry& registry;
  const Choice<Router>& router;
  bool router_is_default;
  std::uint64_t seed;
  std::span<const AppModel> apps;
  std::shared_ptr<Predictor> predictor; ///< In place of one that is named.
  std::filesystem::path export_iterations;
  bool shares_nodes;
  bool kills_at_walltime;
  std::function<DelayDraw()> make_delay_draw;
  bool port_counters;
  ProbeStore& probes;
};

/// A choice such as "hybrid:predictor=regression,horizon=8". A model that has the parameter `predictor` is also given
/// that predictor's own keys, such as the last one here.
struct NetworkSpec {
  /// Throws InputError.
  NetworkSpec(std::string_view text, const Registry& registry, std::uint64_t seed = 1);

  std::string predictor; ///< As "regression:horizon=8"; empty if the model takes none.
  Arguments arguments;
  std::unique_ptr<NetworkBuilder> builder;
};

/// What a model is built from. Only the platform, the router and the fabric outlive the model.
struct NetworkSetup {
  const Platform& platform;
  const Chosen<Router>& router;
  LazyFabric& fabric;
  const NetworkSpec& spec;
  const NetworkOptions& options;
  Traffic traffic;
  std::vector<Diagnostic>& warnings;

  /// For a model that needs one graph or one Dragonfly.
  const Cluster& cluster() const { return platform.clusters.front(); }
  /// Warns if moving `count` of some `things` will take long, at so many `per_second` of processor time.
  void warn_if_slow(double count, std::string_view things, double per_second) const;
  /// For a model without queues: warns if the user has chosen a router that adapts to them.
  void warn_if_router_adapts() const;
};

} // namespace clustersim::network

// The public Registry names this class, so it is not in the layer's namespace.
namespace clustersim {

/// One choice of `--network`. It is made from the choice's arguments, which it checks, and builds the run's model.
class NetworkBuilder {
public:
  /// What the platform must be.
  enum class Needs { any_platform, one_graph, one_dragonfly };
  /// What the run must know of a model before it is built.
  struct Traits {
    Needs needs = Needs::any_platform;
    bool has_routes = true;
    bool exports_iterations = false;
    bool counts_ports = false;     ///< Fills `Results::port_counters`, if the options ask for them.
    bool runs_ranks = false;       ///< Tells `Communicating::observer` of every operation.
    bool is_default = false;       ///< Choosing it says nothing of whether jobs should communicate.
    bool drives_phases = false;    ///< As `NetworkModel::advance` says.
    bool probes_packets = false;   ///< It follows the packet model wherever that runs.
    bool is_own_reference = false; ///< Recorded runtimes count as what it gives, and not as what packets give.
  };

  virtual ~NetworkBuilder() = default;

  virtual Traits traits() const { return {}; }
  /// Called only if some job communicates, on a platform that meets the `needs`. Returns null if the network never
  /// slows a job. Throws InputError.
  virtual std::unique_ptr<network::NetworkModel> build(const network::NetworkSetup& setup) const = 0;
};

} // namespace clustersim
