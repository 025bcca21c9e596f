#pragma once

#include <filesystem>
#include <utility>
#include <vector>

namespace clustersim {

/// Lists the files that this thread reads while it lives, which shows those that one input names in turn.
class OpenedFiles {
public:
  OpenedFiles() : outer_(std::exchange(current, this)) {}
  ~OpenedFiles() { current = outer_; }
  OpenedFiles(const OpenedFiles&) = delete;
  OpenedFiles& operator=(const OpenedFiles&) = delete;

  static void note(const std::filesystem::path& file)
  {
    if (current != nullptr)
      current->files_.push_back(file);
  }
  const std::vector<std::filesystem::path>& files() const { return files_; }

private:
  static inline thread_local OpenedFiles* current = nullptr;
  OpenedFiles* outer_;
  std::vector<std::filesystem::path> files_;
};

} // namespace clustersim
