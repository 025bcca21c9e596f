#pragma once

#include <clustersim/registry.hpp>

namespace clustersim {

const PolicyNames& network_names();

/// A choice such as "hybrid:predictor=regression,horizon=8", whose last key is the predictor's own.
struct NetworkSpec {
  /// Throws InputError.
  NetworkSpec(std::string_view text, const Registry& registry);

  bool is(std::string_view name) const { return arguments.policy() == name; }

  std::string predictor; ///< As "regression:horizon=8"; empty unless it is `hybrid`.
  Arguments arguments;
};

} // namespace clustersim
