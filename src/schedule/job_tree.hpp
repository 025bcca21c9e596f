#pragma once

#include "base/instant.hpp"

#include <clustersim/job.hpp>

#include <algorithm>
#include <functional>
#include <vector>

namespace clustersim::schedule {

/// A waiting job as a scheduler plans with it. Lower keys go first, then earlier arrivals.
struct QueuedJob {
  double key = 0;
  Seconds estimate = 0;
  std::uint32_t arrival = 0;
  JobIndex job = 0;
  double nodes = 0; ///< A fraction for a job that shares one.

  bool operator<(const QueuedJob& other) const { return key != other.key ? key < other.key : arrival < other.arrival; }
};

struct JobShape {
  double nodes;
  Seconds estimate;
};

/// Drops the misfits that the new one makes needless.
inline void add_misfit(std::vector<JobShape>& misfits, JobShape misfit)
{
  std::erase_if(misfits,
                [&](JobShape other) { return other.nodes >= misfit.nodes && other.estimate >= misfit.estimate; });
  misfits.push_back(misfit);
}

/// The room that backfilling has: `nodes` from `now` until `closes`, of which `extra_nodes` stay free after that.
struct Hole {
  Seconds now;
  Seconds closes;
  double nodes;
  double extra_nodes;
  const std::vector<JobShape>* misfits = nullptr; ///< No job fits that is as large and as long as one of these.

  bool ends_in_time(Seconds estimate) const { return instant_after(now, estimate) <= closes; }
  bool holds(double size, Seconds estimate) const
  {
    const auto rules_out = [&](JobShape misfit) { return misfit.nodes <= size && misfit.estimate <= estimate; };
    return size <= nodes && (size <= extra_nodes || ends_in_time(estimate)) &&
           (misfits == nullptr || std::ranges::none_of(*misfits, rules_out));
  }
};

/// Waiting jobs in order, searchable for the first that is small and short enough without looking at the others.
///
/// A B-tree in which every node knows the shapes (nodes, estimate) below it that no other beats in both. The least
/// size and the least estimate alone would not do: backfilling leaves behind exactly the small long jobs and the large
/// short ones. Erasing leaves the shapes too hopeful, which is safe; a search that they mislead mends them.
class JobTree {
public:
  bool empty() const { return root_.jobs.empty() && root_.children.empty(); }
  void insert(const QueuedJob& job);
  /// False if it is not there.
  bool erase(const QueuedJob& job);
  /// The tree must not be empty.
  const QueuedJob& front() const;
  /// One of those with the fewest `nodes`. The tree must not be empty.
  const QueuedJob& smallest();
  /// Appends the first `count` jobs.
  void copy_first(std::size_t count, std::vector<QueuedJob>& out) const;

  using Accepts = std::function<bool(const QueuedJob&)>;
  /// The first job that `hole` holds and that `accepts` agrees to, or null.
  const QueuedJob* find(const Hole& hole, const Accepts& accepts) { return root_.find(hole, accepts); }

private:
  using Shape = JobShape;

  /// Holds jobs or children, never both.
  struct Node {
    std::vector<QueuedJob> jobs;
    std::vector<Node> children;
    std::vector<Shape> shapes;  ///< Sizes rise and estimates fall.
    QueuedJob bound;            ///< No job here comes after it, unless this is the last child.
    bool has_lost_jobs = false; ///< Since its shapes were made.

    bool overfull() const;
    std::vector<Node>::iterator child_for(const QueuedJob& job);
    void insert(const QueuedJob& job, bool is_last);
    bool erase(const QueuedJob& job);
    Node split_off_lower_part(bool all_but_one);
    void add_shape(Shape shape);
    void rebuild_shapes();
    void copy_until(std::size_t size, std::vector<QueuedJob>& out) const;
    bool may_have_job_for(const Hole& hole) const;
    const QueuedJob* find(const Hole& hole, const Accepts& accepts);
  };

  Node root_;
  QueuedJob highest_{.key = -never}; ///< Of all that were ever inserted.
};

} // namespace clustersim::schedule
