#include "schedule/conservative/conservative.hpp"

#include "schedule/built_in.hpp"

namespace clustersim::schedule {
namespace {

/// A job of no length needs its nodes too. It gives the second back at the instant at which it starts.
Seconds planned_duration(const QueuedJob& job)
{
  return job.estimate > 0 ? job.estimate : 1;
}

bool is_in_reservation(const SchedulerView& view, JobIndex job)
{
  const Label name = view.job(job).reservation;
  return !name.empty() && std::ranges::count(view.site().reservations, name, &AdvanceReservation::name) > 0;
}

} // namespace

Seconds Conservative::planned_start(JobIndex job) const
{
  return plan_ && plan_->bookings().contains(job) ? plan_->bookings().at(job).slot.start : never;
}

Seconds Conservative::first_start() const
{
  Seconds first = never;
  for (const auto& [job, booking] : plan_->bookings())
    first = std::min(first, booking.slot.start);
  return first;
}

void Conservative::decide(SchedulerView& view)
{
  if (!plan_)
    plan_.emplace(view, is_approximate_);
  bring_limited_back(view);
  set_limited_aside(view);
  do {
    limited_moved_ = false;
    plan_and_start(view);
    set_limited_aside(view);
  } while (limited_moved_);
  if (depth_ == SIZE_MAX && plan_->bookings().size() > 2000)
    view.warn(
        {"slow-run",
         "{setting} is planning for thousands of jobs, which is slow; conservative:depth=100 plans only the first",
         "conservative"});
  // A booking need not begin when a job ends. One that is overdue waits for an end, which is a call anyway.
  if (const Seconds first = first_start(); view.now() < first && first < never)
    view.wake_at(first);
}

void Conservative::plan_and_start(SchedulerView& view)
{
  follow_machine(view);
  if (overtaken_ || first_start() < view.now() || plan_->is_outdated(view)) {
    // When promises cannot be kept, because a job ran past its estimate, the jobs at least keep their sequence.
    std::vector<JobIndex> jobs = booked_jobs(view);
    std::ranges::stable_sort(jobs, {}, [&](JobIndex job) { return planned_start(job); });
    plan_->book_again(view, jobs);
  } else if (has_gap_) {
    compress(view);
  }
  do
    book_new_jobs(view);
  while (start_due_jobs(view));
  has_gap_ = overtaken_ = false;
}

/// If that breaks the promises, the waiting jobs are planned again, in the order of the queue.
void Conservative::follow_machine(const SchedulerView& view)
{
  if (plan_->follow(view, is_approximate_))
    blocked_.clear();
}

void Conservative::on_queued(const SchedulerView& view, const QueuedJob& job)
{
  const JobRequest& request = view.job(job.job);
  const JobClass& kind = queue().class_of(job.job);
  is_approximate_ |= view.status(job.job).share < 1;
  if (kind.mixes_kinds || is_in_reservation(view, job.job))
    unplanned_.push_back(job.job);
  if (unplanned_.contains(job.job) || (kind.limits != 0 && limited_.add(request, kind, job)))
    queue().hide(job.job);
}

void Conservative::on_dequeued(const QueuedJob& job)
{
  limited_.remove(job.job);
  unplanned_.erase(job.job);
  drop_promise(job.job);
}

void Conservative::drop_promise(JobIndex job)
{
  std::erase_if(blocked_, [&](const auto& entry) { return entry.second == job; });
  has_gap_ |= plan_ && plan_->drop(job);
}

void Conservative::on_started(const SchedulerView& view, const QueuedJob& job)
{
  if (!plan_)
    plan_.emplace(view, is_approximate_);
  plan_->add_running(view, job.job, planned_duration(job));
  overtaken_ = true; // Forgotten at the end of `decide` if the start was ours.
}

void Conservative::on_ended(const SchedulerView& view, JobIndex job)
{
  has_gap_ |= plan_->remove_running(job) > view.now();
  if (view.status(job).ran())
    return;
  plan_->drop_all(); // It was interrupted, and may go ahead of them.
  blocked_.clear();
}

void Conservative::set_limited_aside(const SchedulerView& view)
{
  limited_.set_aside(view, [&](const QueuedJob& job) {
    queue().hide(job.job);
    drop_promise(job.job);
    limited_moved_ = true;
  });
}

void Conservative::bring_limited_back(const SchedulerView& view)
{
  limited_.bring_back(view, [&](const QueuedJob& job) {
    queue().show(job.job);
    limited_moved_ = true;
  });
}

std::vector<JobIndex> Conservative::booked_jobs(const SchedulerView& view)
{
  std::vector<JobIndex> jobs;
  jobs.reserve(plan_->bookings().size());
  for (const auto& [job, booking] : plan_->bookings())
    jobs.push_back(job);
  queue().sort(view, jobs);
  return jobs;
}

void Conservative::compress(SchedulerView& view)
{
  for (const JobIndex job : booked_jobs(view))
    plan_->advance(view, job);
}

/// With a depth, each partition still has its first job planned.
void Conservative::book_new_jobs(SchedulerView& view)
{
  const auto& bookings = plan_->bookings();
  const std::size_t waiting = queue().count_shown();
  const std::size_t wanted = depth_ < waiting ? depth_ + 1 : waiting;
  if (bookings.size() < wanted)
    for (const QueuedJob& job : queue().first(view, wanted))
      if (bookings.size() < wanted && !bookings.contains(job.job))
        plan_->book(view, job.job, planned_duration(job));
  if (bookings.size() == waiting || !view.constraints().suitability)
    return;
  std::vector<std::size_t> planned;
  for (const auto& [job, booking] : bookings)
    if (const std::size_t number = queue().class_of(job).queue; std::ranges::count(planned, number) == 0)
      planned.push_back(number);
  while (const auto head = queue().head(view, planned)) {
    plan_->book(view, head->job, planned_duration(*head));
    planned.push_back(queue().class_of(head->job).queue);
  }
}

bool Conservative::try_to_start(SchedulerView& view, JobIndex job)
{
  const Plan::Booking& booking = plan_->bookings().at(job);
  if (!booking.partition.empty())
    view.try_partition(job, booking.partition);
  const bool fits = plan_->has_nodes() ? view.fits(job, booking.nodes) : view.fits(job);
  if (fits && plan_->has_nodes())
    start(view, job, booking.nodes);
  else if (fits)
    start(view, job);
  view.open_partitions();
  if (fits)
    bring_limited_back(view);
  return fits;
}

/// For a job that is due and does not fit. One that only waits for a job which has outrun its estimate is planned
/// again.
bool Conservative::lacks_only_unplanned(const SchedulerView& view, JobIndex job) const
{
  if (plan_->has_nodes())
    return view.constraints().power && view.free_nodes().contains(plan_->bookings().at(job).nodes);
  return view.free_nodes().size() >= view.status(job).nodes;
}

/// As EASY does. The head of their queue is served with them even if it is planned, so that they cannot starve it.
void Conservative::serve_unplanned(SchedulerView& view)
{
  std::vector<JobIndex> jobs(unplanned_.begin(), unplanned_.end());
  if (!std::ranges::all_of(jobs, [&](JobIndex job) { return is_in_reservation(view, job); })) {
    view.warn({"approximate-plan",
               "conservative promises no start to jobs whose cores may spread over nodes of several sizes; it "
               "backfills them as easy does"});
    for (const auto& [job, booking] : plan_->bookings())
      jobs.push_back(job);
  }
  queue().sort(view, jobs);
  std::vector<std::size_t> reserved;
  for (const JobIndex job : jobs) {
    const std::size_t number = queue().class_of(job).queue;
    const bool is_head = std::ranges::count(reserved, number) == 0;
    if ((is_head || unplanned_.contains(job)) && !try_start(view, job) && is_head && !view.is_at_limit(job)) {
      view.reserve(job);
      reserved.push_back(number);
    }
  }
}

/// Returns whether the plan has changed.
bool Conservative::start_due_jobs(SchedulerView& view)
{
  std::vector<JobIndex> due;
  for (const auto& [job, booking] : plan_->bookings())
    if (booking.slot.start <= view.now() || booking.slot.start == never)
      due.push_back(job);
  queue().sort(view, due);
  const std::size_t waiting = queue().size();
  const auto needs_down_nodes = [&](JobIndex job) { return planned_start(job) == never; };
  serve_unplanned(view);
  // The first job of a partition that the plan cannot help gets a reservation until it starts.
  std::vector<JobIndex> blocked;
  blocked.reserve(blocked_.size());
  for (const auto& [number, job] : blocked_)
    blocked.push_back(job);
  queue().sort(view, blocked);
  for (const JobIndex job : blocked)
    if (!try_to_start(view, job))
      view.reserve(job);
  for (const JobIndex job : due) {
    if (!queue().contains(job))
      continue;
    const std::size_t number = queue().class_of(job).queue;
    if (needs_down_nodes(job)) {
      if (!blocked_.contains(number) && view.reserve(job).until < never)
        blocked_[number] = job;
    } else if (!try_to_start(view, job) && !blocked_.contains(number)) {
      is_approximate_ |= lacks_only_unplanned(view, job);
      if (is_approximate_ && plan_->has_nodes()) {
        follow_machine(view);
        view.cancel_reservation();
        return true;
      }
      if (is_approximate_)
        view.reserve(blocked_[number] = job);
    }
  }
  std::erase_if(due, needs_down_nodes);
  bool any_put_off = false;
  if (!plan_->has_nodes() && plan_->has_outages())
    for (const auto& [number, job] : blocked_)
      any_put_off |= put_off(view, job, due);
  if (any_put_off)
    compress(view);
  view.cancel_reservation();
  return queue().size() < waiting || any_put_off;
}

/// There are enough nodes for the due jobs of the blocked one's partition, but not of those that outages leave alone
/// for long enough. Each moves to when it is expected to fit, so that it does not keep others from the nodes meanwhile.
bool Conservative::put_off(SchedulerView& view, JobIndex blocked, std::vector<JobIndex> due)
{
  std::erase_if(due, [&](JobIndex job) {
    return planned_start(job) > view.now() || queue().class_of(job).queue != queue().class_of(blocked).queue;
  });
  const Seconds first_fits = view.reserve(blocked).until;
  const auto meets_outage = [&](JobIndex job) {
    return !view.down_nodes().empty() ||
           !view.closed_nodes(job, view.now(), instant_after(first_fits, view.estimate(job))).empty();
  };
  if (!meets_outage(blocked) && std::ranges::none_of(due, meets_outage))
    return false;
  bool any = false;
  for (const JobIndex job : due) {
    const Seconds fits = view.reserve(job).until;
    if (const Seconds until = fits > view.now() ? fits : first_fits; view.now() < until && until < never) {
      plan_->put_off(view, job, until);
      any = true;
    }
  }
  return any;
}

void add_conservative(Catalog<Scheduler>& catalog)
{
  catalog.add<Conservative>(
      {"conservative", "Backfills jobs that delay no other; the order overrides no planned start",
       QueueScheduler::parameters(
           "walltime", {{"depth", "none", "How many jobs besides the first are planned and may backfill"}})});
}

} // namespace clustersim::schedule
