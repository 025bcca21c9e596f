#pragma once

#include "io/output.hpp"

#include <clustersim/results.hpp>

namespace clustersim::results {

/// Takes a table cell by cell. The first row names the columns, and each column's other cells are of one type.
class Rows {
public:
  /// The user's.
  virtual Rows& text(std::string_view value) = 0;
  /// Text of ours that needs no quoting.
  virtual Rows& plain(std::string_view value) = 0;
  /// One that is not finite is missing.
  virtual Rows& number(double value) = 0;
  virtual Rows& number(int value) = 0;
  virtual Rows& flag(bool value) = 0;
  virtual void end_row() = 0;

  void header(std::initializer_list<std::string_view> names)
  {
    for (const std::string_view name : names)
      plain(name);
    end_row();
  }

protected:
  ~Rows() = default;
};

/// The content of the result files of these names.
void write_jobs(const Results& results, Rows& csv);
void write_power(const Results& results, Rows& csv);
void write_groups(const Results& results, Rows& csv);
void write_attempts(const Results& results, Rows& csv);
void write_downtime(const Results& results, Rows& csv);
void write_harvest(const Results& results, Rows& csv);
void write_percentiles(const Results& results, Rows& csv);
void write_port_counters(const Results& results, Rows& csv);
void write_ranks(const Results& results, Rows& csv);
void write_operations(const Results& results, Rows& csv);

/// As in "gpu[01-04]". The results must have `node_names`.
std::string names_of(const Results& results, const NodeSet& nodes);
/// As the column `link` has it.
std::string_view link_name(PortCounters::Kind kind);
/// Rounded to the packet network's picosecond.
double nanoseconds(std::optional<Seconds> time);

void write_csv(void (*table)(const Results&, Rows&), const Results& results, Output& output);

} // namespace clustersim::results
