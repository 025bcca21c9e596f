#pragma once

#include "engine/simgrid_session.hpp"

#include <clustersim/units.hpp>

namespace clustersim {

/// SimGrid's clock, read on the trace's. The jobs' next event is one more SimGrid resource model, so the clock stops
/// for whichever model's event comes first.
class Clock {
public:
  /// SimGrid counts from zero at `origin`, where a double is finest.
  Clock(SimGridSession& session, Seconds origin) : session_(session), origin_(origin), now_(origin) {}

  Seconds now() const { return now_; }
  /// Moves to `time`, exactly, unless another model has an event before.
  void advance_towards(Seconds time);

private:
  SimGridSession& session_;
  Seconds origin_;
  Seconds now_;
};

} // namespace clustersim
