#include "schedule/built_in.hpp"
#include "schedule/queue_scheduler.hpp"

namespace clustersim::schedule {
namespace {

class Fcfs : public QueueScheduler {
public:
  explicit Fcfs(const Arguments& arguments) : QueueScheduler(arguments)
  {
    if (const std::string& order = arguments.text("order"); order != "sjf" && order != "wfp")
      arguments.warn_if_given("estimate", "without backfilling only order=sjf and order=wfp use it");
  }

private:
  /// A job that has to wait keeps those behind it off the nodes that it could use, in whichever partition they are.
  void decide(SchedulerView& view) override
  {
    std::optional<NodeSet> open;
    serve_heads(view, [&](JobIndex job) {
      if (open ? start_within(view, job, *open) : try_start(view, job))
        return true;
      if (!view.constraints().suitability || !view.job(job).reservation.empty())
        return false;
      if (!open)
        open = NodeSet::range(0, view.platform().node_count() - 1);
      open->remove(view.suitable_nodes(job));
      for (const Label partition : view.partitions(job)) {
        view.try_partition(job, partition);
        open->remove(view.suitable_nodes(job));
      }
      view.open_partitions();
      return false;
    });
  }
};

} // namespace

void add_fcfs(Catalog<Scheduler>& catalog)
{
  catalog.add<Fcfs>({"fcfs", "Starts jobs strictly in queue order", QueueScheduler::parameters("walltime")});
}

} // namespace clustersim::schedule
