#include "engine/networks.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

namespace clustersim {

std::unique_ptr<NetworkModel> choose_network(const Platform& platform, const Options& options,
                                             const Chosen<Router>& router, SimGridSession& /*session*/, Bytes bytes,
                                             std::vector<std::string>& warnings)
{
  const NetworkChoice choice = options.network;
  if (bytes == 0 && choice != NetworkChoice::flow)
    warnings.emplace_back("--network has no effect: no job communicates; --apps gives jobs their messages");
  if (bytes == 0 || choice == NetworkChoice::ideal) {
    if (options.router.spec != "ugal")
      warnings.push_back(std::string("--router has no effect: ") +
                         (bytes > 0 ? "the ideal network has no routes" : "no job communicates"));
    return nullptr;
  }
  if (choice == NetworkChoice::simgrid)
    throw InputError("--network simgrid is not available in this version");
  if (platform.clusters.size() != 1 || !platform.clusters.front().dragonfly)
    throw InputError("contention in the network is modelled only on a platform that is one Dragonfly, and " +
                     quote(platform.name) + " is not; --network ideal runs the applications without it");
  const Cluster& cluster = platform.clusters.front();

  const auto detours = router.policy->detour_share();
  if (choice == NetworkChoice::flow && detours && detours->least != detours->most && options.router.spec != "ugal")
    warnings.emplace_back(
        "--network flow treats all adaptive routers alike, whatever their parameters; "
        "--network packet tells them apart");

  constexpr double packets_per_second = 1e6; // Of processor time, roughly; see docs/packet-network.md.
  const Seconds cost = bytes / cluster.dragonfly->packet_size / packets_per_second;
  if (choice == NetworkChoice::packet && cost > 1800)
    warnings.push_back(
        fmt::format("--network packet will move {:.2g} packets, which takes about {}; --network flow "
                    "and --network ideal are far faster",
                    cost * packets_per_second, format_quantity(cost, Dimension::time)));
  return choice == NetworkChoice::packet ? make_packet_model(cluster, router, options.seed)
                                         : make_flow_model(cluster, router, options.seed);
}

} // namespace clustersim
