#include "manager/admission.hpp"

#include "workload/pins.hpp"

#include <algorithm>

namespace clustersim::manager {

Admission::Admission(kernel::JobTable& jobs, Allocator& allocator, site::SiteRules& rules, Quotas& quotas,
                     PartitionChoices& choices, const AdvanceReservations& advance, ReservationRule& reservation,
                     const Scaling& scaling, const Dependencies& dependencies, execution::Attempts& attempts,
                     kernel::Diagnostics& diagnostics)
    : jobs_(jobs),
      allocator_(allocator),
      rules_(rules),
      quotas_(quotas),
      choices_(choices),
      advance_(advance),
      reservation_(reservation),
      scaling_(scaling),
      dependencies_(dependencies),
      attempts_(attempts),
      diagnostics_(diagnostics)
{
  if (rules.have_quotas())
    jobs.add_listener(submit_limits_);
}

void Admission::read_pin(JobIndex job)
{
  const Fields& fields = jobs_[job].fields;
  if (fields.names().data() == names_without_hosts_)
    return;
  if (std::ranges::count(fields.names(), "hosts", &Fields::Name::text) == 0)
    names_without_hosts_ = fields.names().data();
  else if (const auto pin = workload::to_pin(fields["hosts"]))
    allocator_.pin(job, *pin);
}

bool Admission::apply_events()
{
  const std::size_t submitted = jobs_.submitted().size();
  while (const auto deferred = submit_limits_.pop_entered()) {
    jobs_.count_aside(-1);
    if (const Diagnostic* const reason = admit(*deferred))
      refuse(*deferred, reason);
    else
      enqueue(*deferred);
  }
  while (const auto index = jobs_.arrivals().pop_due(jobs_.now())) {
    const Job& job = jobs_[*index];
    JobResult& status = jobs_.status(*index);
    status.id = job.id;
    status.user = job.user;
    status.submit = job.submit;
    const Diagnostic* fault = dependencies_.fault(*index);
    if (fault == nullptr && veto_)
      fault = veto_(*index);
    if (const Diagnostic* reason = route(*index); reason != nullptr || fault != nullptr)
      refuse(*index, reason != nullptr ? reason : fault);
    else if (submit(*index))
      enqueue(*index);
  }
  return jobs_.submitted().size() > submitted;
}

bool Admission::submit(JobIndex job)
{
  const SubmitLimits::Counted quotas = quotas_.charge(job).quotas;
  if (submit_limits_.try_enter(job, quotas))
    return true;
  // The real machine took a job that has a recorded start, so its user is known to try again.
  if (jobs_[job].recorded_wait) {
    submit_limits_.defer(job, quotas);
    jobs_.count_aside(1);
    ++tally_.deferred;
  } else {
    refuse(job, rules_.reason({"too-many-submitted", "came while the site's limit submitted_jobs was reached"}));
  }
  return false;
}

void Admission::enqueue(JobIndex job)
{
  if (jobs_.now() > jobs_[job].submit)
    attempts_.note_held(job, jobs_.now() - jobs_[job].submit);
  jobs_.note_submitted(job);
  jobs_.enqueue(job, false);
}

const Diagnostic* Admission::route(JobIndex job)
{
  if (!rules_.any())
    return admit(job);
  Job& request = jobs_[job];
  const Label named = request.partition;
  const Seconds walltime = request.walltime;
  if (request.qos.empty())
    request.qos = rules_.site().default_qos;
  std::vector<std::pair<Label, const Diagnostic*>> tried;
  const std::vector<Label> partitions = rules_.partitions_for(named);
  for (const Label partition : partitions) {
    request.partition = partition;
    fill_walltime(request);
    const Diagnostic* const reason = admit(job);
    if (reason == nullptr) {
      if (walltime == never) {
        ++(request.walltime == never ? tally_.without_walltime : tally_.with_default_walltime);
        tally_.past_default_walltime += request.runtime > request.walltime ? 1 : 0;
      }
      if (!named.empty()) // One that names none has been routed, as by PBS.
        note_other_partitions(job, std::span(partitions).subspan(tried.size() + 1), walltime);
      return nullptr;
    }
    tried.emplace_back(partition, reason);
    request.walltime = walltime;
  }
  if (tried.size() != 1)
    request.partition = named;
  note_size(job, false);
  return tried.empty() ? rules_.unknown(named) : tried.size() == 1 ? tried.front().second : rules_.none_of(tried);
}

void Admission::note_other_partitions(JobIndex job, std::span<const Label> others, Seconds asked_walltime)
{
  if (others.empty())
    return;
  Job& request = jobs_[job];
  std::vector<Label> partitions{request.partition};
  std::vector<Seconds> walltimes{request.walltime};
  for (const Label partition : others) {
    request.partition = partition;
    request.walltime = asked_walltime;
    fill_walltime(request);
    if (std::ranges::count(partitions, partition) == 0 && obstacle(job) == nullptr) {
      partitions.push_back(partition);
      walltimes.push_back(request.walltime);
    }
  }
  request.walltime = walltimes.front();
  move_to(job, partitions.front());
  if (partitions.size() > 1)
    choices_.set(job, partitions);
  if (partitions.size() > 1 && asked_walltime == never)
    choices_.set_walltimes(job, walltimes);
}

void Admission::move_to(JobIndex job, Label partition)
{
  choices_.move(job, jobs_[job], partition);
  note_size(job, true);
}

void Admission::fill_walltime(Job& job)
{
  if (job.walltime != never || !rules_.any())
    return;
  // A job that outlasted the default on the real machine had asked for more.
  job.asks_longest_walltime |= job.recorded_wait && job.runtime > rules_.default_walltime(job);
  job.walltime = rules_.default_walltime(job);
}

const Diagnostic* Admission::admit(JobIndex job)
{
  const Diagnostic* const reason = obstacle(job);
  note_size(job, reason == nullptr);
  if (reason == nullptr)
    return nullptr;
  std::multimap<Seconds, int> counts;
  for (const ScalingMeasurement& row : choices(job))
    counts.emplace(row.runtime, row.gpus);
  for (const auto& [runtime, gpus] : counts)
    if (try_gpus(job, gpus))
      return nullptr;
  return reason;
}

const Diagnostic* Admission::obstacle(JobIndex job)
{
  Job& request = jobs_[job];
  allocator_.fit_size(job, request);
  Demand demand = allocator_.demand(job, request);
  const auto lack_of_nodes = [&] {
    const Diagnostic* const lack = allocator_.obstacle(demand);
    return lack != nullptr ? lack : advance_.obstacle(demand);
  };
  const Diagnostic* const reason = lack_of_nodes();
  if (!rules_.any())
    return reason;
  // If its largest nodes are gone or reserved for good, the limits must allow it as many others as it needs.
  std::optional<Job> wider;
  if (reason == nullptr && demand.may_widen() && !rules_.site().limits.empty())
    for (demand.most_nodes = request.nodes; lack_of_nodes() != nullptr;)
      wider.emplace(request).nodes = ++demand.most_nodes;
  // What a restart adds to the walltime is not of the user's asking.
  const Seconds walltime = attempts_.has_restarted(job) ? 0 : request.walltime;
  const site::QuotaUsage charge = quotas_.charge_of(wider ? *wider : request);
  if (const Diagnostic* rule = rules_.obstacle(wider ? *wider : request, charge.amount, walltime))
    return rule;
  if (quotas_.is_past_budget(charge))
    return rules_.reason({"budget-spent", "needs more for its walltime than is left of a budget"});
  return reason == &obstacles::kind && !rules_.site().partitions.empty() ? rules_.too_small(request) : reason;
}

bool Admission::site_allows(const Job& resized)
{
  return !rules_.any() || rules_.obstacle(resized, quotas_.charge_of(resized).amount, 0) == nullptr;
}

void Admission::note_size(JobIndex job, bool can_start)
{
  Job& request = jobs_[job];
  allocator_.fit_size(job, request);
  JobResult& status = jobs_.status(job);
  status.nodes = request.nodes;
  status.gpus = request.gpus;
  status.walltime = request.walltime;
  status.partition = request.partition;
  if (can_start)
    quotas_.note(job, request);
  if (!can_start || allocator_.is_simple())
    return;
  status.share = allocator_.least_share(allocator_.demand(job, request));
  allocator_.note(request);
}

bool Admission::try_gpus(JobIndex job, int gpus)
{
  const int before = jobs_[job].gpus;
  const Seconds runtime = jobs_[job].runtime;
  scaling_.resize(job, jobs_[job], gpus);
  fill_walltime(jobs_[job]);
  if (obstacle(job) != nullptr) {
    scaling_.resize(job, jobs_[job], before);
    fill_walltime(jobs_[job]);
    return false;
  }
  note_size(job, true);
  reservation_.follow_size(job, runtime);
  return true;
}

void Admission::refuse(JobIndex job, const Diagnostic* reason)
{
  ++tally_.refusals[reason];
  jobs_.reject(job, *reason);
}

void Admission::refuse_hopeless()
{
  for (const JobIndex job : jobs_.queue())
    refuse_if_hopeless(job);
}

void Admission::refuse_if_hopeless(JobIndex job)
{
  const Diagnostic* reason = admit(job);
  for (const Label partition : choices_.all(job))
    if (reason != nullptr) {
      choices_.move(job, jobs_[job], partition);
      reason = admit(job);
    }
  if (reason != nullptr)
    refuse(job, reason);
}

} // namespace clustersim::manager
