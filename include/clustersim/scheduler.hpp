#pragma once

#include <clustersim/application.hpp>
#include <clustersim/job_list.hpp>
#include <clustersim/platform.hpp>
#include <clustersim/results.hpp>
#include <clustersim/site.hpp>
#include <clustersim/workload.hpp>

#include <span>
#include <string_view>

namespace clustersim {

/// A job has just entered `state`.
struct JobEvent {
  JobIndex job;
  JobState state;
  bool keeps_place = false; ///< It waits again, where it stood in the queue before.
};

/// What a pre-empted job has left of its work.
enum class Keep {
  checkpoint, ///< Up to its last completed checkpoint, which is nothing if it writes none.
  progress,   ///< All of it.
};

/// What decides whether a job fits in this run, besides the number of free nodes.
struct Constraints {
  bool suitability = false; ///< Nodes differ in what they have, or jobs are pinned or kept to partitions.
  bool sharing = false;
  bool limits = false;     ///< The site's limits can hold jobs back although there is room.
  bool gpu_choice = false; ///< The size of a waiting job can change.
  bool outages = false;    ///< Nodes can fail, be drained, or be kept for maintenance or reservations.
  bool power = false;      ///< A power cap can hold jobs back.

  bool any() const { return suitability || sharing || limits || gpu_choice || outages || power; }
};

/// What a reservation leaves for other jobs. The sizes are upper bounds on `JobResult::size`, to shorten a search.
struct Leeway {
  Seconds until;      ///< When the reserved job is expected to fit; `never` if no end of a job is enough.
  double nodes;       ///< No larger job fits now,
  double extra_nodes; ///< and no larger one that would end after `until`.
};

/// What a waiting job has in common with others, so that a scheduler need not try each job of a long queue.
struct JobClass {
  /// Jobs that wait for the same partition's nodes, or for the same advance reservation, have the same queue.
  std::size_t queue = 0;
  /// Jobs of one shape differ only in their owner, their length and their `amount`, of which more never fits better.
  std::size_t shape = 0;
  double amount = 0;      ///< Its nodes if `counts_nodes`, and else its memory.
  std::size_t limits = 0; ///< If one is at a limit, so is each of this number and at least its size. 0 for no limits.
  bool counts_nodes = true;
  bool is_flexible = false; ///< It may spread its cores unevenly, or over more nodes, to fit where others would not.
  bool mixes_kinds = false; ///< And so it may use nodes that are too small for an even spread.
};

/// What follows from a job's not fitting: nor does one of its shape, with at least its amount and this estimate.
struct Misfit {
  Seconds estimate = never;
  bool is_by_limits = false; ///< That holds only for jobs with its `JobClass::limits`.
};

/// The machine and its jobs at one instant, and the decisions that can be taken then. Each decision is checked and
/// takes effect at once, so `fits` always accounts for the jobs started so far. A wrong one throws PolicyError.
class SchedulerView {
public:
  /// On the trace's own clock.
  virtual Seconds now() const = 0;
  virtual const Platform& platform() const = 0;
  /// Empty without `Options::site`.
  virtual const Site& site() const = 0;
  /// Those that are in service, and that no job holds any part of.
  virtual const NodeSet& free_nodes() const = 0;
  /// Failed or drained. Only `reserve` knows until when, for a job that cannot do without them.
  virtual const NodeSet& down_nodes() const = 0;
  /// The windows that have been announced and are not over, by their beginning.
  virtual std::span<const Outage> maintenance() const = 0;
  /// The same for the site's advance reservations. One that recurs shows its next 32 times.
  virtual std::span<const Outage> reserved_periods() const = 0;
  /// The nodes that maintenance and advance reservations keep from a waiting job, if it runs for that time.
  virtual NodeSet closed_nodes(JobIndex job, Seconds from, Seconds until) const = 0;
  /// The first later time at which they may close fewer nodes to a job that starts then, or `never`.
  virtual Seconds next_opening(Seconds after) const = 0;
  /// No job of a larger `JobResult::size` fits now.
  virtual double room() const = 0;
  virtual Constraints constraints() const = 0;

  /// The waiting jobs in order of arrival. Jobs may be started or rejected while looping over it.
  virtual const JobList& queue() const = 0;
  /// In order of starting.
  virtual const JobList& running() const = 0;
  /// The jobs that joined the queue, and those that ended, since the last decision. A job that an outage
  /// interrupted is in both.
  virtual std::span<const JobIndex> submitted() const = 0;
  virtual std::span<const JobIndex> ended() const = 0;
  /// Everything that has happened since the run began, this decision's starts included. A scheduler that remembers
  /// how far it has read stays right when it is not called at every decision, or is not the only one deciding.
  virtual std::size_t event_count() const = 0;
  virtual JobEvent event(std::size_t number) const = 0;

  /// What a submitted job asked for, and what has become of it so far.
  virtual const JobRequest& job(JobIndex job) const = 0;
  virtual const JobResult& status(JobIndex job) const = 0;
  /// What a running job holds of each of its nodes, in their order; empty if it has them whole.
  virtual std::span<const NodePart> parts(JobIndex job) const = 0;
  /// The most that a waiting job would take of that node; no cores if it would take it whole.
  virtual NodePart part_on(JobIndex job, int node) const = 0;
  /// What a running job adds to its owner's usage in each second: its cores, unless the site has other weights.
  virtual double billing(JobIndex job) const = 0;
  /// Its walltime; its runtime if it has none.
  virtual Seconds estimate(JobIndex job) const = 0;
  /// How long it runs when nothing slows it. Only with `estimate=exact` or `Options::reveal_runtimes`.
  virtual Seconds exact_runtime(JobIndex job) const = 0;
  /// When it started on the real machine; empty if the trace does not say. Only with `Options::reveal_runtimes`.
  virtual std::optional<Seconds> recorded_start(JobIndex job) const = 0;
  /// The bytes that it will read and write if it runs for its estimate; empty if neither trace nor application says.
  virtual std::optional<Bytes> expected_io(JobIndex job) const = 0;
  /// The nodes, free or not, that have what a waiting job needs and that it is allowed on.
  /// Any `nodes` of them hold it.
  virtual NodeSet suitable_nodes(JobIndex job) const = 0;
  /// Those that can take a waiting job which names several; otherwise empty. It starts in the first where it fits.
  virtual std::span<const Label> partitions(JobIndex job) const = 0;
  virtual JobClass classify(JobIndex job) const = 0;
  /// For a waiting job that does not fit. It holds until a job ends or a reservation is cancelled.
  virtual Misfit misfit(JobIndex job) const = 0;
  /// The rows of its application's table among which `set_gpus` can choose, by rising count. Empty if it has no choice.
  virtual std::span<const ScalingMeasurement> scaling(JobIndex job) const = 0;
  /// Whether it waits and may start now, under every constraint of the simulation. If so, `start` succeeds.
  virtual bool fits(JobIndex job) const = 0;
  virtual bool fits(JobIndex job, const NodeSet& nodes) const = 0;
  /// Whether it waits and a limit of the site keeps it from starting, however many nodes are free. Real schedulers
  /// pass over such a job, and keep no nodes for it.
  bool is_at_limit(JobIndex job) const { return reached_limit(job).has_value(); }
  /// A number for that limit. The job stays at it at least until the number is added to `eased_limits`, which only
  /// grows.
  virtual std::optional<std::size_t> reached_limit(JobIndex job) const = 0;
  virtual std::span<const std::size_t> eased_limits() const = 0;
  /// Of the grid, in grams per kWh, at a time that is not in the future; empty without `Options::carbon`, and before
  /// that series begins.
  virtual std::optional<double> carbon_intensity(Seconds time) const = 0;

  /// On the nodes that the placement chooses.
  virtual void start(JobIndex job) = 0;
  virtual void start(JobIndex job, NodeSet nodes) = 0;
  /// On those of `nodes` that the placement chooses. False, and no change, if it does not fit there now.
  virtual bool start_within(JobIndex job, const NodeSet& nodes) = 0;
  /// The same, at the cost of the running jobs that the site lets it pre-empt. Returns the present time if it has
  /// started, a later one if their grace time runs until then, and `never`, with no change, if they are not enough.
  /// A minute after a grace time, a job that still waits is started on their nodes.
  virtual Seconds start_by_preempting(JobIndex job, const NodeSet& nodes) = 0;
  /// Has all calls see only this one of the job's `partitions`, until the next such call, `open_partitions` or the end
  /// of this decision.
  virtual void try_partition(JobIndex job, Label partition) = 0;
  virtual void open_partitions() = 0;
  /// Keeps what a waiting job needs from the first time at which the expected ends of the running jobs free it. From
  /// then on other jobs fit, and start, only where they are not expected to delay it. Each `JobClass::queue` has one
  /// reservation at a time, which gives way to those made before it, and lasts until that job starts or this decision
  /// is over.
  virtual Leeway reserve(JobIndex job) = 0;
  /// Ends them all.
  virtual void cancel_reservation() = 0;
  /// How long reservations expect a waiting or running job to run in all, in place of its `estimate`.
  virtual void expect(JobIndex job, Seconds length) = 0;
  /// Gives a waiting job one of the counts of its `scaling`, and the nodes, runtime and walltime that go with it.
  /// False, and no change, if it could never start with that count.
  virtual bool set_gpus(JobIndex job, int gpus) = 0;
  /// Takes a running job off its nodes, and puts it back at its old place in the queue. Its next start costs
  /// `Options::restart_cost`. This and `resize` end any reservation.
  virtual void preempt(JobIndex job, Keep keep) = 0;
  /// Gives a running job another number of whole nodes, at `Options::resize_cost`. False, and no change, if that does
  /// not fit now or is outside its scaling table. Its events are those of a job that is pre-empted and started.
  virtual bool resize(JobIndex job, int nodes) = 0;
  virtual void reject(JobIndex job, const Diagnostic& reason) = 0;
  /// Adds a job, which joins the queue at its submit time, or at once if that has passed, and causes another call.
  virtual JobIndex submit(Job job) = 0;
  /// Puts nodes, busy or idle, in one of their `NodePower::states`.
  virtual void set_pstate(const NodeSet& nodes, int state) = 0;
  /// Asks for a call at a later time. The run still ends once every job has.
  virtual void wake_at(Seconds time) = 0;
  /// Adds to `Results::diagnostics`, once for each text.
  virtual void warn(const Diagnostic& warning) = 0;

protected:
  ~SchedulerView() = default;
};

/// What a scheduler declares before a run.
struct SchedulerNeeds {
  bool reveal_runtimes = false;          ///< As `Options::reveal_runtimes`.
  std::vector<Diagnostic> warnings = {}; ///< Of inputs and parameters that it will not be able to use.
};

/// Decides when jobs start.
class Scheduler {
public:
  virtual ~Scheduler() = default;

  /// Called once at each instant at which jobs ended or joined the queue or outages changed, after all of that has been
  /// applied, and at the times asked for with `wake_at`.
  virtual void schedule(SchedulerView& view) = 0;
  /// Called once before a run, to check its inputs. May throw InputError. A scheduler that wraps another passes this
  /// on.
  virtual SchedulerNeeds needs(const Workload& /*workload*/, const Site& /*site*/) const { return {}; }
};

} // namespace clustersim
