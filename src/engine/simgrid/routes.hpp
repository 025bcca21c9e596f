#pragma once

#include "network/network_model.hpp"

#include <simgrid/forward.h>

namespace clustersim {

class SimGridFabric;

/// The part of a message that takes one path, and is one SimGrid communication.
struct Piece {
  Bytes bytes = 0;
  std::vector<int> wires;
  Seconds latency = 0;
  LinkBytes per_byte = {}; ///< The links of each class on the path.
};

/// Chooses the paths of messages between different nodes.
class Routes {
public:
  using Ends = std::pair<simgrid::s4u::Host*, simgrid::s4u::Host*>;

  virtual ~Routes() = default;

  /// The pieces count as under way until they are released.
  virtual std::vector<Piece> split(int source, int destination, Bytes bytes) = 0;
  /// The hosts between which a communication that starts next takes the piece's path.
  virtual Ends prepare(int source, int destination, const Piece& piece) = 0;
  virtual void release(const Piece& /*piece*/) {}
  /// Adds to `bytes.between_groups`, if the network has groups, for `sent` bytes of the piece.
  virtual void count_between_groups(const Piece& /*piece*/, Bytes /*sent*/, LinkBytes& /*bytes*/) const {}
};

/// The platform's own routes.
std::unique_ptr<Routes> make_fixed_routes(SimGridFabric& fabric);
/// Creates the root zone of the open session. The arguments outlive the result.
std::unique_ptr<Routes> make_dragonfly_routes(const Cluster& dragonfly, const Chosen<Router>& router,
                                              std::uint64_t seed);

} // namespace clustersim
