#include "power/cap_response.hpp"

#include <clustersim/error.hpp>

#include <algorithm>
#include <cmath>

namespace clustersim {

double default_speed(Watts cap, Watts idle, Watts uncapped)
{
  if (cap >= uncapped || uncapped <= idle)
    return 1;
  return std::sqrt(std::max((cap - idle) / (uncapped - idle), 0.01));
}

CapSurface::CapSurface(std::span<const CapMeasurement> /*measurements*/)
{
  throw InputError("cap tables are not available in this version");
}

CapEffect CapSurface::at(DeviceWatts /*caps*/, DeviceWatts /*idle*/, DeviceWatts assumed) const
{
  return {1, assumed};
}

} // namespace clustersim
