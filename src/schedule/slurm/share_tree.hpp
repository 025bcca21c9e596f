#pragma once

#include "schedule/slurm/siblings.hpp"
#include "site/slurm_parameters.hpp"

#include <clustersim/site.hpp>

#include <memory>

namespace clustersim::schedule::slurm {

/// The fair-share factor of each association, which is a user in an account.
///
/// Usage is kept with its fading undone, as a logarithm. The order of siblings then changes only where jobs run, and a
/// user's rank is counted along the path to it, so that the cost does not follow the number of users.
class ShareTree {
public:
  /// The accounts' usage is that at `start`.
  ShareTree(const std::vector<Account>& accounts, const site::SlurmSettings& settings, Seconds start);

  /// Adds what is not listed, with one share. Without an account, it is the first that lists the user.
  std::size_t association(Label account, Label user);
  /// Factors are those of the last multiple of PriorityCalcPeriod. Time never goes back.
  void advance_to(Seconds now);
  /// From now on its jobs are charged this much more for each second, or less.
  void add_billing(std::size_t association, double billing);
  /// From 0 to 1.
  double factor(std::size_t association);

private:
  struct Member {
    std::size_t parent = 0;
    double shares = 1;
    bool is_user = false;
    std::size_t users = 0; ///< At or below it.
    double children_shares = 0;
    std::unique_ptr<Siblings> children = {};

    double billing = 0;
    int jobs = 0;
    Seconds since = 0;
    double usage = 0;          ///< Faded, at `since`,
    double log_usage = -never; ///< and as it is kept, at `sampled`.
    Seconds sampled = -never;
    double key = 0; ///< As it stands among its siblings.
    bool is_active = false;
    double factor = 0;
    std::size_t factor_version = 0;
  };

  std::size_t add(std::size_t parent, double shares, bool is_user);
  std::size_t account_number(Label name);
  double usage_at(const Member& member, Seconds time) const;
  /// Brings `log_usage` up to the last tick.
  void sample(Member& member) const;
  void place(std::size_t number);
  void refresh();
  /// What must be taken off a child's key to compare it with the children of other accounts.
  static double key_offset(const Member& account);
  double rank_by_fair_tree(std::size_t user) const;
  double classic_factor(std::size_t user) const;
  std::vector<std::size_t> path_to(std::size_t member) const;

  site::SlurmSettings settings_;
  std::vector<Member> members_; ///< The root first, and each after its parent.
  std::map<Label, std::size_t> accounts_;
  std::map<std::pair<std::size_t, Label>, std::size_t> users_; ///< By account and name.
  std::map<Label, std::size_t> first_accounts_;                ///< By user.
  std::vector<std::size_t> active_;                            ///< Those whose keys may be out of date.
  Seconds origin_;
  Seconds now_;
  Seconds tick_;
  Seconds refreshed_ = -never;
  std::size_t version_ = 1;
};

} // namespace clustersim::schedule::slurm
