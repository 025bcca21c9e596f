// Results as NumPy columns, by the same code that writes the result files.
#include "arrays.hpp"
#include "io/utf8.hpp"
#include "results/tables.hpp"
#include "results/writers.hpp"

#include <cmath>
#include <set>

namespace clustersim::python {
namespace {

class Columns final : public results::Rows {
public:
  results::Rows& text(std::string_view value) override
  {
    if (is_header_) {
      columns_.push_back({.name = std::string(value)});
      return *this;
    }
    Column& column = next("object");
    if (!column.last || value != column.last_text) { // A run of equal cells shares one object.
      column.last = python_text(valid_utf8(value));
      column.last_text = value;
    }
    column.texts.append(column.last);
    return *this;
  }
  results::Rows& plain(std::string_view value) override { return text(value); }
  results::Rows& number(double value) override { return add("float64", std::isfinite(value) ? value : std::nan("")); }
  results::Rows& number(int value) override { return add("int64", value); }
  results::Rows& flag(bool value) override { return add("bool", value ? 1 : 0); }
  void end_row() override
  {
    is_header_ = false;
    position_ = 0;
    poll_interrupter();
  }

  nb::dict take()
  {
    nb::dict arrays;
    for (Column& column : columns_) {
      const std::vector<double> numbers = std::move(column.numbers);
      const nb::object cells = column.last ? nb::object(column.texts) : array_of(numbers);
      arrays[column.name.c_str()] = call("numpy", "asarray", cells, column.type);
    }
    return arrays;
  }

private:
  struct Column {
    std::string name;
    const char* type = "float64"; ///< NumPy's.
    std::vector<double> numbers = {};
    nb::list texts = nb::list();
    nb::object last = {};
    std::string last_text = {};
  };

  Column& next(const char* type)
  {
    Column& column = columns_.at(position_++);
    column.type = type;
    return column;
  }
  results::Rows& add(const char* type, double value)
  {
    next(type).numbers.push_back(value);
    return *this;
  }

  std::vector<Column> columns_;
  std::size_t position_ = 0;
  bool is_header_ = true;
};

nb::dict table(const Results& results, void (*write)(const Results&, results::Rows&))
{
  Columns columns;
  write(results, columns);
  return columns.take();
}

} // namespace

nb::object python_results(const Results& results)
{
  nb::list diagnostics;
  for (const Diagnostic& warning : results.diagnostics)
    diagnostics.append(python_diagnostic(warning));
  nb::dict reasons;
  std::set<std::string_view> seen;
  for (const JobResult& job : results.jobs)
    if (!job.reason.empty() && seen.insert(job.reason.text()).second)
      reasons[python_text(valid_utf8(job.reason.text()))] = python_diagnostic(job.reason);
  return call("clustersim._results", "Results", call("json", "loads", results::summary_json(results.summary)),
              table(results, results::write_jobs), table(results, results::write_power),
              table(results, results::write_groups), table(results, results::write_attempts),
              table(results, results::write_downtime), table(results, results::write_harvest),
              table(results, results::write_percentiles), table(results, results::write_port_counters),
              table(results, results::write_ranks), table(results, results::write_operations), diagnostics, reasons,
              results::summary_text(results.summary));
}

} // namespace clustersim::python
