#pragma once

#include "base/allocation.hpp"
#include "base/tuple_hash.hpp"

#include <clustersim/site.hpp>

#include <unordered_map>

namespace clustersim::manager {

/// The nodes that no job can tell apart: they have the same resources, features, weight and power, and are in the same
/// partitions.
struct NodeKind {
  int number;
  int rank; ///< Jobs prefer the lowest. Kinds that differ only in features or partitions have the same.
  int cores;
  int gpus;
  Bytes memory; ///< Infinite if the platform does not say.
  std::vector<Label> features;
  std::map<Label, int> gpu_types;
  NodeSet nodes;

  NodePart capacity() const { return {cores, gpus, memory}; }
};

/// The nodes of a partition that have what a job needs on each.
struct Suited {
  std::vector<const NodeKind*> kinds; ///< By rank.
  NodeSet nodes;
  bool is_all = false;
};

/// A machine's nodes by kind, and what a job takes of each.
class NodeKinds {
public:
  /// `procs_per_node` of the trace's processors make a node of any kind; 0 if they are real cores.
  NodeKinds(const Platform& platform, int procs_per_node, bool shares_nodes, const Site& site);
  NodeKinds(const NodeKinds&) = delete;
  NodeKinds& operator=(const NodeKinds&) = delete;

  int node_count() const { return node_count_; }
  const std::vector<NodeKind>& all() const { return kinds_; }
  const NodeKind& of(int node) const { return kinds_[numbers_.empty() ? 0 : numbers_[node]]; }
  bool shares_nodes() const { return shares_nodes_; }
  /// In anything but power.
  bool differ() const { return differ_; }
  bool have_one_rank() const { return kinds_.back().rank == 0; }
  /// The nodes by weight, and within that those without GPUs first. Empty if that tells none apart.
  const std::vector<NodeSet>& preferences() const { return preferences_; }
  int cores_of(const NodeSet& nodes) const;

  /// For a job that spreads evenly over its `nodes`.
  const Suited& suited_to(const JobRequest& job) const;
  /// The nodes that could take some of the cores of a job that need not spread evenly; null for one that must.
  const Suited* partly_suited_to(const JobRequest& job, const Suited& evenly) const;

  bool may_share(const JobRequest& job) const { return shares_nodes_ && !is_exclusive(job.partition); }
  /// Its even part of the node at this `place` among its own. The first part is the largest.
  NodePart part_of(const JobRequest& job, const NodeKind& kind, int place = 0) const;
  /// Whether it leaves cores of such nodes to others.
  bool takes_part(const JobRequest& job, const NodeKind& kind) const
  {
    return may_share(job) && part_of(job, kind, job.nodes - 1).cores < kind.cores;
  }
  /// What it would hold if it spread evenly over these nodes.
  Allocation allocation_on(const JobRequest& job, NodeSet nodes) const;
  /// Drops the parts if they take every core.
  void make_whole_if_full(Allocation& allocation) const;
  /// As `JobResult::share`.
  double share_of(const Allocation& allocation) const;

private:
  void split_by(const NodeSet& partition);
  bool is_exclusive(Label partition) const
  {
    return has_exclusive_ && partitions_.contains(partition) && partitions_.at(partition).is_exclusive;
  }
  /// With so many cores and so much memory on each node.
  const Suited& suited(const JobRequest& job, int cores, Bytes memory) const;

  struct Bounds {
    NodeSet nodes; ///< Empty for all.
    bool is_exclusive;
  };

  int node_count_;
  int procs_per_node_;
  bool shares_nodes_;
  std::vector<NodeKind> kinds_;
  std::vector<int> numbers_; ///< By node; empty if there is one kind.
  bool cores_differ_ = false;
  bool differ_ = false;
  bool has_gpus_ = false;
  bool has_exclusive_ = false;
  std::vector<NodeSet> preferences_;
  std::unordered_map<Label, Bounds> partitions_; ///< Those that leave out some nodes or are exclusive.
  std::vector<Bytes> memories_;                  ///< Of the kinds, rising.
  /// By cores and GPUs per node, the first of `memories_` that is enough, partition, constraint and type of GPU.
  mutable std::unordered_map<std::tuple<int, int, std::ptrdiff_t, Label, Label, Label>, Suited, TupleHash> suited_;
};

} // namespace clustersim::manager
