#include "base/output.hpp"

#include "base/input.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <cstring>
#include <utility>

namespace clustersim {

namespace fs = std::filesystem;

Output::Output(const fs::path& target) : target_(target)
{
  std::error_code ignored; // Whatever is wrong with the path shows when it is opened.
  if (target == "-") {
    target_ = "standard output";
    file_ = fdopen(dup(STDOUT_FILENO), "w");
  } else if (fs::exists(target, ignored) && !fs::is_regular_file(target, ignored)) {
    file_ = std::fopen(target.c_str(), "w");
  } else {
    if (fs::is_regular_file(target, ignored) && fs::is_symlink(target, ignored))
      target_ = fs::canonical(target);
    draft_ = target_.parent_path() / fmt::format(".{}.{}.part", target_.filename().string(), getpid());
    file_ = std::fopen(draft_.c_str(), "w");
  }
  if (file_ == nullptr)
    fail_at(target.string(), 0, fmt::format("cannot write the file: {}", std::strerror(errno)));
  std::setvbuf(file_, buffer_.data(), _IOFBF, buffer_.size());
}

Output::~Output()
{
  if (file_ != nullptr) {
    __fpurge(file_); // What was never published should not reach a pipe either, such as a header before an error.
    std::fclose(file_);
  }
  if (!draft_.empty())
    unlink(draft_.c_str());
}

void Output::write(std::string_view text)
{
  if (std::fwrite(text.data(), 1, text.size(), file_) != text.size())
    fail_to_write();
}

void Output::flush()
{
  if (std::fflush(file_) != 0)
    fail_to_write();
}

void Output::close()
{
  if (file_ != nullptr && std::fclose(std::exchange(file_, nullptr)) != 0)
    fail_to_write();
}

void Output::publish()
{
  close();
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0)
    fail_to_write();
  draft_.clear();
}

void Output::fail_to_write() const
{
  throw Error(fmt::format("{}: writing failed: {}", target_.string(), std::strerror(errno)));
}

void write_file(const fs::path& file, std::string_view text)
{
  Output output(file);
  output.write(text);
  output.publish();
}

void make_folder(const fs::path& folder)
{
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    fail_at(folder.string(), 0, "cannot make the folder for the results: " + error.message());
}

} // namespace clustersim
