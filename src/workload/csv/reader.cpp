#include "workload/csv/reader.hpp"

#include "base/csv_writer.hpp"
#include "base/limits.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "workload/csv/columns.hpp"
#include "workload/pins.hpp"
#include "workload/sacct/values.hpp"
#include "workload/trace_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace clustersim {
namespace csv {
namespace {

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words)
{
  return !cell.empty() && cell.front() > '9' && std::ranges::count(words, lower_case(trim(cell))) > 0;
}

class Reader {
public:
  Reader(Input& input, const ReadOptions& options)
      : input_(input), procs_per_node_(options.procs_per_node), table_(input, columns(), options), jobs_(input, options)
  {
    require(table_.has(submit), "submit", "submit");
    require(
        table_.has(runtime) || (table_.has(start) && table_.has(end)) || table_.has(iterations) || may_leave_to_app(),
        "runtime, or start and end", "runtime");
    require(table_.has(nodes) || table_.has(cores) || table_.has(gpus) || table_.has(hosts) || may_leave_to_app(),
            "nodes or cores", "nodes");
    const std::string id_name = table_.has(job_id) ? lower_case(table_.header()[*table_.index_of(job_id)]) : "";
    is_from_slurm_ = id_name == "jobid" || id_name == "jobidraw" ||
                     (id_name == "job id" && (table_.has(eligible) || table_.has(tres)));
    // `convert` copies these as they were written, perhaps with decimal commas, beside its own numbers.
    table_.set_aside(eligible);
    if (table_.has(runtime))
      table_.set_aside(end);
    if (table_.has(runtime) && table_.has(recorded_wait))
      table_.set_aside(start);
    choose_fields();
  }

  Workload read() &&
  {
    while (table_.next())
      jobs_.record(table_.row().line, [this] { read_record(); });
    Workload workload = std::move(jobs_).finish();
    if (!table_.has_unit(submit) && may_be_day_numbers(workload.jobs))
      fail_at(input_.name(), 0,
              fmt::format("submit times such as {} may be a spreadsheet's day numbers; save them as dates, or end the "
                          "names of the time columns with _s for seconds or _d for days",
                          format_number(workload.jobs.front().submit)));
    add_warnings(workload);
    return workload;
  }

private:
  void require(bool found, std::string_view what, std::string_view example) const
  {
    if (!found)
      table_.fail_for_lack_of(what, fmt::format("; say which it is with --columns {}=NAME or, if the file has no "
                                                "header, name them all, as in --columns job_id,submit,runtime,nodes",
                                                example));
  }

  /// In a record of what has run, a missing size or runtime says that the job did not.
  bool may_leave_to_app() const { return table_.has(app) && !table_.has(start) && !table_.has(end); }

  bool leaves_to_app(Column column) const
  {
    return may_leave_to_app() && trim(table_.text(column)).empty() && !trim(table_.text(app)).empty();
  }

  /// Other people's memory columns count bytes, megabytes or gigabytes.
  bool memory_unit_is_open() const { return !table_.has_own_name(memory) && !table_.has_unit(memory); }

  void choose_fields()
  {
    auto names = std::make_shared<std::vector<Fields::Name>>();
    for (std::size_t index = 0; index < table_.header().size(); ++index) {
      std::size_t column = 0;
      while (column < column_count && table_.index_of(column) != index)
        ++column;
      if (column < start && column != gpus && !(column == memory && memory_unit_is_open()))
        continue;
      const std::string& name = table_.header()[index];
      if (is_from_slurm_ && lower_case(name) == "state")
        slurm_state_ = index;
      if (column == gpus || (column >= iterations && column <= after))
        names->push_back({std::string(columns().specs()[column].name)});
      else
        names->push_back({name, column == start || column == end || tells_outcome(name)});
      field_sources_.emplace_back(index, column);
    }
    field_names_ = std::move(names);
  }

  void read_record()
  {
    ++records_;
    table_.check_row();
    if (is_step()) {
      jobs_.note("job steps, which are not jobs");
      return;
    }
    Job job;
    read_size(job);
    std::string_view reason = read_times(job);
    if (reason.empty() && !has_size(job))
      reason = "with no size";
    if (reason.empty() && is_total(job))
      reason = "with the total of the other rows";
    if (!reason.empty()) {
      jobs_.skip(reason);
      return;
    }
    job.id = table_.has(job_id) ? std::string(table_.text(job_id)) : std::to_string(records_);
    if (job.id.empty())
      table_.fail(job_id, "is empty; every job needs an id");
    job.asks_longest_walltime = is_one_of(table_.text(walltime), {"unlimited", "partition_limit", "infinite"});
    if (!job.asks_longest_walltime)
      if (const Seconds limit = seconds(walltime).value_or(0); limit > 0)
        job.walltime = limit;
    job.memory = read_memory(job);
    job.priority = table_.value(priority).value_or(0);
    job.user = table_.text(user);
    job.account = table_.text(account);
    job.partition = table_.text(partition);
    job.qos = table_.text(qos);
    job.app = table_.text(app);
    job.fields = read_fields(job);
    if (table_.row().commented)
      jobs_.note("rows that begin with # but have every column, and are read as jobs", true);
    number_task(job);
    total_runtime_ += job.runtime;
    jobs_.add(std::move(job));
  }

  bool has_size(const Job& job) const
  {
    const bool counts_are_blank = trim(table_.text(nodes)).empty() && trim(table_.text(cores)).empty();
    return job.nodes > 0 || job.cores > 0 || (counts_are_blank && (job.gpus > 0 || leaves_to_app(nodes)));
  }

  bool is_total(const Job& job) const
  {
    return jobs_.size() > 1 && job.runtime >= 0.999 * total_runtime_ &&
           is_one_of(table_.text(job_id), {"total", "totals", "total:", "grand total", "sum"});
  }

  /// Some centres' accounting gives all tasks of an array the array's id.
  void number_task(Job& job)
  {
    if (!table_.has(start) || job.user.empty() || is_from_slurm_)
      return;
    const auto first = jobs_.find(job.id);
    if (!first || jobs_[*first].submit != job.submit || jobs_[*first].user != job.user)
      return;
    job.id += fmt::format("_{}", ++further_tasks_[*first]);
    jobs_.note("with the id, user and submit time of an earlier row, taken as tasks ID_1, ID_2... of an array", true);
  }

  /// Slurm lists 12.batch and 12.0 below job 12.
  bool is_step()
  {
    if (!is_from_slurm_)
      return false;
    const std::string_view id = table_.text(job_id);
    const std::size_t point = id.find('.');
    if (point == id.npos) {
      last_plain_id_ = id;
      return false;
    }
    return id.substr(0, point) == last_plain_id_ || is_one_of(id.substr(point + 1), {"batch", "extern", "interactive"});
  }

  std::optional<Seconds> seconds(Column column, Seconds not_before = -never)
  {
    const auto value = table_.value(column, not_before);
    if (value > limits::time)
      table_.fail(column, fmt::format("is past the limit of {} s; if it counts milliseconds, end the column's name "
                                      "with _ms",
                                      format_number(limits::time)));
    return value;
  }

  /// Databases write 0 for an event that has not happened.
  std::optional<Seconds> event(Column column, Seconds not_before)
  {
    const auto time = is_one_of(table_.text(column), {"none", "unknown"}) ? std::nullopt : seconds(column, not_before);
    return !time || *time < 0 || (time == 0 && not_before > 0) ? std::nullopt : time;
  }

  bool is_unfinished() const
  {
    const auto state = slurm_state_ ? sacct::to_state(trim(table_.row()[*slurm_state_])) : std::nullopt;
    return state == sacct::State::waiting || state == sacct::State::running;
  }

  void queue_from_eligible(Job& job)
  {
    const auto released = event(eligible, job.submit);
    if (released > job.submit && *released <= event(start, job.submit).value_or(never)) {
      job.submit = *released;
      jobs_.note("held or deferred, which queue from Eligible");
    }
  }

  /// Returns why the record gives no job, if so.
  std::string_view read_times(Job& job)
  {
    job.submit = seconds(submit).value_or(-1);
    if (is_from_slurm_)
      queue_from_eligible(job);
    auto length = seconds(runtime);
    auto wait = seconds(recorded_wait);
    if (table_.has(start) && (!length || !table_.has(recorded_wait))) {
      const auto started = event(start, job.submit);
      if (!started && length.value_or(0) == 0)
        return "that never started";
      if (started && !table_.has(recorded_wait))
        wait = *started - job.submit;
      if (const auto ended = length ? std::nullopt : event(end, *started))
        length = *ended - *started;
    }
    if ((!table_.has_own_name(runtime) && is_one_of(table_.text(end), {"unknown"})) || is_unfinished())
      return not_ended;
    // The application's model turns iterations into a runtime.
    const bool iterates = !length && table_.value(iterations) > 0;
    job.has_runtime = length || iterates || !leaves_to_app(runtime);
    job.runtime = length.value_or(iterates || !job.has_runtime ? 0 : -1);
    if (job.runtime < 0)
      return "with a negative or unknown runtime";
    if (job.submit < 0)
      return "with no submit time";
    if (wait >= 0)
      job.recorded_wait = wait;
    else if (wait)
      jobs_.note("with a negative wait, which is not kept");
    return {};
  }

  /// sacct shortens 1536 to 1.50K.
  double slurm_count(Column column)
  {
    const std::string_view cell = trim(table_.text(column));
    const auto value = cell.ends_with('K') || cell.ends_with('M') ? sacct::to_scaled(cell) : std::nullopt;
    if (!value)
      return table_.value(column).value_or(0);
    if (*value != std::round(*value))
      jobs_.note("with a size that sacct rounded to a K suffix; export with --noconvert", true);
    return std::round(*value);
  }

  int count(Column column, int most)
  {
    const double value = is_from_slurm_ ? slurm_count(column) : table_.value(column).value_or(0);
    if (value > most)
      table_.fail(column, "is past the limit of " + with_commas(most));
    return static_cast<int>(std::max(value, 0.0));
  }

  void read_size(Job& job)
  {
    job.nodes = count(nodes, limits::nodes);
    job.cores = count(cores, INT_MAX);
    job.gpus = table_.has(gpus) ? count(gpus, INT_MAX) : gpus_in_tres();
    if (table_.has(hosts) && trim(table_.text(nodes)).empty())
      if (const auto pin = to_pin(table_.text(hosts)))
        job.nodes = std::min(pin->size(), limits::nodes);
    if (job.nodes > 0 || job.cores == 0 || procs_per_node_ == 0)
      return;
    used_procs_per_node_ = true;
    job.nodes = (job.cores - 1) / procs_per_node_ + 1;
    if (job.nodes > limits::nodes)
      table_.fail(cores, "is past the limit of " + count_of(limits::nodes, "node"));
  }

  int gpus_in_tres() const
  {
    const std::string_view text = table_.text(tres);
    if (text.find("gres/gpu") == std::string_view::npos)
      return 0;
    const auto resources = sacct::to_tres(text);
    if (!resources || resources->gpus > INT_MAX)
      table_.fail(tres, "is not a list such as cpu=8,gres/gpu=2");
    return static_cast<int>(resources->gpus);
  }

  /// Slurm before 21.08 writes 4Gn for each node and 4Gc for each core.
  Bytes read_memory(const Job& job)
  {
    std::string_view cell = trim(table_.text(memory));
    if (cell.empty() || cell == "0?")
      return 0;
    const bool is_share = cell.size() > 1 && (cell.ends_with('n') || cell.ends_with('c'));
    const int shares = !is_share ? 1 : cell.ends_with('n') ? job.nodes : job.cores;
    cell.remove_suffix(is_share ? 1 : 0);
    const Bytes bytes = std::max(0.0, table_.value_of(memory, cell));
    if (bytes > 0x1p64)
      table_.fail(memory, "is more memory than can be addressed");
    if (bytes == 0 || cell.back() > '9' || !memory_unit_is_open())
      return bytes * shares;
    jobs_.note("with memory in no stated unit, which is left out; give one, as in --columns memory_mib=NAME", true);
    return 0;
  }

  Fields read_fields(const Job& job)
  {
    if (field_sources_.empty())
      return {};
    texts_.clear();
    for (const auto& [index, column] : field_sources_) {
      texts_.push_back(without_formula_guard(table_.row()[index]));
      if (column == gpus) // For `says_no_gpus`.
        texts_.back() = job.gpus == 0 && table_.value(gpus) == 0 ? "0" : "";
      if (column < iterations || column == column_count || columns().specs()[column].kind == CellKind::text)
        continue;
      const auto value = table_.value(column);
      if (value.value_or(0) < 0)
        table_.fail(column, "is negative");
      texts_.back() = digits_[column] = value ? format_number(*value) : "";
    }
    return {field_names_, texts_};
  }

  void add_warnings(Workload& workload) const
  {
    std::ranges::move(table_.warnings(), std::back_inserter(workload.warnings));
    const auto warn = [&](const std::string& text) { workload.warnings.push_back(input_.name() + ": " + text); };
    for (const std::string& name : table_.header())
      if (column_key(name).starts_with("depend") && !table_.has(after))
        warn(fmt::format("the column {} delays no job; call it 'after' if it should", quote(name)));
    if (procs_per_node_ > 0 && !used_procs_per_node_)
      warn("--procs-per-node has no effect, since every job has its number of nodes");
    const auto far_overruns = [](const Job& job) { return job.runtime > 2 * job.walltime; };
    const std::size_t overruns = std::ranges::count_if(workload.jobs, far_overruns);
    if (overruns > workload.jobs.size() / 2 && !table_.has_unit(walltime))
      warn(
          "most jobs run for over twice their walltime, which is read as seconds; if it counts minutes, give "
          "--columns walltime_min=NAME");
  }

  Input& input_;
  int procs_per_node_;
  Table table_;
  TraceBuilder jobs_;
  std::size_t records_ = 0;
  bool is_from_slurm_ = false;
  std::optional<std::size_t> slurm_state_; ///< Index in the file.
  bool used_procs_per_node_ = false;
  Seconds total_runtime_ = 0;
  std::map<JobIndex, std::size_t> further_tasks_;
  std::string last_plain_id_;
  Fields::Names field_names_;
  std::vector<std::pair<std::size_t, std::size_t>> field_sources_; ///< Index in the file, and column or `column_count`.
  std::vector<std::string_view> texts_;
  std::array<std::string, column_count> digits_;
};

} // namespace
} // namespace csv

Workload read_csv_trace(Input& input, const ReadOptions& options)
{
  return csv::Reader(input, options).read();
}

bool looks_like_csv_trace(std::string_view first_64k)
{
  return count_known_columns(first_64k, csv::columns()) >= 2;
}

} // namespace clustersim
