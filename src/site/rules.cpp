#include "site/rules.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "site/validate.hpp"

#include <fmt/core.h>

#include <numeric>

namespace clustersim::site {
namespace {

constexpr std::array<const char*, 4> owner_words{"partition", "QOS", "account", "user"};

Use running_bounds(const Limit& limit)
{
  const auto& [running, budget] = std::tie(limit.running, limit.budget);
  return {limit.running_jobs, running.nodes, running.cores, running.gpus,  running.memory, running.billing,
          budget.nodes,       budget.cores,  budget.gpus,   budget.memory, budget.billing};
}

bool has_quota(const Limit& limit)
{
  return std::ranges::min(running_bounds(limit)) < never || limit.submitted_jobs < never;
}

bool holds(const std::vector<Label>& names, Label name)
{
  return std::ranges::find(names, name) != names.end();
}

bool holds_any(const std::vector<Label>& names, const std::vector<Label>& others)
{
  return std::ranges::find_first_of(names, others) != names.end();
}

/// As in "partition 'debug', user 'ann' and 2 more".
std::string subject_of(const Limit& limit)
{
  std::string text;
  const std::array lists{&limit.partitions, &limit.qos, &limit.accounts, &limit.users};
  for (std::size_t part = 0; part < lists.size(); ++part)
    if (const std::vector<Label>& names = *lists[part]; !names.empty())
      text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", owner_words[part], quote(names.front().text()),
                          names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
  return text.empty() ? "all jobs" : text;
}

} // namespace

SiteRules::SiteRules(Site site, int machine_nodes) : site_(std::move(site))
{
  in_context("the site", [&] { validate(site_, machine_nodes); });
  for (const Partition& partition : site_.partitions)
    partitions_[partition.name] = &partition;
  for (const Account& account : site_.accounts)
    parents_[account.name] = account.parent;
  for (const Limit& limit : site_.limits) {
    have_quotas_ |= has_quota(limit);
    for (const Label name : !limit.users.empty()      ? limit.users
                            : !limit.accounts.empty() ? limit.accounts
                                                      : std::vector<Label>(1))
      limits_[name].push_back(&limit);
  }
}

std::vector<Label> SiteRules::partitions_for(Label named) const
{
  if (partitions_.empty() || partitions_.contains(named))
    return {named};
  std::vector<Label> names;
  for (const std::string_view name : split_words(named.text(), ", "))
    if (partitions_.contains(name))
      names.emplace_back(name);
  if (named.empty())
    for (const Partition& partition : site_.partitions) {
      if (partition.is_default)
        return {partition.name};
      names.push_back(partition.name);
    }
  return names;
}

const Diagnostic* SiteRules::unknown(Label named)
{
  std::vector<std::string> names;
  names.reserve(site_.partitions.size());
  for (const Partition& partition : site_.partitions)
    names.emplace_back(partition.name.text());
  return reason({"unknown-partition", "{partition:-}names an {remark}", named.text(),
                 unknown_name("partition", named.text(), names)});
}

const Diagnostic* SiteRules::none_of(std::span<const std::pair<Label, const Diagnostic*>> tried)
{
  constexpr std::size_t most_told = 8;
  std::string text;
  for (const auto& [partition, why] : tried.first(std::min(tried.size(), most_told)))
    text += fmt::format("; in {} it {}", quote(partition.text()), why->text());
  return reason(
      {"fits-no-partition", "fits no partition{remark}", tried.size() > most_told ? text + "; and so on" : text});
}

const Diagnostic* SiteRules::too_small(const JobRequest& job)
{
  return reason({"partition-too-small",
                 "needs more nodes, or more cores, GPUs or memory on each, than partition {partition:'} has",
                 job.partition.text()});
}

Seconds SiteRules::default_walltime(const JobRequest& job)
{
  const Terms& found = terms(job);
  Seconds walltime =
      found.partition != nullptr && !job.asks_longest_walltime ? found.partition->default_walltime : never;
  for (const Limit* limit : found.limits)
    walltime = std::min(walltime, limit->max_walltime);
  return walltime;
}

const Diagnostic* SiteRules::obstacle(const JobRequest& job, const Use& amount, Seconds walltime)
{
  any_gpus_ |= job.gpus > 0;
  any_memory_ |= job.memory > 0;
  const Terms& found = terms(job);
  if (found.barred != nullptr)
    return found.barred;
  for (const Limit* limit : found.limits) {
    const auto past = [&](std::string_view key, const std::string& bound) {
      return reason({"outside-limit", "is outside the limit {limit} = {bound} for {subject}", key, bound,
                     subject_of(narrowed(*limit, job))});
    };
    if (job.nodes < limit->min_nodes)
      return past("min_nodes", format_number(limit->min_nodes));
    if (walltime > limit->max_walltime)
      return past("max_walltime", format_quantity(limit->max_walltime, Dimension::time));
    if (job.nodes > 1 && job.nodes > limit->max.nodes)
      return past("max_nodes", format_number(limit->max.nodes));
    if (limit->submitted_jobs < 1)
      return past("submitted_jobs", "0");
    static const std::array<std::string, first_budget> names{"jobs", "nodes", "cores", "gpus", "memory", "billing"};
    const auto shown = [](std::size_t kind, double bound) {
      return names[kind] == "memory" ? format_quantity(bound, Dimension::size) : format_number(bound);
    };
    const Limit::Amounts& max = limit->max;
    const std::array each{never, max.nodes, max.cores, max.gpus, max.memory, max.billing};
    const Use together = running_bounds(*limit);
    for (std::size_t kind = 0; kind < first_budget; ++kind)
      if (amount[kind] > std::min(each[kind], together[kind]))
        return amount[kind] > each[kind] ? past("max_" + names[kind], shown(kind, each[kind]))
                                         : past("running_" + names[kind], shown(kind, together[kind]));
    for (std::size_t kind = first_budget; kind < together.size(); ++kind)
      if (amount[kind] > together[kind])
        return past(budget_keys[kind - first_budget], format_number(together[kind] / 60));
  }
  return nullptr;
}

double SiteRules::most_nodes(const JobRequest& job)
{
  double most = never;
  for (const Limit* limit : terms(job).limits)
    most = std::min(most, limit->max.nodes);
  return most;
}

double SiteRules::billing(const JobRequest& job, double nodes, double cores, Label gpu_type) const
{
  const auto partition = partitions_.find(job.partition);
  if (partition == partitions_.end() || !partition->second->billing)
    return cores;
  const BillingWeights& weights = *partition->second->billing;
  const auto typed = weights.gpu_types.find(gpu_type);
  const std::array terms{weights.nodes * nodes, weights.cores * cores, weights.gpus * job.gpus,
                         typed != weights.gpu_types.end() ? typed->second * job.gpus : 0,
                         weights.memory_gib * job.memory / 0x1p30};
  return weights.takes_largest ? std::ranges::max(terms) : std::accumulate(terms.begin(), terms.end(), 0.0);
}

double SiteRules::usage_factor(Label qos) const
{
  const auto found = site_.qos.find(qos);
  return found != site_.qos.end() ? found->second.usage_factor : 1;
}

Limit SiteRules::narrowed(const Limit& limit, const JobRequest& job) const
{
  const auto own = [](const std::vector<Label>& named, const std::vector<Label>& of_job) {
    const auto found = std::ranges::find_first_of(of_job, named);
    return found != of_job.end() ? std::vector{*found} : std::vector<Label>();
  };
  return {own(limit.partitions, {job.partition}), own(limit.qos, {job.qos}), own(limit.accounts, lineage(job.account)),
          own(limit.users, {job.user})};
}

const SiteRules::Terms& SiteRules::terms(const JobRequest& job)
{
  const Owner owner{job.partition, job.qos, job.account, job.user};
  const auto [entry, is_new] = terms_.try_emplace(owner);
  Terms& found = entry->second;
  if (!is_new)
    return found;
  if (const auto partition = partitions_.find(job.partition); partition != partitions_.end()) {
    found.partition = partition->second;
    found.barred = bar(*found.partition, job);
  }
  const std::vector<Label> accounts = lineage(job.account);
  std::set<const Limit*> candidates; // In the order of the site's list.
  for (const auto& names : {accounts, std::vector<Label>{job.user, {}}})
    for (const Label name : names)
      if (const auto listed = limits_.find(name); listed != limits_.end())
        candidates.insert(listed->second.begin(), listed->second.end());
  for (const Limit* limit : candidates)
    if ((limit->partitions.empty() || holds(limit->partitions, job.partition)) &&
        (limit->qos.empty() || holds(limit->qos, job.qos)) && (limit->users.empty() || holds(limit->users, job.user)) &&
        (limit->accounts.empty() || holds_any(limit->accounts, accounts)))
      add_limit(found, *limit, owner);
  return found;
}

std::vector<Label> SiteRules::lineage(Label account) const
{
  std::vector<Label> accounts;
  for (; !account.empty(); account = parents_.contains(account) ? parents_.at(account) : Label())
    accounts.push_back(account);
  return accounts;
}

const Diagnostic* SiteRules::bar(const Partition& partition, const JobRequest& job)
{
  const auto check = [&](const char* what, const std::vector<Label>& allowed, const std::vector<Label>& own) {
    if (!allowed.empty() && own.empty())
      unnamed_.insert(what);
    return allowed.empty() || own.empty() || holds_any(allowed, own)
               ? nullptr
               : reason({"barred-from-partition",
                         "has the {what} {name:'}, which partition {partition:'} does not allow", what,
                         own.front().text(), partition.name.text()});
  };
  const Diagnostic* const by_account = check("account", partition.accounts, lineage(job.account));
  return by_account != nullptr ? by_account
                               : check("QOS", partition.qos, std::vector(job.qos.empty() ? 0 : 1, job.qos));
}

void SiteRules::add_limit(Terms& terms, const Limit& limit, const Owner& owner)
{
  matched_.insert(&limit);
  terms.limits.push_back(&limit);
  if (!has_quota(limit))
    return;
  Owner counted;
  const std::array apart{limit.per_partition, limit.per_qos, limit.per_account, limit.per_user};
  for (std::size_t part = 0; part < owner.size(); ++part) {
    if (apart[part] && owner[part].empty()) { // To count all such jobs as one user's would hold back far too many.
      unnamed_.insert(owner_words[part]);
      return;
    }
    counted[part] = apart[part] ? owner[part] : Label();
  }
  const auto [number, is_new] = quota_numbers_.try_emplace({&limit, counted}, quotas_.size());
  if (is_new) {
    Quota& quota = quotas_.emplace_back(Quota{number->second, running_bounds(limit), limit.submitted_jobs});
    for (std::size_t kind = 0; kind < quota.most.size(); ++kind)
      if (quota.most[kind] < never)
        quota.bounded.push_back(kind);
  }
  terms.quotas.push_back(&quotas_[number->second]);
}

const Diagnostic* SiteRules::reason(const Diagnostic& given)
{
  return &reasons_.try_emplace(given.text(), given).first->second;
}

std::vector<Diagnostic> SiteRules::warnings() const
{
  std::vector<Diagnostic> warnings;
  warnings.reserve(unnamed_.size() + 1);
  for (const std::string_view what : unnamed_)
    warnings.push_back(
        {"site-rules-unused", "some jobs name no {what}, so the site's rules per {per} do not bind them", what, what});
  const auto is_bounded = [&](double Limit::Amounts::* amount) {
    return std::ranges::any_of(matched_, [&](const Limit* limit) {
      return std::min({limit->max.*amount, limit->running.*amount, limit->budget.*amount}) < never;
    });
  };
  if (!any_gpus_ && is_bounded(&Limit::Amounts::gpus))
    warnings.push_back({"site-rules-unused", "no job asks for {what}, so the site's limits on them bind none", "GPUs"});
  if (!any_memory_ && is_bounded(&Limit::Amounts::memory))
    warnings.push_back({"site-rules-unused", "no job asks for {what}, so the site's limits on it bind none", "memory"});
  const auto unmatched =
      std::ranges::find_if(site_.limits, [&](const Limit& limit) { return !matched_.contains(&limit); });
  if (unmatched != site_.limits.end())
    warnings.push_back({"site-rules-unused",
                        "{what:-}no job falls under {count:#} of the site's {limits:#limit}; the first is for {first}",
                        "limits", site_.limits.size() - matched_.size(), site_.limits.size(), subject_of(*unmatched)});
  return warnings;
}

} // namespace clustersim::site
