#pragma once

#include <string>
#include <string_view>
#include <vector>

// Lists of node names, as Slurm writes them.
namespace clustersim::inline io {

/// The names in "n[001-128,200]x[1-2],login". Throws InputError.
std::vector<std::string> expand_hosts(std::string_view text);
/// The reverse, for the last number in each name. The order is kept.
std::string fold_hosts(const std::vector<std::string_view>& names);
/// Slurm's order of nodes, in which n9 comes before n10, and n09 before n1.
bool is_host_before(std::string_view one, std::string_view other);

} // namespace clustersim::inline io
