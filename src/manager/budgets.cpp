#include "manager/budgets.hpp"

#include <chrono>
#include <cmath>

namespace clustersim::manager {
namespace {

/// As often as Slurm lets usage decay by default.
constexpr Seconds fading_period = 300;

} // namespace

bool Budgets::any(const Site& site)
{
  return std::ranges::any_of(site.limits, [](const Limit& limit) {
    const Limit::Amounts& budget = limit.budget;
    return std::min({budget.nodes, budget.cores, budget.gpus, budget.memory, budget.billing}) < never;
  });
}

void Budgets::begin_at(Seconds time)
{
  next_reset_ = reset_after(time);
  faded_at_ = time;
}

Seconds Budgets::reset_after(Seconds time) const
{
  using namespace std::chrono;
  constexpr Seconds day_length = 86400;
  const Seconds shown = time + unix_origin_ + zone_.offset_at(time + unix_origin_);
  const sys_days today{days(static_cast<days::rep>(std::floor(shown / day_length)))};
  const year_month_day date(today);
  const auto first_of_next = [&](int length) {
    const int passed = static_cast<int>(static_cast<unsigned>(date.month()) - 1) % length;
    return sys_days((date.year() / date.month() + months(length - passed)) / 1);
  };
  const std::array next{today + days(1), today + days(7 - weekday(today).c_encoding()), first_of_next(1),
                        first_of_next(3), first_of_next(12)};
  const BudgetReset period = rules_.site().budget_reset;
  if (period == BudgetReset::none)
    return never;
  const Seconds midnight =
      static_cast<double>(next[static_cast<int>(period) - 1].time_since_epoch().count()) * day_length;
  // Where the clocks skip or repeat midnight, it may seem to have passed.
  return std::max(zone_.by_the_clock(time + unix_origin_, midnight - shown) - unix_origin_, time + 1);
}

Seconds Budgets::next_timer() const
{
  if (jobs_.queue().empty())
    return never;
  return std::min(next_reset_, rules_.site().budget_half_life < never ? faded_at_ + fading_period : never);
}

/// Before the jobs that end now are charged.
void Budgets::pass_time(Seconds /*elapsed*/)
{
  const Seconds now = jobs_.now();
  for (; next_reset_ <= now; next_reset_ = reset_after(next_reset_)) {
    renew(0);
    quotas_.charge_from(next_reset_);
  }
  const Seconds half_life = rules_.site().budget_half_life;
  if (half_life == never || now < faded_at_ + fading_period)
    return;
  const Seconds passed = std::max(std::floor((now - faded_at_) / fading_period), 1.0) * fading_period;
  faded_at_ += passed;
  renew(std::exp2(-passed / half_life));
}

void Budgets::renew(double kept)
{
  for (site::Quota& quota : rules_.all_quotas()) {
    if (!quota.has_budget())
      continue;
    for (double& spent : quota.spent)
      spent *= kept;
    quotas_.ease(quota);
  }
  has_eased_ = true;
}

bool Budgets::apply_events()
{
  const std::size_t waiting = jobs_.queue().size();
  for (const site::Quota* quota : quotas_.take_spent())
    for (const std::size_t kind : quota->bounded) {
      auto& needs = needs_[{quota->number, kind}];
      for (; !needs.empty() && needs.top().first + quota->spent[kind] > quota->most[kind] + site::Usage::rounding;
           needs.pop())
        if (jobs_.queue().contains(needs.top().second))
          admission_.refuse_if_hopeless(needs.top().second);
    }
  return (std::exchange(has_eased_, false) && waiting > 0) || jobs_.queue().size() < waiting;
}

void Budgets::on_state(JobIndex job, JobState state)
{
  const Site& site = rules_.site();
  if (state != JobState::waiting || site.budget_reset != BudgetReset::none || site.budget_half_life < never)
    return;
  admission_.choices_of_partition().any(job, [&](const Candidate& candidate) {
    for (const site::Quota* quota : candidate.charge.quotas)
      for (const std::size_t kind : quota->bounded)
        if (kind >= site::first_budget)
          needs_[{quota->number, kind}].emplace(candidate.charge.amount[kind], job);
    return false;
  });
}

} // namespace clustersim::manager
