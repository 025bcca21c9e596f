#pragma once

#include "import/machine.hpp"

namespace clustersim::import::conf {

struct NodeEvents {
  std::string table; ///< The events file, as docs/failures.md describes it.
  std::size_t rows = 0;
};

/// Reads the output of `sacctmgr show event`, and keeps the rows of `cluster`, which may be empty if the file has only
/// one. Throws InputError.
NodeEvents read_node_events(const std::filesystem::path& file, const std::string& cluster, const Machine& machine,
                            Findings& findings);

} // namespace clustersim::import::conf
