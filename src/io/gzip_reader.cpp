#include "io/gzip_reader.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace clustersim::inline io {
namespace {

constexpr std::size_t bytes_at_once = 1 << 16;
constexpr int gzip_only = 16 + MAX_WBITS;

} // namespace

GzipReader::GzipReader(int descriptor) : descriptor_(descriptor)
{
  inflateInit2(&stream_, gzip_only); // If this fails, so does `inflate`.
}

GzipReader::~GzipReader()
{
  inflateEnd(&stream_);
  close(descriptor_);
}

bool GzipReader::read_more()
{
  const std::size_t kept = unread_.size();
  packed_.erase(0, packed_.size() - kept);
  packed_.resize(kept + bytes_at_once);
  const ssize_t count = ::read(descriptor_, &packed_[kept], bytes_at_once);
  if (count < 0)
    throw std::runtime_error(std::strerror(errno));
  packed_.resize(kept + count);
  unread_ = packed_;
  bytes_read_ += count;
  return count > 0;
}

bool GzipReader::member_follows()
{
  constexpr std::string_view magic = "\x1f\x8b";
  while (unread_.size() < magic.size() && read_more()) {
  }
  return unread_.starts_with(magic);
}

std::string_view GzipReader::read()
{
  if (state_ == State::at_start)
    state_ = member_follows() ? State::in_member : State::plain;
  if (state_ == State::plain) {
    if (unread_.empty())
      read_more();
    return std::exchange(unread_, {});
  }
  unpacked_.resize(bytes_at_once);
  stream_.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
  stream_.avail_out = bytes_at_once;
  while (stream_.avail_out == bytes_at_once) {
    if (state_ == State::after_member) {
      // As gzip does, ignore what is no further member, such as the padding of a tape.
      if (!member_follows())
        break;
      inflateReset(&stream_);
    }
    if (unread_.empty() && !read_more())
      throw std::runtime_error("unexpected end of file");
    stream_.next_in = reinterpret_cast<Bytef*>(&packed_[packed_.size() - unread_.size()]);
    stream_.avail_in = unread_.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
      throw std::runtime_error(stream_.msg != nullptr ? stream_.msg : zError(status));
    unread_.remove_prefix(unread_.size() - stream_.avail_in);
    state_ = status == Z_STREAM_END ? State::after_member : State::in_member;
  }
  return {unpacked_.data(), bytes_at_once - stream_.avail_out};
}

} // namespace clustersim::inline io
