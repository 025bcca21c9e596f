#pragma once

#include "base/holding.hpp"
#include "platform/cluster_index.hpp"

#include <clustersim/job.hpp>
#include <clustersim/platform.hpp>

#include <map>

namespace clustersim {

/// The nodes that have the same cores and GPUs, and need the same power for a job.
struct NodeKind {
  int number;
  int cores;
  int gpus;
  NodeSet nodes;
};

/// The nodes that have at least so many cores and GPUs.
struct Suited {
  std::vector<const NodeKind*> kinds; ///< Fewest GPUs first.
  NodeSet nodes;
  bool is_all = false;
};

/// A machine's nodes by kind, and what a job takes of each.
class NodeKinds {
public:
  /// `procs_per_node` of the trace's processors make a node of any kind; 0 if they are real cores.
  NodeKinds(const Platform& platform, int procs_per_node);
  NodeKinds(const NodeKinds&) = delete;
  NodeKinds& operator=(const NodeKinds&) = delete;

  const std::vector<NodeKind>& all() const { return kinds_; }
  const NodeKind& of(int node) const;
  /// In cores or GPUs.
  bool differ() const { return cores_differ_ || kinds_.front().gpus != kinds_.back().gpus; }
  /// Empty if all nodes have GPUs, or none has.
  const NodeSet& gpu_nodes_among_others() const { return gpu_nodes_; }
  int cores_of(const NodeSet& nodes) const;

  const Suited& suited_to(const JobRequest& job) const;
  /// What a job of one node takes if that is shared, without the node. All of it if that is not `is_shared`.
  Holding part_of(const JobRequest& job, const NodeKind& kind) const;

private:
  std::vector<NodeKind> kinds_;
  ClusterIndex clusters_;
  std::vector<int> cluster_kinds_;
  int procs_per_node_;
  bool cores_differ_ = false;
  NodeSet gpu_nodes_;
  mutable std::map<std::pair<int, int>, Suited> suited_; ///< By cores and GPUs per node.
};

} // namespace clustersim
