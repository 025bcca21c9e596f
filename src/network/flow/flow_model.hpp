#pragma once

#include "network/flow/exchanges.hpp"
#include "network/flow/footprint.hpp"
#include "network/network_model.hpp"

namespace clustersim {

/// Reduces the messages of a job's iteration to loads on the links of one kind of network.
class Reducing {
public:
  virtual ~Reducing() = default;

  virtual int link_count() const = 0;
  /// How long a link takes to send a full buffer, or 0 for a network without queues or back-pressure.
  virtual Seconds queue_time() const = 0;
  /// `nodes` are in the order of the ranks.
  virtual Footprint reduce(const Exchanges& exchanges, std::span<const int> nodes) = 0;
};

std::unique_ptr<NetworkModel> make_flow_model(std::unique_ptr<Reducing> reducer, int nodes);

} // namespace clustersim
