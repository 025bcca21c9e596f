#pragma once

#include <filesystem>
#include <string>

namespace clustersim::import {

struct SlurmFiles {
  std::filesystem::path conf;
  std::filesystem::path qos = {};          ///< From sacctmgr, or empty.
  std::filesystem::path associations = {}; ///< The same.
  std::filesystem::path reservations = {}; ///< From scontrol, or empty.
  std::filesystem::path events = {};       ///< From sacctmgr, or empty.
  std::filesystem::path shares = {};       ///< From sshare, or empty.
  std::filesystem::path gres = {};         ///< If empty, the gres.conf beside `conf`, if there is one.
  std::filesystem::path topology = {};     ///< The same for topology.conf.
};

/// Writes platform.xml, site.json and perhaps events.csv to `folder`, as docs/import.md describes, and returns the
/// report for the user. Throws InputError, and then leaves the files as they were.
std::string import_slurm(const SlurmFiles& files, const std::filesystem::path& folder);

} // namespace clustersim::import
