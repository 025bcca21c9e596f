#pragma once

#include <clustersim/options.hpp>

// Changes to a centre that a sweep can vary. Each throws an InputError, to which the caller adds the option.
namespace clustersim::run {

struct AddedNodes {
  int model;
  NodeSet nodes;
};

/// For "16:gpu01": adds 16 nodes like that one after the platform's last. Returns the node and the new ones, if any.
AddedNodes add_nodes(Platform& platform, std::string_view text);
/// The new nodes join the partitions of their model, its maintenance, and reservations of the whole machine.
void follow_model(const AddedNodes& added, Site& site, OutageList& events);

/// For "qos:high=0.5": multiplies what the limits of that QOS, partition, account or user allow their jobs together.
void scale_limits(Site& site, std::string_view text);

} // namespace clustersim::run
