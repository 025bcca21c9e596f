#pragma once

#include "calibrate/misfit.hpp"

#include <clustersim/platform.hpp>

#include <functional>

namespace clustersim::calibrate {

struct CalibrationOptions {
  std::filesystem::path known_site = {}; ///< Empty if nothing is known.
  bool share_nodes = false;
  double split = 0.5; ///< The share of the jobs with recorded waits that is in the early part.
  std::size_t replays = 150;
  std::uint64_t seed = 1;
  std::function<void(double share_done)> on_progress = [](double) {};
};

/// The jobs of one part of the trace that have a recorded wait and that both replays ran, with their simulated waits.
struct Part {
  Record record;
  std::vector<Seconds> calibrated;
  std::vector<Seconds> easy;
};

struct Calibration {
  std::string site_text;
  std::string events_text;         ///< Empty if no outage was chosen.
  std::vector<std::string> chosen; ///< What was added to the known site, for people.
  std::size_t replays = 0;
  double lost_share = 0; ///< As `LostNodes::share`.
  bool has_users = false;
  bool has_one_user = false; ///< Every early job has the same.
  Part early;
  Part later;
  /// Makes EASY's mean wait right on the early part. Empty if no job waits there under EASY.
  std::optional<double> easy_factor;
  Seconds warm_up = 0;              ///< With this, a run measures the later part.
  std::size_t unrecorded = 0;       ///< The jobs that it measures although they have no recorded wait.
  std::vector<Diagnostic> warnings; ///< Of the replay of the whole trace.
};

/// Chooses a site for the slurm scheduler on the early part of `workload` alone, and replays the whole of it under that
/// site. Throws InputError, also if the recorded waits are too few.
Calibration calibrate(const Platform& platform, const Workload& workload, const CalibrationOptions& options);

} // namespace clustersim::calibrate
