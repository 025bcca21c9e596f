#pragma once

#include "network/fabric.hpp"

#include <clustersim/platform.hpp>

#include <simgrid/forward.h>

#include <unordered_map>

namespace clustersim {

/// A platform's hosts, links and routes in the open session's engine, which owns them.
class SimGridFabric final : public Fabric {
public:
  /// Throws InputError, and has then created nothing.
  explicit SimGridFabric(const Platform& platform);

  const std::vector<Wire>& wires() const override { return wires_; }
  int storage_hosts() const override { return static_cast<int>(hosts_.size()) - nodes_; }
  /// In a Vivaldi zone, a route may have no wires.
  Seconds route(int from, int to, std::vector<int>& crossed) override;

  simgrid::s4u::Host* host(int number) const { return hosts_[number]; }

private:
  std::string name_;
  int nodes_;
  std::vector<simgrid::s4u::Host*> hosts_;
  std::vector<Wire> wires_;
  std::unordered_map<const simgrid::s4u::Link*, int> wire_of_;
  std::vector<simgrid::s4u::Link*> links_; ///< Of the last route.
};

} // namespace clustersim
