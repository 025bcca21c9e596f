#pragma once

#include "calibrate/calibration.hpp"

namespace clustersim::calibrate {

/// What was chosen, and its errors on both parts beside those of EASY.
std::string report_text(const Calibration& calibration);

} // namespace clustersim::calibrate
