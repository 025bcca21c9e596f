#pragma once

#include "network/network_model.hpp"

#include <clustersim/port_counters.hpp>

namespace clustersim {

/// The packet model, for the models that are built on it.
class PacketLevel : public NetworkModel {
public:
  /// From now on `advance` also stops whenever the slowest rank of a job ends a whole iteration.
  virtual void watch_iterations() = 0;
  /// The jobs that have done so since the last call.
  virtual std::vector<JobIndex> take_iterated() = 0;
  /// Whether a phase has completed since the last `update`.
  virtual bool any_completed() const = 0;
  virtual bool router_learns() const = 0;
  virtual std::vector<PortCounters> counters() const = 0;
};

/// The cluster and the router outlive the model.
std::unique_ptr<PacketLevel> make_packet_model(const Cluster& dragonfly, const Chosen<Router>& router,
                                               std::uint64_t seed);

} // namespace clustersim
