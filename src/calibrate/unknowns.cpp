#include "calibrate/unknowns.hpp"

#include "base/text.hpp"
#include "calibrate/ceilings.hpp"

#include <algorithm>
#include <cmath>

namespace clustersim::calibrate {
namespace {

using Values = std::vector<Addition>;

Values values_of(const char* parameter, std::initializer_list<int> numbers)
{
  Values values;
  for (const int number : numbers)
    values.push_back({.slurm = {{parameter, number}}});
  return values;
}

/// Only the ratios of weights matter, so these are multiples of the weight of age. `mode` says what the factor
/// measures.
Values weights_of(const KnownSite& known, const char* parameter, std::initializer_list<double> ratios,
                  const Addition& mode = {})
{
  constexpr int usual_age_weight = 1000;
  constexpr double most_weight = 0xffffffff;
  const std::optional<std::string> given = known.slurm_value("PriorityWeightAge");
  const double age_weight = given ? to_number(*given).value_or(0) : 0;
  Values values;
  for (const double ratio : ratios) {
    Addition& value = values.emplace_back();
    if (!given)
      value.slurm.emplace_back("PriorityWeightAge", usual_age_weight);
    const double weight = ratio * (age_weight > 0 ? age_weight : usual_age_weight);
    value.slurm.emplace_back(parameter, std::llround(std::clamp(weight, 1.0, most_weight)));
    value.merge(mode);
  }
  return values;
}

Values size_weights(const KnownSite& known)
{
  const char* name = "PriorityWeightJobSize";
  Values values = weights_of(known, name, {0.3, 1, 4, 16});
  // A share of the machine per minute of walltime is small, and so needs a large weight.
  for (const Values& more : {weights_of(known, name, {1}, {.slurm = {{"PriorityFavorSmall", "yes"}}}),
                             weights_of(known, name, {100}, {.slurm = {{"PriorityFlags", "SMALL_RELATIVE_TO_TIME"}}})})
    values.insert(values.end(), more.begin(), more.end());
  return values;
}

/// For a site that gives other weights, and not that of age.
Values age_weights(const KnownSite& known)
{
  double largest = 0;
  for (const auto& [name, value] : known.site().slurm)
    if (lower_case(name).starts_with("priorityweight"))
      largest = std::max(largest, to_number(value).value_or(0));
  Values values;
  if (largest > 0)
    for (const double ratio : {0.1, 1.0, 10.0})
      values.push_back({.slurm = {{"PriorityWeightAge", std::llround(std::clamp(ratio * largest, 1.0, 4e9))}}});
  return values;
}

bool has_limit(const Site& site, LimitKind kind, Label partition)
{
  return std::ranges::any_of(site.limits, [&](const Limit& limit) {
    const bool is_for_all = limit.users.empty() && limit.accounts.empty() && limit.qos.empty();
    const bool covers = limit.partitions.empty() ? limit.per_partition == kind.per_partition
                                                 : std::ranges::count(limit.partitions, partition) > 0;
    return is_for_all && covers && limit.per_user == kind.per_user &&
           (kind.counts_nodes ? limit.running.nodes : limit.running_jobs) != never;
  });
}

/// All partitions get their limits together, at their peaks or at their usual levels.
Values limits_of(const Site& site, const Record& record, LimitKind kind, int machine_nodes)
{
  const std::map<Label, Ceiling> ceilings = ceilings_of(record, kind);
  Values values;
  for (const auto level : {&Ceiling::peak, &Ceiling::usual}) {
    Addition value;
    for (const auto& [partition, ceiling] : ceilings) {
      const bool is_list = partition.text().find(',') != std::string_view::npos;
      if (is_list || has_limit(site, kind, partition) || (kind.counts_nodes && ceiling.*level >= machine_nodes))
        continue;
      Json& limit = value.limits.emplace_back(Json::object());
      if (kind.per_partition)
        limit["partitions"] = partition.text();
      if (kind.per_user)
        limit["per"] = "user";
      limit[kind.counts_nodes ? "running_nodes" : "running_jobs"] = ceiling.*level;
    }
    if (!value.limits.empty() && (values.empty() || values.back().limits != value.limits))
      values.push_back(std::move(value));
  }
  return values;
}

bool has_several_partitions(const Record& record)
{
  return std::ranges::any_of(record, [&](const RecordedJob& job) { return job.partition != record.front().partition; });
}

} // namespace

bool names_users(const Record& record)
{
  return std::ranges::any_of(record, [](const RecordedJob& job) { return !job.user.empty(); });
}

std::vector<Unknown> unknowns_of(const KnownSite& known, const Record& record, const LostNodes& lost, int machine_nodes)
{
  std::vector<Unknown> unknowns;
  const auto add = [&](Values values) {
    std::erase_if(values, [&](const Addition& value) {
      return std::ranges::any_of(value.slurm,
                                 [&](const auto& set) { return known.slurm_value(set.first).has_value(); });
    });
    if (values.empty())
      return;
    values.insert(values.begin(), Addition());
    unknowns.push_back(std::move(values));
  };
  const Site& site = known.site();

  Values outages;
  for (const WeeklyOutage& outage : weekly_outages_for(lost, machine_nodes))
    outages.push_back({.outage = outage});
  add(std::move(outages));

  for (const bool per_user : {true, false})
    for (const bool per_partition : {false, true})
      for (const bool counts_nodes : {false, true})
        if (!per_partition || has_several_partitions(record))
          add(limits_of(site, record, {counts_nodes, per_user, per_partition}, machine_nodes));

  add(age_weights(known)); // Before the other weights, so that its value stands.
  add(size_weights(known));
  if (names_users(record))
    add(weights_of(known, "PriorityWeightFairshare", {0.1, 0.3, 1, 10}));
  if (std::ranges::any_of(site.partitions,
                          [&](const auto& one) { return one.priority != site.partitions[0].priority; }))
    add(weights_of(known, "PriorityWeightPartition", {0.3, 1, 10}));
  if (std::ranges::any_of(site.qos, [](const auto& qos) { return qos.second.priority > 0; }))
    add(weights_of(known, "PriorityWeightQOS", {0.3, 1, 10}));

  add(values_of("bf_max_job_test", {100, 30, 10}));
  if (names_users(record))
    add(values_of("bf_max_job_user", {10, 3, 1}));
  add(values_of("bf_interval", {120, 300, 600}));
  add(values_of("bf_window", {360, 10080}));
  return unknowns;
}

} // namespace clustersim::calibrate
