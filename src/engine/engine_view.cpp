#include "base/limits.hpp"
#include "base/text.hpp"
#include "engine/engine.hpp"
#include "workload/validate.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim {

JobEvent Engine::event(std::size_t number) const
{
  if (number >= events_.size())
    throw PolicyError(fmt::format("{} asked for event {}, but there are {}", decider_, number, events_.size()));
  return events_[number];
}

const JobRequest& Engine::job(JobIndex job) const
{
  check_submitted(job);
  return jobs_[job];
}

const JobResult& Engine::status(JobIndex job) const
{
  check_submitted(job);
  return result(job);
}

Seconds Engine::estimate(JobIndex job) const
{
  check_submitted(job);
  return jobs_[job].walltime != never ? jobs_[job].walltime : jobs_[job].runtime;
}

Seconds Engine::exact_runtime(JobIndex job) const
{
  check_submitted(job);
  if (!reveals_runtimes_)
    throw PolicyError(decider_ +
                      " asked for a true runtime, which needs estimate=exact in its name or, for an object, "
                      "Options::reveal_runtimes");
  return overrun_ == Overrun::allow ? jobs_[job].runtime : std::min(jobs_[job].runtime, jobs_[job].walltime);
}

std::optional<Bytes> Engine::expected_io(JobIndex job) const
{
  const Seconds length = estimate(job);
  return rates_ ? rates_->expected_io(jobs_[job], length) : std::nullopt;
}

bool Engine::fits(JobIndex job) const
{
  return queue_.contains(job) && jobs_[job].nodes <= free_.size() &&
         (!power_ || !power_->holds_jobs_back() ||
          power_->need(jobs_[job], {free_.lowest(jobs_[job].nodes)}) <= power_->spare());
}

std::optional<double> Engine::carbon_intensity(Seconds time) const
{
  if (!(time <= now()))
    throw PolicyError(fmt::format("{} asked at time {} for the carbon intensity at {}, which is not known yet",
                                  decider_, format_number(now()), format_number(time)));
  if (!power_ || !power_->carbon() || time < power_->carbon()->begin())
    return std::nullopt;
  return power_->carbon()->at(time);
}

void Engine::set_pstate(const NodeSet& nodes, int state)
{
  if (power_)
    power_->set_pstate(nodes, state, decider_);
  else if (state != 0)
    throw PolicyError(
        fmt::format("{} set the pstate {}, but the platform's nodes have only one speed", decider_, state));
}

void Engine::start(JobIndex job)
{
  check_waiting(job, "started");
  if (!fits(job))
    throw PolicyError(fmt::format("{} started job {} at time {}, but it needs {} with {} free", decider_,
                                  quote(jobs_[job].id), format_number(now()), count_of(jobs_[job].nodes, "node"),
                                  with_commas(free_.size())));
  NodeSet nodes = blaming(placement_.title, [&] { return placement_.policy->place({jobs_[job], free_, platform_}); });
  placement_is_idle_ = false;
  check_allocation(job, nodes, placement_.title);
  launch(job, std::move(nodes));
}

void Engine::start(JobIndex job, NodeSet nodes)
{
  check_waiting(job, "started");
  check_allocation(job, nodes, decider_);
  launch(job, std::move(nodes));
}

void Engine::reject(JobIndex job, std::string_view reason)
{
  check_waiting(job, "rejected");
  queue_.erase(job);
  result(job).reason = reason;
  ++rejected_by_decider_;
  enter(job, JobState::rejected);
}

JobIndex Engine::submit(Job job)
{
  if (jobs_.size() >= limits::jobs)
    throw PolicyError(fmt::format("{} submitted jobs past the limit of {}", decider_, with_commas(limits::jobs)));
  if (job.id.empty())
    job.id = fmt::format("submitted-{}", added_.size() + 1);
  if (job.nodes <= 0)
    throw PolicyError(fmt::format("{} submitted job {} without its number of nodes", decider_, quote(job.id)));
  job.submit = std::max(job.submit, now());
  try {
    validate(job);
  } catch (const InputError& error) {
    throw PolicyError(fmt::format("{} submitted a job that cannot run: {}", decider_, error.what()));
  }
  if (job.nodes > node_count_)
    warn(decider_ + " submitted jobs larger than the machine, which are rejected");
  added_.emplace_back();
  return jobs_.add(std::move(job));
}

void Engine::wake_at(Seconds time)
{
  if (!(now() < time && time < never))
    throw PolicyError(fmt::format("{} asked at time {} to be woken at {}, which is not a later time", decider_,
                                  format_number(now()), format_number(time)));
  wake_ups_.insert(time);
}

void Engine::warn(std::string_view text)
{
  constexpr std::size_t most = 1000;
  if (warnings_.size() > most || std::ranges::find(warnings_, text) != warnings_.end())
    return;
  warnings_.emplace_back(warnings_.size() < most ? text : "further warnings are left out");
  for (const auto& observer : observers_)
    blaming("an observer", [&] { observer->warn(warnings_.back()); });
}

void Engine::check_submitted(JobIndex job) const
{
  if (job >= jobs_.size() || result(job).state == JobState::unsubmitted)
    throw PolicyError(fmt::format("{} used the job index {} at time {}, when no such job had been submitted", decider_,
                                  job, format_number(now())));
}

void Engine::check_waiting(JobIndex job, std::string_view verb) const
{
  check_submitted(job);
  if (!queue_.contains(job))
    throw PolicyError(fmt::format("{} {} job {} at time {}, when it was no longer waiting", decider_, verb,
                                  quote(jobs_[job].id), format_number(now())));
}

void Engine::check_allocation(JobIndex job, const NodeSet& nodes, const std::string& chooser) const
{
  const auto fail = [&](const std::string& fault) {
    throw PolicyError(
        fmt::format("{} gave job {} at time {} {}", chooser, quote(jobs_[job].id), format_number(now()), fault));
  };
  if (nodes.size() != jobs_[job].nodes)
    fail(fmt::format("{}, but it asks for {}", count_of(nodes.size(), "node"), with_commas(jobs_[job].nodes)));
  if (!free_.contains(nodes)) {
    NodeSet taken = nodes;
    taken.remove(free_);
    fail(fmt::format("the nodes {}, which are {}", quote(taken.to_string()),
                     taken.ranges().back().last >= node_count_ ? "not all in the machine" : "in use"));
  }
}

} // namespace clustersim
