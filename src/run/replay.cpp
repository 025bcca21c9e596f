#include "run/replay.hpp"

#include "base/interruption.hpp"
#include "io/node_names.hpp"
#include "platform/storage_targets.hpp"
#include "schedule/forecast/wait_forecaster.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clustersim::run {
namespace {

/// The clock starts at the whole second of the first submission.
Seconds first_second(const std::vector<Job>& jobs)
{
  return jobs.empty() ? 0 : std::floor(std::ranges::min_element(jobs, {}, &Job::submit)->submit);
}

} // namespace

Replay::Replay(Platform platform, Workload workload, const Options& options, std::string decider,
               std::shared_ptr<execution::ProgramSource> programs)
    : run_(std::move(platform), std::move(workload), options, std::move(programs)),
      diagnostics_(options.observers),
      clock_(run_.session, first_second(run_.workload.jobs)),
      jobs_(std::move(run_.workload.jobs), clock_, options.observers),
      attempts_(restart_options(options)),
      executor_(run_.platform, jobs_, attempts_, diagnostics_, run_.phases.get(), std::move(run_.power),
                options.overrun),
      manager_(run_.platform, run_.workload, *run_.site, run_.scaling, *run_.placement, jobs_, executor_, attempts_,
               diagnostics_, run_.procs_per_node, options),
      session_(std::move(decider), run_.platform, *run_.site, run_.scaling, jobs_, executor_, manager_, diagnostics_,
               options.reveal_runtimes),
      loop_(clock_),
      warm_up_(options.warm_up),
      cool_down_(options.cool_down),
      has_own_placement_(options.placement.spec != Options().placement.spec)
{
  if (options.predict_waits)
    forecaster_ = std::make_shared<schedule::WaitForecaster>();
  if (!options.elastic.jobs.empty())
    filler_.emplace(
        schedule::ElasticJobManager(run_.platform, options, run_.workload.unix_origin, jobs_.arrivals().next_time(),
                                    [&](Label app) { return run_.scaling.table(app); }),
        jobs_, manager_.allocator, attempts_, executor_.power());
  if (run_.phases && !run_.phases->background_jobs().empty())
    jobs_.add_listener(background_.emplace(run_.phases->background_jobs(), jobs_, manager_.admission,
                                           manager_.lifecycle, executor_, session_));
  jobs_.add_listener(*this);
  warn_of_inputs(options);

  // The order of the first rule of replay: ends, outages, power, submissions.
  loop_.add(executor_);
  if (background_)
    loop_.add(*background_);
  if (manager_.outages.can_close_nodes())
    loop_.add(manager_.outage_handler);
  if (filler_)
    loop_.add(*filler_);
  if (manager_.power_handler)
    loop_.add(*manager_.power_handler);
  if (manager_.advance_reservations->any())
    loop_.add(*manager_.advance_reservations);
  if (manager_.budgets)
    loop_.add(*manager_.budgets);
  if (manager_.preemption)
    loop_.add(*manager_.preemption);
  loop_.add(manager_.admission);
  loop_.add(session_);
}

void Replay::warn_of_inputs(const Options& options)
{
  for (const auto* warnings : {&std::as_const(run_.platform.warnings), &std::as_const(run_.workload.warnings),
                               &options.failures.events.warnings, &options.elastic.warnings, &options.site.warnings})
    diagnostics_.warn(*warnings);
  if (options.align != Alignment::none && options.carbon.steps.empty() && options.power_cap.series.steps.empty() &&
      !manager_.outages.are_shifted() && !manager_.advance_reservations->are_shifted())
    diagnostics_.warn(
        {"no-effect",
         "{setting} has no effect: there is no time series, and no events on another clock than the trace's",
         "--align"});
  for (JobIndex job = 0; job < jobs_.size(); ++job)
    manager_.admission.read_pin(job);
  if (const auto& arguments = run_.placement->arguments)
    diagnostics_.warn(arguments->warnings());
}

bool Replay::may_use_seed() const
{
  return run_.placement->may_use_seed() || run_.phases || manager_.outages.are_random();
}

bool Replay::is_measured(JobIndex job, const results::MeasuredSpan& span) const
{
  const JobResult& status = jobs_.status(job);
  return status.ran() && span.holds(status.submit) && !(background_ && background_->contains(job));
}

void Replay::on_state(JobIndex job, JobState state)
{
  jobs_.status(job).measured = is_measured(job, run_.measured);
  if (manager_.dependencies.any() && state >= JobState::running && state != JobState::interrupted)
    manager_.dependencies.settle(job, state, clock_.now());
}

bool Replay::advance()
{
  Reached reached = Reached::event;
  while (reached == Reached::event)
    reached = step(never);
  return reached == Reached::decision;
}

Reached Replay::step(Seconds limit)
{
  jobs_.forget_news();
  session_.end_decision();
  // While every job so far was rejected, the run begins anew with the next, so that those leave no trace in any figure.
  const bool is_under_way =
      jobs_.any_started() || !jobs_.queue().empty() || jobs_.any_aside() || session_.has_asked_to_be_woken();
  if (jobs_.all_ended() || (!is_under_way && jobs_.arrivals().next_time() > limit))
    return Reached::nothing;
  poll_interrupter();
  if (is_under_way) {
    const kernel::EventLoop::Stop stop = loop_.next_stop(limit);
    // A job that a model drives has no planned end, and is no stall.
    session_.check_for_stall(jobs_.running().empty() ? stop.event : stop.time, stop.timer < never);
    loop_.move_to(stop.time);
  } else {
    start_ = std::max(jobs_.arrivals().next_time(), clock_.now());
    loop_.begin_at(start_);
  }

  const bool needs_decision = loop_.apply_events();
  if (manager_.outage_handler.has_waited_in_vain())
    session_.check_for_stall(never, false);
  if (forecaster_)
    forecaster_->update(session_);
  return needs_decision ? Reached::decision : Reached::event;
}

Summary Replay::summarize()
{
  // Only now is it known which jobs ran, and so where a warm-up begins and a cool-down ends.
  Seconds last_submission = start_;
  for (JobIndex job = 0; job < jobs_.arrivals().trace().size(); ++job)
    if (const JobResult& status = jobs_.status(job); status.ran())
      last_submission = std::max(last_submission, status.submit);
  const auto measured = results::MeasuredSpan::between(start_, last_submission, warm_up_, cool_down_);

  results::Summarizer summarizer(platform::nodes_for_jobs(run_.platform), run_.workload, start_, measured);
  for (JobIndex job = 0; job < jobs_.size(); ++job) {
    JobResult& status = jobs_.status(job);
    status.measured = is_measured(job, measured);
    summarizer.add(jobs_[job], status, jobs_[job].runtime <= jobs_[job].walltime + executor_.added_time(job));
  }
  for (const Attempt& attempt : attempts_.all())
    summarizer.add(attempt);
  for (const Attempt& pause : manager_.outage_handler.pauses())
    summarizer.remove(pause);
  return summarizer.finish();
}

void Replay::warn_of_outcome(bool any_job_ran)
{
  const Site& site = session_.site();
  if (has_own_placement_ && !manager_.lifecycle.has_used_placement() && any_job_ran)
    diagnostics_.warn({"no-effect", "{setting:-}{placement} had no effect: {scheduler} chose all nodes itself",
                       "--placement", run_.placement->title, session_.decider()});
  if (session_.jobs_rejected() > 0)
    diagnostics_.warn({"jobs-rejected-by-scheduler",
                       "{scheduler} rejected {jobs:#job}{remark}; jobs.csv gives the reasons", session_.decider(),
                       session_.jobs_rejected(), any_job_ran ? "" : ", and no job ran"});
  manager::AdmissionTally& tally = manager_.admission.tally();
  tally.warn(diagnostics_, run_.platform.node_count(),
             manager_.power_handler ? manager_.power_handler->jobs_killed() : 0);
  tally.warn_of_site(diagnostics_, *run_.site);
  if (manager_.preemption)
    diagnostics_.warn(manager_.preemption->warnings());
  if (background_)
    background_->warn(diagnostics_);
  if (filler_ && (run_.site->any() || !run_.site->site().reservations.empty()))
    diagnostics_.warn(
        {"input-ignored",
         "{what:-}elastic jobs take any idle nodes: the site's partitions, limits and reservations do not bind them",
         "site"});
  diagnostics_.warn(run_.site->warnings());
  diagnostics_.warn(manager_.advance_reservations->warnings());
  if (manager_.allocator.shares_nodes() && !manager_.lifecycle.has_shared_node() && any_job_ran)
    diagnostics_.warn(
        {"no-effect",
         "{setting} has no effect: no job that ran asks for fewer cores or GPUs than its nodes have{remark}",
         site.share_nodes ? "the site's share_nodes" : "--share-nodes",
         site.partitions.empty() ? "" : ", outside exclusive partitions"});
}

Results Replay::finish()
{
  if (!jobs_.all_ended())
    throw Error("the simulation has jobs left: call advance() until it returns false");
  const Summary summary = summarize();
  warn_of_outcome(summary.makespan_s.has_value());

  Results results{run_.workload.name, jobs_.take_results(), {}, summary};
  results::add_recorded_waits(results, jobs_.arrivals().trace());
  if (session_.has_followed_record())
    results::summarize_lateness(results);
  results.lists_devices = manager_.allocator.shares_nodes() || run_.scaling.offers_choice();
  if (NodeNames names(run_.platform); names.are_from_slurm())
    results.node_names = names.all();
  if (filler_)
    filler_->finish(results);
  if (power::MachinePower* const power = executor_.power())
    power->finish(results);
  manager_.outages.finish(results);
  attempts_.finish(results, manager_.outages.are_possible(), manager_.dependencies.any());
  if (forecaster_)
    results::add_wait_forecasts(results, forecaster_->take());
  executor_.finish(results);
  if (run_.has_timeline && !results.rank_spans)
    results.rank_spans.emplace();
  diagnostics_.warn(results.diagnostics); // The models' own, which observers have not seen.
  results.diagnostics = diagnostics_.take();
  results.warnings.assign(results.diagnostics.begin(), results.diagnostics.end());
  return results;
}

} // namespace clustersim::run
