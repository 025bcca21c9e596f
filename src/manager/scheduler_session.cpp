#include "manager/scheduler_session.hpp"

#include "base/instant.hpp"
#include "base/limits.hpp"
#include "base/node_sets.hpp"
#include "base/text.hpp"
#include "power/recorded_draw.hpp"
#include "workload/apps/throughput.hpp"
#include "workload/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clustersim::manager {
namespace {

/// A scheduler that only ever asks to be woken, with the machine idle and nothing more to come, is given up after a
/// million calls; after fewer if the queue that it may read at each call is long.
constexpr std::size_t idle_effort_per_call = 100;
constexpr std::size_t idle_effort_limit = 1'000'000 * idle_effort_per_call;

} // namespace

SchedulerSession::SchedulerSession(std::string decider, const Platform& platform, const site::SiteRules& site,
                                   const Scaling& scaling, kernel::JobTable& jobs, execution::JobExecutor& executor,
                                   ResourceManager& manager, kernel::Diagnostics& diagnostics, bool reveals_runtimes)
    : decider_(std::move(decider)),
      platform_(platform),
      site_(site),
      scaling_(scaling),
      jobs_(jobs),
      executor_(executor),
      manager_(manager),
      diagnostics_(diagnostics),
      reveals_runtimes_(reveals_runtimes)
{
}

void SchedulerSession::check_for_stall(Seconds next_event, bool has_timer)
{
  idle_effort_ = next_event == never ? idle_effort_ + idle_effort_per_call + queue().size() : 0;
  if (next_event != never || (has_timer && idle_effort_ <= idle_effort_limit))
    return;
  if (!running().empty())
    throw Error(
        fmt::format("job {} is suspended, and nothing is left to resume it", quote(jobs_[running().front()].id)));
  throw PolicyError(fmt::format(
      "{} left {} waiting on an idle machine at time {} (the oldest is {}), with nothing more to be submitted{}; "
      "it must start or reject every job",
      decider_, count_of(queue().size(), "job"), format_number(now()), quote(jobs_[queue().front()].id),
      wake_ups_.empty() ? "" : ", and only asks to be woken again"));
}

void SchedulerSession::end_decision()
{
  cancel_reservation();
  open_partitions();
}

void SchedulerSession::refuse_index(JobIndex job) const
{
  throw PolicyError(fmt::format("{} used the job index {} at time {}, when no such job had been submitted", decider_,
                                job, format_number(now())));
}

JobIndex SchedulerSession::waiting(JobIndex job, std::string_view verb) const
{
  if (!queue().contains(known(job)))
    throw PolicyError(fmt::format("{} {} job {} at time {}, when it was no longer waiting", decider_, verb,
                                  quote(jobs_[job].id), format_number(now())));
  return job;
}

void SchedulerSession::check_running(JobIndex job, std::string_view verb, bool must_resume) const
{
  const execution::PhaseRunner* const phases = executor_.phases();
  const char* const fault = !running().contains(known(job)) ? "when it was not running"
                            : must_resume && phases != nullptr && !phases->can_resume(job, jobs_[job])
                                ? "but a Batsim profile can only start again from its beginning"
                                : nullptr;
  if (fault != nullptr)
    throw PolicyError(
        fmt::format("{} {} job {} at time {}, {}", decider_, verb, quote(jobs_[job].id), format_number(now()), fault));
}

Constraints SchedulerSession::constraints() const
{
  Constraints constraints{.gpu_choice = scaling_.offers_choice()};
  manager_.start_rules.declare(constraints);
  return constraints;
}

JobEvent SchedulerSession::event(std::size_t number) const
{
  if (number >= event_count())
    throw PolicyError(fmt::format("{} asked for event {}, but there are {}", decider_, number, event_count()));
  return jobs_.events()[number];
}

NodeSet SchedulerSession::closed_nodes(JobIndex job, Seconds from, Seconds until) const
{
  return with_windows(manager_.advance_reservations->closed_to(jobs_[known(job)], from, until), maintenance(), from,
                      until);
}

NodePart SchedulerSession::part_on(JobIndex job, int node) const
{
  const NodeKinds& kinds = manager_.allocator.kinds();
  if (node < 0 || node >= kinds.node_count())
    throw PolicyError(fmt::format("{} asked about the node {}, which the machine does not have", decider_, node));
  const Job& request = jobs_[known(job)];
  return kinds.takes_part(request, kinds.of(node)) ? kinds.part_of(request, kinds.of(node)) : NodePart();
}

double SchedulerSession::billing(JobIndex job) const
{
  const JobResult& held = status(job);
  if (held.allocation.empty())
    return 0;
  const Job& request = jobs_[job];
  const auto& types = manager_.allocator.kinds().of(first_of(held.allocation)).gpu_types;
  const Label type = request.gpu_type.empty() && !types.empty() ? types.begin()->first : request.gpu_type;
  return site_.billing(request, held.nodes, held.cores, type) * site_.usage_factor(request.qos);
}

Seconds SchedulerSession::exact_runtime(JobIndex job) const
{
  known(job);
  if (!reveals_runtimes_)
    throw PolicyError(decider_ +
                      " asked for a true runtime, which needs estimate=exact in its name or, for an object, "
                      "Options::reveal_runtimes");
  return executor_.undisturbed_length(job);
}

std::optional<Seconds> SchedulerSession::recorded_start(JobIndex job) const
{
  const Job& record = jobs_[known(job)];
  if (!reveals_runtimes_)
    throw PolicyError(decider_ + " asked for a recorded start, which needs Options::reveal_runtimes");
  has_followed_record_ = true;
  return record.recorded_wait ? std::optional(instant_after(record.submit, *record.recorded_wait)) : std::nullopt;
}

std::optional<Bytes> SchedulerSession::expected_io(JobIndex job) const
{
  const Seconds length = estimate(job);
  return executor_.phases() != nullptr ? executor_.phases()->expected_io(jobs_[job], length) : std::nullopt;
}

NodeSet SchedulerSession::suitable_nodes(JobIndex job) const
{
  NodeSet nodes;
  manager_.partition_choices.any(known(job), [&](const Candidate& candidate) {
    // A job runs within one partition, so of several only the largest choice is sure to hold it.
    if (NodeSet sure = Allocator::sure_nodes(manager_.allocator.demand(job, candidate.job));
        sure.size() > nodes.size() && candidate.job.nodes == jobs_[job].nodes)
      nodes = std::move(sure);
    return false;
  });
  return nodes;
}

std::optional<double> SchedulerSession::carbon_intensity(Seconds time) const
{
  if (!(time <= now()))
    throw PolicyError(fmt::format("{} asked at time {} for the carbon intensity at {}, which is not known yet",
                                  decider_, format_number(now()), format_number(time)));
  const power::MachinePower* const power = executor_.power();
  if (power == nullptr || !power->carbon() || time < power->carbon()->begin())
    return std::nullopt;
  return power->carbon()->at(time);
}

void SchedulerSession::start(JobIndex job)
{
  if (manager_.lifecycle.try_start(waiting(job, "started")))
    return;
  const Job& request = jobs_[job];
  throw PolicyError(
      fmt::format("{} started job {} at time {}, but it needs {} with {} free{}", decider_, quote(request.id),
                  format_number(now()), count_of(request.nodes, "node"), with_commas(free_nodes().size()),
                  request.nodes <= free_nodes().size()
                      ? ", and their kind, maintenance, the site, the power cap or a reservation holds it back"
                      : ""));
}

void SchedulerSession::start(JobIndex job, NodeSet nodes)
{
  if (const std::string fault = manager_.lifecycle.fault(waiting(job, "started"), nodes); !fault.empty())
    manager_.lifecycle.refuse_nodes(job, decider_, fault);
  manager_.lifecycle.start(job, nodes);
}

NodeSet SchedulerSession::other_than(const NodeSet& nodes) const
{
  return without(NodeSet::range(0, manager_.allocator.node_count() - 1), nodes);
}

bool SchedulerSession::start_within(JobIndex job, const NodeSet& nodes)
{
  return manager_.lifecycle.try_start(waiting(job, "started"), other_than(nodes));
}

Seconds SchedulerSession::start_by_preempting(JobIndex job, const NodeSet& nodes)
{
  if (start_within(job, nodes))
    return now();
  return manager_.preemption ? manager_.preemption->start(job, other_than(nodes)) : never;
}

void SchedulerSession::try_partition(JobIndex job, Label partition)
{
  if (std::ranges::count(partitions(waiting(job, "chose the partition of")), partition) == 0)
    throw PolicyError(fmt::format("{} tried job {} in {}, which is not among its partitions()", decider_,
                                  quote(jobs_[job].id), quote(partition.text())));
  if (jobs_[job].partition != partition)
    manager_.admission.move_to(job, partition);
  manager_.partition_choices.hold(job);
}

void SchedulerSession::expect(JobIndex job, Seconds length)
{
  if (!running().contains(job))
    waiting(job, "gave an expected length to");
  if (!(length >= 0))
    throw PolicyError(
        fmt::format("{} expected job {} to run for {} s", decider_, quote(jobs_[job].id), format_number(length)));
  manager_.reservation->expect(job, length);
}

bool SchedulerSession::set_gpus(JobIndex job, int gpus)
{
  if (std::ranges::count(scaling(waiting(job, "chose the GPUs of")), gpus, &ScalingMeasurement::gpus) == 0)
    throw PolicyError(fmt::format("{} gave job {} {}, which is not among the counts of its scaling()", decider_,
                                  quote(jobs_[job].id), count_of(std::max(gpus, 0), "GPU")));
  return gpus == jobs_[job].gpus || manager_.admission.try_gpus(job, gpus);
}

void SchedulerSession::preempt(JobIndex job, Keep keep)
{
  check_running(job, "pre-empted", keep == Keep::progress);
  cancel_reservation();
  manager_.lifecycle.preempt(job, keep);
}

std::optional<double> SchedulerSession::work_factor(const Job& from, const Job& to)
{
  const auto table = scaling_.table(from.app);
  if (table.empty() || from.gpus == 0) {
    warn({"value-assumed", "jobs without a {what} table were resized as if they scaled perfectly", "scaling"});
    return 1.0 * from.nodes / to.nodes;
  }
  const auto before = workload::throughput(table, from.gpus);
  const auto after = workload::throughput(table, to.gpus);
  return before && after ? std::optional(*before / *after) : std::nullopt;
}

bool SchedulerSession::resize(JobIndex job, int nodes)
{
  check_running(job, "resized", true);
  if (nodes < 1)
    throw PolicyError(fmt::format("{} resized job {} to {} nodes", decider_, quote(jobs_[job].id), nodes));
  cancel_reservation();
  const Job& before = jobs_[job];
  if (nodes == before.nodes)
    return true;
  const Allocator& allocator = manager_.allocator;
  if (nodes > allocator.node_count() || !allocator.parts(job).empty() || !executor_.has_begun(job))
    return false;

  Job after = before;
  const auto scaled = [&](int count) { return static_cast<int>(std::ceil(1.0 * count * nodes / before.nodes)); };
  after.nodes = nodes;
  after.cores = scaled(before.cores);
  after.gpus = scaled(before.gpus);
  after.memory = before.memory / before.nodes * nodes;
  const auto factor = work_factor(before, after);
  return factor && manager_.lifecycle.resize(job, std::move(after), *factor);
}

void SchedulerSession::reject(JobIndex job, const Diagnostic& reason)
{
  jobs_.reject(waiting(job, "rejected"), reason);
  ++jobs_rejected_;
}

JobIndex SchedulerSession::submit(Job job)
{
  if (jobs_.size() >= limits::jobs)
    throw PolicyError(fmt::format("{} submitted jobs past the limit of {}", decider_, with_commas(limits::jobs)));
  if (job.id.empty())
    job.id = fmt::format("submitted-{}", jobs_.size() - jobs_.arrivals().trace().size() + 1);
  if (job.nodes <= 0)
    throw PolicyError(fmt::format("{} submitted job {} without its number of nodes", decider_, quote(job.id)));
  if (!job.has_runtime)
    throw PolicyError(fmt::format("{} submitted job {} without its runtime", decider_, quote(job.id)));
  job.submit = std::max(job.submit, now());
  try {
    workload::validate(job);
    power::take_recorded_draw(job, never);
  } catch (const InputError& error) {
    throw PolicyError(fmt::format("{} submitted a job that cannot run: {}", decider_, error.what()));
  }
  if (job.nodes > manager_.allocator.node_count())
    warn({"submitted-too-large", "{scheduler} submitted jobs larger than the machine, which are rejected", decider_});
  const JobIndex index = jobs_.add(std::move(job));
  manager_.admission.read_pin(index);
  return index;
}

void SchedulerSession::set_pstate(const NodeSet& nodes, int state)
{
  if (power::MachinePower* const power = executor_.power())
    power->set_pstate(nodes, state, decider_);
  else if (state != 0)
    throw PolicyError(
        fmt::format("{} set the pstate {}, but the platform's nodes have only one speed", decider_, state));
}

void SchedulerSession::wake_at(Seconds time)
{
  if (!(now() < time && time < never))
    throw PolicyError(fmt::format("{} asked at time {} to be woken at {}, which is not a later time", decider_,
                                  format_number(now()), format_number(time)));
  wake_ups_.insert(time);
}

} // namespace clustersim::manager
