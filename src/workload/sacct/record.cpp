#include "workload/sacct/record.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/slurm_values.hpp"
#include "workload/accounting/log.hpp"
#include "workload/accounting/slurm_job.hpp"
#include "workload/csv/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>

namespace clustersim::workload::sacct {

RecordReader::RecordReader(const Header& header, Times& times, TraceBuilder& jobs, int procs_per_node)
    : header_(header), times_(times), jobs_(jobs), procs_per_node_(procs_per_node), claimed_(header.columns.size())
{
  claimed_[header.id] = true;
  submit_ = claim({"Submit"});
  eligible_ = claim({"Eligible"});
  start_ = claim({"Start"});
  end_ = claim({"End"});
  elapsed_ = claim({"ElapsedRaw", "Elapsed"});
  limit_ = claim({"TimelimitRaw", "Timelimit"});
  nodes_ = claim({"NNodes", "AllocNodes"});
  cpus_ = claim({"NCPUS", "AllocCPUS"});
  allocated_ = claim({"AllocTRES"});
  asked_ = claim({"ReqTRES"});
  asked_nodes_ = nodes_ ? header.find({"ReqNodes"}) : claim({"ReqNodes"});
  asked_cpus_ = cpus_ ? header.find({"ReqCPUS"}) : claim({"ReqCPUS"});
  memory_ = claim({"ReqMem"});
  energy_ = claim({"ConsumedEnergyRaw", "ConsumedEnergy"});
  priority_ = claim({"Priority"});
  user_ = claim({header.find({"User"}) ? "User" : "UID"});
  account_ = claim({"Account"});
  partition_ = claim({"Partition"});
  qos_ = claim({"QOS"});
  allocated_gres_ = header.find({"AllocGRES"});
  asked_gres_ = header.find({"ReqGRES"});
  suspended_ = header.find({"Suspended"});
  state_ = header.find({"State"});
  hosts_ = header.find({"NodeList"});
  choose_fields();
}

RecordReader::Position RecordReader::claim(std::initializer_list<std::string_view> names)
{
  for (std::size_t column = 0; column < claimed_.size(); ++column)
    if (std::ranges::find(names, header_.columns[column].name) != names.end())
      claimed_[column] = true;
  return header_.find(names);
}

void RecordReader::choose_fields()
{
  std::vector<Fields::Name> names;
  if (energy_ || allocated_)
    names.push_back({"energy_j", true});
  if (allocated_ || asked_)
    names.push_back({"gpu_type"});
  for (std::size_t position = 0; position < claimed_.size(); ++position) {
    const Column& column = header_.columns[position];
    const auto match = csv::columns().match(column.name); // sacct has no such field, but squeue has.
    const bool is_dependency = match && match->column == csv::after;
    std::string name = is_dependency ? "after" : lower_case(column.name);
    if (claimed_[position] || name.empty() || std::ranges::find(names, name, &Fields::Name::text) != names.end())
      continue;
    names.push_back({std::move(name), column.hindsight && !is_dependency});
    passed_on_.push_back(position);
  }
  names_ = std::make_shared<const std::vector<Fields::Name>>(std::move(names));
}

void RecordReader::refuse(Position column) const
{
  const Column& field = header_.columns[*column];
  throw InputError(fmt::format("{} is {}, but must be {}", field.name, quote(text(column)), example_of(field.kind)));
}

template <class Value>
Value RecordReader::valid(Position column, const std::optional<Value>& value) const
{
  if (!value)
    refuse(column);
  return *value;
}

double RecordReader::number(Position column, double kilo) const
{
  return text(column).empty() ? 0 : valid(column, to_scaled(text(column), kilo));
}

std::optional<Seconds> RecordReader::duration(Position column) const
{
  if (is_unset(text(column)))
    return std::nullopt;
  if (column == elapsed_ && is_negative_duration(text(column)))
    return -1;
  const Kind kind = header_.columns[*column].kind;
  const Seconds seconds = kind == Kind::number      ? valid(column, to_number(text(column)))
                          : kind == Kind::raw_limit ? 60 * number(column)
                                                    : valid(column, to_duration(text(column)));
  // An end before the start may also wrap around, to over a century.
  if (column == elapsed_ && (seconds >= 0x1p63 || (seconds > 0x1p32 - 0x1p24 && seconds < 0x1p32)))
    return -1;
  if (seconds > limits::time)
    throw InputError(fmt::format("{} is {}, past the limit of {} s", header_.columns[*column].name, quote(text(column)),
                                 format_number(limits::time)));
  return seconds;
}

std::optional<Moment> RecordReader::moment(Position column)
{
  if (is_unset(text(column)) || text(column) == "0")
    return std::nullopt;
  try {
    if (const auto found = times_.read(text(column)))
      return found;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is {}: {}", header_.columns[*column].name, quote(text(column)), error.what()));
  }
  refuse(column);
}

int RecordReader::whole(double count, std::string_view what)
{
  const bool is_whole = count == std::round(count);
  if (count > INT_MAX || (!is_whole && count < 1024))
    throw InputError(fmt::format("the job has {} {}, but needs a whole number up to {}", format_number(count), what,
                                 with_commas(INT_MAX)));
  if (!is_whole)
    jobs_.warn("rounded-size", "with a size that sacct rounded to a K suffix; export with --noconvert");
  return static_cast<int>(std::round(count));
}

std::optional<Job> RecordReader::read(std::span<const std::string_view> cells)
{
  cells_ = cells;
  if (!fits(Kind::id, cells[header_.id]))
    refuse(header_.id);
  saw_gpus_ = saw_gpus_ || text(allocated_).find("gres/gpu") != std::string_view::npos ||
              text(asked_).find("gres/gpu") != std::string_view::npos ||
              gpus_in_gres(text(allocated_gres_), text(asked_gres_), 1);
  const Timeline times = read_timeline();
  if (const std::string_view reason = reason_to_skip(times); !reason.empty()) {
    jobs_.skip(reason);
    return std::nullopt;
  }
  Job job;
  const Tres allocated = valid(allocated_, to_tres(text(allocated_)));
  set_resources(job, allocated);
  if (job.nodes == 0 && job.cores == 0) {
    jobs_.skip("with no size");
    return std::nullopt;
  }
  job.id = cells[header_.id];
  job.priority = number(priority_);
  job.user = text(user_);
  job.account = text(account_);
  job.partition = text(partition_);
  job.qos = text(qos_);
  set_fields(job, allocated);
  set_times(job, times);
  return job;
}

RecordReader::Timeline RecordReader::read_timeline()
{
  const auto submit = moment(submit_);
  const auto eligible = moment(eligible_);
  const auto start = moment(start_);
  const auto end = moment(end_);
  Timeline times;
  times.runtime = duration(elapsed_); // Slurm has already taken the suspended time off this.
  times.suspended = duration(suspended_).value_or(0);
  const Seconds span = times.runtime.value_or(0) + times.suspended;

  // A repeated time is the first that keeps the order of events. Slurm lists jobs as they were submitted.
  Seconds floor = -never;
  if (submit) {
    const bool can_be_late = previous_submit_ <= submit->late && (!start || start->late >= submit->late);
    times.submit = previous_submit_ = floor = submit->not_before(can_be_late ? previous_submit_ : -never);
  }
  if (eligible)
    times.eligible = eligible->not_before(floor);
  if (start) {
    const bool end_says_late = end && times.runtime && end->early - span == start->late;
    times.start = end_says_late ? start->late : start->not_before(std::max(floor, times.eligible.value_or(floor)));
  }
  if (end)
    times.end = end->not_before(times.start.value_or(floor) + span);
  if (start && end) {
    const Seconds by_clock = *times.end - *times.start - times.suspended;
    times.runtime = times.runtime.value_or(by_clock);
    times.clocks_changed = std::abs(by_clock - *times.runtime) == 3600;
  }
  times.in_repeated_hour =
      std::ranges::any_of(std::initializer_list{submit, eligible, start, end},
                          [](const std::optional<Moment>& time) { return time && time->is_repeated(); });
  return times;
}

std::string_view RecordReader::reason_to_skip(const Timeline& times) const
{
  const State state = state_ ? valid(state_, to_state(text(state_))) : State::ended;
  if (cells_[header_.id].find('[') != std::string_view::npos)
    return accounting::unstarted_tasks;
  if (state == State::waiting)
    return accounting::still_waiting;
  // Many versions give a job that ends in the queue its End as its Start.
  const bool had_no_nodes = is_word(text(hosts_), "none assigned");
  const bool shows_nodes = !had_no_nodes && (!text(hosts_).empty() || !text(allocated_).empty());
  const bool shows_none = had_no_nodes || allocated_ || text(cpus_) == "0" || state == State::withdrawn;
  const bool took_no_time = times.runtime.value_or(0) == 0;
  const bool lacks_start = start_ && !times.start;
  if (took_no_time ? lacks_start || (shows_none && !shows_nodes)
                   : !shows_nodes && state == State::withdrawn && (lacks_start || had_no_nodes))
    return accounting::never_started;
  if (state == State::running || (end_ && !times.end))
    return still_running;
  if (!times.submit && !times.eligible)
    return "with no submit time";
  if (!times.runtime)
    return "with no runtime";
  return *times.runtime < 0 ? "with a negative runtime" : "";
}

void RecordReader::set_times(Job& job, const Timeline& times)
{
  if (const Seconds limit = duration(limit_).value_or(0); limit > 0)
    job.walltime = limit;
  const bool has_partitions_limit = is_word(text(limit_), "partition_limit");
  job.asks_longest_walltime = has_partitions_limit || is_word(text(limit_), "unlimited");
  if (has_partitions_limit)
    jobs_.note("with the partition's time limit, which sacct does not give, and so with no walltime");
  job.runtime = *times.runtime;
  accounting::set_queue_times(job, times.submit, times.eligible, times.start, never);
  if (job.held > 0)
    jobs_.note("held or deferred, which queue from Eligible");
  if (times.start && !job.recorded_wait)
    jobs_.warn("start-before-submit", "with a Start before their Submit, and so with no recorded wait");
  if (times.suspended > 0)
    jobs_.warn("suspended", "suspended for a while, which are replayed without the pause");
  if (times.in_repeated_hour)
    jobs_.warn("repeated-hour",
               "with a time in the hour that is repeated when the clocks go back, placed by the order of events");
  if (times.clocks_changed)
    jobs_.warn("clock-change",
               "whose Start and End are an hour off from Elapsed; if the clocks changed, check --timezone");
}

void RecordReader::set_resources(Job& job, const Tres& allocated)
{
  const Tres asked = valid(asked_, to_tres(text(asked_)));
  double nodes = first_given({allocated.nodes, number(nodes_)});
  if (nodes == 0 && !is_word(text(hosts_), "none assigned") && !is_word(text(hosts_), "(null)"))
    nodes = valid(hosts_, to_host_count(text(hosts_)));
  job.nodes = whole(first_given({nodes, number(asked_nodes_), asked.nodes}), "nodes");
  job.cores = whole(first_given({allocated.cpus, number(cpus_), number(asked_cpus_), asked.cpus}), "CPUs");
  if (job.nodes == 0 && job.cores > 0) {
    sized_by_cpus_ = true;
    job.nodes = procs_per_node_ > 0 ? (job.cores - 1) / procs_per_node_ + 1 : 0;
  }
  const double in_gres = gpus_in_gres(text(allocated_gres_), text(asked_gres_), job.nodes).value_or(0);
  job.gpus = whole(first_given({allocated.gpus, in_gres, text(allocated_).empty() ? asked.gpus : 0}), "GPUs");
  const Memory memory = valid(memory_, to_memory(text(memory_)));
  const int shares = memory.per == Memory::cpu ? job.cores : memory.per == Memory::node ? job.nodes : 1;
  job.memory = first_given({allocated.memory, asked.memory, memory.bytes * shares});
  if (!std::isfinite(job.memory))
    throw InputError("the job's memory is too large to be a number");
  if (job.memory == 0 && memory.bytes > 0)
    jobs_.note("with memory per CPU or node but no count of those, and so with no memory");
}

void RecordReader::set_fields(Job& job, const Tres& allocated)
{
  values_.clear();
  std::string digits;
  if (energy_ || allocated_) {
    // Slurm gives 0 where it measured nothing, and values just below 2^64 where the measurement failed.
    const double energy_j = first_given({allocated.energy_j, number(energy_, 1000)});
    if (energy_j > 0 && energy_j < 1e19)
      append_number(digits, std::round(energy_j));
    values_.emplace_back(digits);
  }
  // Without ReqTRES, the type that it was given stands in: its runtime was measured on that one.
  if (allocated_ || asked_) {
    const std::string_view list = text(text(asked_).find("gres/gpu") != std::string_view::npos ? asked_ : allocated_);
    values_.push_back(job.gpus > 0 ? gpu_type_in(list) : "");
  }
  for (const std::size_t column : passed_on_)
    values_.push_back(cells_[column]);
  job.fields = Fields(names_, values_);
}

} // namespace clustersim::workload::sacct
