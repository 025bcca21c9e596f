#pragma once

#include "import/conf_file.hpp"
#include "io/table.hpp"

#include <set>

namespace clustersim::import::conf {

/// The parsable output of sacctmgr or sshare, row by row. A column is asked for by the name of its spec. All methods
/// throw InputError.
class Listing {
public:
  /// `command` prints such a file, and is named in errors. `input` must have the `needed` columns, and
  /// outlive this object.
  Listing(Input& input, std::string_view command, std::vector<ColumnSpec> specs,
          std::initializer_list<std::string_view> needed);

  /// False at the end. More than `most` rows are an error.
  bool next(std::size_t most);
  bool has(std::string_view name) const { return columns_.contains(name); }
  /// Empty if the file has no such column.
  std::string_view text(std::string_view name) const { return has(name) ? trim(table_.text(columns_.at(name))) : ""; }
  Setting cell(std::string_view name) const { return {std::string(name), std::string(text(name)), place()}; }
  /// Returns the row's cells that are not empty and belong to no spec.
  std::vector<Setting> other_cells() const;
  std::string place() const;
  [[noreturn]] void fail(std::string_view message) const { fail_at(input_.name(), table_.row().line, message); }

private:
  Input& input_;
  std::vector<ColumnSpec> specs_;
  ColumnNames names_;
  Table table_;
  std::map<std::string_view, std::size_t> columns_;
  std::vector<std::size_t> others_; ///< Positions in the file.
  std::size_t rows_ = 0;
};

/// Picks the rows of one cluster from a listing that may cover several.
class ClusterFilter {
public:
  /// `cluster` is in lower case, and may be empty if the listing has only one.
  explicit ClusterFilter(std::string cluster) : cluster_(std::move(cluster)) {}

  /// Whether the current row is of that cluster. Throws InputError.
  bool keeps(const Listing& rows, Findings& findings);
  /// Throws InputError if all rows were of other clusters.
  void check_found(const std::filesystem::path& file) const;

private:
  std::string cluster_;
  std::set<std::string> seen_;
};

} // namespace clustersim::import::conf
