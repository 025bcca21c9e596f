#include "import/bounds.hpp"

#include "io/slurm_values.hpp"

#include <fmt/core.h>

namespace clustersim::import::conf {
namespace {

struct BoundColumn {
  std::string_view name;
  Per per;
  std::string_view prefix;
  std::string_view resource;       ///< Empty if the cell lists them, as in "cpu=8,node=2".
  std::string_view long_name = {}; ///< By which sacctmgr sets it.
};

constexpr BoundColumn bound_columns[]{
    {"MinTRES", Per::job, "min_", "", "MinTRESPerJob"},
    {"MinCPUs", Per::job, "min_", "cpu", "MinCPUsPerJob"},
    {"MaxTRES", Per::job, "max_", "", "MaxTRESPerJob"},
    {"MaxCPUs", Per::job, "max_", "cpu", "MaxCPUsPerJob"},
    {"MaxNodes", Per::job, "max_", "node", "MaxNodesPerJob"},
    {"MaxWall", Per::job, "max_", "walltime", "MaxWallDurationPerJob"},
    {"GrpTRES", Per::all, "running_", ""},
    {"GrpCPUs", Per::all, "running_", "cpu"},
    {"GrpNodes", Per::all, "running_", "node"},
    {"GrpMem", Per::all, "running_", "mem", "GrpMemory"},
    {"GrpJobs", Per::all, "running_", "jobs"},
    {"MaxTRESPU", Per::user, "running_", "", "MaxTRESPerUser"},
    {"MaxCPUsPU", Per::user, "running_", "cpu", "MaxCPUsPerUser"},
    {"MaxNodesPU", Per::user, "running_", "node", "MaxNodesPerUser"},
    {"MaxJobsPU", Per::user, "running_", "jobs", "MaxJobsPerUser"},
    {"MaxJobs", Per::user, "running_", "jobs"},
    {"MaxTRESPA", Per::account, "running_", "", "MaxTRESPerAccount"},
    {"MaxJobsPA", Per::account, "running_", "jobs", "MaxJobsPerAccount"},
    {"GrpSubmit", Per::all, "submitted_", "jobs", "GrpSubmitJobs"},
    {"MaxSubmit", Per::user, "submitted_", "jobs", "MaxSubmitJobs"},
    {"MaxSubmitPU", Per::user, "submitted_", "jobs", "MaxSubmitJobsPerUser MaxSubmitJobsPU"},
    {"MaxSubmitPA", Per::account, "submitted_", "jobs", "MaxSubmitJobsPerAccount MaxSubmitJobsPA"},
    {"GrpTRESMins", Per::all, "budget_", ""},
    {"GrpCPUMins", Per::all, "budget_", "cpu"},
};

/// Columns between blanks, and what is lost with them.
constexpr std::pair<std::string_view, std::string_view> lost_limits[]{
    {"GrpWall", "no budget counts the hours of jobs whatever their size"},
    {"GrpTRESRunMins GrpCPURunMins MaxTRESRunMinsPU MaxTRESRunMinsPA MaxCPURunMinsPU MaxTRESMins MaxCPUMins",
     "no limit counts size times walltime"},
    {"MaxTRESPerNode", "what a job takes of one node is not limited"},
    {"GrpJobsAccrue MaxJobsAccrue MaxJobsAccruePU MaxJobsAccruePA", "every waiting job gains priority with age"},
    {"MinPrioThres", "jobs of any priority get reservations"},
    {"UsageThres", "no job is held back for its share of the usage"},
    {"LimitFactor", "the limits of associations are not scaled"},
};

/// Returns the site file's key for a column's bound on one resource; empty if there is none.
std::string bound_key(const BoundColumn& column, const std::string& resource)
{
  static const std::map<std::string, std::string> names{
      {"cpu", "cores"},       {"node", "nodes"}, {"gres/gpu", "gpus"},    {"mem", "memory"},
      {"billing", "billing"}, {"jobs", "jobs"},  {"walltime", "walltime"}};
  static const std::map<std::string, std::string> budgets{
      {"cpu", "core_minutes"}, {"node", "node_minutes"}, {"gres/gpu", "gpu_minutes"}, {"billing", "billing_minutes"}};
  const auto& known = column.prefix == "budget_" ? budgets : names;
  if (!known.contains(resource) || (column.prefix == "min_" && resource != "node"))
    return "";
  return std::string(column.prefix) + known.at(resource);
}

void add_bound(const Listing& rows, const BoundColumn& column, std::string_view item, Bounds& bounds,
               Findings& findings)
{
  const auto sides = split(item, '=');
  const bool is_list = column.resource.empty();
  if (is_list ? sides.size() != 2 : item != rows.text(column.name) || sides.size() != 1)
    rows.fail(fmt::format("{}: expected {}, not {}", column.name, is_list ? "a list such as cpu=8,mem=4G" : "one value",
                          quote(rows.text(column.name))));
  const std::string resource = lower_case(is_list ? sides[0] : column.resource);
  const std::string key = bound_key(column, resource);
  if (key.empty()) {
    findings.lost.add(rows.cell(column.name), "the bound on " + quote(resource) + " is left out");
    return;
  }
  const double value =
      parsed({std::string(column.name), std::string(sides.back()), rows.place()}, [&](const auto& text) {
        if (const auto memory = resource == "mem" ? slurm::to_memory(text) : std::nullopt)
          return memory->bytes;
        return resource == "walltime" ? parse_time_limit(text) : parse_count(text);
      });
  if (value != never)
    bounds[{column.per, key}] = value;
}

} // namespace

std::vector<ColumnSpec> limit_columns()
{
  std::vector<ColumnSpec> specs;
  for (const BoundColumn& column : bound_columns)
    specs.push_back({column.name, CellKind::text, column.long_name});
  for (const auto& [names, remark] : lost_limits)
    for (const std::string_view name : split_words(names))
      specs.push_back({name});
  return specs;
}

Bounds read_bounds(const Listing& rows, bool is_enforced, Findings& findings)
{
  const auto binds = [&](std::string_view name) {
    if (!rows.text(name).empty() && !is_enforced)
      findings.assumed.add(rows.cell(name), "left out: it binds no job, since AccountingStorageEnforce lacks 'limits'");
    return !rows.text(name).empty() && is_enforced;
  };
  Bounds bounds;
  for (const BoundColumn& column : bound_columns)
    if (binds(column.name))
      for (const std::string_view item : split_words(rows.text(column.name), ","))
        add_bound(rows, column, item, bounds, findings);
  for (const auto& [names, remark] : lost_limits)
    for (const std::string_view name : split_words(names))
      if (binds(name))
        findings.lost.add(rows.cell(name), remark);
  for (const Setting& cell : rows.other_cells())
    if (const std::string key = column_key(cell.key);
        key.starts_with("max") || key.starts_with("min") || key.starts_with("grp"))
      findings.lost.add(cell, "no limit of this name is modelled");
  return bounds;
}

} // namespace clustersim::import::conf
