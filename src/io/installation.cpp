#include "io/installation.hpp"

#include "base/text.hpp"
#include "io/input.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

namespace clustersim::inline io {
namespace {

namespace fs = std::filesystem;

fs::path data_folder()
{
  return (library_file().parent_path() / CLUSTERSIM_DATA_FROM_LIBRARY).lexically_normal();
}

} // namespace

fs::path library_file()
{
  static const char anchor = 0;
  Dl_info library{};
  dladdr(&anchor, &library);
  std::error_code ignored; // Then nothing is shipped.
  return fs::canonical(library.dli_fname, ignored);
}

fs::path simgrid_helper_file()
{
  return library_file().parent_path() / CLUSTERSIM_HELPER_FROM_LIBRARY;
}

fs::path cmake_package_folder()
{
  return library_file().parent_path() / "cmake/clustersim";
}

fs::path template_folder(std::string_view name)
{
  return data_folder() / "templates" / name;
}

std::string_view version()
{
  return CLUSTERSIM_VERSION;
}

std::vector<fs::path> shipped_files(std::string_view folder)
{
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(data_folder() / folder, ignored))
    if (entry.is_regular_file() && entry.path().extension() != ".md")
      files.push_back(entry.path());
  std::sort(files.begin(), files.end());
  return files;
}

std::optional<fs::path> find_shipped(const fs::path& name, std::string_view folder)
{
  const fs::path wanted = lower_case(name.string());
  for (const fs::path& file : shipped_files(folder))
    if (file.stem() == wanted || file.filename() == wanted)
      return file;
  return std::nullopt;
}

fs::path file_or_shipped(const fs::path& name, std::string_view folder)
{
  std::error_code ignored;
  // A folder of results is often named after its machine, and must not hide it.
  if (name == "-" || name.has_parent_path() || (fs::exists(name, ignored) && !fs::is_directory(name, ignored)))
    return name;
  if (const auto shipped = find_shipped(name, folder))
    return *shipped;
  std::vector<std::string> names;
  for (const fs::path& file : shipped_files(folder))
    names.push_back(file.stem());
  if (!name.has_extension() && !fs::exists(name, ignored))
    fail_at(
        name.string(), 0,
        fmt::format("there is no such file, and it is none of the shipped {} ({})", folder, fmt::join(names, ", ")));
  return name;
}

} // namespace clustersim::inline io
