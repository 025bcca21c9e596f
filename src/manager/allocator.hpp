#pragma once

#include "base/job_map.hpp"
#include "manager/node_search.hpp"
#include "manager/power_headroom.hpp"
#include "power/machine_power.hpp"

#include <clustersim/diagnostic.hpp>

namespace clustersim::manager {

class Outages;

/// Why a job cannot start even on an empty machine.
namespace obstacles {
inline const Diagnostic size{"too-large", "larger than the machine"};
inline const Diagnostic kind{"no-suitable-nodes",
                             "needs more cores, GPUs or memory per node than enough of the machine's nodes have"};
inline const Diagnostic request{"unmet-request", "needs a feature or a type of GPU that too few of its nodes have"};
inline const Diagnostic pin{"bad-pin", "is pinned to hosts that are too few, unsuitable or not in the machine"};
inline const Diagnostic power{"above-power-cap",
                              "needs more power than the cap leaves, even at its lowest caps on an idle machine"};
inline const Diagnostic gone{"nodes-gone", "needs nodes that never come back"};
inline const Diagnostic seldom_up{"nodes-seldom-up", "needs more nodes than are ever up together"};
} // namespace obstacles

/// Knows what the running jobs hold, and what each waiting job could have.
class Allocator {
public:
  Allocator(const Platform& platform, int procs_per_node, bool shares_nodes, const Site& site);
  /// Before any job is admitted. Either may be null.
  void use(const power::MachinePower* power, const Outages* outages);
  /// Takes the idle nodes that are out of service from the free ones, and gives back those that are in it again.
  void follow_outages();
  const NodeSet& withheld() const { return withheld_; }
  const Outages* outages() const { return outages_; }
  void pin(JobIndex job, const NodeSet& nodes) { pins_.insert(job, nodes); }

  int node_count() const { return kinds_.node_count(); }
  bool shares_nodes() const { return kinds_.shares_nodes(); }
  bool nodes_differ() const { return kinds_.differ() || pins_.size() > 0; }
  bool counts_power() const { return gate_ != nullptr; }
  /// Any free nodes are as good as any others, and enough.
  bool is_simple() const
  {
    return !shares_nodes() && !nodes_differ() && !counts_power() && drowsy_ == nullptr && outages_ == nullptr;
  }
  const NodeKinds& kinds() const { return kinds_; }
  const Occupancy& present() const { return present_; }
  const NodeSearch& search() const { return search_; }

  Demand demand(JobIndex index, const Job& job) const;
  /// 0 if enough of its nodes are up. Otherwise, about how many repairs of random failures it has to wait for.
  double repairs_awaited(const Demand& demand) const;
  /// One of `obstacles`, or null.
  const Diagnostic* obstacle(const Demand& demand) const;
  /// Whether it could start on some of these nodes, if all were idle.
  static bool is_enough(const Demand& demand, const NodeSet& nodes);
  /// As `SchedulerView::suitable_nodes`.
  static NodeSet sure_nodes(const Demand& demand);
  /// Gives a job that is sized in cores the fewest `nodes` that hold them where it may run.
  void fit_size(JobIndex index, Job& job) const;
  /// As `JobResult::share` while it waits.
  double least_share(const Demand& demand) const;
  /// The most nodes, or part of one, and the most cores that it could take.
  std::pair<double, double> largest_allocation(const Job& job) const;

  const PowerHeadroom& power() const { return power_; }
  /// The first time from `time` at which the cap would let it start on these nodes of an empty machine.
  Seconds first_power(const Demand& demand, const NodeSet& nodes, Seconds time) const;
  /// What it claims of the cap for each node, on the nodes that it prefers; 0 without a cap.
  Watts claim_per_node(const Demand& demand) const;
  /// Every job that may wait is shown to `note`, for the sake of `PowerHeadroom::affordable`.
  void note(const Job& job);
  /// How long a job would wait for any nodes to wake, and for these, at most.
  Seconds longest_waking() const { return drowsy_ != nullptr ? longest_waking_ : 0; }
  Seconds waking_time(const NodeSet& nodes) const;

  Tenancy tenancy(JobIndex job, const NodeSet& nodes) const;
  std::span<const NodePart> parts(JobIndex job) const
  {
    return held_.contains(job) ? std::span(held_[job].parts) : std::span<const NodePart>();
  }
  void take(JobIndex index, const Job& job, const Allocation& allocation);
  void release(JobIndex job, const NodeSet& nodes);
  /// The same for what is kept for a job that does not run.
  void set_aside(const Allocation& allocation) { present_.take(allocation); }
  void give_back(const Allocation& allocation);

private:
  /// A Tenancy without its nodes, which the results hold.
  struct Held {
    std::vector<NodePart> parts;
    power::PowerClaim power;
  };

  NodeKinds kinds_;
  NodeSearch search_;
  bool has_pstates_;
  Seconds longest_waking_ = 0;
  Occupancy present_;
  const power::PowerGate* gate_ = nullptr;
  const NodeSet* drowsy_ = nullptr;
  const Outages* outages_ = nullptr;
  PowerHeadroom power_;
  NodeSet withheld_;
  JobMap<NodeSet> pins_;
  JobMap<Held> held_; ///< Of the jobs that share a node or claim power.
};

} // namespace clustersim::manager
