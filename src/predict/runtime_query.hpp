#pragma once

#include "predict/kinds.hpp"

namespace clustersim {

std::unique_ptr<Predictor> runtime_predictor(const ModelFile& file, std::string_view target);
DataSet predict_runtime(const ModelFile& file, const PredictRequest& request);

} // namespace clustersim
