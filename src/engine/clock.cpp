#include "engine/clock.hpp"

#include <simgrid/s4u/Engine.hpp>

#include <algorithm>

namespace clustersim {

void Clock::advance_towards(Seconds time)
{
  if (time <= now_)
    return;
  const bool reached = session_.clock_is_taken() || session_.step_towards(time - origin_);
  now_ = reached ? time : std::clamp(origin_ + simgrid::s4u::Engine::get_clock(), now_, time);
}

} // namespace clustersim
