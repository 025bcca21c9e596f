#pragma once

#include <cstddef>

/// What a platform may hold at most, besides base/limits.hpp. docs/platforms.md lists these for users.
namespace clustersim::limits {

/// These three keep the parsed document under 2 GB.
inline constexpr std::size_t platform_bytes = 128 << 20;
inline constexpr std::size_t xml_elements = 2'500'000;
inline constexpr std::size_t xml_attributes = 8'000'000;
inline constexpr std::size_t attributes_per_element = 32;
inline constexpr std::size_t prop_names = 10'000;
/// Cores, or GPUs.
inline constexpr int devices_per_node = 1'000'000;
/// Any one figure of a node, a device or a switch.
inline constexpr double watts = 1e9;
inline constexpr double pue = 10;
inline constexpr int pstates = 1'000;
inline constexpr int routers = 1'000'000;
/// Of a network that is built link by link.
inline constexpr int simulated_links = 5'000'000;
inline constexpr int exit_choices = 20'000'000;
inline constexpr std::size_t tree_levels = 16;
/// Of a platform whose hosts SimGrid creates.
inline constexpr int simgrid_hosts = 500'000;
/// Hosts, routers and zones in a zone whose routes are a table of all pairs, or are found in cubic time.
inline constexpr std::size_t full_zone_members = 10'000;
inline constexpr std::size_t shortest_path_zone_members = 2'000;
inline constexpr int links = 100'000'000;

} // namespace clustersim::limits
