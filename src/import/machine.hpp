#pragma once

#include "import/hosts.hpp"
#include "import/import.hpp"

namespace clustersim::import::conf {

/// The nodes of a slurm.conf that take jobs.
struct Machine {
  /// What a node offers to jobs.
  struct Kind {
    int cores = 1;
    int gpus = 0;
    Bytes memory = 0;                          ///< 0 if it is no resource.
    std::map<std::string, int> gpu_types = {}; ///< GPUs without a type are not among these.
    Names features = {};
    int weight = 1;
    std::string leaf_switch = {};

    bool operator==(const Kind&) const = default;
  };
  /// Like nodes with consecutive numbers.
  struct Group {
    Kind kind;
    NodeSet nodes;
    std::string hosts; ///< Their names, in that order.
  };
  struct Queue {
    const Record* line;
    NodeSet nodes;
    bool is_exclusive;
    bool is_oversubscribed;
  };
  /// What a list of names holds.
  struct Selection {
    NodeSet nodes;
    std::string left_out; ///< The names of those that slurm.conf has, but that take no jobs.
    std::string unknown;  ///< The names that it does not have.
  };

  /// Throws InputError.
  Machine(const ConfFile& conf, const SlurmFiles& files, Findings& findings);

  /// Throws InputError if `list` is no list of names.
  Selection select(const Setting& list) const;
  /// Returns the nodes with these numbers as a site file or an events file takes them.
  std::string names_of(const NodeSet& numbers) const;
  /// Those of slurm.conf, whether they take jobs or not.
  std::string all_names() const;

  std::vector<Group> groups;
  int nodes = 0;
  std::vector<Queue> partitions; ///< Those that have nodes.
  bool shares_nodes = false;
  bool counts_memory = false;
  Names side_files; ///< gres.conf and topology.conf with what they include, if they were read.

private:
  /// `kinds` are those of the NodeName lines.
  void form_groups(const ConfFile& conf, const SlurmFiles& files, const std::vector<Kind>& kinds, Findings& findings);

  Hosts hosts_;
  std::vector<int> positions_; ///< Among the hosts, by node number.
};

} // namespace clustersim::import::conf
