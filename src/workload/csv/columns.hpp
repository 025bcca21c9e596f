#pragma once

#include "base/table_columns.hpp"

#include <clustersim/job.hpp>

namespace clustersim::csv {

/// The columns of a trace, in the order of `columns().specs()`.
enum Column : std::size_t {
  job_id,
  submit,
  runtime,
  nodes,
  cores,
  gpus,
  memory,
  walltime,
  user,
  account,
  partition,
  qos,
  app,
  priority,
  recorded_wait,
  // These stay in a job's fields, under the file's names.
  start,
  eligible,
  end,
  tres,
  // These stay in a job's fields under our names.
  iterations,
  power_w,
  hosts,
  read_bytes,
  write_bytes,
  after,
  column_count
};

const ColumnNames& columns();

/// Whether a column of that name holds what is only known once a job has started.
bool tells_outcome(std::string_view name);

/// Whether the submit times could be a spreadsheet's dates that lost their format, such as 45323.57.
bool may_be_day_numbers(std::span<const Job> jobs);

} // namespace clustersim::csv
