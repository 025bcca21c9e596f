#pragma once

#include "import/machine.hpp"

namespace clustersim::import::conf {

// The typical load of a node's devices. docs/power-validation.md derives both.
inline constexpr const char* typical_with_gpus = "30%";
inline constexpr const char* typical_without_gpus = "65%";

/// Returns the platform file, in SimGrid's XML.
std::string platform_text(const Machine& machine);
/// "a100" if all of a node's GPUs are of one type, or else as in "a100:2,t4:2".
std::string gpu_types_text(const Machine::Kind& kind);

} // namespace clustersim::import::conf
