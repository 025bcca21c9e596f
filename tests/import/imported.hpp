#pragma once

#include "import/import.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

#include <clustersim/outage.hpp>
#include <clustersim/site.hpp>

#include <algorithm>

namespace clustersim::test {

/// The contents of the files to import. An empty one is not given.
struct SlurmTexts {
  std::string conf;
  std::string qos = {};
  std::string associations = {};
  std::string reservations = {};
  std::string events = {};
  std::string shares = {};
  std::string gres = {};     ///< Lies beside slurm.conf, and is not named.
  std::string topology = {}; ///< The same.
};

/// Imports into the folder "out", and reads the result back.
struct Imported {
  explicit Imported(const std::string& conf, const std::string& qos = {}, const std::string& associations = {})
      : Imported(SlurmTexts{conf, qos, associations})
  {
  }
  explicit Imported(const SlurmTexts& texts)
  {
    const auto written = [&](const char* name, const std::string& text) {
      return text.empty() ? std::filesystem::path() : folder.write(name, text);
    };
    written("gres.conf", texts.gres);
    written("topology.conf", texts.topology);
    report = import::import_slurm(
        {written("slurm.conf", texts.conf), written("qos.txt", texts.qos), written("a.txt", texts.associations),
         written("r.txt", texts.reservations), written("e.txt", texts.events), written("s.txt", texts.shares)},
        folder / "out");
    platform = read_platform(folder / "out/platform.xml");
    site = read_site(folder / "out/site.json", platform);
    if (!texts.events.empty())
      events = read_events(folder / "out/events.csv", platform);
  }

  /// The report's list of what was not carried over.
  std::string lost() const
  {
    const std::size_t begin = std::min(report.find("Not carried over"), report.size());
    return report.substr(begin, report.find("\n\n", begin) - begin);
  }

  /// Replays the sacct export `jobs` with further `options`, and returns one column of jobs.csv by job id.
  std::map<std::string, std::string> replay(const std::string& jobs, const std::string& options,
                                            std::string_view column) const;

  Scratch folder;
  std::string report;
  Platform platform;
  Site site;
  OutageList events;
};

} // namespace clustersim::test
