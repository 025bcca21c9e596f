#include "site/validate.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "site/preemption_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace clustersim::site {
namespace {

void check_weight(std::string_view what, double value)
{
  if (!(value >= 0 && value < never))
    throw InputError(fmt::format("{} is {}; it must be a number from 0", what, value));
}

void check_accounts(const std::vector<Account>& accounts)
{
  std::map<Label, Label> parents;
  for (const Account& account : accounts) {
    if (account.name.empty() || !parents.emplace(account.name, account.parent).second)
      throw InputError("each account needs a name of its own, which " + quote(account.name.text()) + " is not");
    check_weight("a share of the account " + quote(account.name.text()), account.shares);
    for (const auto& [user, shares] : account.users)
      check_weight("a share of the user " + quote(user.text()), shares);
  }
  for (const Account& account : accounts) {
    int depth = 0;
    for (Label above = account.parent; !above.empty(); above = parents.at(above)) {
      if (!parents.contains(above))
        throw InputError("the parent " + quote(above.text()) + " is not among the accounts");
      if (++depth > limits::nesting)
        throw InputError(fmt::format("the account {} is below itself, or more than {} levels deep",
                                     quote(account.name.text()), limits::nesting));
    }
  }
}

} // namespace

void validate(const Partition& partition, int machine_nodes)
{
  if (partition.name.empty() || partition.name.text().find(',') != std::string_view::npos)
    throw InputError("a partition needs a name, without commas");
  if (!partition.nodes.empty() && partition.nodes.ranges().back().last >= machine_nodes)
    throw InputError(fmt::format("its nodes are {}, and those of the platform are numbered from 0 to {}",
                                 quote(partition.nodes.to_string()), machine_nodes - 1));
  if (!(partition.default_walltime > 0))
    throw InputError("default_walltime must be above 0");
  check_weight("its priority", partition.priority);
  check_weight("its grace time", partition.preemptible.grace_time);
}

void validate(const Limit& limit)
{
  const auto& [max, running] = std::pair(limit.max, limit.running);
  for (const double bound :
       {1.0 * limit.min_nodes, max.nodes, max.cores, max.gpus, max.memory, limit.max_walltime, limit.running_jobs,
        running.nodes, running.cores, running.gpus, running.memory, max.billing, running.billing, limit.submitted_jobs,
        limit.budget.nodes, limit.budget.cores, limit.budget.gpus, limit.budget.memory, limit.budget.billing})
    if (!(bound >= 0))
      throw InputError(fmt::format("a limit is {}; it must be at least 0", bound));
  if (limit.min_nodes > max.nodes)
    throw InputError(fmt::format("min_nodes is {}, above the {} of max_nodes", limit.min_nodes, max.nodes));
}

void validate(const AdvanceReservation& reservation, int machine_nodes)
{
  if (reservation.starts.empty())
    throw InputError("a reservation needs a start");
  for (const Seconds start : reservation.starts)
    if (!(std::abs(start) <= limits::time))
      throw InputError(fmt::format("its start is {}, past the limit of {:g} s", start, limits::time));
  if (!reservation.nodes.empty() && reservation.nodes.ranges().back().last >= machine_nodes)
    throw InputError(fmt::format("its nodes are {}, and those of the platform are numbered from 0 to {}",
                                 quote(reservation.nodes.to_string()), machine_nodes - 1));
  if (!(reservation.duration > 0))
    throw InputError("it must end after its start");
  if (!(reservation.repeat >= 60 && reservation.repeat >= reservation.duration))
    throw InputError("'repeat' must be at least its duration, and at least a minute");
  if (reservation.repeat == never && (reservation.is_backdated || reservation.until < never))
    throw InputError("'until' and 'backdated' need 'repeat'; 'end' or 'duration' ends a single reservation");
}

void validate(const Site& site, int machine_nodes)
{
  std::set<Label> names;
  for (const Partition& partition : site.partitions) {
    in_context("the partition " + quote(partition.name.text()), [&] { validate(partition, machine_nodes); });
    if (!names.insert(partition.name).second)
      throw InputError("there are two partitions " + quote(partition.name.text()));
  }
  if (std::ranges::count(site.partitions, true, &Partition::is_default) > 1)
    throw InputError("only one partition can be the default");
  for (const Limit& limit : site.limits)
    validate(limit);
  for (const auto& [name, qos] : site.qos)
    for (const double figure : {qos.priority, qos.usage_factor, qos.preemptible.grace_time})
      check_weight("the priority, usage factor or grace time of the QOS " + quote(name.text()), figure);
  (void)PreemptionRules(site);
  for (const AdvanceReservation& reservation : site.reservations)
    in_context("the reservation " + quote(reservation.name.text()), [&] { validate(reservation, machine_nodes); });
  if (!(site.budget_half_life >= 60))
    throw InputError("budget_half_life must be at least a minute");
  check_accounts(site.accounts);
}

} // namespace clustersim::site
