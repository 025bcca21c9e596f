#pragma once

#include "import/conf_file.hpp"

#include <clustersim/node_set.hpp>

namespace clustersim::import::conf {

/// Every node of a slurm.conf, in Slurm's order. All methods throw InputError.
class Hosts {
public:
  struct Host {
    std::string name;
    std::size_t line = 0; ///< Among the NodeName lines.
  };

  explicit Hosts(const ConfFile& conf);

  /// Returns the node's position in `all`.
  std::optional<int> find(std::string_view name) const;
  /// Returns the positions of the nodes and node sets in `list`, which may be null.
  NodeSet named(const Setting* list);
  /// Returns the positions of those nodes in `list`, which may be null, that slurm.conf has. Notes the others.
  std::vector<int> known(const Setting* list, Findings& findings) const;
  std::string names(const NodeSet& positions) const;

  std::vector<Host> all;

private:
  NodeSet with_feature(const Setting* feature, const std::vector<Record>& lines);
  void count_names(std::size_t count, const Setting& list);

  std::map<std::string, NodeSet> sets_;
  std::size_t names_ = 0;
};

} // namespace clustersim::import::conf
