#include "import/site_text.hpp"

#include "base/limits.hpp"
#include "import/billing.hpp"
#include "import/json_text.hpp"
#include "io/time_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clustersim::import::conf {
namespace {

void add_preemptible(Names& members, const std::map<std::string, Preemptible>& all, const std::string& name)
{
  if (!all.contains(name))
    return;
  const auto [mode, grace_time] = all.at(name);
  members.push_back(member("preempt_mode", json(preempt_mode_names[static_cast<int>(mode)])));
  if (grace_time > 0)
    members.push_back(time_member("grace_time", grace_time));
}

std::string billing_text(const BillingWeights& weights)
{
  Names members;
  for (const auto& [name, weight] : {std::pair("nodes", weights.nodes), std::pair("cores", weights.cores),
                                     std::pair("gpus", weights.gpus), std::pair("memory_gib", weights.memory_gib)})
    if (weight > 0)
      members.push_back(member(name, format_number(weight)));
  Names types;
  for (const auto& [type, weight] : weights.gpu_types)
    types.push_back(member(type.text(), format_number(weight)));
  std::ranges::sort(types);
  if (!types.empty())
    members.push_back(member("gpu_types", flowing(types, "{}")));
  if (weights.takes_largest)
    members.push_back(member("largest", "true"));
  return flowing(members, "{}");
}

Names partition_members(const Record& line, bool checks_accounts, Findings& findings)
{
  Names members;
  if (const Setting* time = line.find("DefaultTime"); time != nullptr && lower_case(time->value) != "none")
    if (const Seconds walltime = parsed(*time, parse_time_limit); walltime > 0 && walltime < never)
      members.push_back(bound("default_walltime", walltime));
  // Every account is below Slurm's root, but not below the site's account of that name.
  if (const Names accounts = items_of(line.word("AllowAccounts"));
      checks_accounts && accounts != Names{"all"} && std::ranges::count(accounts, "root") == 0)
    add_names(members, "allow_accounts", accounts);
  if (line.word("AllowQos") != "all")
    add_names(members, "allow_qos", items_of(line.word("AllowQos")));
  // The old Priority sets both, whatever else the line says.
  for (const auto& [ours, theirs] : {std::pair("tier", "PriorityTier"), std::pair("priority", "PriorityJobFactor")})
    if (const double value = line.number("Priority", line.number(theirs, 1)); value != 1)
      members.push_back(bound(ours, std::min(value, 65535.0)));
  if (const Setting* state = line.find("State"))
    if (parsed(*state, [](const auto& text) { return parse_choice(text, {"UP", "DOWN", "DRAIN", "INACTIVE"}); }) > 0)
      findings.assumed.add(*state, "the partition stays open, for the jobs of the trace that ran in it");
  return members;
}

/// Takes the bounds that are a partition's alone out of `rules`.
Names partitions_of(const Centre& centre, std::vector<Rule>& rules, Findings& findings)
{
  const Machine& machine = centre.machine;
  const Record* preferred = nullptr;
  for (const Machine::Queue& queue : machine.partitions)
    if (queue.line->is_yes("Default"))
      preferred = queue.line;
  Names entries;
  for (const auto& [line, nodes, is_exclusive, is_oversubscribed] : machine.partitions) {
    Names members{member("nodes", json(machine.names_of(nodes)))};
    if (line == preferred)
      members.push_back(member("default", "true"));
    if (is_exclusive && machine.shares_nodes)
      members.push_back(member("exclusive", "true"));
    std::ranges::move(partition_members(*line, centre.accounting.checks_accounts, findings),
                      std::back_inserter(members));
    add_preemptible(members, centre.preemption.partitions, line->head->value);
    if (const auto weights = billing_of(centre.conf, *line, findings))
      members.push_back(member("billing", billing_text(*weights)));
    const Scope whole{{line->head->value}};
    const std::string origin = "Partition " + quote(line->head->value);
    const auto own =
        std::ranges::find_if(rules, [&](const Rule& rule) { return rule.origin == origin && *rule.scope == whole; });
    if (own != rules.end()) {
      for (const auto& [name, value] : own->bounds)
        members.push_back(bound(name, value));
      own->bounds.clear();
    }
    entries.push_back(member(line->head->value, flowing(members, "{}")));
  }
  return entries;
}

Names qos_entries(const Centre& centre)
{
  Names entries;
  for (const auto& [name, qos] : centre.accounting.qos) {
    Names members{member("priority", format_number(qos.priority))};
    if (centre.preemption.preempts.contains(name))
      add_names(members, "preempts", centre.preemption.preempts.at(name));
    add_preemptible(members, centre.preemption.victims, name);
    if (qos.usage_factor != 1)
      members.push_back(member("usage_factor", format_number(qos.usage_factor)));
    entries.push_back(member(name, flowing(members, "{}")));
  }
  return entries;
}

std::string reservation_text(const ReservationEntry& reservation, const Machine& machine)
{
  Names members{member("nodes", json(reservation.nodes.empty() ? "all" : machine.names_of(reservation.nodes)))};
  Names starts;
  for (const Seconds start : reservation.starts)
    starts.push_back(json(format_date(start)));
  members.push_back(member("start", starts.size() == 1 ? starts.front() : flowing(starts, "[]")));
  if (reservation.repeat < never) {
    members.push_back(time_member("duration", reservation.duration));
    members.push_back(time_member("repeat", reservation.repeat));
    members.push_back(member("backdated", "true"));
  } else if (reservation.duration < never) { // A date stays right if the clocks change in between.
    members.push_back(member("end", json(format_date(reservation.starts.front() + reservation.duration))));
  }
  add_names(members, "users", reservation.users);
  add_names(members, "accounts", reservation.accounts);
  return member(reservation.name, flowing(members, "{}"));
}

/// Adds the account and those below it, and returns its shares. The site's tree has no root: root's own users form an
/// account beside its children.
double add_accounts(const Accounting& accounting, const std::string& name, Names& entries)
{
  const AccountEntry& account = accounting.accounts.at(name);
  std::map<std::string, double> shares_of_users;
  for (const Association& user : account.users)
    shares_of_users[user.user] += user.shares.value_or(1);
  Names users;
  double of_users = 0;
  for (const auto& [user, shares] : shares_of_users) {
    users.push_back(member(user, format_number(shares)));
    of_users += shares;
  }
  const std::size_t position = entries.size();
  entries.emplace_back();
  double of_members = of_users;
  for (const std::string& child : account.children)
    of_members += add_accounts(accounting, child, entries);

  const double shares = name == "root" ? of_users : account.own.shares.value_or(of_members);
  Names members;
  if (name != "root" && account.parent != "root")
    members.push_back(member("parent", json(account.parent)));
  members.push_back(member("shares", format_number(shares)));
  if (!users.empty())
    members.push_back(member("users", flowing(users, "{}")));
  Names usage;
  for (const auto& [user, used] : account.usage)
    usage.push_back(member(user, format_number(used)));
  if (!usage.empty())
    members.push_back(member("usage", flowing(usage, "{}")));
  entries[position] = member(name, flowing(members, "{}"));
  return shares;
}

void check_size(std::size_t bytes)
{
  constexpr std::size_t comments = 1000; // The title and the checksum.
  if (bytes + comments > limits::settings_bytes)
    throw InputError("the site file would be larger than its limit of 16 MiB; export fewer associations");
}

Names limits_of(const std::vector<Rule>& rules, std::size_t partitions)
{
  Names entries;
  std::string_view origin;
  std::size_t size = 0;
  for (const Rule& rule : rules) {
    if (rule.bounds.empty())
      continue;
    Names members;
    if (rule.scope->partitions.size() < partitions)
      add_names(members, "partitions", rule.scope->partitions);
    add_names(members, "qos", rule.scope->qos);
    add_names(members, "accounts", rule.accounts);
    add_names(members, "users", rule.users);
    add_names(members, "per", rule.per);
    for (const auto& [name, value] : rule.bounds)
      members.push_back(bound(name, value));
    entries.push_back((rule.origin == origin ? "" : "// " + rule.origin + "\n    ") + flowing(members, "{}"));
    origin = rule.origin;
    check_size(size += entries.back().size());
  }
  return entries;
}

} // namespace

std::string site_text(const Centre& centre, Findings& findings)
{
  const Machine& machine = centre.machine;
  const Accounting& accounting = centre.accounting;
  std::vector<Rule> rules = centre.rules;
  Names sections{member("format_version", "1"), member("share_nodes", machine.shares_nodes ? "true" : "false")};
  if (!accounting.default_qos.empty())
    sections.push_back(member("default_qos", json(accounting.default_qos)));
  if (!centre.budgets.reset.empty())
    sections.push_back(member("budget_reset", json(centre.budgets.reset)));
  if (centre.budgets.half_life < never)
    sections.push_back(time_member("budget_half_life", centre.budgets.half_life));
  Names entries;
  for (const Setting& setting : centre.slurm)
    entries.push_back(
        member(setting.key, to_integer(setting.value) && setting.value == format_number(*to_number(setting.value))
                                ? setting.value
                                : json(setting.value)));
  add_section(sections, "slurm", entries);
  add_section(sections, "partitions", partitions_of(centre, rules, findings));
  add_section(sections, "qos", qos_entries(centre));
  entries.clear();
  for (const ReservationEntry& reservation : centre.reservations)
    entries.push_back(reservation_text(reservation, machine));
  add_section(sections, "reservations", entries);
  add_section(sections, "limits", limits_of(rules, machine.partitions.size()), "[]");
  entries.clear();
  if (!accounting.accounts.empty())
    add_accounts(accounting, "root", entries);
  add_section(sections, "accounts", entries);
  std::string text = fmt::format("{{\n  {}\n}}\n", fmt::join(sections, ",\n  "));
  check_size(text.size());
  return text;
}

} // namespace clustersim::import::conf
