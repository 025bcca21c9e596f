#pragma once

#include "calibrate/lost_nodes.hpp"
#include "io/json.hpp"

#include <clustersim/outage.hpp>
#include <clustersim/site.hpp>

// Every replay reads its site and its events from the text that would be written, so the files reproduce its figures.
namespace clustersim::calibrate {

/// What a calibration adds to the known site.
struct Addition {
  std::vector<std::pair<std::string, Json>> slurm = {};
  std::vector<Json> limits = {}; ///< Entries of a site file's list.
  std::optional<WeeklyOutage> outage = {};

  /// A parameter that is already set keeps its value.
  void merge(const Addition& other);
};

/// The site file that the user gave.
class KnownSite {
public:
  /// An empty path stands for a site of which nothing is known. Throws InputError.
  KnownSite(const std::filesystem::path& file, int machine_nodes);

  const Site& site() const { return site_; }
  /// The value that it gives a parameter of the slurm scheduler, in any letter case.
  std::optional<std::string> slurm_value(std::string_view name) const;
  /// Its JSON with `addition`, which must set no parameter that it has.
  std::string text_with(const Addition& addition) const;

private:
  Json json_ = Json::object();
  Site site_;
};

/// As `read_site` and `read_events`, with `name` for the file in messages.
Site parse_site(const std::string& name, std::string_view text, int machine_nodes);
OutageList parse_events(const std::string& name, std::string_view text, int machine_nodes);

} // namespace clustersim::calibrate
