#pragma once

#include "import/machine.hpp"

namespace clustersim::import::conf {

/// An advance reservation. Its dates count seconds on the centre's wall clock, whose zone is not known.
struct ReservationEntry {
  std::string name;
  NodeSet nodes = {}; ///< All of the machine if empty.
  std::vector<Seconds> starts = {};
  Seconds duration = 0;
  Seconds repeat = never;
  Names users = {};
  Names accounts = {};
};

/// Reads the output of `scontrol show reservation`, with or without --oneliner. Throws InputError.
std::vector<ReservationEntry> read_reservations(const std::filesystem::path& file, const Machine& machine,
                                                Findings& findings);

} // namespace clustersim::import::conf
