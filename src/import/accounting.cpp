#include "import/accounting.hpp"

#include "base/limits.hpp"
#include "import/listing.hpp"
#include "io/slurm_values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clustersim::import::conf {
namespace {

std::vector<ColumnSpec> column_specs()
{
  std::vector<ColumnSpec> specs = limit_columns();
  specs.insert(specs.end(), {{"Share", CellKind::text, "Shares Fairshare"},
                             {"ParentName", CellKind::text, "Parent ParName"},
                             {"DefQOS", CellKind::text, "DefaultQOS"}});
  for (const std::string_view name : split_words("Name Priority Flags Preempt PreemptMode PreemptExemptTime GraceTime "
                                                 "UsageFactor Cluster Account User Partition"))
    specs.push_back({name});
  return specs;
}

/// sacctmgr takes seconds, and shows them as a duration.
Seconds parse_grace_time(std::string_view text)
{
  const auto time = is_digits(text) ? to_number(text) : slurm::to_duration(text);
  if (!time)
    throw InputError("expected seconds or [DAYS-]HH:MM:SS, not " + quote(text));
  return *time;
}

/// Hangs the accounts that have no parent from root, and fills in the children.
void link(std::map<std::string, AccountEntry>& accounts)
{
  for (const auto& [name, account] : accounts)
    if (!account.parent.empty())
      accounts.try_emplace(account.parent);
  accounts["root"].parent.clear();
  for (auto& [name, account] : accounts)
    if (name != "root") {
      account.parent = account.parent.empty() ? "root" : account.parent;
      accounts.at(account.parent).children.push_back(name);
    }
  for (const auto& [name, account] : accounts) {
    int depth = 0;
    for (const AccountEntry* above = &account; !above->parent.empty(); above = &accounts.at(above->parent))
      if (++depth > limits::nesting)
        throw InputError(fmt::format("{}: the parents of {} form a circle, or pass the limit of {} levels",
                                     account.own.place, quote(name), limits::nesting));
  }
}

struct Enforcement {
  bool associations = false;
  bool limits = false;
};

/// As in Slurm's read_config.c, where every flag but nojobs and nosteps implies associations.
Enforcement enforcement_of(const ConfFile& conf)
{
  constexpr std::size_t flags_of_limits = 4;
  constexpr std::size_t flags_of_associations = 8;
  Enforcement enforcement;
  if (const Setting* setting = conf.global.find("AccountingStorageEnforce"))
    for (const std::string& item : items_of(setting->value)) {
      const std::size_t flag = parsed({setting->key, item, setting->place}, [](std::string_view text) {
        return parse_choice(text, {"limits", "safe", "all", "2", "associations", "qos", "wckeys", "1", "nojobs",
                                   "nosteps", "none", "0"});
      });
      enforcement.limits |= flag < flags_of_limits;
      enforcement.associations |= flag < flags_of_associations;
    }
  return enforcement;
}

void note_open_partitions(const ConfFile& conf, Findings& findings)
{
  for (const Record& line : conf.records.at(Section::partition))
    for (const char* key : {"AllowAccounts", "DenyAccounts"})
      if (!line.word(key).empty() && line.word(key) != "all")
        findings.assumed.add(*line.find(key),
                             "binds no job, as since Slurm 23.02, because AccountingStorageEnforce does not enforce "
                             "associations");
}

} // namespace

void Accounting::read_qos(const std::filesystem::path& file, Findings& findings)
{
  Input input(file);
  Listing rows(input, "sacctmgr --parsable2 show qos", column_specs(), {"Name"});
  while (rows.next(most_policies)) {
    const std::string name = lower_case(rows.text("Name"));
    if (name.empty() || qos.contains(name))
      rows.fail(name.empty() ? "the QOS has no Name" : "the QOS " + quote(name) + " is listed twice");
    Qos& entry = qos[name];
    entry.place = rows.place();
    if (!rows.text("Priority").empty())
      entry.priority =
          parsed(rows.cell("Priority"), [](const auto& text) { return parse_integer(text, 0, 1LL << 32); });
    for (const std::string& flag : items_of(rows.text("Flags")))
      entry.flags.insert(flag);
    entry.bounds = read_bounds(rows, is_enforced, findings);
    const auto is_tres = [](const auto& bound) {
      const std::string& key = bound.first.name;
      return !key.ends_with("jobs") && !key.ends_with("walltime") && !key.ends_with("minutes");
    };
    if (entry.flags.contains("relative") && std::erase_if(entry.bounds, is_tres) > 0)
      findings.lost.add(rows.cell("Flags"), "limits in percent are left out");
    if (entry.flags.contains("noreserve"))
      findings.lost.add(rows.cell("Flags"), "the jobs of every QOS get reservations");
    if (entry.flags.contains("requiresreservation"))
      findings.lost.add(rows.cell("Flags"), "its jobs run without an advance reservation");
    entry.preempts = rows.cell("Preempt");
    entry.preempt_mode = rows.cell("PreemptMode");
    entry.exempt_time = rows.cell("PreemptExemptTime");
    if (!rows.text("GraceTime").empty())
      entry.grace_time = parsed(rows.cell("GraceTime"), parse_grace_time);
    if (!rows.text("UsageFactor").empty())
      entry.usage_factor = parsed(rows.cell("UsageFactor"), parse_amount);
  }
  if (qos.empty())
    fail_at(file.string(), 0, "the file lists no QOS");
  if (qos.contains("normal"))
    default_qos = "normal";
}

void Accounting::read_associations(const std::filesystem::path& file, const std::string& cluster, Findings& findings)
{
  Input input(file);
  Listing rows(input, "sacctmgr --parsable2 show associations", column_specs(), {"Account", "User"});
  ClusterFilter filter(cluster);
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  while (rows.next(most_associations)) {
    if (!filter.keeps(rows, findings))
      continue;
    const std::string name = lower_case(rows.text("Account"));
    Association row{rows.place(), std::string(rows.text("User")), lower_case(rows.text("Partition")), 1,
                    read_bounds(rows, is_enforced, findings)};
    if (name.empty())
      rows.fail("the association has no Account");
    if (!seen.emplace(name, row.user, row.partition).second)
      rows.fail("this association is listed twice; an export needs the columns Cluster, Account, User and Partition");
    if (is_word(rows.text("Share"), "parent")) {
      row.shares.reset();
      findings.lost.add(rows.cell("Share"), "such a user gets one share, and such an account the sum of its members'");
    } else if (!rows.text("Share").empty()) {
      row.shares = parsed(rows.cell("Share"), [](const auto& text) { return parse_integer(text, 0, 1LL << 32); });
    }
    AccountEntry& account = accounts[name];
    if (!row.user.empty()) {
      account.users.push_back(std::move(row));
      continue;
    }
    account.own = std::move(row);
    account.parent = lower_case(rows.text("ParentName"));
    if (name == "root" && !rows.text("DefQOS").empty())
      default_qos = lower_case(rows.text("DefQOS"));
  }
  filter.check_found(file);
  if (accounts.empty())
    fail_at(file.string(), 0, "the file lists no association");
  const auto lacks_parent = [](const auto& entry) { return entry.first != "root" && entry.second.parent.empty(); };
  if (std::ranges::count_if(accounts, lacks_parent) > 0 && accounts.size() - accounts.count("root") > 1)
    findings.lost.add({"ParentName", "", file.string()},
                      "accounts without it are put at the top, which changes fair share and limits if they are "
                      "sub-accounts; export with the format of docs/what-if.md");
  link(accounts);
}

Accounting accounting_of(const ConfFile& conf, const SlurmFiles& files, Findings& findings)
{
  Accounting accounting;
  const Enforcement enforcement = enforcement_of(conf);
  accounting.is_enforced = enforcement.limits;
  accounting.checks_accounts = enforcement.associations;
  if (!enforcement.associations)
    note_open_partitions(conf, findings);
  const auto miss = [&](const char* key, bool matters, const char* remark) {
    if (matters)
      findings.lost.add(*conf.global.find(key), remark);
  };
  const auto weighs = [&](const char* key) {
    return !conf.global.word("PriorityType").ends_with("basic") && conf.global.number(key, 0) > 0;
  };
  if (!files.qos.empty()) {
    accounting.read_qos(files.qos, findings);
  } else {
    miss("AccountingStorageEnforce", accounting.is_enforced, "the limits of each QOS are not known without --qos");
    miss("PriorityWeightQOS", weighs("PriorityWeightQOS"), "the priority of each QOS is not known without --qos");
  }
  if (!files.associations.empty()) {
    accounting.read_associations(files.associations, conf.global.word("ClusterName"), findings);
  } else {
    miss("AccountingStorageEnforce", accounting.is_enforced,
         "the limits of accounts and users are not known without --associations");
    miss("PriorityWeightFairshare", weighs("PriorityWeightFairshare"),
         "all accounts and users have equal shares without --associations");
  }
  return accounting;
}

std::string gpu_tracking_advice(const ConfFile& conf, const Machine& machine)
{
  const std::vector<std::string> tracked = items_of(conf.global.word("AccountingStorageTRES"));
  if (std::ranges::none_of(machine.groups, [](const Machine::Group& group) { return group.kind.gpus > 0; }) ||
      std::ranges::count(tracked, "gres/gpu") > 0)
    return "";
  const bool tracks_types =
      std::ranges::any_of(tracked, [](const std::string& name) { return name.starts_with("gres/gpu:"); });
  return std::string(
             "\nWarning: nodes have GPUs, but AccountingStorageTRES does not list gres/gpu, so sacct's exports ") +
         (tracks_types ? "cannot show GPUs\nother than those of the types that it lists." : "cannot show GPUs.") +
         "\nA replay then cannot make jobs wait for them. To record the GPUs of future jobs, add gres/gpu to\n"
         "AccountingStorageTRES in slurm.conf and restart slurmctld.\n";
}

} // namespace clustersim::import::conf
