#include "schedule/queue_scheduler.hpp"

#include <clustersim/error.hpp>

namespace clustersim::schedule {

QueueScheduler::QueueScheduler(const Arguments& arguments, std::unique_ptr<QueueOrder> own_order)
    : BuiltInScheduler(arguments),
      order_(own_order ? std::move(own_order) : make_queue_order(arguments)),
      estimator_(make_estimator(arguments)),
      queue_(*order_, arguments.seconds("max_wait")),
      plans_by_walltime_(arguments.text("estimate") == "walltime")
{
  const std::string& order = arguments.text("order");
  if (order != "fairshare")
    arguments.warn_if_given("half_life", "it needs order=fairshare");
  if (order == "arrival")
    arguments.warn_if_given("max_wait", "in the order of arrival the oldest job is first anyway");
}

std::vector<Parameter> QueueScheduler::parameters(const std::string& default_estimate, std::vector<Parameter> own)
{
  std::vector<Parameter> all = queue_order_parameters();
  all.push_back({"max_wait", "none", "Jobs that have waited this long go first, oldest first"});
  all.push_back(estimate_parameter(default_estimate));
  std::ranges::move(own, std::back_inserter(all));
  return all;
}

void QueueScheduler::schedule(SchedulerView& view)
{
  catch_up(view);
  if (events_read_ != view.event_count() || queue_.size() + held_.size() != view.queue().size())
    throw Error("a built-in scheduler serves one run; make a new one for the next");
  queue_.promote_starved(view);
  decide(view);
}

void QueueScheduler::admit(const SchedulerView& view, JobIndex job)
{
  if (!held_.contains(job))
    return;
  held_.erase(job);
  on_queued(view, queue_.add(view, job, estimator_->estimate(view, job)));
}

void QueueScheduler::start(SchedulerView& view, JobIndex job)
{
  view.start(job);
  catch_up(view);
}

void QueueScheduler::start(SchedulerView& view, JobIndex job, NodeSet nodes)
{
  view.start(job, std::move(nodes));
  catch_up(view);
}

bool QueueScheduler::try_start(SchedulerView& view, JobIndex job)
{
  const bool fits = view.fits(job);
  if (fits)
    start(view, job);
  return fits;
}

bool QueueScheduler::start_within(SchedulerView& view, JobIndex job, const NodeSet& nodes)
{
  const bool starts = view.start_within(job, nodes);
  catch_up(view);
  return starts;
}

void QueueScheduler::serve_heads(SchedulerView& view, const std::function<bool(JobIndex)>& serve)
{
  heads_.clear();
  blocked_.clear();
  while (const auto head = queue_.head(view, blocked_))
    if (!serve(head->job)) {
      heads_.push_back(*head);
      blocked_.push_back(queue_.class_of(head->job).queue);
    }
}

void QueueScheduler::enqueue(SchedulerView& view, JobEvent event)
{
  const JobIndex job = event.job;
  const Seconds estimate = estimator_->estimate(view, job);
  if (!plans_by_walltime_ && view.status(job).state <= JobState::running)
    view.expect(job, estimate);
  const auto arrival = started_.contains(job) ? std::optional(started_.erase(job).arrival) : std::nullopt;
  if (!arrival && holds_ && holds_(view, job, estimate))
    held_.push_back(job);
  else
    on_queued(view, queue_.add(view, job, estimate, event.keeps_place ? arrival : std::nullopt));
}

/// A job's status is that of now. If it was interrupted since an event, the times of that attempt are gone.
void QueueScheduler::catch_up(SchedulerView& view)
{
  for (const std::size_t count = view.event_count(); events_read_ < count; ++events_read_) {
    const JobEvent event = view.event(events_read_);
    const JobIndex job = event.job;
    admit(view, job); // If it was held, someone else has started or rejected it.
    if (event.state == JobState::waiting) {
      enqueue(view, event);
    } else if (event.state == JobState::running) {
      const QueuedJob started = queue_.remove(job);
      const JobResult& status = view.status(job);
      started_.insert(job, {started.arrival, status.size()});
      order_->account(view.job(job), status.start < never ? status.start : view.now(), status.size());
      on_dequeued(started);
      on_started(view, started);
    } else if (event.state == JobState::rejected) {
      if (queue_.contains(job))
        on_dequeued(queue_.remove(job));
    } else if (event.state == JobState::interrupted) {
      order_->account(view.job(job), view.now(), -started_[job].size);
      on_ended(view, job);
    } else {
      const JobResult& ended = view.status(job);
      order_->account(view.job(job), ended.finish, -started_.erase(job).size);
      estimator_->learn(ended);
      on_ended(view, job);
    }
  }
}

} // namespace clustersim::schedule
