#include "base/allocation.hpp"
#include "base/job_map.hpp"
#include "base/share.hpp"
#include "schedule/built_in.hpp"
#include "schedule/built_in_scheduler.hpp"
#include "schedule/gpu_modes.hpp"
#include "schedule/partition_queues.hpp"
#include "workload/sizing.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace clustersim::schedule {
namespace {

/// After EcoSched (Zheng, Papka and Lan), which fills one node: it starts the job, or pair of jobs, with the least mean
/// energy regret plus a charge for the GPUs left idle. Taking nodes one by one, and the other jobs as EASY does, is
/// ours.
class EcoSched : public BuiltInScheduler {
public:
  explicit EcoSched(const Arguments& arguments)
      : BuiltInScheduler(arguments),
        tolerance_(share(arguments, "tolerance")),
        idle_weight_(share(arguments, "idle_weight")),
        from_profile_(arguments.text("estimate") == "profile"),
        window_(arguments.count("window")),
        max_wait_(arguments.seconds("max_wait"))
  {
    if (window_ == 0)
      throw InputError("ecosched: window must be at least 1");
  }

  void schedule(SchedulerView& view) override
  {
    if (gpus_by_end_.empty())
      survey(view);
    for (const JobIndex job : view.ended())
      if (modes_.contains(job))
        modes_.erase(job);
    for (std::size_t waiting = 0; std::exchange(waiting, view.queue().size()) != view.queue().size();) {
      start_from_head(view);
      if (view.queue().empty())
        return;
      read_window(view);
      if (!packed_.empty())
        fill_nodes(view);
      for (const JobIndex job : others_)
        if (view.fits(job))
          view.start(job);
      view.cancel_reservation();
    }
  }

private:
  struct Option {
    JobIndex job;
    GpuMode mode;
  };
  struct Tenants {
    int jobs = 0;
    int gpus = 0;
  };
  static constexpr int jobs_per_node = 2; // One for each NUMA domain.

  void survey(SchedulerView& view)
  {
    int end = 0;
    for (const Cluster& cluster : view.platform().clusters)
      gpus_by_end_[end += cluster.nodes] = cluster.gpus;
    most_gpus_ = workload::most_gpus_per_node(view.platform());
    if (!view.constraints().gpu_choice)
      view.warn(
          {"no-effect",
           "{setting} has no GPU counts to choose: no job without a count names an application with a scaling table",
           "ecosched"});
    if (!view.constraints().sharing)
      view.warn({"no-effect", "{setting} cannot put two jobs on a node without --share-nodes", "ecosched"});
  }

  /// The ways to run it on one node. If there is none, it is left at its best count and scheduled like any other job.
  std::vector<GpuMode> modes_of(SchedulerView& view, JobIndex job) const
  {
    const JobRequest& request = view.job(job);
    const auto rows = view.scaling(job);
    const auto is_on_one_node = [&] { return request.nodes == 1 && request.gpus > 0 && request.gpus <= most_gpus_; };
    if (rows.empty())
      return is_on_one_node() ? std::vector<GpuMode>{{request.gpus, 0}} : std::vector<GpuMode>();
    std::vector<GpuMode> modes = gpu_modes(rows, tolerance_, from_profile_);
    std::erase_if(modes, [&](GpuMode mode) { return !view.set_gpus(job, mode.gpus); });
    if (modes.empty()) // The power cap rules them all out, and has left it a slower count.
      return {};
    const int best = modes.front().gpus;
    std::erase_if(modes, [&](GpuMode mode) { return !view.set_gpus(job, mode.gpus) || !is_on_one_node(); });
    view.set_gpus(job, modes.empty() ? best : modes.front().gpus);
    return modes;
  }

  /// The head of a partition that is not packed, or has waited too long, starts or gets a reservation.
  void start_from_head(SchedulerView& view)
  {
    reserved_.clear();
    queues_.serve_heads(view, [&](PartitionQueues::Waiting head) {
      if (!modes_of(view, head.job).empty() && view.now() - view.job(head.job).submit < max_wait_)
        return false;
      const bool starts = start_or_reserve(view, head.job);
      if (!starts)
        reserved_.push_back(head.job);
      return starts;
    });
  }

  void read_window(SchedulerView& view)
  {
    packed_.clear();
    others_.clear();
    for (const auto [job, queue] : queues_.oldest(view, window_)) {
      if (std::ranges::count(reserved_, job) > 0)
        continue;
      const auto& modes = modes_.contains(job) ? modes_[job] : modes_.insert(job, modes_of(view, job));
      if (modes.empty())
        others_.push_back(job);
      for (const GpuMode mode : modes)
        packed_.push_back({job, mode});
    }
  }

  void fill_nodes(SchedulerView& view)
  {
    std::map<int, Tenants> shared;
    for (const JobIndex job : view.running())
      Allocation{view.status(job).allocation, {view.parts(job).begin(), view.parts(job).end()}}.for_each_part(
          [&](int node, const NodePart& part) {
            shared[node] = {shared[node].jobs + 1, shared[node].gpus + part.gpus};
          });
    std::erase_if(shared, [](const auto& node) { return node.second.jobs >= jobs_per_node; });
    int most_free = view.free_nodes().empty() ? 0 : most_gpus_;
    for (const auto& [node, tenants] : shared)
      most_free = std::max(most_free, gpus_of(node) - tenants.gpus);
    std::erase_if(packed_, [&](const Option& option) { return option.mode.gpus > most_free; });
    for (const auto& [node, tenants] : shared)
      fill(view, node, tenants);
    bool is_pruned = false;
    if (!packed_.empty())
      for (const int node : view.free_nodes().nodes())
        if (!fill(view, node, {}) && !std::exchange(is_pruned, true))
          drop_hopeless(view);
  }

  /// So that they are not tried on every node.
  void drop_hopeless(SchedulerView& view)
  {
    std::erase_if(packed_, [&](const Option& option) { return !choose(view, option) || !view.fits(option.job); });
  }

  static bool choose(SchedulerView& view, const Option& option)
  {
    return view.queue().contains(option.job) &&
           (view.scaling(option.job).empty() || view.set_gpus(option.job, option.mode.gpus));
  }

  int gpus_of(int node) const { return gpus_by_end_.upper_bound(node)->second; }

  /// Returns whether it found a job.
  bool fill(SchedulerView& view, int number, Tenants tenants)
  {
    const int gpus = gpus_of(number);
    const int free = gpus - tenants.gpus;
    const NodeSet node = NodeSet::range(number, number);
    std::vector<Option> options;
    for (const Option& option : packed_)
      if (option.mode.gpus <= free && choose(view, option) && view.fits(option.job, node))
        options.push_back(option);

    double lowest = never;
    std::vector<Option> best;
    const auto consider = [&](std::initializer_list<Option> action) {
      double regret = 0;
      int idle = free;
      for (const Option& option : action) {
        regret += option.mode.regret / static_cast<double>(action.size());
        idle -= option.mode.gpus;
      }
      if (const double score = regret + idle_weight_ * idle / gpus; idle >= 0 && score < lowest) {
        lowest = score;
        best = action;
      }
    };
    const bool takes_pair = tenants.jobs == 0 && view.constraints().sharing;
    for (auto one = options.begin(); one != options.end(); ++one) {
      consider({*one});
      for (auto other = one + 1; takes_pair && other != options.end(); ++other)
        if (other->job != one->job)
          consider({*one, *other});
    }
    for (const Option& option : best)
      if (choose(view, option) && view.fits(option.job, node))
        view.start(option.job, node);
    return !best.empty();
  }

  double tolerance_;
  double idle_weight_;
  bool from_profile_;
  std::size_t window_;
  Seconds max_wait_;
  std::map<int, int> gpus_by_end_; ///< Per node, by the number after each cluster's last.
  int most_gpus_ = 0;
  JobMap<std::vector<GpuMode>> modes_; ///< Of the jobs that have been in the window.
  PartitionQueues queues_;
  std::vector<JobIndex> reserved_;
  std::vector<Option> packed_; ///< Of the jobs in the window that take GPUs of one node.
  std::vector<JobIndex> others_;
};

} // namespace

void add_ecosched(Catalog<Scheduler>& catalog)
{
  catalog.add<EcoSched>(
      {"ecosched",
       "Chooses GPU counts, and pairs of jobs for a node, that save energy and leave few GPUs idle",
       {{"tolerance", "0.15", "By what share a count may be slower than the fastest"},
        {"idle_weight", "0.2", "The charge for leaving all GPUs of a node idle: their idle over their busy power"},
        {"estimate", "profile", "What counts are judged by", {"profile", "table"}},
        {"window", "100", "How many of the oldest waiting jobs of each partition are considered"},
        {"max_wait", "1h", "The oldest job gets a reservation once it has waited this long"}}});
}

} // namespace clustersim::schedule
