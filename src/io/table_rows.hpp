#pragma once

#include "io/input.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clustersim::inline io {

class TableRow {
public:
  std::size_t size() const { return ends_.size(); }
  /// Empty past the last cell.
  std::string_view operator[](std::size_t index) const;
  /// The number of cells without the empty ones at the end.
  std::size_t filled() const;
  bool same_cells(const TableRow& other) const { return text_ == other.text_ && ends_ == other.ends_; }
  void clear();
  void add(std::string_view cell);

  std::size_t line = 0;     ///< On which it begins.
  bool commented = false;   ///< It begins with a `#` outside quotes.
  std::string problem;      ///< Why it could not be split into cells, if so.
  bool loses_track = false; ///< After this problem, nobody can tell where the next row begins.
  bool has_line_end = true; ///< Only the last row of a file may lack it.

private:
  std::string text_;
  std::vector<std::size_t> ends_;
};

/// Splits a stream into rows and cells. It can go back to a place that was held.
class TableRows {
public:
  static constexpr std::size_t most_columns = 1000;

  struct Place {
    std::size_t offset = 0;
    std::size_t line = 0; ///< The lines before it.
  };

  explicit TableRows(Input& input) : input_(input) {}

  char separator() const { return separator_; }
  void set_separator(char separator) { separator_ = separator; }
  /// False at the end. An empty line is a row of no cells.
  bool next(TableRow& row);
  /// Consumes one line, with its line end; empty at the end.
  std::string_view next_line();

  /// Keeps the text from here on in memory until `release`.
  Place hold();
  Place place() const { return place_; }
  void go_to(Place place) { place_ = place; }
  /// Goes to `place`, and no longer keeps what is behind it.
  void release(Place place);

private:
  bool split(std::string_view line, TableRow& row);
  bool read_quoted(std::string_view& line);

  Input& input_;
  char separator_ = ',';
  bool in_quotes_ = false; ///< The last line ended within a quoted cell.
  std::string quoted_;     ///< That cell so far.
  std::string buffer_;
  Place place_;
  bool held_ = false;
};

} // namespace clustersim::inline io
