#include "import/rules.hpp"

#include <algorithm>
#include <functional>

namespace clustersim::import::conf {
namespace {

class RuleMaker {
public:
  RuleMaker(const Machine& machine, const Accounting& accounting, Findings& findings)
      : accounting_(accounting), findings_(findings)
  {
    for (const Machine::Queue& queue : machine.partitions) {
      partitions_.emplace_back(queue.line->head->value, qos_of(*queue.line));
      add_partition(*queue.line);
    }
    for (const auto& [name, qos] : accounting.qos)
      add_qos(name, qos);
    std::set<Slot> slots;
    for (const auto& [name, account] : accounting.accounts) {
      for (const auto& [slot, value] : account.own.bounds)
        slots.insert(slot);
      for (const Association& user : account.users)
        for (const auto& [slot, value] : user.bounds)
          slots.insert(slot);
    }
    for (const Slot& slot : slots)
      add_associations(slot);
  }

  /// Accounts with the same bounds share a rule, and so do such users of one account.
  std::vector<Rule> merged() const
  {
    std::vector<Rule> rules;
    std::map<std::tuple<std::string, const Scope*, Names, Names, std::map<std::string, double>>, std::size_t> index;
    for (const Rule& rule : rules_) {
      const bool of_user = !rule.users.empty();
      if (!of_user && (rule.accounts.empty() || rule.origin == account_group)) {
        rules.push_back(rule);
        continue;
      }
      const auto [found, is_new] = index.try_emplace(
          {rule.origin, rule.scope.get(), of_user ? rule.accounts : Names(), rule.per, rule.bounds}, rules.size());
      if (is_new)
        rules.push_back(rule);
      else if (of_user)
        rules[found->second].users.push_back(rule.users[0]);
      else
        rules[found->second].accounts.push_back(rule.accounts[0]);
    }
    return rules;
  }

private:
  using ScopePointer = std::shared_ptr<const Scope>;
  using QosTest = std::function<bool(const Qos&)>;
  static constexpr const char* account_group = "All jobs of an account together";
  static constexpr double mixed = -1;

  const Qos* qos_of(const Record& partition) const
  {
    const std::string name = partition.word("QOS");
    if (name.empty() || name == "n/a" || name == "none")
      return nullptr;
    if (accounting_.qos.contains(name))
      return &accounting_.qos.at(name);
    if (!accounting_.qos.empty())
      throw InputError(partition.find("QOS")->place + ": the file of --qos does not list " + quote(name));
    findings_.lost.add(*partition.find("QOS"), "its limits are not known without --qos");
    return nullptr;
  }

  /// Those whose QOS, which may be null, passes `test`.
  Names partitions_with(const std::function<bool(const Qos*)>& test) const
  {
    Names names;
    for (const auto& [name, qos] : partitions_)
      if (test(qos))
        names.push_back(name);
    return names;
  }

  /// Null if it has no job. Equal scopes are one object.
  ScopePointer scope(Names partitions, const QosTest& test)
  {
    Names qos;
    for (const auto& [name, entry] : accounting_.qos)
      if (test(entry))
        qos.push_back(name);
    if (partitions.empty() || (qos.empty() && !accounting_.qos.empty()))
      return nullptr;
    return shared({std::move(partitions), qos.size() == accounting_.qos.size() ? Names() : qos});
  }

  ScopePointer shared(const Scope& scope)
  {
    ScopePointer& known = scopes_[scope];
    return known ? known : known = std::make_shared<Scope>(scope);
  }

  void add(const std::string& origin, const ScopePointer& scope, const Slot& slot, double value,
           const std::string& account = {}, const std::string& user = {}, bool per_association = false)
  {
    if (!scope)
      return;
    Names per;
    if (per_association || slot.per == Per::user)
      per.emplace_back("user");
    if (per_association || slot.per == Per::account)
      per.emplace_back("account");
    if (slot.per == Per::job)
      per.clear();
    const auto one = [](const std::string& name) { return name.empty() ? Names() : Names{name}; };
    const auto [found, is_new] = index_.try_emplace({origin, scope.get(), account, user, per}, rules_.size());
    if (is_new)
      rules_.push_back({origin, scope, one(account), one(user), per, {}});
    rules_[found->second].bounds[slot.name] = value;
  }

  /// These three bind beside any QOS or association, unless the job's QOS has the flag.
  void add_partition(const Record& line)
  {
    const std::string& name = line.head->value;
    const std::string origin = "Partition " + quote(name);
    const auto bound = [&](const char* key, const char* flag, double value) {
      if (value != never)
        add(origin, scope({name}, [&](const Qos& qos) { return !qos.flags.contains(flag); }), {Per::job, key}, value);
    };
    if (line.number("MinNodes", 0) > line.number("MaxNodes", never))
      throw InputError(line.head->place + ": MinNodes is above MaxNodes");
    if (const double least = line.number("MinNodes", 0); least > 1)
      bound("min_nodes", "partitionminnodes", least);
    bound("max_nodes", "partitionmaxnodes", line.number("MaxNodes", never));
    if (const Setting* longest = line.find("MaxTime"))
      bound("max_walltime", "partitiontimelimit", parsed(*longest, parse_time_limit));

    const auto is_open = [&](const char* key) { return line.word(key).empty() || line.word(key) == "all"; };
    const Slot none{Per::job, "max_nodes"};
    if (const Names denied = items_of(line.word("DenyQos")); is_open("AllowQos") && !denied.empty())
      add(origin + ", DenyQos", shared({{name}, denied}), none, 0);
    if (!accounting_.checks_accounts || !is_open("AllowAccounts"))
      return;
    for (const std::string& account : items_of(line.word("DenyAccounts")))
      add(origin + ", DenyAccounts", shared({{name}}), none, 0, account);
  }

  void add_qos(const std::string& name, const Qos& qos)
  {
    const Names own = partitions_with([&](const Qos* other) { return other == &qos; });
    for (const auto& [slot, value] : qos.bounds) {
      const auto overrides = [&](const Qos& other) {
        return &other != &qos && other.flags.contains("overpartqos") && other.bounds.contains(slot);
      };
      add("QOS " + quote(name) + " of the partition", scope(own, std::not_fn(overrides)), slot, value);
      const Names open = partitions_with([&](const Qos* other) {
        return other == nullptr || other == &qos || !other->bounds.contains(slot) || qos.flags.contains("overpartqos");
      });
      if (!open.empty() && open != own)
        add("QOS " + quote(name), shared({open, {name}}), slot, value);
    }
  }

  void add_associations(const Slot& slot)
  {
    // A QOS's jobs per user and its jobs per account both take the place of an association's MaxJobs.
    const auto is_silent = [&](const Qos& qos) {
      return !qos.bounds.contains(slot) && !(slot.per == Per::user && qos.bounds.contains({Per::account, slot.name}));
    };
    slot_ = slot;
    scope_ = scope(partitions_with([&](const Qos* qos) { return qos == nullptr || is_silent(*qos); }), is_silent);
    values_.clear();
    common_.clear();
    loosest_below_.clear();
    if (scope_) {
      survey("root", never);
      add_account("root");
    }
  }

  double value_of(const Association& association, double inherited) const
  {
    const auto found = association.bounds.find(slot_);
    return found != association.bounds.end() ? found->second : slot_.per == Per::all ? never : inherited;
  }

  /// Hands the Max limits down the tree. Returns the value that all users at or below the account have, or `mixed`.
  double survey(const std::string& name, double inherited)
  {
    const AccountEntry& account = accounting_.accounts.at(name);
    const double own = value_of(account.own, inherited);
    std::set<double> values;
    for (const Association& user : account.users) {
      const double value = values_[&user] = value_of(user, own);
      values.insert(slot_.per == Per::user && !user.partition.empty() && value != never ? mixed : value);
      for (auto above = account.parent; !above.empty() && above != "root";
           above = accounting_.accounts.at(above).parent)
        loosest_below_[{above, user.user}] = std::max(loosest_below_[{above, user.user}], value);
    }
    for (const std::string& child : account.children)
      values.insert(survey(child, own));
    return common_[name] = slot_.per == Per::all || values.size() > 1 ? mixed : values.empty() ? own : *values.begin();
  }

  void add_account(const std::string& name)
  {
    const AccountEntry& account = accounting_.accounts.at(name);
    const std::string selector = name == "root" ? "" : name;
    if (const double common = common_.at(name); common != mixed) {
      if (common != never)
        add("Each user of an account", scope_, slot_, common, selector, "", true);
      return;
    }
    if (slot_.per == Per::all && account.own.bounds.contains(slot_))
      add(account_group, scope_, slot_, account.own.bounds.at(slot_), selector);
    std::map<std::string, std::set<std::string>> special; // The partitions for which a user has an association.
    for (const Association& user : account.users)
      if (!user.partition.empty())
        special[user.user].insert(user.partition);
    for (const Association& user : account.users)
      if (values_.at(&user) != never)
        add_user(name, user, special[user.user]);
    for (const std::string& child : account.children)
      add_account(child);
  }

  void add_user(const std::string& account, const Association& user, const std::set<std::string>& special)
  {
    const double value = values_.at(&user);
    if (loosest_below_[{account, user.user}] > value) {
      findings_.lost.add({"User", user.user, user.place},
                         "a limit is left out, since it would also bind this user's jobs in a sub-account");
      return;
    }
    ScopePointer where = scope_;
    if (!special.empty()) {
      Scope narrow = *scope_;
      std::erase_if(narrow.partitions, [&](const std::string& name) {
        return user.partition.empty() ? special.contains(lower_case(name)) : user.partition != lower_case(name);
      });
      where = narrow.partitions.empty() ? nullptr : shared(narrow);
    }
    add("Particular users", where, slot_, value, account, user.user, true);
  }

  const Accounting& accounting_;
  Findings& findings_;
  std::vector<std::pair<std::string, const Qos*>> partitions_;
  std::map<Scope, ScopePointer> scopes_;
  std::vector<Rule> rules_;
  std::map<std::tuple<std::string, const Scope*, std::string, std::string, Names>, std::size_t> index_;

  // Of the slot whose associations are being added.
  Slot slot_;
  ScopePointer scope_;
  std::map<const Association*, double> values_;
  std::map<std::string, double> common_;
  std::map<std::pair<std::string, std::string>, double> loosest_below_; ///< By account and user.
};

} // namespace

std::vector<Rule> rules_of(const Machine& machine, const Accounting& accounting, Findings& findings)
{
  return RuleMaker(machine, accounting, findings).merged();
}

} // namespace clustersim::import::conf
