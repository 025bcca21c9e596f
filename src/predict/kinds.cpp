#include "predict/kinds.hpp"

#include "base/text.hpp"
#include "predict/runtime_query.hpp"

#include <fmt/core.h>

namespace clustersim {
namespace {

struct Kind {
  std::string_view name;
  std::unique_ptr<Predictor> (*predictor)(const ModelFile&, std::string_view target);
  DataSet (*predict)(const ModelFile&, const PredictRequest&);
};

constexpr Kind kinds[]{
    {"caps", caps_predictor, predict_caps},
    {"llm-energy", llm_predictor, predict_llm},
    {"counters", counters_predictor, predict_counters},
    {"runtime", runtime_predictor, predict_runtime},
};

const Kind& kind_of(const ModelFile& file)
{
  std::vector<std::string> names;
  for (const Kind& kind : kinds) {
    if (kind.name == file.kind)
      return kind;
    names.emplace_back(kind.name);
  }
  if (file.kind == "dras" || file.kind == "tree")
    fail_at(file.name, 0,
            fmt::format("this model is a scheduler and predicts nothing; run it with --scheduler {}:model=FILE",
                        file.kind));
  if (file.kind == "smart")
    fail_at(file.name, 0, "this model predicts only inside a run, with --network hybrid:predictor=smart,model=FILE");
  fail_at(file.name, 0, unknown_name("kind of model", file.kind, names));
}

} // namespace

std::unique_ptr<Predictor> read_predictor(const std::filesystem::path& file, std::string_view target)
{
  const ModelFile model = read_model_file(file);
  return kind_of(model).predictor(model, target);
}

DataSet predict_table(const std::filesystem::path& model, const PredictRequest& request)
{
  const ModelFile file = read_model_file(model);
  const Kind& kind = kind_of(file);
  if (request.max_latency && file.kind != "llm-energy")
    fail_at(file.name, 0, "--max-latency is for models of the kind 'llm-energy', and this is " + quote(file.kind));
  return kind.predict(file, request);
}

std::size_t find_target(const ModelFile& file, std::string_view target, const std::vector<std::string>& targets)
{
  const auto found = target.empty() ? targets.begin() : std::ranges::find(targets, target);
  if (found == targets.end())
    fail_at(file.name, 0,
            "this is a model of the kind " + quote(file.kind) + ": " + unknown_name("target", target, targets));
  return found - targets.begin();
}

double feature_in(const Query& query, const Range& range)
{
  const auto found = query.features.find(range.name);
  if (found == query.features.end())
    throw InputError("the model needs a value for " + range.name);
  if (!range.holds(found->second))
    throw InputError(range.complaint(found->second));
  return found->second;
}

void expect_intact(bool holds, std::string_view fault)
{
  if (!holds)
    throw InputError(fmt::format("the model is damaged: {}", fault));
}

Json describe_training(const DataSource& source, const DataSet& data, std::span<const Range> ranges)
{
  Json training{{"file", source.file.filename().string()}, {"where", source.where}, {"rows", data.rows.size()}};
  for (const Range& range : ranges)
    training["ranges"][range.name] = {range.low, range.high};
  return training;
}

Range trained_range(const ModelFile& file, const std::string& name)
{
  const Json& ends = file.trained_on.at("ranges").at(name);
  Range range{name, ends.at(0), ends.at(1)};
  expect_intact(range.low >= 0 && range.low <= range.high, "the range of " + quote(name) + " is not one");
  return range;
}

} // namespace clustersim
