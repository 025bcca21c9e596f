#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct archive;

namespace clustersim::inline io {

class GzipReader;

/// Throws InputError("FILE:LINE: message"). Line 0 stands for the whole file.
[[noreturn]] void fail_at(std::string_view file, std::size_t line, std::string_view message);

/// A text file as a stream of UTF-8, decompressed if need be and without its byte-order mark. Every reader reads
/// through this. All methods throw InputError.
class Input {
public:
  /// "-" is standard input.
  explicit Input(const std::filesystem::path& file);
  /// Reads `content`, which must outlive this object, as if it were the file `name`.
  Input(std::string name, std::string_view content);

  /// For messages.
  const std::string& name() const { return name_; }

  /// The next `size` bytes, or fewer at the end, without consuming them. Like the other views that this class
  /// returns, it is valid until the next call.
  std::string_view peek(std::size_t size);
  /// Consumes the next bytes; empty at the end.
  std::string_view read_block();
  /// Consumes all that is left; more than `limit` bytes is an error.
  std::string read_all(std::size_t limit);
  /// Consumes one line, which ends with LF, CRLF, CR or the file.
  std::optional<std::string_view> read_line();

  /// How much of a file has been consumed, from 0 to 1; 1 for a stream, whose length is not known.
  double share_read() const;
  /// Whether `mark` occurs more than `count` times in the whole file, which is read afresh for it. False for a stream.
  bool holds_more_than(std::size_t count, std::string_view mark) const;

  /// Of the line that `read_line` returned last, from 1.
  std::size_t line_number() const { return line_number_; }
  /// Throws an error about that line.
  [[noreturn]] void fail(std::string_view message) const { fail_at(name_, line_number_, message); }

private:
  void begin(int open_status);
  bool fill();
  std::string_view unread() const { return std::string_view(buffer_).substr(position_); }

  std::string name_;
  std::shared_ptr<GzipReader> file_; ///< Null for content in memory.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::uintmax_t file_size_ = 0; ///< 0 unless it is a regular file.
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_number_ = 0;
  bool at_end_ = false;
};

} // namespace clustersim::inline io
