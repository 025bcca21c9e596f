#include "execution/attempts.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <algorithm>

namespace clustersim::execution {

namespace {

using End = Attempt::End;

} // namespace

Attempts::Attempts(RestartOptions options) : options_(std::move(options))
{
  for (const Seconds cost : {options_.restart_cost, options_.resize_cost})
    if (!(cost >= 0 && cost <= limits::time))
      throw InputError("the cost of a restart or a resize must be from 0 to " + format_number(limits::time) + " s");
}

const Attempts::Record& Attempts::record_of(JobIndex job) const
{
  static const Record blank;
  const auto found = records_.find(job);
  return found == records_.end() ? blank : found->second;
}

WorkDone Attempts::plain_work(JobIndex job, Seconds runtime, Seconds progress) const
{
  const Remainder& left = record_of(job).left;
  return {left.work.value_or(runtime - left.stall), std::max(progress - left.stall, 0.0)};
}

void Attempts::note_checkpoint(JobIndex job, Mark mark)
{
  if (!checkpoints_.contains(job))
    checkpoints_.insert(job, mark);
  else if (mark.work > checkpoints_[job].work)
    checkpoints_[job] = mark;
}

void Attempts::forget_checkpoint(JobIndex job)
{
  if (checkpoints_.contains(job))
    checkpoints_.erase(job);
}

void Attempts::settle(Halt& halted)
{
  Attempt& attempt = halted.attempt;
  const Mark last = checkpoints_.contains(attempt.job) ? checkpoints_.erase(attempt.job) : Mark{attempt.start};
  const Seconds done = std::min(halted.work.done, halted.work.total);
  halted.kept = std::min(halted.keep == Keep::progress ? done : halted.work.saved, done);
  // Work that was kept without a phase of writing has no mark, so its share of the time stands in.
  const double lost_share = halted.kept > last.work ? (done - halted.kept) / (done - last.work) : 1;
  attempt.lost = lost_share * (attempt.finish - last.time);
  JobHistory& history = records_[attempt.job].history;
  history.lost_node_seconds += attempt.lost * attempt.size;
  history.lost_energy += lost_share * (attempt.energy - last.energy);
}

Diagnostic Attempts::reason_to_kill(const Halt& halted)
{
  int& restarts = records_[halted.attempt.job].vain_restarts;
  if (options_.failures.on_failure == OnFailure::kill)
    return halted.attempt.end == End::failure ? Diagnostic("node-failure", "lost a node")
                                              : Diagnostic("maintenance", "ran into maintenance");
  if (halted.kept > 0)
    restarts = 0;
  if (++restarts <= options_.failures.max_restarts)
    return {};
  ++given_up_;
  return {"too-many-restarts", "was interrupted too often without a new checkpoint"};
}

void Attempts::restart(const Halt& halted, double factor, Job& job, PhaseRunner* phases)
{
  const Attempt& attempt = halted.attempt;
  Record& record = records_[attempt.job];
  ++record.history.attempts;
  record.history.earlier_energy += attempt.energy;
  attempts_.push_back(attempt);

  const bool is_resized = attempt.end == End::resize;
  const bool goes_on = is_resized || attempt.end == End::suspension; // From what it has in memory.
  const Seconds slack = job.walltime - job.runtime;
  const Seconds old_stall = record.left.stall;
  Remainder& left = record.left;
  // A job that has kept nothing keeps its plan, and so the very runtime that may equal its walltime.
  if (halted.kept > 0 || is_resized)
    left.work = (halted.work.total - halted.kept) * factor;
  left.reads_checkpoint = !goes_on && left.work.has_value();
  left.stall = is_resized ? options_.resize_cost : goes_on ? 0 : options_.restart_cost;
  if (record.history.attempts == 1) {
    record.first_runtime = job.runtime;
    record.would_overrun = slack < 0;
  }
  job.runtime = record.first_runtime;
  job.runtime =
      left.stall + (phases != nullptr ? phases->plan_attempt(attempt.job, job, left) : left.work.value_or(job.runtime));
  // From a checkpoint it gets its whole limit again, as under Slurm. What a restart adds never gets it killed.
  if (halted.keep == Keep::progress)
    job.walltime = std::max(job.runtime + slack * factor, 0.0);
  else
    job.walltime = std::max(job.walltime + (left.stall - old_stall), slack >= 0 ? job.runtime : 0);
}

void Attempts::warn(Results& results, bool has_outages) const
{
  std::vector<Diagnostic>& warnings = results.diagnostics;
  const Failures& failures = options_.failures;
  const Failures defaults;
  if (!has_outages && (failures.on_failure != defaults.on_failure || failures.max_restarts != defaults.max_restarts))
    warnings.push_back(
        {"no-effect",
         "{setting:-}--on-failure and --max-restarts have no effect without --events, --mtbf or a state profile",
         failures.on_failure != defaults.on_failure ? "--on-failure" : "--max-restarts"});
  if (failures.mtbf == never && failures.repair_time != defaults.repair_time)
    warnings.push_back({"no-effect", "{setting} has no effect without --mtbf", "--repair-time"});
  const std::size_t resizes = std::ranges::count(attempts_, End::resize, &Attempt::end);
  if (options_.restart_cost > 0 && resizes == attempts_.size())
    warnings.push_back({"no-effect", "{setting} had no effect: no job was restarted", "--restart-cost"});
  if (options_.expects_resizes && resizes == 0)
    warnings.push_back({"no-effect", "{setting} had no effect: no job was resized", "--resize-cost"});
  const std::size_t spared = std::ranges::count_if(records_, [&](const auto& entry) {
    return entry.second.would_overrun && results.jobs[entry.first].state == JobState::completed;
  });
  if (spared > 0 && options_.overrun != Overrun::allow)
    warnings.push_back({"walltime-renewed",
                        "{jobs:#job} completed only because a restart from a checkpoint has the whole walltime again",
                        spared});
  if (given_up_ > 0)
    warnings.push_back(
        {"restarts-exhausted",
         "{jobs:#job} killed after {restarts:#restart} without a new checkpoint; --max-restarts allows more", given_up_,
         failures.max_restarts});
}

void Attempts::finish(Results& results, bool has_outages, bool has_dependencies)
{
  warn(results, has_outages);
  if (!has_outages && !has_dependencies && attempts_.empty())
    return;
  Summary& summary = results.summary;
  JobHistory total;
  for (JobIndex job = 0; job < results.jobs.size(); ++job) {
    const JobResult& last = results.jobs[job];
    JobHistory& history = results.histories.emplace_back(record_of(job).history);
    history.attempts += last.ran() ? 1 : 0;
    history.queued = std::max(last.wait() - record_of(job).held, 0.0);
    summary.jobs_restarted += history.attempts > 1 ? 1 : 0;
    total.lost_node_seconds += history.lost_node_seconds;
    total.lost_energy += history.lost_energy;
    total.attempts += last.measured ? history.attempts : 0;
    total.queued += last.measured ? history.queued : 0;
  }
  if (const auto count = static_cast<double>(summary.jobs_measured); count > 0) {
    summary.mean_attempts = total.attempts / count;
    summary.mean_queued_s = total.queued / count;
  }
  summary.lost_node_hours = total.lost_node_seconds / 3600;
  if (summary.energy_j)
    summary.lost_energy_j = total.lost_energy;
  if (has_outages && summary.makespan_s > 0)
    summary.availability = 1 - down_in_makespan_ / (summary.nodes * *summary.makespan_s);
  results.attempts = std::move(attempts_);
}

} // namespace clustersim::execution
