#pragma once

#include "network/flow/flow_model.hpp"
#include "predict/runtime.hpp"

namespace clustersim {

/// Applies the predictor, and gives the results their intervals and estimated error. The platform outlives it.
std::shared_ptr<Corrector> make_learned_corrector(RuntimePredictor predictor, const Platform& platform,
                                                  const Options& options);

} // namespace clustersim
