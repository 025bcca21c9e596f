#include "execution/application_programs.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "execution/phases/compute_phase.hpp"
#include "execution/phases/iterate_phase.hpp"
#include "platform/dragonfly.hpp"
#include "workload/background.hpp"
#include "workload/mappings/mappings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clustersim::execution {
namespace {

constexpr double most_checkpoints = 1e6;

/// A trace's column that few jobs have, and that is therefore kept among their fields.
double number_field(const JobRequest& job, const char* name)
{
  const std::string_view text = job.fields[name];
  const auto value = text.empty() ? 0 : to_number(text);
  if (!value || *value < 0)
    throw InputError(fmt::format("{} is {}, which is not a number from 0", name, quote(text)));
  return *value;
}

} // namespace

const Cluster& best_linked(const Platform& platform)
{
  return *std::ranges::max_element(platform.clusters, {}, [](const Cluster& cluster) {
    return std::pair(platform::node_bandwidth(cluster), -cluster.link.latency);
  });
}

bool has_demand_columns(std::span<const Fields::Name> names)
{
  return std::ranges::any_of(names, [](const Fields::Name& name) {
    return name.text == "iterations" || name.text == "read_bytes" || name.text == "write_bytes" ||
           name.text == "background";
  });
}

/// The undisturbed times of a job that reads, iterates with a checkpoint after each `every`, and writes.
struct ApplicationPrograms::Plan {
  struct Transfer {
    Bytes bytes = 0;
    Seconds time = 0;
    double ideal_rate = 1; ///< As in PhasePlan.

    bool is_instant() const { return bytes > 0 && time == 0; }
  };

  const AppModel* app = nullptr;
  network::IdealIteration ideal = {};
  Transfer read = {};
  Transfer checkpoint = {};
  Transfer write = {};
  Seconds every = 0;
  std::size_t checkpoints = 0;
  Seconds iterating = 0;
  Seconds runtime = 0;
  bool counts_iterations = false; ///< Its runtime is then only our estimate, and not a recorded one.
  double ideal_rate = 1;          ///< As in PhasePlan.
  bool is_background = false;
};

class ApplicationPrograms::Program final : public JobProgram {
public:
  Program(const ApplicationPrograms& source, const Plan& plan) : source_(source), plan_(plan) {}

  std::unique_ptr<Phase> next_phase(const NodeSet& /*nodes*/) override
  {
    if (plan_.is_background && next_ > 2 * static_cast<std::size_t>(most_checkpoints))
      throw InputError(fmt::format("a background job of the application {} has passed the limit of {:g} checkpoints",
                                   quote(plan_.app->name.text()), most_checkpoints));
    while (next_ <= last())
      if (std::unique_ptr<Phase> next = phase(next_++)) {
        next->plan.is_background = plan_.is_background;
        return next;
      }
    return nullptr;
  }
  Seconds runtime() const override { return plan_.runtime; }
  Seconds work() const override { return plan_.iterating; }
  Seconds saved_at_once(Seconds done) const override
  {
    return plan_.checkpoint.is_instant() ? std::floor(done / plan_.app->io.every) * plan_.app->io.every : 0;
  }

private:
  using Purpose = PhasePlan::Purpose;

  std::size_t last() const { return 2 + 2 * plan_.checkpoints; }
  Seconds cycle_begin(std::size_t cycle) const
  {
    return plan_.read.time + static_cast<double>(cycle) * (plan_.every + plan_.checkpoint.time);
  }

  /// Null if it has no length.
  std::unique_ptr<Phase> phase(std::size_t number) const
  {
    const Seconds write_begin = plan_.runtime - plan_.write.time;
    if (number == 0)
      return transfer(plan_.read, 0, plan_.read.time, Purpose::overhead, storage::IoDirection::read);
    if (number == last())
      return transfer(plan_.write, write_begin, plan_.runtime, Purpose::overhead, storage::IoDirection::write);
    const std::size_t cycle = (number - 1) / 2;
    const Seconds checkpoint_begin = cycle_begin(cycle) + plan_.every;
    if (number % 2 == 0)
      return transfer(plan_.checkpoint, checkpoint_begin, cycle_begin(cycle + 1), Purpose::checkpoint,
                      storage::IoDirection::write);
    if (plan_.iterating == static_cast<double>(cycle) * plan_.every)
      return nullptr;
    const PhasePlan iterations{.begin = cycle_begin(cycle),
                               .end = cycle < plan_.checkpoints ? checkpoint_begin : write_begin,
                               .is_delay = plan_.ideal.total == 0,
                               .most_lead = plan_.counts_iterations || source_.recorded_on_ ? never : 0,
                               .ideal_rate = plan_.ideal_rate};
    const bool only_computes =
        plan_.ideal.bytes == 0 && plan_.ideal.mean_compute == plan_.ideal.total && plan_.ideal_rate == 1;
    if (plan_.ideal.total == 0 || (only_computes && !source_.network_.logs_ranks()))
      return std::make_unique<ComputePhase>(iterations);
    return std::make_unique<IteratePhase>(iterations, *plan_.app, plan_.ideal, IteratePhase::Overlap::no,
                                          source_.network_);
  }

  std::unique_ptr<Phase> transfer(const Plan::Transfer& planned, Seconds begin, Seconds end, Purpose purpose,
                                  storage::IoDirection direction) const
  {
    if (end <= begin)
      return nullptr;
    auto phase = std::make_unique<IoPhase>(begin, end, purpose, direction, source_.storage_);
    phase->plan.ideal_rate = planned.ideal_rate;
    return phase;
  }

  const ApplicationPrograms& source_;
  Plan plan_;
  std::size_t next_ = 0;
};

ApplicationPrograms::ApplicationPrograms(const Platform& platform, std::vector<AppModel> apps,
                                         Catalog<RankMapping> mappings, std::uint64_t seed, NetworkResource& network,
                                         StorageResource& storage)
    : best_linked_(best_linked(platform)),
      node_count_(platform.node_count()),
      mappings_(std::move(mappings)),
      seed_(seed),
      network_(network),
      storage_(storage),
      apps_(std::move(apps))
{
  std::ranges::sort(apps_, std::less(), &AppModel::name); // The order of a file's keys must not change the draw.
  for (const AppModel& app : apps_) {
    if (app.name.empty() || !by_name_.emplace(app.name, &app).second)
      throw InputError("every application needs a name of its own, and " + quote(app.name.text()) + " is not one");
    if (app.ranks_per_node < 1 || !(app.share >= 0 && app.io.read >= 0 && app.io.write >= 0 && app.io.every > 0) ||
        std::ranges::count(app.iteration, nullptr) > 0)
      throw InputError("the application " + quote(app.name.text()) +
                       " has a missing operation or a figure out of range");
    share_bounds_.push_back(app.share + (share_bounds_.empty() ? 0 : share_bounds_.back()));
  }
}

bool ApplicationPrograms::has_demands(const Job& job)
{
  const auto names = job.fields.names();
  if (names.data() == plain_fields_)
    return false;
  if (has_demand_columns(names))
    return true;
  plain_fields_ = names.data();
  return false;
}

void ApplicationPrograms::prepare(JobIndex index, Job& job, ProgramSurvey& survey)
{
  if (!apps_.empty() && job.app.empty() && share_bounds_.back() > 0) {
    // By the job's id, so that a job keeps its application whichever other jobs are selected.
    const double drawn = Random(seed_, job.id).uniform() * share_bounds_.back();
    job.app =
        apps_[std::upper_bound(share_bounds_.begin(), share_bounds_.end() - 1, drawn) - share_bounds_.begin()].name;
  }
  const bool has_app = !apps_.empty() && by_name_.contains(job.app);
  if (!apps_.empty() && !job.app.empty() && !has_app && survey.unknown_apps++ == 0)
    survey.first_unknown_app = job.app;
  if (!has_app && !has_demands(job))
    return;
  job.is_sized_in_cores = false; // Its program is planned for one number of nodes.
  if (workload::asks_for_background(job, has_app ? by_name_.at(job.app) : nullptr)) {
    job.runtime = workload::endless;
    survey.background.push_back(index);
    survey.has_phases = true;
  }
  if (job.nodes > node_count_)
    return;

  const Plan plan = in_context("job " + quote(job.id), [&] { return plan_of(job, {}); });
  // Iterations say how long a job is. Only I/O that does not fit its runtime is a delay of our making.
  if (plan.runtime > job.runtime && plan.iterating == 0)
    survey.added_times.insert(index, plan.runtime - job.runtime);
  job.runtime = plan.runtime;
  if (plan.app != nullptr || plan.read.time + plan.write.time > 0)
    survey.has_phases = survey.any_application = true;
  add_traffic(job, plan, survey);
  survey.with_instant_io += plan.read.is_instant() || plan.checkpoint.is_instant() || plan.write.is_instant() ? 1 : 0;
}

void ApplicationPrograms::add_traffic(const Job& job, const Plan& plan, ProgramSurvey& survey) const
{
  network::Traffic& recurring = plan.is_background ? survey.background_traffic : survey.traffic;
  const Seconds length = plan.is_background ? 1 : network_.overrun() == Overrun::allow ? never : job.walltime;
  if (plan.ideal.bytes > 0)
    recurring.add(plan.ideal, std::min(plan.iterating, length), job.nodes);
  if (plan.ideal.total > 0 && plan.iterating > 0 && !plan.is_background) {
    network::JobShape& shape =
        survey.traffic.shapes
            .try_emplace({plan.app->name, job.nodes}, network::JobShape{plan.app, job.nodes, plan.ideal})
            .first->second;
    ++shape.jobs;
    shape.recorded_jobs += plan.counts_iterations ? 0 : 1;
    shape.recorded_time += plan.counts_iterations ? 0 : std::min(plan.iterating, length);
    survey.traffic.jobs += plan.ideal.bytes > 0 ? plan.iterating / plan.runtime : 0;
  }
  if (plan.ideal.total > 0 && !plan.is_background)
    survey.rank_operations +=
        std::min(plan.iterating, length) / plan.ideal.total *
        (plan.ideal.messages + 1.0 * job.nodes * plan.app->ranks_per_node * plan.app->iteration.size());
  const double reached = plan.runtime > length ? length / plan.runtime : 1;
  const Bytes written = static_cast<double>(plan.checkpoints) * plan.checkpoint.bytes + plan.write.bytes;
  storage_.add_traffic(storage::IoDirection::write, reached * written, job.nodes, recurring);
  storage_.add_traffic(storage::IoDirection::read, plan.read.bytes, job.nodes, survey.traffic);
}

std::unique_ptr<JobProgram> ApplicationPrograms::program(const Job& job, const Remainder& left)
{
  return std::make_unique<Program>(*this, plan_of(job, left));
}

ApplicationPrograms::Plan ApplicationPrograms::plan_of(const Job& job, const Remainder& left)
{
  const auto named = by_name_.find(job.app);
  Plan plan{.app = named != by_name_.end() ? named->second : nullptr};
  // A job that a scheduler submits keeps its runtime, and so is no background job.
  plan.is_background = job.runtime >= workload::endless && workload::asks_for_background(job, plan.app);
  double iterations = number_field(job, "iterations");
  if (iterations == 0 && plan.app != nullptr)
    iterations = plan.app->iterations;
  if (plan.is_background)
    iterations = 0;
  plan.counts_iterations = iterations > 0;
  const bool is_recorded = !plan.counts_iterations && !plan.is_background;
  const auto transfer = [&](storage::IoDirection direction, Bytes bytes) {
    const auto time_on = [&](const Storage& figures) {
      return storage::io_time_alone(figures, direction, bytes, job.nodes);
    };
    const Seconds here = bytes > 0 ? time_on(storage_.figures) : 0;
    const Seconds recorded = here > 0 && is_recorded && recorded_storage_ ? time_on(*recorded_storage_) : 0;
    return recorded > 0 ? Plan::Transfer{bytes, recorded, recorded / here} : Plan::Transfer{bytes, here};
  };
  const AppModel::Io io = plan.app != nullptr ? plan.app->io : AppModel::Io();
  if (plan.app != nullptr)
    plan.ideal = ideal_of(*plan.app, job.nodes);
  const Bytes restored = left.reads_checkpoint && io.every != never ? io.write : 0;
  plan.read = transfer(storage::IoDirection::read, number_field(job, "read_bytes") + (io.read + restored) * job.nodes);
  plan.write = transfer(storage::IoDirection::write,
                        number_field(job, "write_bytes") + (io.every == never ? io.write * job.nodes : 0));
  if (io.every != never)
    plan.checkpoint = transfer(storage::IoDirection::write, io.write * job.nodes);
  const bool checkpoints = plan.checkpoint.time > 0;
  plan.every = checkpoints ? io.every : 0;

  const Seconds io_time = plan.read.time + plan.write.time;
  if (recorded_on_ && plan.ideal.total > 0 && is_recorded)
    plan.ideal_rate = recorded_on_->iteration_time({plan.app, job.nodes, plan.ideal}) / plan.ideal.total;
  double cycles = 0;
  if (left.work || (iterations > 0 && plan.app != nullptr && !plan.app->iteration.empty())) {
    plan.iterating = left.work.value_or(iterations * plan.ideal.total);
    cycles = checkpoints ? std::floor(plan.iterating / plan.every) : 0;
    plan.runtime = io_time + plan.iterating + cycles * plan.checkpoint.time;
  } else if (iterations > 0 && job.runtime == 0) {
    throw InputError("it gives iterations instead of a runtime, but --apps has no iteration for its application " +
                     quote(job.app.text()));
  } else {
    plan.runtime = std::max(job.runtime, io_time);
    cycles = checkpoints ? std::floor((plan.runtime - io_time) / (plan.every + plan.checkpoint.time)) : 0;
    plan.iterating = plan.runtime - io_time - cycles * plan.checkpoint.time;
  }
  if (!plan.is_background && (!(plan.runtime <= limits::time) || cycles > most_checkpoints))
    throw InputError(fmt::format("it would run for {:.3g} s with {:.3g} checkpoints; the limits are {:g} s and {:g}",
                                 plan.runtime, cycles, limits::time, most_checkpoints));
  plan.checkpoints = static_cast<std::size_t>(std::min(cycles, 1e18));
  return plan;
}

std::optional<Bytes> ApplicationPrograms::expected_io(const JobRequest& job, Seconds estimate) const
{
  const auto named = by_name_.find(job.app);
  if (named == by_name_.end() && job.fields["read_bytes"].empty() && job.fields["write_bytes"].empty())
    return std::nullopt;
  const AppModel::Io io = named != by_name_.end() ? named->second->io : AppModel::Io();
  const double writes = io.every == never ? 1 : std::floor(estimate / io.every);
  return number_field(job, "read_bytes") + number_field(job, "write_bytes") + (io.read + writes * io.write) * job.nodes;
}

const network::IdealIteration& ApplicationPrograms::ideal_of(const AppModel& app, int nodes)
{
  const auto found = ideals_.find({app.name, nodes});
  if (found != ideals_.end())
    return found->second;
  const RankGroup slots = in_context("application " + quote(app.name.text()),
                                     [&] { return workload::slots_of(app, nodes, mappings_, seed_); });
  return ideals_[{app.name, nodes}] = network::ideal_iteration(app, nodes, best_linked_, slots);
}

} // namespace clustersim::execution
