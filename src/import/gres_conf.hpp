#pragma once

#include "import/hosts.hpp"

namespace clustersim::import::conf {

/// The GPUs that gres.conf gives each node. Their number is still that of slurm.conf, as in Slurm.
class GresConf {
public:
  using GpuCounts = std::map<std::string, int>; ///< By type, in lower case.

  /// An empty `file` has no lines. Throws InputError.
  GresConf(const std::filesystem::path& file, const Hosts& hosts, Findings& findings);

  /// Returns the types of a node to which slurm.conf gives `gpus` GPUs, some of them of the types `declared`. Notes
  /// where the two files disagree.
  GpuCounts types_of(int position, int gpus, const GpuCounts& declared, Findings& findings) const;

  std::vector<std::string> files; ///< The file and all that it includes.

private:
  struct Devices {
    Setting line;
    std::string type;
    int count;
  };

  std::vector<Devices> devices_;
  std::vector<std::size_t> everywhere_;             ///< The devices of lines without NodeName.
  std::map<int, std::vector<std::size_t>> by_host_; ///< Those of the other lines, by position among the hosts.
};

} // namespace clustersim::import::conf
