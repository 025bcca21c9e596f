#include "manager/preemption.hpp"

#include "base/instant.hpp"

#include <ranges>
#include <utility>

namespace clustersim::manager {

using Mode = Preemptible::Mode;

namespace {

bool has_grace(Preemptible terms)
{
  return terms.grace_time > 0 && terms.mode != Mode::suspend;
}

/// Until so long after a grace time the scheduler may start the job where it likes, as Slurm's next passes would.
constexpr Seconds hand_over_delay = 60;

} // namespace

Seconds Preemption::start(JobIndex job, const NodeSet& avoided)
{
  std::optional<Plan> plan;
  Label partition;
  admission_.choices_of_partition().any(job, [&](const Candidate& candidate) {
    partition = candidate.job.partition;
    for (NodeSet spared = avoided; (plan = plan_for(candidate, spared));) {
      const NodeSet overfull = overfull_nodes(candidate.job, *plan);
      if (overfull.empty())
        return true;
      spared.add(overfull);
    }
    return false;
  });
  if (!plan)
    return never;

  const Seconds now = jobs_.now();
  if (plan->ready > now) {
    for (const auto& [victim, terms, tenancy] : plan->victims)
      if (has_grace(terms))
        doomed_.try_emplace(victim, instant_after(now, terms.grace_time), terms.mode);
    claims_[job] = {{partition, jobs_[job].qos}, plan->allocation.nodes, plan->ready + hand_over_delay};
    return plan->ready;
  }

  reservation_.cancel();
  for (const Victim& victim : plan->victims)
    evict(victim.job, victim.terms.mode);
  admission_.move_to(job, partition);
  lifecycle_.launch(job, std::move(plan->allocation));
  suspended_.settle(std::exchange(freed_, {}));
  return now;
}

void Preemption::evict(JobIndex job, Mode mode)
{
  const bool is_suspended = !running_.contains(job);
  const execution::PhaseRunner* const phases = executor_.phases();
  const bool can_resume = executor_.has_begun(job) && (phases == nullptr || phases->can_resume(job, jobs_[job]));
  if (is_suspended || (mode == Mode::suspend && can_resume)) {
    freed_.add(tenancy_of(job).allocation.nodes);
    suspended_.lend(job);
  } else if (mode == Mode::cancel && executor_.has_begun(job)) {
    lifecycle_.cancel(job, {"preempted", "was pre-empted"});
    ++cancelled_;
  } else {
    lifecycle_.preempt(job, Keep::checkpoint, false);
  }
}

Tenancy Preemption::tenancy_of(JobIndex victim) const
{
  if (running_.contains(victim))
    return allocator_.tenancy(victim, jobs_.status(victim).allocation);
  return {std::ranges::find(suspended_.all(), victim, &SuspendedJobs::Suspended::job)->kept, {}};
}

const Occupancy& Preemption::firm(Standing standing)
{
  const auto [entry, is_new] = firm_.try_emplace(standing, allocator_.kinds());
  if (is_new)
    for (const JobIndex job : jobs_.running())
      if (site_rules_.terms(standing, running_[job].standing).mode == Mode::off)
        entry->second.take(running_[job].allocation);
  return entry->second;
}

/// As in Slurm, the least important go first, and of those the smallest. Before them come the jobs that have already
/// been told to go, or been suspended.
void Preemption::visit_victims(Standing standing, const std::function<bool(JobIndex, Preemptible)>& visit) const
{
  const auto tries = [&](JobIndex job) {
    const Preemptible terms = site_rules_.terms(standing, {jobs_[job].partition, jobs_[job].qos});
    return terms.mode != Mode::off && visit(job, running_.contains(job) ? terms : Preemptible{Mode::suspend});
  };
  if (std::ranges::any_of(suspended_.all(), tries, &SuspendedJobs::Suspended::job) ||
      std::ranges::any_of(doomed_, [&](const auto& entry) { return tries(entry.first); }))
    return;
  std::vector<std::tuple<std::pair<int, double>, int, JobIndex>> victims;
  for (const auto& [theirs, jobs] : by_standing_)
    if (site_rules_.terms(standing, theirs).mode != Mode::off)
      for (const auto importance = site_rules_.importance(theirs); const auto& [nodes, job] : jobs)
        victims.emplace_back(importance, nodes, job);
  std::ranges::make_heap(victims, std::greater());
  for (; !victims.empty(); victims.pop_back()) {
    std::ranges::pop_heap(victims, std::greater());
    if (const JobIndex job = std::get<2>(victims.back()); !doomed_.contains(job) && tries(job))
      return;
  }
}

std::optional<Preemption::Plan> Preemption::plan_for(const Candidate& candidate, const NodeSet& avoided)
{
  const Standing standing{candidate.job.partition, candidate.job.qos};
  const MachineState present = lifecycle_.present();
  // Reservations for backfilling know the machine with its victims, and are cancelled if they go.
  const auto state_of = [&](const Occupancy& occupancy, Watts spare) {
    return MachineState{present.time, occupancy, present.usage, spare, true};
  };
  if (!site_rules_.may_preempt(standing) || !rules_.find(candidate, state_of(firm(standing), never), avoided))
    return std::nullopt;

  Occupancy trial = present.occupancy;
  const auto state = [&] {
    return state_of(trial, present.spare_power + present.occupancy.claimed() - trial.claimed());
  };
  const NodeSet wanted = without(
      rules_.demand(candidate, state()).suitable_among(NodeSet::range(0, allocator_.node_count() - 1)), avoided);
  std::vector<Victim> removed;
  std::optional<Offer> offer;
  visit_victims(standing, [&](JobIndex job, Preemptible terms) {
    if (running_.contains(job) && !overlap(running_[job].allocation.nodes, wanted))
      return false;
    const Tenancy& tenancy = removed.emplace_back(Victim{job, terms, tenancy_of(job)}).tenancy;
    trial.release(tenancy.allocation, tenancy.power);
    offer = rules_.find(candidate, state(), avoided);
    return offer.has_value();
  });
  if (!offer)
    return std::nullopt;

  Plan plan{std::move(offer->allocation), {}, present.time};
  for (Victim& victim : std::views::reverse(removed)) {
    trial.take(victim.tenancy.allocation, victim.tenancy.power);
    if (trial.has_room(plan.allocation) && rules_.allow(candidate, plan.allocation, state()))
      continue;
    trial.release(victim.tenancy.allocation, victim.tenancy.power);
    if (const auto doomed = doomed_.find(victim.job); has_grace(victim.terms))
      plan.ready = std::max(plan.ready, doomed != doomed_.end() ? doomed->second.first
                                                                : instant_after(present.time, victim.terms.grace_time));
    plan.victims.push_back(std::move(victim));
  }
  // By then its walltime may reach into maintenance.
  MachineState later = state();
  later.time = plan.ready;
  return overlap(rules_.demand(candidate, later).avoided, plan.allocation.nodes) ? std::nullopt
                                                                                 : std::optional(std::move(plan));
}

NodeSet Preemption::overfull_nodes(const Job& job, const Plan& plan) const
{
  if (std::ranges::none_of(plan.victims, [](const Victim& victim) { return victim.terms.mode == Mode::suspend; }))
    return {};
  const NodeKinds& kinds = allocator_.kinds();
  const auto held_on = [&](const Job& holder, const Allocation& allocation, int node) {
    NodePart held =
        allocation.is_shared() || !allocation.nodes.contains(node) ? NodePart() : kinds.part_of(holder, kinds.of(node));
    allocation.for_each_part([&](int other, const NodePart& part) { held = other == node ? part : held; });
    return held;
  };
  std::vector<int> overfull;
  for (const int node : plan.allocation.nodes.nodes()) {
    // Room that is left once the victims that give up everything have gone.
    NodePart room = allocator_.present().room_of(node);
    for (const Victim& victim : plan.victims) {
      const Allocation& theirs = victim.tenancy.allocation;
      const NodePart held = held_on(jobs_[victim.job], theirs, node);
      if (!theirs.is_shared() && theirs.nodes.contains(node))
        room = {0, kinds.of(node).gpus - held.gpus, kinds.of(node).memory - held.memory};
      if (victim.terms.mode != Mode::suspend)
        room = {0, room.gpus + held.gpus, room.memory + held.memory};
    }
    if (const NodePart own = held_on(job, plan.allocation, node); own.gpus > room.gpus || own.memory > room.memory)
      overfull.push_back(node);
  }
  return NodeSet::of(std::move(overfull));
}

NodeSet Preemption::barred(const Candidate& candidate, const MachineState& /*state*/) const
{
  NodeSet nodes;
  for (const auto& [job, claim] : claims_)
    if (job != candidate.index &&
        site_rules_.terms(claim.standing, {candidate.job.partition, candidate.job.qos}).mode != Mode::off)
      nodes.add(claim.nodes);
  return nodes;
}

Seconds Preemption::next_event()
{
  Seconds next = freed_.empty() ? never : jobs_.now();
  for (const auto& [job, doom] : doomed_)
    next = std::min(next, doom.first);
  for (const auto& [job, claim] : claims_)
    next = std::min(next, claim.until);
  return next;
}

bool Preemption::apply_events()
{
  std::vector<std::pair<JobIndex, Mode>> due;
  for (const auto& [job, doom] : doomed_)
    if (doom.first <= jobs_.now())
      due.emplace_back(job, doom.second);
  for (const auto& [job, mode] : due)
    evict(job, mode);
  bool any_news = suspended_.settle(std::exchange(freed_, {})) || !due.empty();
  const auto is_due = [&](const auto& entry) { return entry.second.until <= jobs_.now(); };
  for (auto claim = claims_.begin(); (claim = std::ranges::find_if(claims_, is_due)) != claims_.end();
       any_news = true) {
    const JobIndex job = claim->first;
    const NodeSet others = without(NodeSet::range(0, allocator_.node_count() - 1), claim->second.nodes);
    claims_.erase(claim);
    if (!lifecycle_.try_start(job, others))
      start(job, others);
  }
  return any_news;
}

void Preemption::on_state(JobIndex job, JobState state)
{
  const bool starts = state == JobState::running;
  claims_.erase(job);
  if (!starts && !running_.contains(job))
    return;
  if (starts)
    running_.insert(job, {{jobs_[job].partition, jobs_[job].qos},
                          allocator_.tenancy(job, jobs_.status(job).allocation).allocation});
  const auto& [standing, allocation] = starts ? running_[job] : running_.erase(job);
  for (auto& [theirs, occupancy] : firm_)
    if (site_rules_.terms(theirs, standing).mode == Mode::off)
      starts ? occupancy.take(allocation) : occupancy.release(allocation);
  if (starts) {
    by_standing_[standing].emplace(allocation.nodes.size(), job);
    return;
  }
  by_standing_[standing].erase({allocation.nodes.size(), job});
  doomed_.erase(job);
  if (!suspended_.all().empty())
    freed_.add(allocation.nodes);
}

std::vector<Diagnostic> Preemption::warnings() const
{
  if (cancelled_ == 0)
    return {};
  return {{"jobs-preempted", "pre-emption cancelled {jobs:#job}, whose remaining work was not done", cancelled_}};
}

} // namespace clustersim::manager
