#include "base/values.hpp"
#include "io/format_version.hpp"
#include "io/table.hpp"
#include "site/json_values.hpp"
#include "site/slurm_parameters.hpp"
#include "site/validate.hpp"

#include <functional>
#include <set>

namespace clustersim {
namespace site {
namespace {

constexpr int site_format_version = 1;
constexpr std::size_t most_partitions = 10'000;
constexpr std::size_t most_reserved_starts = 10'000;

/// An error that has its file and line.
struct Placed {
  std::string message;
};

class SiteReader {
public:
  SiteReader(const JsonFile& file, NodeNames nodes, const Timezone& zone)
      : file_(file), nodes_(std::move(nodes)), zone_(zone)
  {
  }

  Site read() &&
  {
    const auto each = [&](void (SiteReader::*read_one)(Label, const Json&)) {
      return [this, read_one](const Json& all) {
        for_each(all, [&](const std::string& name, const Json& one) { (this->*read_one)(name, one); });
      };
    };
    read_keys(file_.root,
              {{"format_version", [](const Json&) {}},
               {"partitions", each(&SiteReader::read_partition)},
               {"qos", each(&SiteReader::read_qos)},
               {"accounts", each(&SiteReader::read_account)},
               {"users", each(&SiteReader::read_user)},
               {"limits", [&](const Json& all) { read_limits(all); }},
               {"default_qos", [&](const Json& value) { site_.default_qos = text_of(value); }},
               {"share_nodes", [&](const Json& value) { site_.share_nodes = flag_of(value); }},
               {"reservations", each(&SiteReader::read_reservation)},
               {"budget_reset", [&](const Json& value) { read_budget_reset(value); }},
               {"budget_half_life",
                [&](const Json& value) { site_.budget_half_life = quantity_limit(value, Dimension::time); }},
               {"slurm", each(&SiteReader::read_slurm)}});
    for (const auto& check : later_)
      check();
    validate(site_, nodes_.count());
    return std::move(site_);
  }

private:
  using Keys = std::vector<std::pair<std::string, std::function<void(const Json&)>>>;

  /// The line is looked for only when it is needed, since that takes time by the size of the file.
  template <class Action>
  void at(const Json& member, std::string_view name, const Action& action) const
  try {
    action();
  } catch (const InputError& error) {
    throw Placed{fmt::format("{}: {}: {}", file_.place_of_member(member), quote(name), error.what())};
  }

  void for_each(const Json& object, const std::function<void(const std::string&, const Json&)>& visit) const
  {
    if (!object.is_object())
      throw InputError("expected an object, as in {\"name\": ...}, not " + quote(object.dump()));
    for (const auto& item : object.items())
      at(item.value(), item.key(), [&] {
        if (trim(item.key()).empty())
          throw InputError("a name cannot be blank");
        visit(std::string(trim(item.key())), item.value());
      });
  }

  void read_keys(const Json& object, const Keys& keys) const
  {
    std::set<std::string> seen;
    for_each(object, [&](const std::string& typed, const Json& value) {
      std::string name = lower_case(typed);
      std::ranges::replace(name, '-', '_');
      const auto key = std::ranges::find(keys, name, &Keys::value_type::first);
      if (key == keys.end()) {
        std::vector<std::string> names(keys.size());
        std::ranges::transform(keys, names.begin(), &Keys::value_type::first);
        throw InputError(unknown_name("key", typed, names));
      }
      if (!seen.insert(name).second)
        throw InputError("given twice");
      if (!value.is_null())
        key->second(value);
    });
  }

  /// Reads `keys`, and the bounds that stand among them into `limit`. Returns whether there are any.
  bool read_with_bounds(const Json& object, Keys keys, Limit& limit)
  {
    bool any = false;
    bool any_running = false;
    const auto bound = [&](const std::string& name, double& figure, double (*parse)(const Json&) = count_limit) {
      keys.emplace_back(name, [&any, &any_running, &figure, name, parse](const Json& value) {
        figure = parse(value);
        any = true;
        any_running |= !name.starts_with("max_");
      });
    };
    keys.emplace_back("min_nodes", [&](const Json& value) {
      limit.min_nodes = whole_of(value);
      any = true;
    });
    bound("max_walltime", limit.max_walltime, [](const Json& value) { return quantity_limit(value, Dimension::time); });
    bound("running_jobs", limit.running_jobs);
    for (const auto& [prefix, amounts] : {std::pair("max_", &limit.max), std::pair("running_", &limit.running)}) {
      bound(prefix + std::string("nodes"), amounts->nodes);
      bound(prefix + std::string("cores"), amounts->cores);
      bound(prefix + std::string("gpus"), amounts->gpus);
      bound(prefix + std::string("memory"), amounts->memory,
            [](const Json& value) { return quantity_limit(value, Dimension::size); });
      bound(prefix + std::string("billing"), amounts->billing);
    }
    bound("submitted_jobs", limit.submitted_jobs);
    bound("budget_node_minutes", limit.budget.nodes, minutes_limit);
    bound("budget_core_minutes", limit.budget.cores, minutes_limit);
    bound("budget_gpu_minutes", limit.budget.gpus, minutes_limit);
    bound("budget_billing_minutes", limit.budget.billing, minutes_limit);
    const std::array apart{&limit.per_partition, &limit.per_qos, &limit.per_account, &limit.per_user};
    keys.emplace_back("per", [&](const Json& value) {
      for (const Label name : names_of(value))
        *apart.at(parse_choice(name.text(), {"partition", "qos", "account", "user"})) = true;
    });
    read_keys(object, keys);
    if (!any_running && std::ranges::any_of(apart, [](const bool* is_set) { return *is_set; }))
      throw InputError("'per' needs a limit on running jobs, such as running_jobs or running_nodes");
    validate(limit);
    if (any)
      site_.limits.push_back(limit);
    return any;
  }

  static Keys with_preemption(Keys keys, Preemptible& terms)
  {
    keys.emplace_back("preempt_mode", [&](const Json& value) {
      terms.mode =
          static_cast<Preemptible::Mode>(parse_choice(text_of(value), {"off", "requeue", "cancel", "suspend"}));
    });
    keys.emplace_back("grace_time",
                      [&](const Json& value) { terms.grace_time = quantity_limit(value, Dimension::time); });
    return keys;
  }

  void read_billing(const Json& object, BillingWeights& weights) const
  {
    const auto into = [](double& weight) { return [&weight](const Json& value) { weight = weight_of(value); }; };
    const auto read_types = [&](const Json& types) {
      for_each(types,
               [&](const std::string& type, const Json& value) { into(weights.gpu_types[lower_case(type)])(value); });
    };
    read_keys(object, {{"nodes", into(weights.nodes)},
                       {"cores", into(weights.cores)},
                       {"gpus", into(weights.gpus)},
                       {"memory_gib", into(weights.memory_gib)},
                       {"gpu_types", read_types},
                       {"largest", [&](const Json& value) { weights.takes_largest = flag_of(value); }}});
  }

  void read_partition(Label name, const Json& object)
  {
    Partition partition{name};
    Limit limit{.partitions = {name}};
    read_with_bounds(
        object,
        with_preemption(
            {{"nodes", [&](const Json& value) { partition.nodes = nodes_of(value, nodes_); }},
             {"billing", [&](const Json& value) { read_billing(value, partition.billing.emplace()); }},
             {"default", [&](const Json& value) { partition.is_default = flag_of(value); }},
             {"exclusive", [&](const Json& value) { partition.is_exclusive = flag_of(value); }},
             {"default_walltime",
              [&](const Json& value) { partition.default_walltime = quantity_limit(value, Dimension::time); }},
             {"allow_accounts", [&](const Json& value) { partition.accounts = allowed_of(value); }},
             {"allow_qos", [&](const Json& value) { partition.qos = allowed_of(value); }},
             {"tier", [&](const Json& value) { partition.tier = whole_of(value); }},
             {"priority", [&](const Json& value) { partition.priority = weight_of(value); }}},
            partition.preemptible),
        limit);
    validate(partition, nodes_.count());
    if (site_.partitions.size() == most_partitions)
      throw InputError("more than the limit of " + count_of(most_partitions, "partition"));
    if (partition.is_default && std::ranges::any_of(site_.partitions, &Partition::is_default))
      throw InputError("only one partition can be the default");
    partition_names_.insert(name);
    site_.partitions.push_back(std::move(partition));
  }

  void read_qos(Label name, const Json& object)
  {
    Limit limit{.qos = {name}};
    Qos qos;
    bool any = false;
    Keys keys = with_preemption({{"priority", [&](const Json& value) { qos.priority = weight_of(value); }},
                                 {"preempts", [&](const Json& value) { qos.preempts = names_of(value); }},
                                 {"usage_factor", [&](const Json& value) { qos.usage_factor = weight_of(value); }}},
                                qos.preemptible);
    for (auto& [key, parse] : keys)
      parse = [&any, inner = parse](const Json& value) {
        inner(value);
        any = true;
      };
    read_with_bounds(object, std::move(keys), limit);
    if (any) // One that only has limits binds every scheduler, and is not listed.
      site_.qos[name] = std::move(qos);
  }

  void read_reservation(Label name, const Json& object)
  {
    AdvanceReservation reserved{name};
    std::optional<Seconds> end;
    const auto read_starts = [&](const Json& value) {
      for (const Json& start : value.is_array() ? value : Json::array({value}))
        reserved.starts.push_back(moment_of(start, zone_));
    };
    const auto read_repeat = [&](const Json& value) {
      static const std::map<std::string, Seconds> words{{"hourly", 3600}, {"daily", 86400}, {"weekly", 7 * 86400}};
      const auto word = words.find(lower_case(text_of(value)));
      reserved.repeat = word != words.end() ? word->second : quantity_limit(value, Dimension::time);
    };
    read_keys(object,
              {{"nodes", [&](const Json& value) { reserved.nodes = nodes_of(value, nodes_); }},
               {"start", read_starts},
               {"end", [&](const Json& value) { end = moment_of(value, zone_); }},
               {"duration", [&](const Json& value) { reserved.duration = quantity_limit(value, Dimension::time); }},
               {"repeat", read_repeat},
               {"until", [&](const Json& value) { reserved.until = moment_of(value, zone_); }},
               {"backdated", [&](const Json& value) { reserved.is_backdated = flag_of(value); }},
               {"users", [&](const Json& value) { reserved.users = names_of(value); }},
               {"accounts", [&](const Json& value) { reserved.accounts = names_of(value); }}});
    if (end && (reserved.duration < never || reserved.starts.size() != 1))
      throw InputError("'end' needs one start, and no duration");
    if (end)
      reserved.duration = *end - reserved.starts.front();
    validate(reserved, nodes_.count());
    reserved.has_dates = reserved.starts.front() >= earliest_unix_time;
    reserved_starts_ += reserved.starts.size();
    if (reserved_starts_ > most_reserved_starts)
      throw InputError("more than the limit of " + count_of(most_reserved_starts, "reservation"));
    site_.reservations.push_back(std::move(reserved));
  }

  void read_budget_reset(const Json& value)
  {
    site_.budget_reset = static_cast<BudgetReset>(
        parse_choice(text_of(value), {"none", "daily", "weekly", "monthly", "quarterly", "yearly"}));
  }

  void read_account(Label name, const Json& object)
  {
    Account account{name};
    Limit limit{.accounts = {name}};
    const auto read_parent = [&](const Json& value) {
      account.parent = text_of(value);
      check_later(value, "parent", "account", {account.parent}, account_names_);
    };
    const auto by_user = [&](std::map<Label, double>& figures) {
      return [this, &figures](const Json& users) {
        for_each(users, [&](const std::string& user, const Json& value) { figures[user] = weight_of(value); });
      };
    };
    read_with_bounds(object,
                     {{"parent", read_parent},
                      {"shares", [&](const Json& value) { account.shares = weight_of(value); }},
                      {"users", by_user(account.users)},
                      {"usage", by_user(account.usage)}},
                     limit);
    account_names_.insert(name);
    site_.accounts.push_back(std::move(account));
  }

  void read_user(Label name, const Json& object)
  {
    Limit limit{.users = {name}};
    read_with_bounds(object, {}, limit);
  }

  void read_limits(const Json& all)
  {
    if (!all.is_array())
      throw InputError(R"(expected a list, as in [{"per": "user", "running_jobs": 10}], not )" + quote(all.dump()));
    for (const Json& object : all) {
      Limit limit;
      const auto read_partitions = [&](const Json& value) {
        limit.partitions = names_of(value);
        check_later(value, "partitions", "partition", limit.partitions, partition_names_);
      };
      const Json& first = object.is_object() && !object.empty() ? object.front() : all;
      at(first, "limits", [&] {
        if (!read_with_bounds(object,
                              {{"partitions", read_partitions},
                               {"qos", [&](const Json& value) { limit.qos = names_of(value); }},
                               {"accounts", [&](const Json& value) { limit.accounts = names_of(value); }},
                               {"users", [&](const Json& value) { limit.users = names_of(value); }}},
                              limit))
          throw InputError("this entry limits nothing; give it a bound such as running_jobs or max_nodes");
      });
    }
  }

  void read_slurm(Label name, const Json& value)
  {
    if (!slurm_names_.insert(lower_case(name.text())).second)
      throw InputError("given twice");
    site_.slurm[std::string(name.text())] = value.is_boolean() ? (value.get<bool>() ? "yes" : "no") : text_of(value);
    check_slurm_parameter(name.text(), site_.slurm.at(std::string(name.text())));
  }

  /// Once all is read: that `names` are among the `entries`, if the site lists any.
  void check_later(const Json& member, const char* key, const char* kind, std::vector<Label> names,
                   const std::set<Label>& entries)
  {
    later_.emplace_back([this, &member, key, kind, names = std::move(names), &entries] {
      for (const Label name : names)
        if (!entries.empty() && !entries.contains(name)) {
          std::vector<std::string> known(entries.size());
          std::ranges::transform(entries, known.begin(), &Label::text);
          at(member, key, [&] { throw InputError(unknown_name(kind, name.text(), known)); });
        }
    });
  }

  const JsonFile& file_;
  NodeNames nodes_;
  const Timezone& zone_;
  std::size_t reserved_starts_ = 0;
  Site site_;
  std::set<Label> partition_names_;
  std::set<Label> account_names_;
  std::set<std::string> slurm_names_;
  std::vector<std::function<void()>> later_;
};

Site read_site_file(const std::filesystem::path& file, NodeNames nodes, const std::string& timezone)
{
  const Timezone zone(timezone);
  Input input(file);
  if (lower_case(input.peek(1 << 16)).find("\npartitionname=") != std::string::npos)
    fail_at(input.name(), 0, "this is a slurm.conf; 'clustersim import' makes a site file of it");
  const JsonFile json(input, SIZE_MAX); // A centre may have all its users in one account.
  if (json.root.is_object())
    check_format_version(json, site_format_version);
  try {
    Site site = in_context(json.name, [&] { return SiteReader(json, std::move(nodes), zone).read(); });
    site.timezone = timezone;
    return site;
  } catch (const Placed& error) {
    throw InputError(error.message);
  }
}

} // namespace
} // namespace site

Site read_site(const std::filesystem::path& file, int nodes)
{
  return site::read_site_file(file, NodeNames(nodes), {});
}

Site read_site(const std::filesystem::path& file, const Platform& platform, const std::string& timezone)
{
  return site::read_site_file(file, NodeNames(platform), timezone);
}

} // namespace clustersim
