#pragma once

#include "import/site_text.hpp"

namespace clustersim::import::conf {

/// What an import has read and written.
struct ImportedFiles {
  Names read;
  std::filesystem::path platform;
  std::filesystem::path site;
  std::filesystem::path events = {}; ///< Empty if none was written.
  std::size_t outages = 0;           ///< The rows of `events`.
};

/// Returns what the user is told. It ends with the command that runs the files.
std::string report_text(const Centre& centre, const ImportedFiles& files, const Findings& findings);

} // namespace clustersim::import::conf
