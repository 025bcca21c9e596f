#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clustersim::inline io {

std::string_view version();
/// The shared library that this code is in.
std::filesystem::path library_file();
/// The program that holds SimGrid's platforms for the library.
std::filesystem::path simgrid_helper_file();
/// The folder that CMake's find_package(clustersim) looks for.
std::filesystem::path cmake_package_folder();
/// A folder of the texts that commands copy out.
std::filesystem::path template_folder(std::string_view name);

/// The files that come with clustersim, in `folder` ("platforms" or "traces"), by name.
std::vector<std::filesystem::path> shipped_files(std::string_view folder);

/// The shipped file of that name, with or without its extension.
std::optional<std::filesystem::path> find_shipped(const std::filesystem::path& name, std::string_view folder);

/// `name` if there is such a file, else the shipped file of that name. A bare word that is neither
/// is an InputError that lists the shipped names.
std::filesystem::path file_or_shipped(const std::filesystem::path& name, std::string_view folder);

} // namespace clustersim::inline io
