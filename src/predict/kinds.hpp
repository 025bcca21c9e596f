#pragma once

#include "predict/fit.hpp"
#include "predict/model_file.hpp"

#include <clustersim/predictor.hpp>

#include <cmath>

// What each kind of model offers to `read_predictor` and `predict_table`, and what the kinds share.
namespace clustersim {

std::unique_ptr<Predictor> caps_predictor(const ModelFile& file, std::string_view target);
DataSet predict_caps(const ModelFile& file, const PredictRequest& request);
std::unique_ptr<Predictor> llm_predictor(const ModelFile& file, std::string_view target);
DataSet predict_llm(const ModelFile& file, const PredictRequest& request);
std::unique_ptr<Predictor> counters_predictor(const ModelFile& file, std::string_view target);
DataSet predict_counters(const ModelFile& file, const PredictRequest& request);

/// The position of `target` among a model's, or 0 if it is empty. Throws InputError.
std::size_t find_target(const ModelFile& file, std::string_view target, const std::vector<std::string>& targets);
/// Throws InputError if it is missing or out of the range.
double feature_in(const Query& query, const Range& range);
/// For use within `ModelFile::checked`.
void expect_intact(bool holds, std::string_view fault);

/// The start of `ModelFile::trained_on`.
Json describe_training(const DataSource& source, const DataSet& data, std::span<const Range> ranges);
/// For use within `ModelFile::checked`.
Range trained_range(const ModelFile& file, const std::string& name);

/// The mean of |predicted / measured - 1|.
class MeanError {
public:
  void add(double predicted, double measured)
  {
    sum_ += std::abs(predicted / measured - 1);
    ++count_;
  }
  /// Rounded to two decimals; NaN if nothing was added.
  double percent() const { return std::round(1e4 * sum_ / count_) / 100; }

private:
  double sum_ = 0;
  double count_ = 0;
};

} // namespace clustersim
