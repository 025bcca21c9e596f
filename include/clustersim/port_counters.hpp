#pragma once

#include <clustersim/units.hpp>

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

} // namespace clustersim
