#include "base/values.hpp"
#include "schedule/built_in.hpp"
#include "schedule/slurm/passes.hpp"
#include "schedule/slurm/ticks.hpp"

#include <unordered_set>
#include <utility>

namespace clustersim::schedule {
namespace slurm {
namespace {

/// Decides when each kind of pass is due. Slurm repeats them for ever; here they follow only what could change their
/// outcome.
class Slurm : public Scheduler {
public:
  explicit Slurm(const Arguments& arguments)
  {
    for (const Parameter& parameter : site::slurm_parameters())
      if (arguments.given(parameter.name))
        given_.emplace(parameter.name, arguments.text(parameter.name));
    read_settings({});
  }

  void schedule(SchedulerView& view) override
  {
    if (!queue_)
      begin(view);
    if (queue_->events_read() > view.event_count() || (view.now() < last_call_))
      throw Error("a built-in scheduler serves one run; make a new one for the next");
    const Seconds now = last_call_ = view.now();
    const bool is_urgent = note_changes(view);
    if (queue_->next_release() <= now)
      plan_passes(now);
    queue_->catch_up(view);

    const bool is_full = due_.full <= now;
    const bool is_delayed = is_full || due_.delayed <= now;
    if (is_full) {
      due_.full = never;
      last_full_pass_ = now;
    }
    if (is_delayed) {
      due_.delayed = never;
      last_delayed_pass_ = now;
    }
    if (is_delayed || is_urgent) {
      if (run(view, [&] { main_pass(view, settings_, *queue_, is_full); }))
        plan_passes(now);
    }
    if (due_.backfill <= now) {
      due_.backfill = never;
      last_backfill_ = now;
      if (run(view, [&] { backfill_pass(view, settings_, *queue_, *forecasts_, *best_fit_); }))
        plan_passes(now);
    }
    // This instant's turn of the main pass is over, also if there was nothing for it to do then.
    if (due_.full <= now)
      due_.full = next_tick(now, settings_.sched_interval);
    plan_next_call(view);
  }

private:
  struct Due {
    Seconds delayed = never; ///< A main pass that waits for batch_sched_delay.
    Seconds full = never;
    Seconds backfill = never;
    Seconds reordering = never;
  };

  void read_settings(const std::map<std::string, std::string>& of_site)
  {
    settings_ = {};
    in_context("slurm", [&] {
      for (const auto* values : {&of_site, &std::as_const(given_)})
        for (const auto& [name, value] : *values)
          settings_.set(name, value);
      if (!settings_.backfills)
        settings_.bf_interval = never;
      if (settings_.sched_interval == never && settings_.bf_interval == never)
        throw InputError("sched_interval=-1 without backfilling would start no job");
    });
  }

  void begin(SchedulerView& view)
  {
    read_settings(view.site().slurm);
    warn_of_idle_settings(view);
    // Basic priorities count down from 0xffff0000 (job_mgr.c), so they are above any threshold in use.
    if (!settings_.is_multifactor)
      for (double* idle : {&settings_.age_weight, &settings_.size_weight, &settings_.share_weight,
                           &settings_.partition_weight, &settings_.qos_weight, &settings_.bf_min_priority})
        *idle = 0;
    if (settings_.bf_max_of_association > 0) // As in `_load_config` of backfill.c.
      settings_.bf_max_of_user = 0;
    preemption_.emplace(view.site());
    queue_.emplace(view, settings_, *preemption_);
    forecasts_.emplace(view, settings_, *preemption_);
    for (const Account& account : view.site().accounts)
      accounts_.insert(account.name);
    free_nodes_ = view.free_nodes().size();
    windows_ = view.maintenance().size();
  }

  void warn_of_idle_settings(SchedulerView& view) const
  {
    const site::SlurmSettings& set = settings_;
    const auto warn = [&](const std::string& name, const char* reason) {
      view.warn({"no-effect", "slurm: {setting} has no effect: {reason}", name, reason});
    };
    if (!set.is_multifactor) {
      if (set.age_weight + set.size_weight + set.share_weight + set.partition_weight + set.qos_weight > 0)
        warn("a weight", "PriorityType is priority/basic");
      if (set.bf_min_priority > 0)
        warn("bf_min_prio_reserve", "PriorityType is priority/basic");
    } else {
      if (set.partition_weight > 0 && view.site().partitions.size() < 2)
        warn("PriorityWeightPartition", "it needs a site with several partitions");
      if (set.qos_weight > 0 && view.site().qos.empty())
        warn("PriorityWeightQOS", "it needs a site that gives a QOS a priority");
    }
    const auto needs = [&](const std::string& name, double weight, const char* reason) {
      if (given_.contains(name) && (weight == 0 || !set.is_multifactor))
        warn(name, reason);
    };
    needs("PriorityMaxAge", set.age_weight, "it needs PriorityWeightAge");
    needs("PriorityFavorSmall", set.size_weight, "it needs PriorityWeightJobSize");
    needs("PriorityDecayHalfLife", set.share_weight, "it needs PriorityWeightFairshare");
    needs("FairShareDampeningFactor", set.classic_shares ? set.share_weight : 0,
          "it needs PriorityWeightFairshare and PriorityFlags=NO_FAIR_TREE");
    needs("PriorityCalcPeriod", set.age_weight + set.share_weight,
          "it needs PriorityWeightAge or PriorityWeightFairshare");
    const double flagged = (set.classic_shares ? set.share_weight : 0) + (set.size_by_time ? set.size_weight : 0) +
                           (set.raw_partition ? set.partition_weight : 0) + (set.raw_qos ? set.qos_weight : 0);
    if (set.classic_shares || set.size_by_time || set.raw_partition || set.raw_qos)
      needs("PriorityFlags", flagged, "it needs the weight of the factor that it changes");
    for (const char* name :
         {"default_queue_depth", "partition_job_depth", "sched_max_job_start", "batch_sched_delay", "Epilog"})
      if (given_.contains(name) && set.sched_interval == never)
        warn(name, "there is no main pass");
    if (set.bf_max_of_user > 0 && set.bf_max_of_association > 0)
      warn("bf_max_job_user", "bf_max_job_assoc takes its place");
    if (given_.contains("defer") && !set.has_epilog)
      warn("defer", "it needs an Epilog");
    for (const auto& [name, value] : given_)
      if (set.bf_interval == never && name.starts_with("bf_") && !name.starts_with("bf_min") && value != "-1")
        warn(name, "there is no backfilling");
  }

  /// A name that is misspelt, or is no longer in the accounting database, would change priorities unnoticed.
  void warn_of_strangers(SchedulerView& view, const JobRequest& job) const
  {
    if (settings_.share_weight > 0 && job.user.empty() && job.account.empty())
      view.warn({"no-effect", "slurm: {setting} cannot tell apart the jobs that have neither user nor account",
                 "PriorityWeightFairshare"});
    if (settings_.share_weight > 0 && !job.account.empty() && !accounts_.empty() && !accounts_.contains(job.account))
      view.warn({"value-assumed",
                 "slurm: some jobs name an {what} that the site does not list; each gets one share, at the top",
                 "account"});
    if (const auto& known = view.site().qos; settings_.qos_weight > 0 && !known.empty() && !known.contains(job.qos))
      view.warn({"value-assumed", "slurm: some jobs have no QOS to which the site gives a {what}, so theirs is 0",
                 "priority"});
  }

  /// True if a main pass is due at once.
  bool note_changes(SchedulerView& view)
  {
    const Seconds now = view.now();
    bool any_submission = false;
    bool any_room = false;
    for (std::size_t number = queue_->events_read(); number < view.event_count(); ++number) {
      const JobEvent event = view.event(number);
      if (event.state == JobState::rejected && !queue_->has_had(event.job))
        continue;
      (event.state == JobState::waiting ? any_submission : any_room) = true;
      if (event.state == JobState::waiting)
        warn_of_strangers(view, view.job(event.job));
    }
    // A call that nobody asked for follows a change of the outages or of the power cap.
    any_room |= view.free_nodes().size() != free_nodes_ || view.maintenance().size() != windows_ ||
                (!any_submission && !calls_.contains(now));
    calls_.erase(calls_.begin(), calls_.upper_bound(now));
    if (any_submission || any_room)
      last_change_ = now;
    else if (due_.reordering > now)
      return false;
    due_.reordering = never;
    plan_passes(now);
    if (settings_.sched_interval == never)
      return false;
    // Only a node's report that its epilog is over makes Slurm schedule at once.
    const bool is_prompt = settings_.has_epilog && !settings_.defers;
    if (any_submission || (any_room && !is_prompt)) {
      // The controller looks for such work once a second (`_slurmctld_background`). A job that began at one look and
      // lasted whole seconds has ended just after another.
      const Seconds look = (any_submission ? tick_from : next_tick)(now, 1);
      due_.delayed = std::min(due_.delayed, std::max(look, last_delayed_pass_ + settings_.batch_delay));
    }
    return any_room && is_prompt;
  }

  /// One of each at a tick, although jobs of no length bring several calls.
  void plan_passes(Seconds now)
  {
    const auto next = [&](Seconds last, Seconds interval) {
      return (last == now ? next_tick : tick_from)(now, interval);
    };
    due_.full = next(last_full_pass_, settings_.sched_interval);
    due_.backfill = next(last_backfill_, settings_.bf_interval);
  }

  /// True if it started a job.
  bool run(SchedulerView& view, const std::function<void()>& pass)
  {
    if (!queue_->has_job_within(view.room()))
      return false;
    const std::size_t before = view.event_count();
    pass();
    view.cancel_reservation();
    view.open_partitions();
    queue_->catch_up(view);
    return view.event_count() > before;
  }

  void plan_next_call(SchedulerView& view)
  {
    const Seconds now = view.now();
    free_nodes_ = view.free_nodes().size();
    windows_ = view.maintenance().size();
    if (!queue_->has_job_within(view.room()))
      due_ = {};
    // Looking less often once nothing has happened for days keeps the cost from following the simulated time.
    else if (due_.reordering == never && settings_.age_weight + settings_.share_weight > 0)
      due_.reordering = next_tick(now + (now - last_change_) / 1000, settings_.calc_period);
    const Seconds next = std::min({due_.delayed, due_.full, due_.backfill, due_.reordering, queue_->next_release()});
    if (next < never && calls_.insert(next).second)
      view.wake_at(next);
  }

  std::map<std::string, std::string> given_;
  site::SlurmSettings settings_;
  std::optional<site::PreemptionRules> preemption_;
  std::optional<RankedQueue> queue_;
  std::optional<Forecasts> forecasts_;
  std::unordered_set<Label> accounts_; ///< That the site lists.
  /// The rule by which select/cons_tres chooses nodes, whatever the run's own placement is.
  std::shared_ptr<Placement> best_fit_ = Registry().placements.make("contiguous");
  Due due_;
  std::set<Seconds> calls_; ///< That it has asked for.
  Seconds last_call_ = -never;
  Seconds last_change_ = 0;
  Seconds last_delayed_pass_ = -never; ///< Full passes count as such.
  Seconds last_full_pass_ = -never;
  Seconds last_backfill_ = -never;
  int free_nodes_ = 0;      ///< After the last call,
  std::size_t windows_ = 0; ///< and those of maintenance.
};

} // namespace
} // namespace slurm

void add_slurm(Catalog<Scheduler>& catalog)
{
  catalog.add<slurm::Slurm>(
      {"slurm", "Slurm's multifactor priority, main pass and periodic backfill", site::slurm_parameters()});
}

} // namespace clustersim::schedule
