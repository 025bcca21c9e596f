#pragma once

#include "base/allocation.hpp"
#include "base/job_map.hpp"
#include "schedule/slurm/node_need.hpp"
#include "site/slurm_parameters.hpp"

#include <set>

namespace clustersim::schedule::slurm {

struct RunningJob {
  Seconds limit = 0; ///< When its walltime is up.
  Allocation allocation;
};

/// What the nodes of a partition have free as the running jobs reach their time limits. Like Slurm, it takes jobs that
/// end close to each other to end together, and "close" grows with the distance. That leaves few steps however many
/// jobs run. The steps are kept from pass to pass, so each job is moved once for each.
class Releases {
public:
  /// `running` must outlive this object, and have every job that is added.
  Releases(Region region, bool shares_nodes, const JobMap<RunningJob>& running)
      : region_(region), shares_nodes_(shares_nodes), running_(running)
  {
  }

  void add(JobIndex job);
  /// Does nothing if it was not added.
  void remove(JobIndex job);
  /// Sets the steps for a pass. Jobs that start in it and end after the last add one more.
  void plan(Seconds now, const site::SlurmSettings& settings);

  /// Of the steps. The first is the present.
  std::span<const Seconds> times() const { return times_; }
  /// Sets `nodes` to those that have room for the job in that step.
  void find_room(std::size_t step, const NodeNeed& need, NodeMask& nodes);

private:
  /// What is held of the 64 nodes of one word of a mask, with what has been worked out since that changed.
  struct Block {
    using Answer = std::pair<std::pair<std::int32_t, std::int32_t>, NodeMask::Word>;

    std::array<std::array<std::int32_t, 64>, 3> loads = {}; ///< As in Load, by node.
    std::vector<Answer> by_devices = {};                    ///< The nodes within so many cores and GPUs.
    std::int32_t most_memory = -1;                          ///< Negative until it is needed.

    NodeMask::Word with_room(const Load& most, NodeMask::Word wanted);
  };
  /// What is held once the jobs have left whose limits are up by `cursor`.
  struct Step {
    Seconds cursor = never;
    NodeMask whole;
    std::vector<Block> blocks;
  };

  void count(Step& step, const Allocation& allocation, int sign) const;
  Step& step_at(std::size_t number);

  Region region_;
  bool shares_nodes_;
  const JobMap<RunningJob>& running_;
  std::set<std::pair<Seconds, JobIndex>> by_limit_;
  std::vector<Seconds> times_;
  std::vector<Step> steps_; ///< Each moves to its time when it is asked about.
};

} // namespace clustersim::schedule::slurm
