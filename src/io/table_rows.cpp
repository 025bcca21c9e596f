#include "io/table_rows.hpp"

#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace clustersim::inline io {
namespace {

std::string row_limit()
{
  return "the limit of " + format_quantity(limits::line_bytes, Dimension::size);
}

} // namespace

std::string_view TableRow::operator[](std::size_t index) const
{
  if (index >= size())
    return {};
  const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
  return {text_.data() + begin, ends_[index] - begin};
}

std::size_t TableRow::filled() const
{
  std::size_t count = size();
  while (count > 0 && trim((*this)[count - 1]).empty())
    --count;
  return count;
}

void TableRow::clear()
{
  text_.clear();
  ends_.clear();
  problem.clear();
  loses_track = false;
}

void TableRow::add(std::string_view cell)
{
  text_ += cell;
  ends_.push_back(text_.size());
}

TableRows::Place TableRows::hold()
{
  held_ = true;
  return place_;
}

void TableRows::release(Place place)
{
  held_ = false;
  place_ = place;
}

/// `Input::read_line` would not do: it cannot go back, and drops the line ends that belong to a quoted cell.
std::string_view TableRows::next_line()
{
  constexpr std::size_t worth_dropping = 1 << 16;
  if (!held_ && place_.offset >= std::max(worth_dropping, buffer_.size() / 2)) {
    buffer_.erase(0, place_.offset);
    place_.offset = 0;
  }
  std::size_t end = place_.offset;
  for (std::string_view block;; buffer_ += block) {
    const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
    end = std::find_if(buffer_.begin() + end, buffer_.end(), ends_line) - buffer_.begin();
    if (end - place_.offset > limits::line_bytes)
      fail_at(input_.name(), place_.line + 1, "the line is longer than " + row_limit());
    block = end + 1 < buffer_.size() ? std::string_view() : input_.read_block();
    if (block.empty())
      break;
  }
  const std::string_view text = buffer_;
  const std::string_view line =
      text.substr(place_.offset, end - place_.offset + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  place_.offset += line.size();
  ++place_.line;
  return line;
}

/// Consumes a quoted cell up to its closing quote. False if the line ends first.
bool TableRows::read_quoted(std::string_view& line)
{
  for (;;) {
    const std::size_t quote = line.find('"');
    quoted_ += line.substr(0, quote);
    if (quote == std::string_view::npos)
      return false;
    line.remove_prefix(quote + 1);
    if (!line.starts_with('"'))
      return true;
    quoted_ += '"';
    line.remove_prefix(1);
  }
}

/// As RFC 4180, except that blanks around a cell are dropped, and that a quote within a plain cell, as in `5" disk`, is
/// text. False if text follows a closing quote.
bool TableRows::split(std::string_view line, TableRow& row)
{
  const auto is_blank = [&](char letter) { return (letter == ' ' || letter == '\t') && letter != separator_; };
  const auto ends_cell = [&](char letter) { return letter == separator_ || letter == '\n' || letter == '\r'; };
  const auto skip_blanks = [&] { line = {std::ranges::find_if_not(line, is_blank), line.end()}; };
  for (;; line.remove_prefix(1)) {
    if (!in_quotes_) {
      skip_blanks();
      in_quotes_ = line.starts_with('"');
      line.remove_prefix(in_quotes_ ? 1 : 0);
      quoted_.clear();
    }
    if (in_quotes_) {
      if (!read_quoted(line))
        return true;
      in_quotes_ = false;
      skip_blanks();
      if (!line.empty() && !ends_cell(line.front()))
        return false;
      row.add(quoted_);
    } else {
      std::string_view cell(line.begin(), std::ranges::find_if(line, ends_cell));
      line.remove_prefix(cell.size());
      while (!cell.empty() && is_blank(cell.back()))
        cell.remove_suffix(1);
      if (!cell.empty() || row.size() > 0 || line.starts_with(separator_))
        row.add(cell);
    }
    if (!line.starts_with(separator_))
      return true;
  }
}

bool TableRows::next(TableRow& row)
{
  row.clear();
  std::string_view line = next_line();
  if (line.empty())
    return false;
  row.line = place_.line;
  row.commented = trim(line).starts_with('#');
  for (std::size_t bytes = line.size(); row.problem.empty(); bytes += line.size()) {
    row.loses_track = place_.line > row.line;
    row.has_line_end = line.ends_with('\n') || line.ends_with('\r');
    if (line.empty())
      row.problem = "a quote that opens in this row is never closed";
    else if (row.loses_track && bytes > limits::line_bytes)
      row.problem = "a quote that opens in this row is not closed within " + row_limit();
    else if (!split(line, row))
      row.problem = "a quote is not closed, or text follows it; a quote inside a quoted cell is written twice";
    else if (row.size() > most_columns && row.filled() > most_columns)
      row.problem = "the row has more than the limit of " + count_of(most_columns, "column");
    else if (!in_quotes_)
      return true;
    else if (row.commented)
      row.problem = "a quote that opens in this row is not closed";
    else
      line = next_line();
  }
  in_quotes_ = false;
  return true;
}

} // namespace clustersim::inline io
