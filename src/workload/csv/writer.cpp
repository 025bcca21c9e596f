#include "workload/csv/writer.hpp"

#include "base/csv_writer.hpp"
#include "workload/batsim/programs.hpp"
#include "workload/csv/columns.hpp"
#include "workload/sizing.hpp"

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>
#include <variant>

namespace clustersim {
namespace csv {
namespace {

/// A number that is not known is infinite, which leaves its cell empty.
using Cell = std::variant<double, std::string_view>;

Cell cell_of(const Job& job, std::size_t column)
{
  const auto unless_zero = [](double value) { return value != 0 ? value : never; };
  switch (column) {
    case job_id:
      return job.id;
    case submit:
      return job.submit;
    case runtime:
      return job.has_runtime ? job.runtime : never;
    case nodes:
      return unless_zero(job.nodes);
    case cores:
      return unless_zero(job.cores);
    case gpus:
      return says_no_gpus(job) ? 0 : unless_zero(job.gpus);
    case memory:
      return unless_zero(job.memory);
    case walltime:
      return job.walltime == never && job.asks_longest_walltime ? Cell("UNLIMITED") : job.walltime;
    case user:
      return job.user.text();
    case account:
      return job.account.text();
    case partition:
      return job.partition.text();
    case qos:
      return job.qos.text();
    case app:
      return job.app.text();
    case priority:
      return unless_zero(job.priority);
    default:
      return job.recorded_wait.value_or(never);
  }
}

/// The fields that some job has, in the order in which they are first filled.
std::vector<std::string_view> filled_fields(const Workload& workload)
{
  std::vector<std::string_view> fields;
  std::set<std::string_view> seen;
  for (const Job& job : workload.jobs)
    for (const Fields::Name& name : job.fields.names())
      if (!seen.contains(name.text) && !job.field(name.text).empty() && !(name.text == "gpus" && says_no_gpus(job))) {
        seen.insert(name.text);
        fields.emplace_back(name.text);
      }
  return fields;
}

/// An empty column of ours is written too if a field, such as SWF's `queue`, would otherwise be read in its place.
std::vector<std::size_t> needed_columns(const Workload& workload, const std::vector<std::string_view>& fields)
{
  std::set<std::size_t> claimed;
  for (const std::string_view field : fields)
    if (const auto match = columns().match(field))
      claimed.insert(match->column == start ? recorded_wait : match->column == tres ? gpus : match->column);
  std::vector<std::size_t> needed;
  for (std::size_t column = 0; column <= recorded_wait; ++column) {
    const auto has_it = [&](const Job& job) {
      const Cell cell = cell_of(job, column);
      return cell != Cell(never) && cell != Cell(std::string_view());
    };
    if (column <= runtime || claimed.contains(column) || std::ranges::any_of(workload.jobs, has_it))
      needed.push_back(column);
  }
  return needed;
}

bool is_name_of_ours(std::string_view field)
{
  return std::ranges::count(columns().specs().first(start), field, &ColumnSpec::name) > 0;
}

} // namespace
} // namespace csv

void write_csv_trace(const Workload& workload, Output& output)
{
  require_runtimes(workload);
  const auto fields = csv::filled_fields(workload);
  const auto columns = csv::needed_columns(workload, fields);
  CsvWriter writer(output);
  for (const std::size_t column : columns)
    writer.plain(column == csv::submit && csv::may_be_day_numbers(workload.jobs) ? "submit_s"
                                                                                 : csv::columns().specs()[column].name);
  for (const std::string_view field : fields)
    writer.text((csv::is_name_of_ours(field) ? "field_" : "") + std::string(field));
  writer.end_row();
  for (const Job& job : workload.jobs) {
    for (const std::size_t column : columns) {
      const csv::Cell cell = csv::cell_of(job, column);
      if (const double* const number = std::get_if<double>(&cell))
        writer.number(*number);
      else if (column == csv::job_id && job.id.starts_with('#')) // Without quotes the row would look like a comment.
        writer.plain((std::ostringstream() << std::quoted(job.id, '"', '"')).str());
      else
        writer.text(std::get<std::string_view>(cell));
    }
    for (const std::string_view field : fields)
      writer.text(job.field(field));
    writer.end_row();
  }
}

} // namespace clustersim
