#include "execution/batsim_programs.hpp"

#include "base/instant.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "execution/application_programs.hpp"
#include "execution/phases/compute_phase.hpp"
#include "execution/phases/iterate_phase.hpp"
#include "workload/batsim/walk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace clustersim::execution {

class BatsimPrograms::Program final : public JobProgram {
public:
  /// A delay, a transfer or a task, which may have no length.
  struct Step {
    PhasePlan plan;
    Bytes bytes = 0; ///< Of a transfer.
    storage::IoDirection direction = {};
    network::IdealIteration ideal = {}; ///< Of a task.
    const AppModel* app = nullptr;      ///< Of a task that communicates. It lives as long as the program.
    IteratePhase::Overlap overlap = IteratePhase::Overlap::yes;
  };

  Program(const BatsimPrograms& source, const Job& job)
      : source_(source),
        walk_(source.profiles_->profiles(), *source.profiles_->of(job)),
        executors_{job.cores > 0 ? job.cores : job.nodes, source.profiles_->profiles().per_node()}
  {
    // A caller may have changed the job since it was read.
    const int required = source.profiles_->profiles()[*source.profiles_->of(job)].executors;
    if (executors_.nodes() != job.nodes || (required != 0 && required != executors_.count))
      throw InputError("its size does not suit its profile");
  }

  std::optional<Step> next_step()
  {
    if (to_write_ > 0)
      return transfer(storage::IoDirection::write, std::exchange(to_write_, 0));
    const auto step = walk_.next();
    if (!step)
      return std::nullopt;
    if (step->work == nullptr)
      return Step{lasting(step->delay, true)};
    if (const auto trace = step->work->trace())
      return replay(source_.replays_.of(trace, executors_), step->times);
    const workload::batsim::Demand demand = step->work->demand(executors_);
    if (demand.read > 0) {
      to_write_ = demand.written;
      return transfer(storage::IoDirection::read, demand.read);
    }
    return demand.written > 0 ? transfer(storage::IoDirection::write, demand.written)
                              : task(*step->work, demand, step->times);
  }

  std::unique_ptr<Phase> next_phase(const NodeSet& nodes) override
  {
    if (!host_speed_)
      host_speed_ = source_.speed_of(nodes);
    const std::optional<Step> step = next_step();
    if (!step)
      return nullptr;
    if (step->bytes > 0)
      return std::make_unique<IoPhase>(step->plan.begin, step->plan.end, PhasePlan::Purpose::overhead, step->direction,
                                       source_.storage_);
    if (step->app == nullptr)
      return std::make_unique<ComputePhase>(step->plan);
    return std::make_unique<IteratePhase>(step->plan, *step->app, step->ideal, step->overlap, source_.network_);
  }

private:
  PhasePlan lasting(Seconds time, bool is_delay)
  {
    const Seconds begin = std::exchange(reached_, instant_after(reached_, time));
    return {
        .begin = begin, .end = reached_, .is_delay = is_delay, .host_speed = is_delay ? 1 : host_speed_.value_or(1)};
  }

  Step transfer(storage::IoDirection direction, Bytes bytes)
  {
    const Seconds time = storage::io_time_alone(source_.storage_.figures, direction, bytes, executors_.nodes());
    return {lasting(time, true), bytes, direction};
  }

  Step replay(const BatsimReplays::Replay& one, double times)
  {
    return {.plan = lasting(times * one.ideal.total, false),
            .ideal = one.ideal,
            .app = one.ideal.bytes > 0 ? &one.app : nullptr,
            .overlap = IteratePhase::Overlap::no};
  }

  Step task(const workload::batsim::Work& work, const workload::batsim::Demand& demand, double times)
  {
    // A task that only a walltime ends may compute for longer than a rank can. It then repeats a shorter one.
    const double flops = std::max(source_.best_flops_, 2 * demand.flops / limits::time);
    const Seconds compute = demand.flops / flops;
    const Seconds travel = demand.sent > 0 ? network::ideal_transfer(demand.busiest, 1, source_.best_linked_) : 0;
    // At most: a matrix may have zeros.
    const double messages =
        executors_.nodes() * std::min<double>(executors_.nodes() - 1, workload::batsim::most_partners);
    Step step{.plan = lasting(times * std::max(demand.flops / source_.best_flops_, travel), false),
              .ideal = {std::max(compute, travel), compute, demand.sent, messages}};
    if (demand.sent > 0) {
      static const Label name("parallel task");
      AppModel& app = apps_[&work];
      if (app.iteration.empty())
        app = {name, {work.application(executors_, flops)}};
      step.app = &app;
    }
    return step;
  }

  const BatsimPrograms& source_;
  workload::batsim::Walk walk_;
  workload::batsim::Executors executors_;
  std::optional<double> host_speed_; ///< Known once the job has nodes.
  Seconds reached_ = 0;
  Bytes to_write_ = 0; ///< By a profile that has just read.
  std::map<const workload::batsim::Work*, AppModel> apps_;
};

BatsimPrograms::BatsimPrograms(const Platform& platform, const Workload& workload, Overrun overrun,
                               NetworkResource& network, StorageResource& storage)
    : platform_(platform),
      profiles_(workload.programs),
      job_count_(workload.jobs.size()),
      overrun_(overrun),
      network_(network),
      storage_(storage),
      clusters_(platform),
      best_flops_(std::ranges::max_element(platform.clusters, {}, &Cluster::flops)->flops),
      best_linked_(best_linked(platform)),
      replays_(best_linked_, best_flops_,
               std::ranges::min_element(platform.clusters, {}, &Cluster::flops)->flops == best_flops_)
{
}

void BatsimPrograms::prepare(JobIndex /*index*/, Job& job, ProgramSurvey& survey)
{
  survey.has_phases = survey.any_profile = true;
  job.is_sized_in_cores = false;
  survey.overruled_by_profile += !job.app.empty() || has_demand_columns(job.fields.names()) ? 1 : 0;
  if (job.nodes <= clusters_.node_count())
    in_context("job " + quote(job.id), [&] { measure(job, survey); });
}

/// Walks through the job's profile for its runtime and its traffic.
void BatsimPrograms::measure(Job& job, ProgramSurvey& survey) const
{
  Program undisturbed(*this, job);
  bool has_instant_io = false;
  Seconds on_network = 0;
  while (const auto step = undisturbed.next_step()) {
    const PhasePlan& plan = step->plan;
    const bool is_endless = !(plan.end <= limits::time);
    if (is_endless && (job.walltime == never || overrun_ == Overrun::allow))
      throw InputError(fmt::format(
          "on this platform its profile {} would run for longer than the limit of {:g} s, and no walltime ends it",
          quote(job.field("profile")), limits::time));
    job.runtime = std::min(plan.end, limits::time);
    has_instant_io |=
        step->bytes > 0 && storage::io_time_alone(storage_.figures, step->direction, step->bytes, job.nodes) == 0;
    if (step->ideal.bytes > 0 && plan.begin < job.walltime) {
      survey.traffic.add(step->ideal, std::min(plan.end, job.walltime) - plan.begin, job.nodes);
      on_network += std::min(plan.end, job.walltime) - plan.begin;
    }
    if (plan.begin < job.walltime)
      storage_.add_traffic(step->direction, step->bytes, job.nodes, survey.traffic);
    if (is_endless)
      break;
  }
  if (on_network > 0)
    survey.traffic.jobs += on_network / std::min(job.runtime, job.walltime);
  survey.with_instant_io += has_instant_io ? 1 : 0;
}

std::unique_ptr<JobProgram> BatsimPrograms::program(const Job& job, const Remainder& /*left*/)
{
  return std::make_unique<Program>(*this, job);
}

double BatsimPrograms::speed_of(const NodeSet& nodes) const
{
  double flops = best_flops_;
  for (const auto& range : nodes.ranges())
    for (auto cluster = clusters_.of(range.first), last = clusters_.of(range.last); cluster <= last; ++cluster)
      flops = std::min(flops, platform_.clusters[cluster].flops);
  return flops / best_flops_;
}

} // namespace clustersim::execution
