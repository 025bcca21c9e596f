#pragma once

#include <zlib.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace clustersim::inline io {

/// Reads a file, unpacks it if it is gzip, and passes it on as it is otherwise.
///
/// libarchive does not check gzip's checksum. zlib's `gzread`, since 1.3.2, takes damage at the start of a member for
/// the end of the file.
class GzipReader {
public:
  /// Takes over the descriptor.
  explicit GzipReader(int descriptor);
  ~GzipReader();
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;

  /// The next bytes, which are valid until the next call; empty at the end. Throws std::runtime_error with the reason.
  std::string_view read();
  /// How many of the file's own bytes have been used.
  std::size_t offset() const { return bytes_read_ - unread_.size(); }

private:
  enum class State : std::uint8_t { at_start, plain, in_member, after_member };

  bool read_more();
  bool member_follows();

  int descriptor_;
  std::size_t bytes_read_ = 0;
  State state_ = State::at_start;
  z_stream stream_{};
  std::string packed_;
  std::string_view unread_; ///< Of `packed_`.
  std::string unpacked_;
};

} // namespace clustersim::inline io
