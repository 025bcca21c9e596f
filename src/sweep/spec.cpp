#include "sweep/spec.hpp"

#include "base/text.hpp"
#include "network/network_spec.hpp"
#include "run/run.hpp"
#include "run/run_options.hpp"

#include <algorithm>

namespace clustersim {
namespace {

const Settings& default_settings()
{
  static const Settings settings(run_options());
  return settings;
}

/// "easy:order=sjf" and "depth", "5" give "easy:order=sjf,depth=5". A value that the policy has already is replaced.
std::string with_parameter(std::string_view policy, const std::string& key, const std::string& value)
{
  const std::size_t colon = std::min(policy.find(':'), policy.size());
  std::string text = std::string(policy.substr(0, colon)) + ":";
  for (const std::string_view pair : split_words(policy.substr(std::min(colon + 1, policy.size())), ","))
    if (lower_case(trim(pair.substr(0, pair.find('=')))) != lower_case(key))
      text.append(pair) += ',';
  return text + key + "=" + value;
}

std::string policy_of(const RunSpec& run, const std::string& option)
{
  return run.all(option).empty() ? default_settings().text(option) : run.all(option).front();
}

/// The parameters of the policy that is chosen for `option`; for `hybrid`, its predictor's too.
std::vector<std::string> parameter_names(const RunSpec& run, const std::string& option)
{
  const Registry registry = registry_of(run.settings());
  std::vector<std::string> names;
  const auto add = [&](const PolicyNames& kind, std::string_view spec) {
    const std::string policy = kind.parse(spec.substr(0, spec.find(':'))).policy();
    for (const Parameter& parameter : std::ranges::find(kind.entries(), policy, &PolicyInfo::name)->parameters)
      names.push_back(lower_case(parameter.name));
  };
  const std::string spec = policy_of(run, option);
  for (const PolicyNames* kind : registry.kinds())
    if (kind->kind() == option)
      add(*kind, spec);
  if (option == "network") {
    add(network_names(), spec);
    if (std::ranges::count(names, "predictor") > 0)
      add(registry.predictors, NetworkSpec(spec, registry).predictor);
  }
  return names;
}

} // namespace

const std::vector<std::string>& RunSpec::all(const std::string& name) const
{
  static const std::vector<std::string> none;
  const auto found = options.find(name);
  return found == options.end() ? none : found->second.values;
}

Settings RunSpec::settings() const
{
  Settings settings = default_settings();
  for (const auto& [name, given] : options)
    settings.set(name, given.values, given.origin);
  return settings;
}

SweepSpec::Point SweepSpec::point(std::size_t index) const
{
  std::vector<const Assignment*> chosen;
  std::size_t stride = size_;
  for (const auto& axis : axes_) {
    stride /= axis.size();
    for (const Assignment& assignment : axis[index / stride % axis.size()])
      chosen.push_back(&assignment);
  }
  // A parameter goes to the policy that this point chooses, and which parameters `hybrid` has depends on its predictor.
  std::ranges::stable_sort(chosen, {}, [](const Assignment* assignment) {
    return assignment->part.empty() ? 0 : assignment->part == "predictor" ? 1 : 2;
  });

  Point point{std::vector<std::string>(varied_.size())};
  for (const Assignment* assignment : chosen) {
    const auto& [option, part, given, label, column] = *assignment;
    if (part.empty() && given.values.empty()) {
      point.run.options.erase(option);
    } else if (part.empty()) {
      point.run.options[option] = given;
    } else if (given.values.empty() || (option != "prop" && !takes(point.run, *assignment))) {
      continue;
    } else if (option == "prop") {
      RunSpec::Given& props = point.run.options[option];
      std::erase_if(props.values, [&](const std::string& prop) { return prop.starts_with(assignment->part + "="); });
      props.values.push_back(part + "=" + given.values.front());
      props.origin = given.origin;
    } else {
      point.run.options[option] = {{with_parameter(policy_of(point.run, option), part, given.values.front())},
                                   given.origin};
    }
    if (column != SIZE_MAX)
      point.labels[column] = label;
  }
  return point;
}

bool SweepSpec::takes(const RunSpec& run, const Assignment& parameter) const
{
  const std::string& option = parameter.option;
  std::vector<std::string> key{parameter.name(), policy_of(run, option)};
  key.insert(key.end(), run.all("plugin").begin(), run.all("plugin").end());
  if (const auto known = refusals_.find(key); known != refusals_.end())
    return known->second.empty();
  const std::string& origin = run.all(option).empty() ? parameter.given.origin : run.options.at(option).origin;
  const auto names = in_context(origin, [&] { return parameter_names(run, option); });
  std::string& refusal = refusals_[key];
  if (std::ranges::count(names, parameter.part) == 0)
    refusal = parameter.given.origin + ": " + quote(key[1]) +
              (names.empty() ? " takes no parameters" : ": " + unknown_name("parameter", parameter.part, names));
  return refusal.empty();
}

/// A policy may lack a parameter that is varied for another, but some policy must have it.
void SweepSpec::check_parameters() const
{
  const auto is_parameter = [](const Assignment& entry) { return !entry.part.empty() && entry.option != "prop"; };
  const auto has_parameter = [&](const auto& axis) {
    return std::ranges::any_of(axis, [&](const Alternative& one) { return std::ranges::any_of(one, is_parameter); });
  };
  if (std::ranges::none_of(axes_, has_parameter))
    return;
  for (std::size_t index = 0; index < size_; ++index)
    point(index);
  std::map<std::string, std::string> refusals; // By parameter; empty if any policy takes it.
  for (const auto& [key, refusal] : refusals_)
    if (std::string& kept = refusals.emplace(key.front(), refusal).first->second;
        !kept.empty() && (refusal.empty() || refusal.size() > kept.size()))
      kept = refusal;
  for (const auto& [name, refusal] : refusals)
    if (!refusal.empty())
      throw InputError(refusal);
}

} // namespace clustersim
