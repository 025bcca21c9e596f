#include "manager/lifecycle.hpp"

#include "base/node_sets.hpp"
#include "base/text.hpp"
#include "platform/dragonfly.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::manager {

Lifecycle::Lifecycle(const Platform& platform, kernel::JobTable& jobs, Allocator& allocator, Quotas& quotas,
                     const StartRules& rules, ReservationRule& reservation, Admission& admission,
                     execution::JobExecutor& executor, execution::Attempts& attempts, kernel::Diagnostics& diagnostics,
                     const Chosen<Placement>& placement)
    : platform_(platform),
      jobs_(jobs),
      allocator_(allocator),
      quotas_(quotas),
      rules_(rules),
      reservation_(reservation),
      admission_(admission),
      choices_(admission.choices_of_partition()),
      executor_(executor),
      attempts_(attempts),
      diagnostics_(diagnostics),
      placement_(placement),
      has_groups_(std::ranges::any_of(platform.clusters, [](const Cluster& cluster) {
        return platform::nodes_per_group(cluster) > 0 || !cluster.leaf_switch.empty();
      }))
{
  executor.set_on_end([this](const execution::Executions::Event& event) { end(event); });
}

bool Lifecycle::fits(JobIndex job) const
{
  const bool counts = rules_.any_nodes_do();
  if (counts && jobs_[job].nodes > allocator_.present().free().size())
    return false;
  if (counts && !quotas_.any())
    return rules_.admit({job, jobs_[job]}, present());
  return choices_.any(job, [&](const Candidate& candidate) {
    return counts ? rules_.admit(candidate, present()) : rules_.find(candidate, present()).has_value();
  });
}

std::string Lifecycle::fault(JobIndex job, const NodeSet& nodes) const
{
  std::string found;
  choices_.any(job,
               [&](const Candidate& candidate) { return (found = rules_.fault(candidate, nodes, present())).empty(); });
  return found;
}

bool Lifecycle::fits_without(JobIndex job, std::span<const JobIndex> gone) const
{
  Occupancy occupancy = allocator_.present();
  site::Usage usage = quotas_.usage();
  Watts spare = allocator_.power().spare();
  for (const JobIndex other : gone) {
    const Tenancy held = allocator_.tenancy(other, jobs_.status(other).allocation);
    occupancy.release(held.allocation, held.power);
    usage.release(quotas_.charge(other));
    spare += held.power.devices + held.power.nodes;
  }
  return rules_.find(candidate(job), {jobs_.now(), occupancy, usage, spare}).has_value();
}

bool Lifecycle::try_start(JobIndex job, const std::optional<NodeSet>& avoided)
{
  if (choices_.open(job).empty())
    return try_in_place(job, avoided);
  return std::ranges::any_of(choices_.open(job), [&](Label partition) {
    admission_.move_to(job, partition);
    return try_in_place(job, avoided);
  });
}

bool Lifecycle::try_in_place(JobIndex job, const std::optional<NodeSet>& avoided)
{
  const Job& request = jobs_[job];
  if (!avoided && rules_.any_nodes_do()) {
    const NodeSet& free = allocator_.present().free();
    if (request.nodes > free.size() || !rules_.admit(candidate(job), present()))
      return false;
    launch(job, {place(job, request, free)});
    return true;
  }
  std::optional<Offer> offer = rules_.find(candidate(job), present(), avoided.value_or(NodeSet()));
  if (!offer)
    return false;
  if (!offer->choice.empty())
    if (Allocation chosen = allocator_.kinds().allocation_on(request, place(job, request, offer->choice));
        chosen.nodes == offer->allocation.nodes || rules_.allow(candidate(job), chosen, present()))
      offer->allocation = std::move(chosen);
  launch(job, std::move(offer->allocation));
  return true;
}

void Lifecycle::start(JobIndex job, const NodeSet& nodes)
{
  for (const Label partition : choices_.open(job)) {
    admission_.move_to(job, partition);
    if (rules_.fault(candidate(job), nodes, present()).empty())
      break;
  }
  launch(job, allocator_.search().fit_on(allocator_.demand(job, jobs_[job]), allocator_.present(), nodes).value());
}

NodeSet Lifecycle::place(JobIndex job, const JobRequest& request, const NodeSet& choice)
{
  NodeSet nodes = call_policy(placement_.title, [&] { return placement_.policy->place({request, choice, platform_}); });
  has_used_placement_ = true;
  if (nodes.size() != request.nodes || !choice.contains(nodes)) {
    const std::string found = jobs_.running().contains(job) ? "" : fault(job, nodes);
    refuse_nodes(job, placement_.title, found.empty() ? "nodes that it was not offered" : found);
  }
  return nodes;
}

void Lifecycle::refuse_nodes(JobIndex job, const std::string& chooser, const std::string& fault) const
{
  throw PolicyError(
      fmt::format("{} gave job {} at time {} {}", chooser, quote(jobs_[job].id), format_number(jobs_.now()), fault));
}

void Lifecycle::launch(JobIndex job, Allocation allocation)
{
  JobResult& status = jobs_.status(job);
  const NodeKinds& kinds = allocator_.kinds();
  status.nodes = allocation.nodes.size();
  if (std::exchange(jobs_[job].nodes, status.nodes) != status.nodes) // It is sized in cores.
    quotas_.note(job, jobs_[job]);
  allocator_.take(job, jobs_[job], allocation);
  quotas_.take(job);
  has_shared_node_ |= allocation.is_shared();
  status.cores = allocation.is_shared() ? allocation.total().cores : kinds.cores_of(allocation.nodes);
  status.share = kinds.share_of(allocation);
  if (has_groups_)
    status.groups = static_cast<std::uint16_t>(std::min(platform::groups_spanned(platform_, allocation.nodes), 0xffff));
  executor_.start(job, std::move(allocation));
  jobs_.start(job);
}

void Lifecycle::end(const execution::Executions::Event& event)
{
  vacate(event.job, event.progress);
  jobs_.leave_running(event.job);
  record_end(event);
}

void Lifecycle::complete(JobIndex job)
{
  execution::Executions::Event event = executor_.abort(job);
  event.outcome = execution::Executions::Outcome::completed;
  end(event);
}

execution::WorkDone Lifecycle::vacate(JobIndex job, std::optional<Seconds> progress)
{
  reservation_.remove(job);
  allocator_.release(job, jobs_.status(job).allocation);
  quotas_.release(job, jobs_[job], jobs_.status(job).start, jobs_.now());
  return executor_.stop(job, progress);
}

void Lifecycle::record_end(const execution::Executions::Event& event)
{
  const JobIndex job = event.job;
  JobResult& status = jobs_.status(job);
  status.finish = jobs_.now();
  status.execution = event.elapsed;
  attempts_.forget_checkpoint(job);
  jobs_.note_ended(job);
  jobs_.enter(job, event.outcome == execution::Executions::Outcome::completed ? JobState::completed
                   : event.outcome == execution::Executions::Outcome::killed  ? JobState::walltime_reached
                                                                              : JobState::killed);
}

void Lifecycle::interrupt(JobIndex job, Attempt::End cause)
{
  const execution::Attempts::Halt halted = halt(job, cause, Keep::checkpoint);
  jobs_.leave_running(job);
  const Diagnostic* const hopeless = admission_.obstacle(job);
  if (const Diagnostic reason = !halted.event         ? Diagnostic()
                                : hopeless != nullptr ? *hopeless
                                                      : attempts_.reason_to_kill(halted);
      !reason.empty()) {
    if (hopeless != nullptr)
      diagnostics_.warn(
          {"jobs-killed-by-outage",
           "jobs that lost a node were killed if they could not start again; jobs.csv gives the reasons"});
    jobs_.status(job).reason = reason;
    return record_end(*halted.event);
  }
  requeue(halted, 1, attempts_.keeps_place());
  jobs_.note_ended(job);
  if (hopeless != nullptr)
    admission_.refuse(job, hopeless);
  else
    jobs_.note_submitted(job);
}

void Lifecycle::preempt(JobIndex job, Keep keep, bool keeps_place)
{
  const execution::Attempts::Halt halted = halt(job, Attempt::End::preemption, keep);
  jobs_.leave_running(job);
  requeue(halted, 1, keeps_place);
  admission_.refuse_if_hopeless(job); // It may have been on nodes that are drained for good.
}

void Lifecycle::cancel(JobIndex job, const Diagnostic& reason)
{
  jobs_.status(job).reason = reason;
  end(executor_.abort(job));
}

void Lifecycle::suspend(JobIndex job)
{
  const execution::Attempts::Halt halted = halt(job, Attempt::End::suspension, Keep::progress);
  jobs_.leave_running(job);
  jobs_.count_aside(1);
  prepare_next_attempt(halted, 1);
  quotas_.take(job); // As in Slurm, it still counts as running.
}

void Lifecycle::resume(JobIndex job, Seconds since, std::optional<Allocation> allocation)
{
  jobs_.count_aside(-1);
  quotas_.give_back(job);
  jobs_.status(job).earlier_execution += jobs_.now() - since;
  jobs_.enqueue(job, true);
  const Candidate resumed = candidate(job);
  if (allocation && rules_.admit(resumed, present()) && rules_.allow(resumed, *allocation, present()) &&
      !overlap(rules_.demand(resumed, present()).avoided, allocation->nodes))
    return launch(job, std::move(*allocation));
  jobs_.note_submitted(job);
  admission_.refuse_if_hopeless(job);
}

execution::Attempts::Halt Lifecycle::halt(JobIndex job, Attempt::End cause, Keep keep)
{
  const JobResult& status = jobs_.status(job);
  execution::Attempts::Halt halted{{job, cause, status.start, jobs_.now(), status.allocation, status.size()}, keep};
  if (!executor_.has_begun(job)) {
    vacate(job, std::nullopt);
    return halted;
  }
  halted.event = executor_.abort(job);
  halted.work = vacate(job, halted.event->progress);
  halted.attempt.energy = executor_.energy(job);
  attempts_.settle(halted);
  return halted;
}

void Lifecycle::requeue(const execution::Attempts::Halt& halted, double factor, bool keeps_place)
{
  prepare_next_attempt(halted, factor);
  jobs_.enqueue(halted.attempt.job, keeps_place);
}

void Lifecycle::prepare_next_attempt(const execution::Attempts::Halt& halted, double factor)
{
  const JobIndex job = halted.attempt.job;
  if (halted.event)
    executor_.prepare_restart(halted, factor);
  jobs_.enter(job, JobState::interrupted);
  JobResult& status = jobs_.status(job);
  status = {.id = std::move(status.id),
            .user = status.user,
            .state = status.state,
            .submit = status.submit,
            .earlier_execution = status.earlier_execution + (halted.event ? halted.event->elapsed : 0)};
  admission_.note_size(job, true);
}

bool Lifecycle::resize(JobIndex job, Job after, double factor)
{
  // The rules see the machine without the job, and the time that it has left as its walltime.
  const Tenancy held = allocator_.tenancy(job, jobs_.status(job).allocation);
  site::Usage others = quotas_.usage();
  others.release(quotas_.charge(job));
  const MachineState state{jobs_.now(), allocator_.present(), others,
                           allocator_.power().spare() + held.power.devices + held.power.nodes};
  after.is_sized_in_cores = false;
  Job rest = after;
  rest.walltime = attempts_.resize_cost() + std::max(jobs_.estimate(job) - executor_.progress(job), 0.0) * factor;
  const Candidate resized{job, rest, quotas_.charge_of(after)};
  if (!admission_.site_allows(after) || !rules_.admit(resized, state))
    return false;

  const Demand demand = rules_.demand(resized, state);
  Allocation allocation{demand.allowed_among(held.allocation.nodes, demand.suited).lowest(after.nodes)};
  const NodeSet choice = demand.allowed_among(allocator_.present().free(), demand.suited);
  JobRequest extra = after;
  extra.nodes -= allocation.nodes.size();
  if (choice.size() < extra.nodes)
    return false;
  if (extra.nodes > 0)
    allocation.nodes.add(place(job, extra, choice));
  if (!rules_.allow(resized, allocation, state) || allocator_.power().spare() < 0)
    return false;

  // It keeps its place among the running jobs, so that a scheduler can resize them in a loop.
  const execution::Attempts::Halt halted = halt(job, Attempt::End::resize, Keep::progress);
  jobs_[job] = std::move(after);
  requeue(halted, factor, true);
  launch(job, std::move(allocation));
  return true;
}

} // namespace clustersim::manager
