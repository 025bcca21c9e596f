// After the pages "Fair Tree Fairshare Algorithm" and "Classic Fairshare Algorithm" of Slurm's manual.
#include "schedule/slurm/share_tree.hpp"

#include "schedule/slurm/ticks.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace clustersim::schedule::slurm {

ShareTree::ShareTree(const std::vector<Account>& accounts, const site::SlurmSettings& settings, Seconds start)
    : settings_(settings),
      members_(1),
      accounts_{{Label(), 0}},
      origin_(last_tick(start, settings.calc_period)),
      now_(start),
      tick_(origin_)
{
  members_.front().children = std::make_unique<Siblings>();
  std::map<Label, const Account*> unplaced;
  for (const Account& account : accounts)
    unplaced.emplace(account.name, &account);
  for (const Account& account : accounts) {
    std::vector<const Account*> line;
    for (Label name = account.name; unplaced.contains(name); name = line.back()->parent)
      line.push_back(unplaced.extract(name).mapped());
    for (; !line.empty(); line.pop_back())
      accounts_.emplace(line.back()->name, add(account_number(line.back()->parent), line.back()->shares, false));
    const std::size_t number = account_number(account.name);
    for (const auto& [user, shares] : account.users) {
      users_.emplace(std::pair(number, user), add(number, shares, true));
      first_accounts_.emplace(user, number);
    }
  }
  for (const Account& account : accounts)
    for (const auto& [user, usage] : account.usage)
      for (const std::size_t number : path_to(association(account.name, user))) {
        Member& member = members_[number];
        member.usage += usage;
        member.since = origin_;
        if (!std::exchange(member.is_active, true))
          active_.push_back(number);
      }
}

std::vector<std::size_t> ShareTree::path_to(std::size_t member) const
{
  std::vector<std::size_t> path{member};
  while (path.back() != 0)
    path.push_back(members_[path.back()].parent);
  std::ranges::reverse(path);
  return path;
}

std::size_t ShareTree::add(std::size_t parent, double shares, bool is_user)
{
  members_[parent].children_shares += shares;
  members_.push_back({parent, shares, is_user, 0, 0, is_user ? nullptr : std::make_unique<Siblings>()});
  for (std::size_t number = members_.size() - 1;; number = members_[number].parent) {
    members_[number].users += is_user ? 1 : 0;
    if (number == 0)
      break;
    place(number);
  }
  ++version_;
  return members_.size() - 1;
}

std::size_t ShareTree::account_number(Label name)
{
  const auto found = accounts_.find(name);
  return found != accounts_.end() ? found->second : accounts_[name] = add(0, 1, false);
}

std::size_t ShareTree::association(Label account, Label user)
{
  const auto first = account.empty() ? first_accounts_.find(user) : first_accounts_.end();
  const std::size_t parent = first != first_accounts_.end() ? first->second : account_number(account);
  const auto [entry, is_new] = users_.try_emplace({parent, user});
  if (is_new)
    entry->second = add(parent, 1, true);
  return entry->second;
}

double ShareTree::usage_at(const Member& member, Seconds time) const
{
  const Seconds elapsed = time - member.since;
  const Seconds mean_life = settings_.half_life / std::numbers::ln2;
  if (mean_life == never || (member.usage == 0 && member.jobs == 0))
    return member.usage + member.billing * elapsed;
  const double change = std::expm1(-elapsed / mean_life);
  return member.usage * (1 + change) - member.billing * mean_life * change;
}

void ShareTree::sample(Member& member) const
{
  if (std::exchange(member.sampled, tick_) == tick_)
    return;
  const Seconds time = member.jobs > 0 ? tick_ : member.since;
  const double usage = usage_at(member, time);
  member.log_usage = usage > 0 ? std::log2(usage) + (time - origin_) / settings_.half_life : -never;
}

void ShareTree::advance_to(Seconds now)
{
  now_ = now;
  tick_ = last_tick(now, settings_.calc_period);
}

void ShareTree::add_billing(std::size_t association, double billing)
{
  if (billing == 0)
    return;
  for (std::size_t number = association;; number = members_[number].parent) {
    Member& member = members_[number];
    sample(member);
    member.usage = usage_at(member, now_);
    member.since = now_;
    member.jobs += billing > 0 ? 1 : -1;
    member.billing = member.jobs > 0 ? member.billing + billing : 0; // Fractions add up with rounding.
    if (!std::exchange(member.is_active, true))
      active_.push_back(number);
    if (number == 0)
      return;
  }
}

/// The least usage for its shares comes first.
void ShareTree::place(std::size_t number)
{
  Member& member = members_[number];
  Siblings& siblings = *members_[member.parent].children;
  siblings.erase({member.key, !member.is_user, number, 0});
  member.key = member.shares > 0 ? member.log_usage - std::log2(member.shares) : never;
  siblings.insert({member.key, !member.is_user, number, member.users});
}

void ShareTree::refresh()
{
  if (std::exchange(refreshed_, tick_) == tick_)
    return;
  ++version_;
  std::erase_if(active_, [&](std::size_t number) {
    Member& member = members_[number];
    sample(member);
    if (number != 0 && !settings_.classic_shares)
      place(number);
    member.is_active = member.jobs > 0 || member.since >= tick_;
    return !member.is_active;
  });
}

double ShareTree::factor(std::size_t association)
{
  refresh();
  Member& member = members_[association];
  if (std::exchange(member.factor_version, version_) != version_)
    member.factor = settings_.classic_shares ? classic_factor(association) : rank_by_fair_tree(association);
  return member.factor;
}

double ShareTree::key_offset(const Member& account)
{
  return account.log_usage > -never && account.children_shares > 0
             ? account.log_usage - std::log2(account.children_shares)
             : 0;
}

/// Depth first, the sibling with the most shares for its usage first, and a user's factor is their place from the end.
/// Accounts that tie pool their members. Users that tie share a rank, with the best user of an account that ties too.
double ShareTree::rank_by_fair_tree(std::size_t user) const
{
  std::size_t ahead = 0;
  std::size_t tied = 0; // Users that are ahead too, unless this one is the best of its pool.
  std::vector<std::size_t> pool{0};
  const std::vector<std::size_t> path = path_to(user);
  for (const std::size_t number : std::span(path).subspan(1)) {
    const Member& member = members_[number];
    const double own_offset = key_offset(members_[member.parent]);
    // All that have no usage tie, however many accounts they are in, unless they lack shares.
    if (member.key == -never && members_[user].shares > 0)
      break;
    std::size_t better = 0;
    std::size_t tied_here = 0;
    std::vector<std::size_t> next_pool;
    for (const std::size_t account : pool) {
      const Siblings& siblings = *members_[account].children;
      const double key = member.key + (key_offset(members_[account]) - own_offset);
      const std::size_t before = siblings.users_before(key);
      better += before;
      if (member.is_user)
        continue;
      tied_here += siblings.users_before(key, true) - before;
      siblings.add_accounts_at(key, next_pool);
    }
    if (better > 0)
      ahead += better + std::exchange(tied, 0);
    tied += tied_here;
    pool = std::move(next_pool);
  }
  const auto users = static_cast<double>(users_.size());
  return (users - static_cast<double>(ahead)) / users;
}

double ShareTree::classic_factor(std::size_t user) const
{
  double shares = 1;
  double effective = 0;
  const std::vector<std::size_t> path = path_to(user);
  for (const std::size_t number : std::span(path).subspan(1)) {
    const Member& member = members_[number];
    const double part = member.shares > 0 ? member.shares / members_[member.parent].children_shares : 0;
    const double actual = member.log_usage > -never ? std::exp2(member.log_usage - members_.front().log_usage) : 0;
    shares *= part;
    effective = member.parent == 0 ? actual : actual + (effective - actual) * part;
  }
  return shares > 0 ? std::exp2(-effective / shares / settings_.dampening) : 0;
}

} // namespace clustersim::schedule::slurm
