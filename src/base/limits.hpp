#pragma once

#include <clustersim/units.hpp>

#include <cstddef>

/// What input may hold at most. docs/limits.md lists these for users.
namespace clustersim::limits {

inline constexpr std::size_t jobs = 11'000'000;
inline constexpr int nodes = 4'000'000;
inline constexpr std::size_t line_bytes = 1 << 20;
inline constexpr std::size_t settings_bytes = 16 << 20;
inline constexpr std::size_t settings_keys = 10'000;
inline constexpr std::size_t name_bytes = 255; ///< Of a node.
inline constexpr int nesting = 64;
/// About 3,000 years. Whole seconds stay exact in a double through sums over all jobs, and Unix milliseconds taken
/// for seconds are caught.
inline constexpr Seconds time = 1e11;

} // namespace clustersim::limits
