#include "import/usage.hpp"

#include "io/ascii.hpp"
#include "site/slurm_parameters.hpp"

#include <algorithm>

namespace clustersim::import::conf {
namespace {

bool is_multifactor(const ConfFile& conf)
{
  return !conf.global.word("PriorityType").ends_with("basic");
}

bool weighs_fair_share(const ConfFile& conf)
{
  return is_multifactor(conf) && conf.global.number("PriorityWeightFairshare", 0) > 0;
}

/// sshare prints digits alone, so a point or a comma could only be a spreadsheet's mark of thousands.
double parse_raw_usage(std::string_view text)
{
  if (!is_digits(text))
    throw InputError("expected digits alone, as sshare prints them, not " + quote(text));
  return parse_number(text);
}

bool has_budget(const Bounds& bounds)
{
  return std::ranges::any_of(bounds, [](const auto& bound) { return bound.first.name.starts_with("budget_"); });
}

/// Returns the period in lower case, or nothing. NOW clears the usage once, when slurmctld starts.
std::string reset_period(const ConfFile& conf)
{
  const Setting* setting = conf.global.find("PriorityUsageResetPeriod");
  if (setting == nullptr)
    return "";
  const std::size_t choice = parsed(*setting, [](std::string_view text) {
    return parse_choice(text, {"NONE", "NOW", "DAILY", "WEEKLY", "MONTHLY", "QUARTERLY", "YEARLY"});
  });
  return choice < 2 || !is_multifactor(conf) ? "" : lower_case(setting->value);
}

Seconds decay_half_life(const ConfFile& conf)
{
  site::SlurmSettings settings;
  if (const Setting* setting = conf.global.find("PriorityDecayHalfLife"))
    settings.set(setting->key, setting->value);
  return is_multifactor(conf) ? std::max(settings.half_life, 60.0) : never;
}

} // namespace

void read_shares(const std::filesystem::path& file, const ConfFile& conf, Accounting& accounting, Findings& findings)
{
  if (accounting.accounts.empty())
    throw InputError("--shares needs --associations, which has the accounts that the usage belongs to");
  Input input(file);
  Listing rows(input, "sshare --all --parsable2", {{"Cluster"}, {"Account"}, {"User"}, {"RawUsage"}},
               {"Account", "User", "RawUsage"});
  ClusterFilter filter(conf.global.word("ClusterName"));
  bool has_users = false;
  while (rows.next(most_associations)) {
    if (!filter.keeps(rows, findings) || rows.text("User").empty()) // An account's own row has the sum.
      continue;
    has_users = true;
    const double usage = parsed(rows.cell("RawUsage"), parse_raw_usage);
    const auto account = accounting.accounts.find(lower_case(rows.text("Account")));
    if (account == accounting.accounts.end())
      findings.lost.add(rows.cell("Account"), "its usage is left out, since the file of --associations lacks it");
    else if (usage > 0)
      account->second.usage[std::string(rows.text("User"))] += usage; // A user may have a row for each partition.
  }
  filter.check_found(file);
  if (!has_users)
    fail_at(file.string(), 0, "the file lists no user; export with 'sshare --all --parsable2'");
  findings.assumed.add({"RawUsage", "", file.string()},
                       weighs_fair_share(conf)
                           ? "the run begins with this usage, which is right if sshare ran when the trace begins"
                           : "it changes no priority until PriorityWeightFairshare counts");
}

BudgetRenewal budget_renewal_of(const ConfFile& conf, const Accounting& accounting, Findings& findings)
{
  BudgetRenewal renewal{reset_period(conf), decay_half_life(conf)};
  if (!renewal.reset.empty() && weighs_fair_share(conf))
    findings.lost.add(*conf.global.find("PriorityUsageResetPeriod"),
                      "it resets budgets, but not the usage of fair share");

  bool any_renewed = false;
  std::vector<Setting> lasting;
  for (const auto& [name, qos] : accounting.qos)
    if (has_budget(qos.bounds) && qos.flags.contains("nodecay"))
      lasting.push_back({"Flags", "NoDecay", qos.place});
    else
      any_renewed |= has_budget(qos.bounds);
  for (const auto& [name, account] : accounting.accounts)
    any_renewed |=
        has_budget(account.own.bounds) || std::ranges::any_of(account.users, has_budget, &Association::bounds);
  if (!any_renewed && lasting.empty())
    return {};

  const Setting& enforce = *conf.global.find("AccountingStorageEnforce"); // Without it there are no limits.
  findings.assumed.add(enforce, "the run begins with nothing spent of the budgets in GrpTRESMins");
  if (const Names flags = items_of(enforce.value);
      std::ranges::count(flags, "safe") + std::ranges::count(flags, "all") == 0)
    findings.lost.add(enforce,
                      "as with 'safe', a job starts only if its budget covers its walltime, and is not killed");
  if (!any_renewed)
    return {};
  if (!renewal.reset.empty() || renewal.half_life < never)
    for (const Setting& flag : lasting)
      findings.lost.add(flag, "this QOS's budget comes back as the others do");
  return renewal;
}

} // namespace clustersim::import::conf
