#pragma once

#include "io/table_header.hpp"
#include "io/time_text.hpp"

#include <clustersim/workload.hpp>

namespace clustersim::inline io {

/// 1973. As in tables of jobs, later times are Unix seconds.
inline constexpr Seconds earliest_unix_time = 1e8;

/// Turns a table's cells into numbers. It learns the file's decimal mark and order of day and month from the cells, and
/// looks ahead in the rows where one cell leaves them open. All methods throw InputError.
class CellParser {
public:
  /// `row` is where the caller keeps the present row of `rows`. All that is given by reference must outlive this
  /// object.
  CellParser(const TableHeader& header, TableRows& rows, const TableRow& row, Timezone zone, DateOrder date_order)
      : header_(header), rows_(rows), row_(row), timezone_(std::move(zone)), date_order_(date_order)
  {
  }

  /// `cell` is the column's text in the present row, or a part of it.
  double value_of(std::size_t column, std::string_view cell, Seconds not_before);
  void set_aside(std::size_t column) { evidence_[column].is_aside = true; }

  /// Whether any cell so far needed the option.
  bool used_timezone() const { return used_timezone_; }
  bool used_date_order() const { return used_date_order_; }

private:
  /// What the numbers of one column have shown.
  struct Evidence {
    bool is_aside = false;         ///< They do not tell the decimal mark of the others.
    bool has_whole_number = false; ///< Such as 500.
    bool has_round_group = false;  ///< Such as 3,600.
  };

  [[noreturn]] void fail(std::size_t column, std::string_view problem) const { header_.fail(row_, column, problem); }
  double number(std::size_t column, std::string_view cell);
  double quantity(std::size_t column, std::string_view cell);
  Seconds clock(std::size_t column, std::string_view cell);
  Seconds unix_time(std::size_t column, WrittenDate date, Seconds not_before);
  void learn_number(std::size_t column, std::string_view cell);
  void learn_date(const WrittenDate& date);
  void look_ahead(const std::function<bool()>& is_settled);

  const TableHeader& header_;
  TableRows& rows_;
  const TableRow& row_;
  const std::vector<TableHeader::Column>& columns_ = header_.columns();
  Timezone timezone_;

  // What the cells have shown of the file's conventions.
  std::vector<Evidence> evidence_ = std::vector<Evidence>(columns_.size());
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
  DateOrder date_order_;
  bool looked_to_end_ = false;
  bool used_timezone_ = false;
  bool used_date_order_ = false;
  bool has_dates_ = false;
  bool has_relative_times_ = false;
};

} // namespace clustersim::inline io
