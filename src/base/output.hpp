#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>
#include <vector>

namespace clustersim {

/// A file that takes the place of its target whole or not at all. It is written beside the target, and removed if it
/// is never published. All methods throw InputError if the place cannot be written to, and Error if writing fails.
class Output {
public:
  /// "-" is standard output. That, a pipe or a device is written to directly.
  explicit Output(const std::filesystem::path& target);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(std::string_view text);
  /// Lets the reader of a pipe or a terminal see what has been written.
  void flush();
  /// Ends the writing, so that a full disk shows before any file of a set is published.
  void close();
  /// Closes the file and moves it into place.
  void publish();

private:
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::vector<char> buffer_ = std::vector<char>(1 << 18); ///< The default of 4 KiB takes many more system calls.
  std::FILE* file_ = nullptr;
};

/// Through an `Output`.
void write_file(const std::filesystem::path& file, std::string_view text);
/// With its parents, if need be. Throws InputError.
void make_folder(const std::filesystem::path& folder);

} // namespace clustersim
