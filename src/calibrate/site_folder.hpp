#pragma once

#include "calibrate/calibration.hpp"

namespace clustersim::calibrate {

/// The files of a calibration. They replace only those of an earlier one that nobody has edited.
struct SiteFolder {
  std::filesystem::path folder;

  std::filesystem::path site() const { return folder / "site.json"; }
  std::filesystem::path events() const { return folder / "events.csv"; }

  /// Throws InputError if a file is in the way. This saves waiting for the search, and makes no folder.
  void check() const;
  /// Writes both files or neither. Without events, it removes those of an earlier calibration.
  void write(const Calibration& calibration) const;
};

} // namespace clustersim::calibrate
