#pragma once

#include <clustersim/units.hpp>

#include <array>

namespace clustersim {

/// One direction of one link, as its sender sees it at one moment. Totals count from the start.
struct PortCounters {
  enum class Kind { injection, local, global, ejection };

  Kind kind;
  int from; ///< A node for injection, else a router.
  int port; ///< Topology's number; for injection and ejection, that of the node's link.
  int to;   ///< A node for ejection, else a router.
  Bytes sent;
  Bytes waiting; ///< For the link, or for credits.
  Bytes
      occupancy; ///< Sent and not yet credited: on the link, in the next router's buffers, or credited on the way back.
  Seconds stalled; ///< The link was idle for lack of credits, while packets waited.
};

/// What one port did during one iteration of a job, for the traffic of all jobs.
struct PortActivity {
  Bytes sent = 0;
  Seconds stalled = 0;
  Bytes mean_waiting = 0;
  Bytes mean_occupancy = 0;
  std::array<Bytes, 5> occupancy = {}; ///< Its least, its three quartiles and its most.
};

} // namespace clustersim
