#pragma once

#include "import/hosts.hpp"

namespace clustersim::import::conf {

/// The leaf switches of topology/tree, or the blocks of topology/block.
struct LeafSwitches {
  std::map<int, std::string> by_host; ///< By position among the hosts.
  std::vector<std::string> files;     ///< The file and all that it includes.
};

/// Reads `given`, or else the topology.conf beside slurm.conf if TopologyPlugin makes Slurm read it. Throws InputError.
LeafSwitches read_topology(const ConfFile& conf, const std::filesystem::path& given, const Hosts& hosts,
                           Findings& findings);

} // namespace clustersim::import::conf
