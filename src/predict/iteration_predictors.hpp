#pragma once

#include <clustersim/registry.hpp>

namespace clustersim {

/// The built-in predictors of `--network hybrid`.
void add_iteration_predictors(Catalog<Predictor>& catalog);

} // namespace clustersim
