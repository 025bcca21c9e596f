#include "storage/channel.hpp"

#include <algorithm>

namespace clustersim {
namespace {

constexpr BytesPerSecond unlimited = std::numeric_limits<BytesPerSecond>::infinity();

BytesPerSecond limit_of(BytesPerSecond given)
{
  if (given > 0)
    return given;
  return unlimited;
}

} // namespace

IoLimits::IoLimits(const Storage& storage, IoDirection direction)
    : capacity(limit_of(direction == IoDirection::read ? storage.read_bandwidth : storage.write_bandwidth)),
      per_node(limit_of(storage.node_bandwidth))
{
}

BytesPerSecond IoLimits::alone(int nodes) const
{
  return std::min(capacity, nodes * per_node);
}

BytesPerSecond IoLimits::share(const FairShare& fair_share, std::span<const BytesPerSecond> demands) const
{
  if (capacity == unlimited || demands.empty())
    return unlimited;
  return fair_share(capacity, demands);
}

} // namespace clustersim
