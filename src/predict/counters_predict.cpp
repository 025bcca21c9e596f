#include "base/text.hpp"
#include "predict/counters_model.hpp"
#include "predict/kinds.hpp"

#include <fmt/core.h>

namespace clustersim {
namespace counters {
namespace {

constexpr std::size_t most_profiles = 1'000;

class Model : public Predictor {
public:
  explicit Model(const ModelFile& file)
  {
    file.checked([&] {
      const Json& stored = file.parameters;
      stored.at("target").get_to(target);
      stored.at("kernel").get_to(kernel);
      curve.form = static_cast<Form>(parse_choice(stored.at("form").get<std::string>(), {"product", "bottleneck"}));
      clocks = stored.at("clocks").size();
      for (const char* part : {"clocks", "counters"})
        for (const auto& [name, mean] : stored.at(part).items()) {
          ranges.push_back(trained_range(file, name));
          means.push_back(mean);
          expect_intact(means.back() > 0, "the mean of " + quote(name) + " is not above 0");
        }
      for (const Json& term : stored.at("terms"))
        curve.terms.push_back(
            {position_of(term.at("counter")), position_of(term.at("clock")), term.at("bend"), term.at("weight")});
      expect_intact(!curve.terms.empty(), "it has no terms");
    });
  }

  /// A feature "base_NAME" is of a measured run to scale to.
  Prediction predict(const Query& query) override
  {
    Point asked;
    Point base;
    bool has_base = false;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      asked.push_back(feature_in(query, ranges[i]) / means[i]);
      const Range range{"base_" + ranges[i].name, ranges[i].low, ranges[i].high};
      has_base |= query.features.contains(range.name);
      base.push_back(query.features.contains(range.name) ? feature_in(query, range) / means[i] : asked.back());
    }
    double value = curve.at(asked);
    if (has_base || query.features.contains("base_" + target))
      value *= feature_in(query, {"base_" + target, limits::least_datum, limits::most_datum}) / curve.at(base);
    if (!std::isfinite(value))
      throw InputError("the model has no finite answer for these counters");
    return {value};
  }

  std::string target;
  std::vector<std::string> kernel;
  std::size_t clocks = 0;
  std::vector<Range> ranges; ///< As in a Point.
  std::vector<double> means;
  Curve curve;

private:
  int position_of(const std::string& name) const
  {
    const auto found = std::ranges::find(ranges, name, &Range::name);
    expect_intact(name.empty() || found != ranges.end(), "a term uses the unknown column " + quote(name));
    return name.empty() ? none : static_cast<int>(found - ranges.begin());
  }
};

/// The query's columns are the model's clocks and counters, its target, and those that name the kernel.
class WhatIf {
public:
  WhatIf(const Model& model, DataSet& query) : model_(model), query_(query), target_(model.ranges.size()) {}

  void answer()
  {
    std::map<std::string, std::vector<const DataSet::Row*>> profiles;
    const auto is_filled = [&](const DataSet::Row& row) { return !std::isnan(row.values[target_]); };
    if (std::ranges::any_of(query_.rows, is_filled) && !model_.kernel.empty())
      for (const DataSet::Row& row : query_.rows) {
        auto& own = profiles[kernel_of(row)];
        if (is_filled(row))
          own.push_back(&row);
        if (own.size() > most_profiles)
          query_.fail("the kernel is past the limit of " + count_of(most_profiles, "measured run"), row.line);
      }
    for (DataSet::Row& row : query_.rows)
      if (!is_filled(row))
        fill(row, profiles.empty() ? nullptr : nearest(profiles[kernel_of(row)], row));
  }

private:
  std::string kernel_of(const DataSet::Row& row) const
  {
    std::string name;
    for (std::size_t column = target_ + 1; column < query_.column_count(); ++column) {
      query_.require(column);
      name.append(query_.text(row, column)).push_back('\0');
    }
    return name;
  }

  const DataSet::Row* nearest(const std::vector<const DataSet::Row*>& profiles, const DataSet::Row& row) const
  {
    const auto distance = [&](const DataSet::Row* profile) {
      double sum = 0;
      for (std::size_t clock = 0; clock < model_.clocks; ++clock)
        if (!std::isnan(row.values[clock]))
          sum += std::abs(std::log(query_.positive(row, clock) / query_.positive(*profile, clock)));
      return sum;
    };
    return profiles.empty() ? nullptr : std::ranges::min(profiles, {}, distance);
  }

  /// What `row` leaves empty is as in `profile`.
  Point point_of(const DataSet::Row& row, const DataSet::Row* profile)
  {
    Point point;
    for (std::size_t column = 0; column < target_; ++column) {
      const DataSet::Row& source = profile != nullptr && std::isnan(row.values[column]) ? *profile : row;
      const double value = column >= model_.clocks && source.values[column] == 0 ? 0 : query_.positive(source, column);
      query_.check(source, value, model_.ranges[column]);
      point.push_back(value / model_.means[column]);
    }
    return point;
  }

  void fill(DataSet::Row& row, const DataSet::Row* profile)
  {
    double value = model_.curve.at(point_of(row, profile));
    if (profile != nullptr) {
      value *= query_.positive(*profile, target_) / model_.curve.at(point_of(*profile, nullptr));
      warn_of_idle_changes(row, *profile);
    }
    query_.fill(row, target_, value);
  }

  void warn_of_idle_changes(const DataSet::Row& row, const DataSet::Row& profile)
  {
    for (std::size_t index = 0; !has_warned_ && index < row.cells.size(); ++index) {
      const std::string& name = query_.header()[index];
      bool is_used = false;
      for (std::size_t column = 0; column < target_; ++column)
        is_used |= query_.name_of(column) == name;
      const auto value = to_number(row.cells[index]);
      if (!is_used && value && value != to_number(profile.cells[index])) {
        query_.warn(fmt::format("line {} changes {}, which the model does not use", row.line, quote(name)));
        has_warned_ = true;
      }
    }
  }

  const Model& model_;
  DataSet& query_;
  std::size_t target_;
  bool has_warned_ = false;
};

} // namespace
} // namespace counters

std::unique_ptr<Predictor> counters_predictor(const ModelFile& file, std::string_view target)
{
  auto model = std::make_unique<counters::Model>(file);
  find_target(file, target, {model->target});
  return model;
}

DataSet predict_counters(const ModelFile& file, const PredictRequest& request)
{
  const counters::Model model(file);
  std::vector<ColumnSpec> specs;
  specs.reserve(model.ranges.size() + 1 + model.kernel.size());
  for (const Range& range : model.ranges)
    specs.push_back({range.name, CellKind::number});
  specs.push_back({model.target, CellKind::number});
  for (const std::string& name : model.kernel)
    specs.push_back({name});
  DataSet query(request.query, specs);
  counters::WhatIf(model, query).answer();
  return query;
}

} // namespace clustersim
