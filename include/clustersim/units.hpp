#pragma once

#include <limits>

namespace clustersim {

using Seconds = double;
using Bytes = double;
using BytesPerSecond = double;
using Watts = double;
using Joules = double;

/// A limit that is never reached, or a time that never comes.
inline constexpr Seconds never = std::numeric_limits<Seconds>::infinity();

} // namespace clustersim
