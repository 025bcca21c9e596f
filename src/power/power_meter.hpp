#pragma once

#include "power/ledger.hpp"
#include "power/powered_job.hpp"
#include "power/sleep.hpp"

#include <map>

namespace clustersim::power {

/// Works out what each job, the idle nodes and the switches draw, and enters that in the ledger.
class PowerMeter {
public:
  /// All must outlive this object. It keeps `busy_step` up to date.
  PowerMeter(const Hardware& hardware, const Sleep& sleep, const PoweredJobs& jobs, PowerSum& busy_step, Ledger& ledger)
      : hardware_(hardware), sleep_(sleep), jobs_(jobs), busy_step_(busy_step), ledger_(ledger)
  {
  }

  /// The job has begun on its nodes, or has left them. Before it leaves, it must have been measured as suspended.
  void open(JobIndex job);
  void close(JobIndex job);
  /// After a change of the job's state or of its nodes' figures, and before `measure`.
  void measure_nodes(JobIndex job);
  /// After any change of the job.
  void measure(JobIndex job);
  /// After the figures of these nodes have changed.
  void measure_shared_nodes(const NodeSet& nodes);
  /// Idle nodes and switches are measured only on request.
  void measure_the_rest();

  DeviceWatts draw(JobIndex job) const { return readings_[job].draw; }
  /// Of the machine, without elastic jobs.
  Watts draw() const { return ledger_.power_without_elastic(); }

private:
  /// What some nodes have put into `busy_step_` and `occupied_idle_`.
  struct NodeParts {
    Watts busy_step = 0;
    Watts idle = 0;
  };
  struct Reading {
    DeviceWatts draw = {};
    Watts node_part = 0;  ///< Its part of what its nodes draw without its devices' work.
    NodeParts nodes = {}; ///< Zero on a shared node.
    double communicating = 0;
    PowerSum shared_parts = {}; ///< The same as `node_part`, on shared nodes.
  };
  struct Tenant {
    JobIndex job;
    double share;
    Watts part = 0; ///< Of what the node itself draws.
  };
  struct SharedNode {
    std::vector<Tenant> tenants;
    NodeParts parts;
  };

  void split(int node, SharedNode& shared);

  const Hardware& hardware_;
  const Sleep& sleep_;
  const PoweredJobs& jobs_;
  PowerSum& busy_step_;
  Ledger& ledger_;
  JobMap<Reading> readings_;
  std::map<int, SharedNode> shared_nodes_;
  PowerSum occupied_idle_; ///< Of the nodes on which a job has begun.
  PowerSum communicating_; ///< Nodes, by the share of the time.
};

} // namespace clustersim::power
