#include "io/input.hpp"

#include "base/interruption.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "io/gzip_reader.hpp"
#include "io/opened_files.hpp"

#include <clustersim/error.hpp>

#include <archive.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace clustersim::inline io {
namespace {

constexpr std::size_t block_size = 1 << 16;

/// What a file is that begins with `start` and is not text, and how to make text of it. Empty if it is of no known
/// kind.
std::string_view binary_file_advice(std::string_view start)
{
  const auto has = [&](std::string_view part) { return start.find(part) != std::string_view::npos; };
  constexpr std::size_t tar_mark = 257;
  const bool is_zip = start.starts_with("PK\x03\x04");
  if (start.starts_with("PAR1"))
    return "this is a Parquet file, which clustersim does not read; make CSV of it with: python3 -c 'import sys, "
           "pandas; pandas.read_parquet(sys.argv[1]).to_csv(sys.stdout, index=False)' FILE > table.csv";
  if (start.starts_with("ARROW1"))
    return "this is an Arrow or Feather file, which clustersim does not read; make CSV of it with: python3 -c 'import "
           "sys, pandas; pandas.read_feather(sys.argv[1]).to_csv(sys.stdout, index=False)' FILE > table.csv";
  if (start.starts_with("\xd0\xcf\x11\xe0") ||
      (is_zip && (has("[Content_Types].xml") || has("xl/worksheets/") || has("opendocument.spreadsheet"))))
    return "this is a spreadsheet's workbook (xlsx, xls or ods), which clustersim does not read; save the sheet as "
           "CSV UTF-8";
  if (is_zip)
    return "this is a zip archive; unpack it, or join the files in it with: unzip -p FILE > joined.txt";
  if (start.size() > tar_mark && start.substr(tar_mark).starts_with("ustar"))
    return "this is a tar archive; unpack it, or join the files in it with: tar -xOf FILE > joined.txt";
  if (start.starts_with("7z\xbc\xaf") || start.starts_with("Rar!\x1a"))
    return "this is a 7-Zip or RAR archive; unpack it first";
  if (start.starts_with("SQLite format 3"))
    return "this is an SQLite database, which clustersim does not read; `sqlite3 FILE .tables` lists its tables, and "
           "this makes CSV of one: sqlite3 -header -csv FILE 'select * from jobs' > table.csv";
  if (start.starts_with(std::string_view("\x7f\x10\0\0\0\0\0\0", 8)))
    return "this is binary GOAL, which clustersim does not read; give the text that txt2bin made it from";
  if (start.starts_with("\x89HDF"))
    return "this is an HDF5 file, which clustersim does not read; save its table as CSV";
  if (start.starts_with("\x80\x04\x95") || start.starts_with("\x80\x05\x95"))
    return "this is a Python pickle, which clustersim does not read; save its table as CSV, with to_csv if it is a "
           "DataFrame of pandas";
  if (start.starts_with("RDX") || start.starts_with(std::string_view("X\n\0\0\0", 5)))
    return "this is a data file of R, which clustersim does not read; save its table with write.csv";
  return {};
}

archive* new_decompressor()
{
  // Only filters that libarchive has built in: others would start an outside program.
  archive* reader = archive_read_new();
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_format_raw(reader);
  archive_read_support_format_empty(reader);
  return reader;
}

[[noreturn]] void fail_to_decompress(const std::string& name, archive* reader)
{
  const char* const reason = archive_error_string(reader);
  fail_at(name, 0, fmt::format("the file is cut off or damaged ({})", reason != nullptr ? reason : "cannot unpack it"));
}

} // namespace

void fail_at(std::string_view file, std::size_t line, std::string_view message)
{
  throw InputError(line == 0 ? fmt::format("{}: {}", file, message) : fmt::format("{}:{}: {}", file, line, message));
}

Input::Input(const std::filesystem::path& file)
    : name_(file == "-" ? "standard input" : file.string()), archive_(new_decompressor(), archive_read_free)
{
  OpenedFiles::note(file);
  const int descriptor =
      file == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    fail(fmt::format("cannot read the file: {}", std::strerror(errno)));
  file_ = std::make_shared<GzipReader>(descriptor);
  if (file != "-" && std::filesystem::is_directory(file))
    fail("this is a folder, not a file");
  if (file != "-" && std::filesystem::is_regular_file(file))
    file_size_ = std::filesystem::file_size(file);
  const auto read = [](archive* reader, void* source, const void** block) -> la_ssize_t {
    try {
      const std::string_view bytes = static_cast<GzipReader*>(source)->read();
      *block = bytes.data();
      return std::ssize(bytes);
    } catch (const std::exception& error) {
      archive_set_error(reader, EIO, "%s", error.what());
      return ARCHIVE_FATAL;
    }
  };
  begin(archive_read_open(archive_.get(), file_.get(), nullptr, read, nullptr));
}

Input::Input(std::string name, std::string_view content)
    : name_(std::move(name)), archive_(new_decompressor(), archive_read_free)
{
  begin(archive_read_open_memory(archive_.get(), content.data(), content.size()));
}

void Input::begin(int open_status)
{
  archive_entry* entry = nullptr;
  const int status = open_status == ARCHIVE_OK ? archive_read_next_header(archive_.get(), &entry) : open_status;
  if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
    fail_to_decompress(name_, archive_.get());
  at_end_ = status == ARCHIVE_EOF;
  if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; peek(byte_order_mark.size()) == byte_order_mark)
    position_ = byte_order_mark.size();
}

bool Input::fill()
{
  if (at_end_)
    return false;
  poll_interrupter();
  buffer_.erase(0, position_);
  position_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + block_size);
  const auto count = archive_read_data(archive_.get(), &buffer_[kept], block_size);
  if (count < 0)
    fail_to_decompress(name_, archive_.get());
  buffer_.resize(kept + count);
  if (buffer_.find('\0', kept) != std::string::npos) {
    const std::string_view advice = binary_file_advice(buffer_);
    fail_at(name_, 0,
            !advice.empty() ? advice
                            : "the file is not UTF-8 text: it holds NUL bytes, as UTF-16 and binary files do; save it "
                              "as UTF-8 text, plain or compressed with gzip, zstd, xz or bzip2");
  }
  at_end_ = count == 0;
  return !at_end_;
}

std::string_view Input::peek(std::size_t size)
{
  while (unread().size() < size && fill()) {
  }
  return unread().substr(0, size);
}

std::string_view Input::read_block()
{
  peek(1);
  const std::string_view block = unread();
  position_ = buffer_.size();
  return block;
}

std::string Input::read_all(std::size_t limit)
{
  std::string text;
  for (std::string_view block; !(block = read_block()).empty(); text += block)
    if (text.size() + block.size() > limit)
      fail_at(name_, 0, "the file is larger than the limit of " + format_quantity(limit, Dimension::size));
  return text;
}

double Input::share_read() const
{
  return file_size_ == 0 ? 1 : static_cast<double>(file_->offset()) / file_size_;
}

bool Input::holds_more_than(std::size_t count, std::string_view mark) const
{
  if (file_size_ == 0)
    return false;
  // A mark that straddles two blocks is missed, which errs on the safe side.
  Input again{std::filesystem::path(name_)};
  for (std::string_view block; !(block = again.read_block()).empty();)
    for (std::size_t at = 0; (at = block.find(mark, at)) != std::string_view::npos; at += mark.size())
      if (count-- == 0)
        return true;
  return false;
}

std::optional<std::string_view> Input::read_line()
{
  std::size_t length = 0;
  do {
    const std::string_view text = unread();
    const std::size_t feed = std::min(text.find('\n', length), text.size());
    length = std::min(text.substr(0, feed).find('\r', length), feed);
    if (length > limits::line_bytes)
      fail_at(name_, line_number_ + 1,
              "the line is longer than the limit of " + format_quantity(limits::line_bytes, Dimension::size));
  } while (length == unread().size() && fill());

  const std::string_view text = peek(length + 2);
  if (text.empty())
    return std::nullopt;
  position_ += std::min(text.size(), length + (text.substr(length) == "\r\n" ? 2 : 1));
  ++line_number_;
  return text.substr(0, length);
}

} // namespace clustersim::inline io
