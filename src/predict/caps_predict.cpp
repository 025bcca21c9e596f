#include "base/text.hpp"
#include "predict/caps_model.hpp"
#include "predict/kinds.hpp"

#include <fmt/core.h>

namespace clustersim {
namespace {

class CapsPredictor : public Predictor {
public:
  explicit CapsPredictor(CapsModel model) : model_(std::move(model)) {}

  Prediction predict(const Query& query) override
  {
    std::vector<CapSample> samples;
    do {
      const std::string prefix = prefix_of(samples.size() + 1);
      samples.push_back(
          {caps_in(query, prefix), feature_in(query, {prefix + "runtime_s", limits::least_datum, limits::most_datum})});
    } while (query.features.contains(prefix_of(samples.size() + 1) + "runtime_s"));
    if (samples.size() > limits::cap_samples)
      throw InputError("the query is past the limit of " + count_of(limits::cap_samples, "sample"));
    if (std::ranges::count_if(query.features, [](const auto& entry) { return entry.first.starts_with("sample"); }) !=
        3 * std::ssize(samples))
      throw InputError("samples must be numbered from 1 without a gap, each with cpu_cap_w, gpu_cap_w and runtime_s");
    return {std::exp(model_.at(model_.complete(samples), caps_in(query, "")))};
  }

private:
  static std::string prefix_of(std::size_t sample) { return fmt::format("sample{}_", sample); }

  DeviceWatts caps_in(const Query& query, const std::string& prefix) const
  {
    const auto cap = [&](const Range& range) {
      return feature_in(query, {prefix + range.name, range.low, range.high});
    };
    return {cap(model_.cpu_range()), cap(model_.gpu_range())};
  }

  CapsModel model_;
};

void fill_app(const CapsModel& model, DataSet& query, const std::string& app, const std::vector<DataSet::Row*>& rows)
{
  const auto is_empty = [](const DataSet::Row* row) { return std::isnan(row->values[caps_column::runtime]); };
  if (std::ranges::none_of(rows, is_empty))
    return;
  const auto caps_of = [&](const DataSet::Row& row) {
    const DeviceWatts caps{query.positive(row, caps_column::cpu_cap), query.positive(row, caps_column::gpu_cap)};
    query.check(row, caps.cpu, model.cpu_range());
    query.check(row, caps.gpu, model.gpu_range());
    return caps;
  };
  std::vector<CapSample> samples;
  for (const DataSet::Row* row : rows)
    if (!is_empty(row))
      samples.push_back({caps_of(*row), query.positive(*row, caps_column::runtime)});
  if (samples.empty() || samples.size() > limits::cap_samples)
    query.fail(fmt::format("application {} has {} with a runtime to predict the others from; it needs 1 to {}",
                           quote(app), count_of(samples.size(), "row"), with_commas(limits::cap_samples)),
               rows.front()->line);
  if (samples.size() < 4)
    query.warn(fmt::format("application {} has {}, and the model's error was measured with 4", quote(app),
                           count_of(samples.size(), "sample")));
  const CapsModel::Surface surface = model.complete(samples);
  for (DataSet::Row* row : rows)
    if (is_empty(row))
      query.fill(*row, caps_column::runtime, std::exp(model.at(surface, caps_of(*row))));
}

} // namespace

CapsModel caps_model_of(const ModelFile& file)
{
  return file.checked([&] {
    const Json& stored = file.parameters;
    CapsModel model{stored.at("cpu_caps_w"), stored.at("gpu_caps_w"), {}, stored.at("noise")};
    for (const std::vector<Watts>& caps : {model.cpu_caps, model.gpu_caps})
      expect_intact(
          !caps.empty() && caps.front() > 0 && std::ranges::adjacent_find(caps, std::greater_equal()) == caps.end(),
          "its caps must rise from above 0");
    expect_intact(model.noise >= 1e-4 && model.noise <= 1, "its noise must be from 0.0001 to 1");
    for (const auto& [name, shape] : stored.at("shapes").items()) {
      const CapsModel::App& app = model.apps.emplace_back(CapsModel::App{name, shape});
      expect_intact(!name.empty() && app.shape.size() == model.cells() &&
                        std::ranges::all_of(app.shape, [](double value) { return std::abs(value) < 200; }),
                    "the shape of " + quote(name) + " must have one logarithm for each pair of caps");
    }
    expect_intact(model.apps.size() >= 3, "it has fewer than 3 applications");
    return model;
  });
}

CapsModel read_caps_model(const std::filesystem::path& file)
{
  return caps_model_of(read_model_file(file, "caps"));
}

std::unique_ptr<Predictor> caps_predictor(const ModelFile& file, std::string_view target)
{
  find_target(file, target, {"runtime_s"});
  return std::make_unique<CapsPredictor>(caps_model_of(file));
}

DataSet predict_caps(const ModelFile& file, const PredictRequest& request)
{
  const CapsModel model = caps_model_of(file);
  DataSet query(request.query, caps_column::specs);
  for (const auto column : {caps_column::app, caps_column::cpu_cap, caps_column::gpu_cap, caps_column::runtime})
    query.require(column);
  std::map<std::string, std::vector<DataSet::Row*>> apps;
  for (DataSet::Row& row : query.rows)
    apps[std::string(query.text(row, caps_column::app))].push_back(&row);
  for (const auto& [app, rows] : apps)
    fill_app(model, query, app, rows);
  return query;
}

} // namespace clustersim
