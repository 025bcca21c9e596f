#include "predict/runtime_query.hpp"

#include "predict/runtime.hpp"

namespace clustersim {

std::unique_ptr<Predictor> runtime_predictor(const ModelFile& file, std::string_view target)
{
  find_target(file, target, {std::string(RuntimePredictor::target)});
  return std::make_unique<RuntimePredictor>(file);
}

DataSet predict_runtime(const ModelFile& file, const PredictRequest& request)
{
  const RuntimePredictor predictor(file);
  std::vector<ColumnSpec> specs;
  specs.reserve(feature::count + 3);
  for (const std::string_view name : feature::names)
    specs.push_back({name, CellKind::number});
  constexpr std::size_t target = feature::count;
  specs.push_back({RuntimePredictor::target, CellKind::number});
  specs.push_back({"communication_factor_low", CellKind::number});
  specs.push_back({"communication_factor_high", CellKind::number});
  DataSet query(request.query, specs);
  for (std::size_t index = 0; index < feature::count; ++index)
    query.require(index);

  for (DataSet::Row& row : query.rows) {
    if (!std::isnan(row.values[target]))
      continue;
    Features features{};
    for (std::size_t index = 0; index < feature::count; ++index) {
      features[index] = row.values[index];
      if (std::isnan(features[index]))
        query.fail(query.name_of(index) + " needs a number", row.line);
      query.check(row, features[index],
                  {std::string(feature::names[index]), predictor.least[index], predictor.most[index]});
    }
    const Correction correction = predictor.correct(features);
    query.fill(row, target, correction.factor);
    query.fill(row, target + 1, correction.low);
    query.fill(row, target + 2, correction.high);
  }
  return query;
}

} // namespace clustersim
