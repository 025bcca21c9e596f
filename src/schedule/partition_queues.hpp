#pragma once

#include "base/job_map.hpp"

#include <clustersim/scheduler.hpp>

#include <functional>
#include <map>

namespace clustersim::schedule {

/// Returns whether it has started.
bool start_or_reserve(SchedulerView& view, JobIndex job);

/// The waiting jobs by their `JobClass::queue`, for the schedulers that look at a window of the oldest. A window for
/// each partition keeps a long queue in one from hiding the jobs of another.
class PartitionQueues {
public:
  struct Waiting {
    JobIndex job;
    std::size_t queue;
  };

  /// The oldest `count` of each queue that are not at a limit, all in order of arrival.
  std::vector<Waiting> oldest(const SchedulerView& view, std::size_t count);
  /// Offers the oldest job of each queue to `serve`, and the next one whenever that returns that it has started it.
  void serve_heads(const SchedulerView& view, const std::function<bool(Waiting)>& serve);

private:
  struct Place {
    std::uint32_t arrival;
    std::size_t queue;
  };

  void catch_up(const SchedulerView& view);

  std::map<std::size_t, std::map<std::uint32_t, JobIndex>> queues_;
  JobMap<Place> places_; ///< Until a job has ended.
  std::uint32_t arrivals_ = 0;
  std::size_t events_read_ = 0;
};

} // namespace clustersim::schedule
