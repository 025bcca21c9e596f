#include "schedule/queue_order.hpp"

#include "schedule/fair_share.hpp"

#include <clustersim/error.hpp>

namespace clustersim::schedule {
namespace {

class Arrival : public QueueOrder {
  Lane admit(const JobRequest& /*request*/, QueuedJob& /*job*/) override { return {}; }
};

class ShortestFirst : public QueueOrder {
  Lane admit(const JobRequest& /*request*/, QueuedJob& job) override
  {
    job.key = job.estimate;
    return {};
  }
};

class LargestFirst : public QueueOrder {
  Lane admit(const JobRequest& /*request*/, QueuedJob& job) override
  {
    job.key = -job.nodes;
    return {};
  }
};

class Priority : public QueueOrder {
  Lane admit(const JobRequest& request, QueuedJob& job) override
  {
    job.key = -request.priority;
    return {};
  }
};

/// ALCF's (wait / walltime)^3 x nodes, highest first.
class Wfp : public QueueOrder {
  Lane admit(const JobRequest& /*request*/, QueuedJob& job) override { return {job.nodes, job.estimate}; }

  Keys keys() const override { return Keys::change; }

  double current_key(const SchedulerView& view, const QueuedJob& job) override
  {
    const double ratio = (view.now() - view.job(job.job).submit) / (job.estimate > 0 ? job.estimate : 1);
    return -ratio * ratio * ratio * view.status(job.job).size();
  }
};

} // namespace

std::unique_ptr<QueueOrder> make_shortest_first()
{
  return std::make_unique<ShortestFirst>();
}

std::vector<Parameter> queue_order_parameters()
{
  // The half-life is Slurm's default PriorityDecayHalfLife.
  return {
      {"order", "arrival", "Which waiting job goes first", {"arrival", "sjf", "ljf", "wfp", "priority", "fairshare"}},
      {"half_life", "7d", "With order=fairshare, the time in which past usage fades to half"}};
}

std::unique_ptr<QueueOrder> make_queue_order(const Arguments& arguments)
{
  const std::string& order = arguments.text("order");
  const Seconds half_life = arguments.seconds("half_life");
  if (order == "fairshare") {
    if (half_life == 0)
      throw InputError(arguments.policy() + ": half_life must be above 0, or none for usage that never fades");
    return std::make_unique<FairShare>(half_life);
  }
  if (order == "sjf")
    return std::make_unique<ShortestFirst>();
  if (order == "ljf")
    return std::make_unique<LargestFirst>();
  if (order == "priority")
    return std::make_unique<Priority>();
  if (order == "wfp")
    return std::make_unique<Wfp>();
  return std::make_unique<Arrival>();
}

} // namespace clustersim::schedule
