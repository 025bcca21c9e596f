#pragma once

#include <clustersim/label.hpp>

#include <span>

namespace clustersim::workload {

/// Whether a node with these features meets a constraint of sbatch, such as "a100&(intel|amd)". As there, operators
/// apply from left to right. A choice between brackets counts as a plain choice, and a term with a count, as in
/// "big*2", which binds only some of a job's nodes, binds none. Throws InputError if it cannot be read.
bool meets_constraint(std::span<const Label> features, std::string_view constraint);

} // namespace clustersim::workload
