#include "schedule/built_in.hpp"
#include "schedule/built_in_scheduler.hpp"
#include "schedule/pair_ranker.hpp"
#include "schedule/queue_scheduler.hpp"

namespace clustersim::schedule {
namespace {

/// A job is backfilled on its guessed length only if this many times that length fits.
constexpr double gamble_margin = 2;
/// A head that is guessed to be shorter is never put at risk, since every delay multiplies its slowdown.
constexpr Seconds short_job = 600;

/// Guesses each job's length when it joins the queue, and orders the queue by that.
class ShortestGuessFirst : public QueueOrder {
public:
  explicit ShortestGuessFirst(const Arguments& arguments)
  {
    if (const std::string& score = arguments.text("score"); score == "learned")
      ranker_.emplace(arguments.random());
    else
      heuristic_ = make_estimator(Arguments({"rank", "", {estimate_parameter(score)}}, "rank", 0));
  }

  /// Must come before the queue hears of the same events.
  void catch_up(const SchedulerView& view)
  {
    for (; events_read_ < view.event_count(); ++events_read_) {
      const auto [job, state, keeps_place] = view.event(events_read_);
      if (guesses_.contains(job))
        hopefuls_.erase(guesses_[job].hopeful);
      if (state == JobState::running)
        continue;
      if (guesses_.contains(job)) {
        const Guess& guess = guesses_.erase(job);
        if (ran_its_course(state))
          learn(guess, view.status(job));
      }
      if (state == JobState::waiting)
        add(view, job);
    }
  }

  Lane admit(const JobRequest& /*request*/, QueuedJob& job) override
  {
    job.key = guesses_.contains(job.job) ? guesses_[job.job].hopeful.key : job.estimate;
    return {};
  }

  /// The waiting jobs that are guessed to end well before their walltimes, with those lengths as estimates.
  JobTree& hopefuls() { return hopefuls_; }
  Seconds hoped_length(JobIndex job) const { return guesses_[job].hopeful.estimate; }

private:
  struct Guess {
    RunRequest request;
    PairRanker::Features features = {};
    QueuedJob hopeful = {}; ///< Its key is the guessed length.
  };

  void add(const SchedulerView& view, JobIndex job)
  {
    Guess& guess = guesses_.insert(job, {RunRequest::of(view, job)});
    const RunRequest& request = guess.request;
    Seconds length = request.estimate;
    if (heuristic_) {
      length = heuristic_->estimate(view, job);
    } else if (request.has_walltime) {
      guess.features = PairRanker::features(request, history_, view.now());
      length = std::min(length, ranker_->length(guess.features));
    }
    guess.hopeful = {length, gamble_margin * length, arrivals_++, job, request.size};
    if (guess.hopeful.estimate < request.estimate)
      hopefuls_.insert(guess.hopeful);
  }

  void learn(const Guess& guess, const JobResult& ended)
  {
    if (heuristic_) {
      heuristic_->learn(ended);
    } else if (guess.request.has_walltime) {
      ranker_->learn(guess.features, ended.execution);
      history_.add(guess.request, ended);
    }
  }

  std::optional<PairRanker> ranker_;
  std::unique_ptr<Estimator> heuristic_; ///< In its place.
  RunHistory history_;
  JobMap<Guess> guesses_; ///< Of the waiting and the running.
  JobTree hopefuls_;
  std::uint32_t arrivals_ = 0;
  std::size_t events_read_ = 0;
};

/// EASY in the order of guessed lengths, followed by a round of backfilling that trusts them.
class Ranking : public BuiltInScheduler {
public:
  explicit Ranking(const Arguments& arguments)
      : BuiltInScheduler(arguments), gamble_for_(std::min(arguments.seconds("gamble"), arguments.seconds("max_wait")))
  {
    if (arguments.text("score") == "walltime")
      arguments.warn_if_given("gamble", "with score=walltime no job is guessed to end early");
    auto order = std::make_unique<ShortestGuessFirst>(arguments);
    order_ = order.get();
    const std::string spec = "rank:order=sjf,max_wait=" + arguments.text("max_wait");
    easy_ = make_easy(Arguments({"rank", "", easy_parameters()}, spec, 0), std::move(order));
  }

  void schedule(SchedulerView& view) override
  {
    order_->catch_up(view);
    easy_->schedule(view);
    order_->catch_up(view);
    if (view.queue().size() < 2 || order_->hopefuls().empty())
      return;
    const auto can_wait = [&](const QueuedJob& head) {
      return view.queue().contains(head.job) && head.key >= short_job &&
             view.now() < instant_after(view.job(head.job).submit, gamble_for_);
    };
    if (!easy_->heads().empty() && std::ranges::all_of(easy_->heads(), can_wait))
      gamble(view, easy_->heads());
  }

private:
  void gamble(SchedulerView& view, std::span<const QueuedJob> heads)
  {
    const auto fits_if_short = [&](const QueuedJob& hopeful) {
      const JobIndex job = hopeful.job;
      view.expect(job, order_->hoped_length(job));
      const bool fits = view.fits(job);
      if (!fits)
        view.expect(job, view.estimate(job));
      return fits;
    };
    const auto next = [&] {
      const Leeway leeway = view.reserve(heads.front().job);
      for (const QueuedJob& head : heads.subspan(1))
        if (view.queue().contains(head.job))
          view.reserve(head.job);
      return order_->hopefuls().find({view.now(), leeway.until, leeway.nodes, leeway.extra_nodes}, fits_if_short);
    };
    std::vector<JobIndex> started;
    for (const QueuedJob* job = nullptr; view.queue().contains(heads.front().job) && (job = next()) != nullptr;) {
      view.start(started.emplace_back(job->job));
      order_->catch_up(view);
    }
    view.cancel_reservation();
    // Once they run, they are planned with like any other.
    for (const JobIndex job : started)
      view.expect(job, view.estimate(job));
  }

  Seconds gamble_for_;
  ShortestGuessFirst* order_; ///< Owned by `easy_`.
  std::unique_ptr<QueueScheduler> easy_;
};

} // namespace

void add_rank(Catalog<Scheduler>& catalog)
{
  const Parameter score{"score", "learned", "What guesses a job's length", {"learned", "walltime", "last2"}};
  const Parameter guard{"max_wait", "2d", "Jobs that have waited this long go first, oldest first"};
  const Parameter gamble{"gamble", "12h", "Until the head has waited this long, jobs are backfilled on guesses"};
  catalog.add<Ranking>({"rank", "EASY, shortest first by a score learned from ended jobs", {score, guard, gamble}});
}

} // namespace clustersim::schedule
