#pragma once

#include <functional>
#include <tuple>

namespace clustersim::inline base {

/// For unordered containers whose keys are tuples or arrays.
struct TupleHash {
  std::size_t operator()(const auto& key) const
  {
    std::size_t hash = 0;
    std::apply(
        [&]<class... Parts>(const Parts&... parts) { ((hash = hash * 1'000'003 + std::hash<Parts>()(parts)), ...); },
        key);
    return hash;
  }
};

} // namespace clustersim::inline base
