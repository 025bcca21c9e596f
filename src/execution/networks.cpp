#include "execution/networks.hpp"

#include "base/no_effect.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "execution/route_figures.hpp"
#include "network/background_rests.hpp"
#include "network/congestion/choice.hpp"
#include "network/network_builder.hpp"
#include "network/platform_router.hpp"
#include "platform/dragonfly.hpp"
#include "platform/fat_tree.hpp"
#include "platform/limits.hpp"
#include "power/job_power.hpp"

#include <fmt/core.h>

#include <cmath>

namespace clustersim::execution {
namespace {

/// Gives what a job's nodes draw while it communicates, if its application's figures explain its energy. If they do
/// not, as under a cap or with a measured draw, it gives the job's mean.
network::DelayDraw delay_draw(const Platform& platform, const std::vector<AppModel>& apps)
{
  return [hardware = power::Hardware(platform), powers = power::JobPowers(apps, false)](
             const JobResult& job, const JobTimes& times, Label app, Joules energy) {
    JobRequest request;
    request.app = app;
    const power::NodeFigures nodes = hardware.figures(job.allocation);
    const power::JobPower power = powers.of(request, {job.allocation}, nodes);
    const auto draw = [&](Activity activity) {
      const DeviceWatts uncapped{never, never};
      return nodes.idle + nodes.busy_step - power.devices.total(power.idle) +
             power.devices.total(power.draw(uncapped, power.effect(uncapped).draw, activity));
    };
    const Watts mean = energy / job.execution;
    const Watts explained =
        draw({times.compute / job.execution, times.communication / job.execution, times.io / job.execution});
    return std::abs(explained - mean) <= 0.01 * mean ? draw({0, 1, 0}) : mean;
  };
}

bool is_one_graph(const Platform& platform)
{
  return platform.clusters.size() == 1 && platform::has_graph(platform.clusters.front());
}

void warn_of_unused_options(const network::NetworkSetup& setup, NetworkBuilder::Traits traits)
{
  const auto warn = [&](std::string_view setting, std::string_view reason) {
    setup.warnings.push_back(no_effect(setting, reason));
  };
  if (setup.options.predictor && setup.spec.predictor.empty())
    setup.warnings.push_back(
        {"no-effect", "the {setting} has no effect: only the hybrid network asks one", "predictor"});
  if (setup.traffic.bytes == 0 && !traits.is_default)
    warn("--network", "no job communicates; --apps gives jobs their messages");
  if (setup.options.router_is_default)
    return;
  if (setup.traffic.bytes == 0)
    warn("--router", "no job communicates");
  else if (!traits.has_routes)
    warn("--router", "the " + setup.spec.arguments.policy() + " network has no routes");
  else if (!is_one_graph(setup.platform))
    warn("--router",
         "only a Dragonfly, a Dragonfly+, and a fat tree under auto, packet or hybrid have a choice of routes");
}

/// Whether ranks on different NICs would be in trees that have no link to each other.
bool parts_ranks(const Cluster& cluster, const platform::FatTree& tree)
{
  return tree.planes() > 1 && cluster.host && cluster.host->nics_per_rank < tree.figures().nics;
}

void check_needs(const Platform& platform, const std::string& model, NetworkBuilder::Needs needs)
{
  const auto refuse = [&](std::string_view wanted) {
    throw InputError(
        fmt::format("--network {} needs a platform that is {}, and {} is not; --network auto, flow and "
                    "simgrid also work on platforms without a Dragonfly, and --network ideal on any",
                    model, wanted, quote(platform.name)));
  };
  if (needs == NetworkBuilder::Needs::one_dragonfly && !platform::is_one_dragonfly(platform))
    refuse("one Dragonfly");
  if (needs != NetworkBuilder::Needs::one_graph)
    return;
  if (!is_one_graph(platform))
    refuse("one Dragonfly, Dragonfly+ or fat tree of at most " + count_of(limits::simulated_links, "link"));
  const Cluster& cluster = platform.clusters.front();
  if (const auto* const tree = platform::graph_as<platform::FatTree>(cluster);
      tree != nullptr && parts_ranks(cluster, *tree))
    throw InputError(
        fmt::format("the nodes of {} have {} each, in trees that are not linked, so ranks on different "
                    "NICs could not reach each other; set nics_per_rank to {}",
                    quote(cluster.name), count_of(tree->planes(), "parent"), tree->figures().nics));
}

/// What a fat tree's file says, and the model at hand does not follow.
std::vector<std::string> ignored_on_tree(const Cluster& cluster, const platform::FatTree& tree, bool uses_graph)
{
  if (uses_graph)
    return tree.simgrid_attributes;
  std::vector<std::string> names;
  for (const char* name : {"local_bw", "local_lat", "router_lat"})
    if (cluster.props.contains(name))
      names.emplace_back(name);
  return names;
}

} // namespace

void prepare_topology(Platform& platform, const Options& options, bool may_communicate,
                      std::vector<Diagnostic>& warnings)
{
  network::check_platform_router(options.router, platform.clusters.front(), options.registry.routers);
  for (Cluster& cluster : platform.clusters) {
    const auto* const tree = platform::graph_as<platform::FatTree>(cluster);
    if (tree == nullptr)
      continue;
    const network::NetworkSpec spec(options.network, options.registry, options.seed);
    const NetworkBuilder::Traits traits = spec.builder->traits();
    const bool suits_packets = traits.probes_packets && is_one_graph(platform) && tree->simgrid_attributes.empty() &&
                               !parts_ranks(cluster, *tree);
    const bool uses_graph = traits.needs == NetworkBuilder::Needs::one_graph || suits_packets;
    for (const std::string& name : ignored_on_tree(cluster, *tree, uses_graph))
      if (may_communicate)
        warnings.push_back({"input-ignored", "{what} is ignored on a fat tree under --network {model}", name,
                            spec.arguments.policy()});
    if (!uses_graph)
      cluster.graph = nullptr;
  }
}

std::unique_ptr<network::NetworkModel> choose_network(const Platform& platform, const Options& options,
                                                      const Chosen<Router>& router, network::LazyFabric& fabric,
                                                      network::ProbeStore& probes, const network::Traffic& traffic,
                                                      std::vector<Diagnostic>& warnings)
{
  const network::NetworkSpec spec(options.network, options.registry, options.seed);
  const Choice<Router> choice = network::router_for(options.router, platform.clusters.front());
  const network::NetworkOptions own{
      .registry = options.registry,
      .router = choice,
      .router_is_default = network::is_default_router(options.router, platform.clusters.front()),
      .seed = options.seed,
      .apps = options.apps,
      .predictor = options.predictor,
      .export_iterations = options.export_iterations,
      .shares_nodes = options.share_nodes || options.site.share_nodes,
      .kills_at_walltime = options.overrun == Overrun::kill,
      .make_delay_draw = [&] { return delay_draw(platform, options.apps); },
      .port_counters = options.port_counters,
      .probes = probes};
  const network::NetworkSetup setup{platform, router, fabric, spec, own, traffic, warnings};
  const NetworkBuilder::Traits traits = spec.builder->traits();
  if (!options.export_iterations.empty() && (!traits.exports_iterations || traffic.bytes == 0))
    throw InputError("--export-iterations needs --network packet, and jobs that communicate");
  if (options.port_counters && (!traits.counts_ports || traffic.bytes == 0))
    throw InputError("--port-counters needs --network packet, and jobs that communicate");
  warn_of_unused_options(setup, traits);
  const bool moves_packets =
      traits.needs == NetworkBuilder::Needs::one_graph || (traits.probes_packets && is_one_graph(platform));
  network::check_congestion_settings(platform, options, spec.arguments.policy(), moves_packets, warnings);
  if (traffic.bytes == 0)
    return nullptr;

  if (platform.clusters.front().link.bandwidth == unlimited_bandwidth)
    warnings.push_back({"value-assumed",
                        "{what:-}{platform:'} has no links between its nodes, so no bandwidth limits the messages",
                        "bandwidth", platform.name});
  check_needs(platform, spec.arguments.policy(), traits.needs);
  if (moves_packets || (traits.has_routes && platform::is_one_grouped_cluster(platform)))
    network::check_router(choice, platform.clusters.front(), options.registry.routers);
  auto model = spec.builder->build(setup);
  std::ranges::copy(spec.arguments.warnings(), std::back_inserter(warnings));
  return traffic.has_background && traits.drives_phases ? network::with_background_rests(std::move(model))
                                                        : std::move(model);
}

bool can_log_ranks(const Options& options, const ProgramSurvey& survey, std::vector<Diagnostic>& warnings)
{
  if (!options.rank_results && !options.timeline)
    return false;
  const network::NetworkSpec spec(options.network, options.registry, options.seed);
  const NetworkBuilder::Traits traits = spec.builder->traits();
  if (traits.runs_ranks || !traits.has_routes || survey.traffic.bytes == 0) {
    constexpr double operations_per_second = 1e6;
    if (const Seconds time = survey.rank_operations / operations_per_second; options.rank_results && time > 300)
      warnings.push_back(
          {"slow-run",
           "--rank-results follows {count:.2g} operations, which takes at least {time}; give the jobs fewer iterations",
           survey.rank_operations, format_quantity(time, Dimension::time)});
    return true;
  }
  if (options.rank_results)
    throw InputError("--rank-results needs --network packet, simgrid or ideal; " + spec.arguments.policy() +
                     " does not follow each rank");
  warnings.push_back(
      {"timeline-without-ranks",
       "the timeline shows only jobs, since --network {model} does not follow each rank; packet, simgrid and ideal do",
       spec.arguments.policy()});
  return false;
}

} // namespace clustersim::execution
