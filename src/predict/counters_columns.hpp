#pragma once

#include "predict/fit.hpp"

namespace clustersim::counters {

/// What each column of a table of runs is taken for. Column 0 is the target.
struct Columns {
  /// Throws InputError.
  Columns(DataSet& data, const CounterOptions& options);

  std::vector<std::size_t> clocks;
  std::vector<std::size_t> counters;
  std::vector<std::size_t> kernel;                          ///< Together they tell the kernels apart.
  std::vector<std::size_t> kernel_of;                       ///< By row, numbered from 0.
  std::map<std::string, std::vector<std::string>> excluded; ///< By reason.
};

} // namespace clustersim::counters
