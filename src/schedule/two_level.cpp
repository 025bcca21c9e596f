#include "schedule/two_level.hpp"

#include <clustersim/error.hpp>

namespace clustersim::schedule {
namespace {

constexpr Seconds one_hour = 3600;

/// Unlike `SchedulerView::estimate`, this never falls back on the true runtime.
Seconds walltime_seen(const JobResult& job)
{
  return std::min(job.walltime, longest_seen);
}

template <class... Values>
auto floats(Values... values)
{
  return std::array{static_cast<float>(values)...};
}

} // namespace

FeatureScale::FeatureScale(int machine_nodes)
{
  std::ranges::transform(choice_features, factors_.begin(), [&](const ChoiceFeature& feature) {
    return 1 / std::log1p(feature.top_on(machine_nodes) / feature.knee());
  });
}

double FeatureScale::operator()(std::size_t feature, double value) const
{
  return value > 0 ? std::min(std::log(1 + value / choice_features[feature].knee()) * factors_[feature], 1.0) : 0;
}

TwoLevelProcess::TwoLevelProcess(Seconds max_wait)
    : max_wait_(max_wait), estimator_(make_estimator({{"dras", "", {estimate_parameter("last2")}}, "dras", 1}))
{
}

bool TwoLevelProcess::begin(SchedulerView& view)
{
  if (events_read_ > view.event_count())
    throw Error("a built-in scheduler serves one run; make a new one for the next");
  reserved_.reset();
  return settle(view);
}

bool TwoLevelProcess::pick(SchedulerView& view, std::size_t slot)
{
  apply(view, candidates_.at(slot));
  return settle(view);
}

/// Any event ends a job's stay in the queue, and it may come back later.
void TwoLevelProcess::catch_up(const SchedulerView& view)
{
  for (const std::size_t count = view.event_count(); events_read_ < count; ++events_read_) {
    const auto [job, state, keeps_place] = view.event(events_read_);
    const JobResult& status = view.status(job);
    if (waiting_.contains(job)) {
      const QueuedJob& place = waiting_.erase(job).place;
      by_arrival_.erase(place);
      arrival_of_.resize(std::max<std::size_t>(arrival_of_.size(), std::size_t{job} + 1));
      arrival_of_[job] = place.arrival;
    }
    if (state == JobState::waiting) {
      const QueuedJob place{.estimate = view.estimate(job),
                            .arrival = keeps_place ? arrival_of_[job] : arrivals_++,
                            .job = job,
                            .nodes = status.size()};
      const Seconds usual = status.walltime == never ? never : estimator_->estimate(view, job);
      waiting_.insert(job, {place, std::min(usual, longest_seen)});
      by_arrival_.insert(place);
    } else if (state == JobState::completed || state == JobState::walltime_reached) {
      estimator_->learn(status);
    }
  }
}

bool TwoLevelProcess::settle(SchedulerView& view)
{
  while (true) {
    catch_up(view);
    candidates_.clear();
    if (reserved_)
      list_backfills(view);
    else
      list_front(view);
    if (candidates_.empty()) {
      view.cancel_reservation();
      return false;
    }
    const auto forced = forced_pick(view);
    if (!forced) {
      warn_of_priorities(view);
      return true;
    }
    apply(view, *forced);
  }
}

/// This goes by the values and not by the format, because sacct's also arrive in tables and converted traces.
void TwoLevelProcess::warn_of_priorities(SchedulerView& view)
{
  const auto differs = [&](JobIndex job) { return view.job(job).priority != view.job(candidates_.front()).priority; };
  if (has_warned_ || std::ranges::none_of(candidates_, differs))
    return;
  has_warned_ = true;
  view.warn({"input-doubtful",
             "the policy sees the trace's {what}. Those from sacct include what a job gained by waiting, which is "
             "hindsight; leave Priority out of such a trace",
             "priorities"});
}

void TwoLevelProcess::apply(SchedulerView& view, JobIndex job)
{
  if (view.fits(job))
    return view.start(job);
  reserved_ = job;
  if (view.site().partitions.size() > 1 || !view.site().reservations.empty())
    serve_other_partitions(view);
}

/// The policy has chosen for one partition. The others start their oldest jobs, and reserve for the first that is left.
void TwoLevelProcess::serve_other_partitions(SchedulerView& view)
{
  view.reserve(*reserved_);
  const std::size_t own = view.classify(*reserved_).queue;
  queues_.serve_heads(
      view, [&](PartitionQueues::Waiting head) { return head.queue != own && start_or_reserve(view, head.job); });
}

void TwoLevelProcess::list_front(const SchedulerView& view)
{
  const auto fits = [&](const QueuedJob& job) { return view.fits(job.job); };
  if (view.queue().empty() ||
      !(view.fits(view.queue().front()) || by_arrival_.find({view.now(), never, view.room(), view.room()}, fits)))
    return;
  for (auto job = view.queue().begin(); job != view.queue().end() && candidates_.size() < window; ++job)
    if (!view.is_at_limit(*job))
      candidates_.push_back(*job);
}

void TwoLevelProcess::list_backfills(SchedulerView& view)
{
  leeway_ = view.reserve(*reserved_);
  by_arrival_.find({view.now(), leeway_.until, leeway_.nodes, leeway_.extra_nodes}, [&](const QueuedJob& job) {
    if (job.job != *reserved_ && view.fits(job.job))
      candidates_.push_back(job.job);
    return candidates_.size() == window;
  });
}

std::optional<JobIndex> TwoLevelProcess::forced_pick(const SchedulerView& view) const
{
  if (candidates_.size() == 1)
    return candidates_.front();
  if (max_wait_ == never)
    return std::nullopt;
  const auto submit = [&](JobIndex job) { return view.job(job).submit; };
  const JobIndex oldest = *std::ranges::min_element(candidates_, {}, submit);
  return view.now() >= instant_after(submit(oldest), max_wait_) ? std::optional(oldest) : std::nullopt;
}

const Observation& TwoLevelProcess::observe(const SchedulerView& view)
{
  const Seconds now = view.now();
  const double free = view.free_nodes().size();
  double in_1h = free;
  double in_6h = free;
  for (const JobIndex job : view.running()) {
    const JobResult& status = view.status(job);
    const Seconds left = status.start + status.walltime - now;
    in_1h += left <= one_hour ? status.size() : 0;
    in_6h += left <= 6 * one_hour ? status.size() : 0;
  }
  observation_.level = reserved_ ? 2 : 1;
  if (observation_.machine_nodes == 0)
    observation_.machine_nodes = view.platform().node_count();
  observation_.machine =
      floats(free, in_1h, in_6h, view.queue().size(), reserved_ ? std::min(leeway_.until - now, longest_seen) : 0,
             reserved_ ? leeway_.extra_nodes : 0);
  observation_.jobs.clear();
  for (const JobIndex job : candidates_) {
    const JobRequest& request = view.job(job);
    const JobResult& status = view.status(job);
    observation_.jobs.push_back(floats(status.size(), walltime_seen(status), now - request.submit,
                                       std::clamp(request.priority, -0x1p32, 0x1p32), waiting_[job].usual_runtime,
                                       reserved_ || view.fits(job)));
  }
  return observation_;
}

} // namespace clustersim::schedule
