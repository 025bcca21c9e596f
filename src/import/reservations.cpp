#include "import/reservations.hpp"

#include "base/node_sets.hpp"
#include "io/input.hpp"
#include "io/slurm_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace clustersim::import::conf {
namespace {

constexpr std::size_t most_reservations = 2000;
constexpr Seconds one_day = 86400;

/// Flags between blanks, and what is lost with them.
constexpr std::pair<std::string_view, std::string_view> lost_flags[]{
    {"flex", "its jobs keep to its nodes and its times"},
    {"any_nodes", "its jobs keep to its nodes"},
    {"replace replace_down", "it keeps the nodes that it had when it was listed"},
    {"purge_comp", "it lasts until its end, even if it is idle"},
    {"magnetic", "it draws in no job that does not name it"}};

/// Splits the file into a record for each reservation. Fields that are "(null)" are left out.
std::vector<Record> reservation_records(Input& input, std::deque<Setting>& settings)
{
  std::vector<Record> records;
  bool lists_none = false;
  while (const auto line = input.read_line()) {
    const std::string place = fmt::format("{}:{}", input.name(), input.line_number());
    const bool says_none = is_word(trim(*line), "no reservations in the system");
    lists_none |= says_none;
    if (says_none || trim(*line).starts_with('#'))
      continue;
    for (bool is_first = true; const std::string_view word : split_words(*line)) {
      const std::size_t equals = word.find('=');
      const std::string key = lower_case(word.substr(0, equals));
      if ((records.empty() && key != "reservationname") || (std::exchange(is_first, false) && equals == word.npos))
        input.fail(
            "expected ReservationName=NAME and more such pairs, as 'scontrol show reservation' prints them, not " +
            quote(trim(*line)));
      if (equals == word.npos) {
        settings.back().value.append(" ").append(word);
        continue;
      }
      if (key == "comment") // Free text, to the end of the line.
        break;
      const Setting& setting =
          settings.emplace_back(std::string(word.substr(0, equals)), std::string(word.substr(equals + 1)), place);
      if (key == "reservationname")
        records.push_back({&setting, {}});
      else if (!setting.value.empty() && !is_word(setting.value, "(null)"))
        records.back().settings[key] = &setting;
    }
    if (records.size() > most_reservations)
      input.fail("more than the limit of " + count_of(most_reservations, "reservation"));
  }
  if (records.empty() && !lists_none)
    fail_at(input.name(), 0, "the file is empty, which the output of 'scontrol show reservation' never is");
  return records;
}

class ReservationReader {
public:
  ReservationReader(const Record& record, const Machine& machine, Findings& findings)
      : record_(record), machine_(machine), findings_(findings), entry_{record.head->value}
  {
    for (const std::string& flag : items_of(record.word("Flags")))
      flags_.insert(flag.substr(0, flag.find('=')));
  }

  /// Nothing if it cannot be carried over.
  std::optional<ReservationEntry> read() &&
  {
    read_times();
    if (record_.find("Licenses") != nullptr)
      findings_.lost.add(*record_.find("Licenses"), "no licence is reserved");
    if (!read_nodes())
      return std::nullopt;
    if (flags_.contains("time_float")) {
      findings_.lost.add(*record_.head, "left out, since its start floats ahead of the present");
      return std::nullopt;
    }
    for (const auto& [flags, remark] : lost_flags)
      if (std::ranges::any_of(split_words(flags), [&](std::string_view flag) { return flags_.contains(flag); }))
        findings_.lost.add(*record_.find("Flags"), remark);
    if (record_.find("MaxStartDelay") != nullptr)
      findings_.lost.add(*record_.find("MaxStartDelay"), "no other job reaches into the reservation");
    read_members();
    return std::move(entry_);
  }

private:
  const Setting& needed(const char* key) const
  {
    if (record_.find(key) == nullptr)
      throw InputError(fmt::format("{}: the reservation {} has no {}", record_.head->place, quote(entry_.name), key));
    return *record_.find(key);
  }

  void read_times()
  {
    const Seconds start = parsed(needed("StartTime"), parse_local_date);
    const bool has_end = record_.find("EndTime") != nullptr || record_.find("Duration") == nullptr;
    const Setting& extent = needed(has_end ? "EndTime" : "Duration");
    entry_.duration = has_end ? parsed(extent, parse_local_date) - start : parsed(extent, parse_time_limit);
    if (entry_.duration <= 0)
      throw InputError(fmt::format("{}: {}: with {}, the reservation {} does not end after its start", extent.place,
                                   extent.key, quote(extent.value), quote(entry_.name)));
    entry_.starts = {start};
    if (flags_.contains("hourly")) {
      entry_.repeat = 3600;
    } else if (flags_.contains("daily")) {
      entry_.repeat = one_day;
    } else if (flags_.contains("weekday") || flags_.contains("weekend")) {
      entry_.repeat = 7 * one_day;
      entry_.starts.clear();
      for (int day = 0; day < 7; ++day) {
        const double since_monday = std::fmod(std::floor(start / one_day) + day + 3, 7); // 1970 began on a Thursday.
        if ((since_monday < 5) == flags_.contains("weekday"))
          entry_.starts.push_back(start + day * one_day);
      }
    } else if (flags_.contains("weekly")) {
      entry_.repeat = 7 * one_day;
    }
    entry_.duration = std::min(entry_.duration, entry_.repeat);
    if (entry_.repeat < never)
      findings_.assumed.add(*record_.head, "it also recurred before the date that scontrol shows (\"backdated\")");
  }

  bool read_nodes()
  {
    const Setting* list = record_.find("Nodes");
    if (list == nullptr) {
      findings_.lost.add(*record_.head, "left out, since it has no nodes");
      return false;
    }
    if (is_word(list->value, "all") || flags_.contains("all_nodes"))
      return true;
    const Machine::Selection selection = machine_.select(*list);
    if (!selection.unknown.empty())
      throw InputError(fmt::format("{}: the reservation {} has {}, which slurm.conf does not; its nodes are {}",
                                   list->place, quote(entry_.name), quote(selection.unknown),
                                   quote(machine_.all_names())));
    entry_.nodes = selection.nodes;
    if (entry_.nodes.empty()) {
      findings_.assumed.add(*record_.head, "left out, since none of its nodes takes jobs");
      return false;
    }
    if (!selection.left_out.empty())
      findings_.assumed.add(*list, "reserved without " + quote(selection.left_out) + ", which the platform lacks");
    if (record_.find("CoreIDs") != nullptr && !has_all_cores()) {
      findings_.lost.add(*record_.head, "left out, since it has only some cores of its nodes");
      return false;
    }
    return true;
  }

  bool has_all_cores() const
  {
    double cores = 0;
    for (const Machine::Group& group : machine_.groups)
      cores += 1.0 * group.kind.cores * intersection(group.nodes, entry_.nodes).size();
    return slurm::to_tres(record_.word("TRES")).value_or(slurm::Tres()).cpus >= cores;
  }

  void read_members()
  {
    const auto members = [&](const char* key) {
      const Setting* list = record_.find(key);
      Names names;
      if (list != nullptr && list->value.starts_with('-'))
        findings_.lost.add(*list, "only the jobs that name the reservation use it");
      else if (list != nullptr)
        for (const std::string_view name : split_words(list->value, ", "))
          names.emplace_back(name);
      return names;
    };
    entry_.users = members("Users");
    entry_.accounts = members("Accounts");
    std::ranges::transform(entry_.accounts, entry_.accounts.begin(), lower_case);
    if (record_.find("Groups") != nullptr)
      findings_.lost.add(*record_.find("Groups"), "the members of a group are not known");
    // Slurm asks for both, and a site for either.
    if (!entry_.users.empty() && !entry_.accounts.empty()) {
      findings_.lost.add(*record_.find("Accounts"), "the reservation's users may use it under any account");
      entry_.accounts.clear();
    }
  }

  const Record& record_;
  const Machine& machine_;
  Findings& findings_;
  std::set<std::string, std::less<>> flags_;
  ReservationEntry entry_;
};

} // namespace

std::vector<ReservationEntry> read_reservations(const std::filesystem::path& file, const Machine& machine,
                                                Findings& findings)
{
  Input input(file);
  std::deque<Setting> settings;
  std::map<std::string, std::string> places;
  std::vector<ReservationEntry> entries;
  for (const Record& record : reservation_records(input, settings)) {
    if (record.head->value.empty())
      throw InputError(record.head->place + ": ReservationName has no value");
    if (const auto [first, is_new] = places.emplace(record.head->value, record.head->place); !is_new)
      throw InputError(fmt::format("{}: the reservation {} is already listed at {}", record.head->place,
                                   quote(first->first), first->second));
    if (auto entry = ReservationReader(record, machine, findings).read())
      entries.push_back(std::move(*entry));
  }
  return entries;
}

} // namespace clustersim::import::conf
