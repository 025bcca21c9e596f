#include "io/slurm_values.hpp"

#include "base/text.hpp"
#include "io/time_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <utility>

namespace clustersim::inline io::slurm {
namespace {

/// Removes the digits at the front of `text`.
std::optional<std::uint64_t> take_digits(std::string_view& text)
{
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc())
    return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

bool take(std::string_view& text, char letter)
{
  const bool found = text.starts_with(letter);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

/// "7", "7_3", "7_[4-9%2]" or "7+1", with or without a step.
bool is_id(std::string_view text)
{
  if (!take_digits(text))
    return false;
  if (text.starts_with("_["))
    return text.find_first_not_of("0123456789,-:%.]", 2) == std::string_view::npos; // Long ranges are cut short.
  if ((take(text, '_') || take(text, '+')) && !take_digits(text))
    return false;
  return text.empty() || (text.size() > 1 && text.front() == '.' && text.find(' ') == std::string_view::npos);
}

} // namespace

bool is_unset(std::string_view text)
{
  if (text.empty() || is_digit(text.front()))
    return text.empty();
  return std::ranges::any_of(std::initializer_list{"unknown", "none", "unlimited", "partition_limit", "invalid"},
                             [&](const char* word) { return is_word(text, word); });
}

bool is_moment(std::string_view text)
{
  const auto number = to_number(text);
  return number ? *number >= 1e8 : to_written_date(text).has_value();
}

std::optional<Seconds> to_duration(std::string_view text)
{
  auto first = take_digits(text);
  const bool has_days = first && take(text, '-');
  const Seconds days = has_days ? *first : 0;
  if (has_days)
    first = take_digits(text);
  if (!first)
    return std::nullopt;
  Seconds total = *first;
  int colons = 0;
  for (; take(text, ':'); ++colons) {
    const std::size_t before = text.size();
    const auto part = take_digits(text);
    if (!part || *part > 59 || before - text.size() != 2)
      return std::nullopt;
    total = total * 60 + *part;
  }
  const auto fraction = text.starts_with('.') ? to_number(text) : std::nullopt;
  if ((!text.empty() && !fraction) || colons > 2 || colons < (has_days ? 2 : 1))
    return std::nullopt;
  return days * 86400 + total + fraction.value_or(0);
}

std::optional<Seconds> to_time_limit(std::string_view text, std::optional<long long> (*to_count)(std::string_view))
{
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto days = has_days ? to_count(text.substr(0, dash)) : 0;
  const auto parts = split(text.substr(dash + 1), ':');
  if (days < 0 || parts.size() > 3)
    return std::nullopt;
  Seconds total = 86400.0 * *days;
  for (Seconds unit = has_days || parts.size() == 3 ? 3600 : 60; const std::string_view part : parts) {
    const auto count = to_count(part);
    if (count < 0)
      return std::nullopt;
    total += *count * std::exchange(unit, unit / 60);
  }
  return total;
}

bool is_negative_duration(std::string_view text)
{
  return (text.starts_with('-') || text.find(":-") != std::string_view::npos) && is_digit(text.back()) &&
         text.find_first_not_of("0123456789:-") == std::string_view::npos;
}

std::optional<double> to_scaled(std::string_view text, double kilo)
{
  if (text.empty() || !is_digit(text.front()))
    return std::nullopt;
  const std::size_t unit = std::string_view("kmgtp").find(lower_letter(text.back()));
  if (unit == std::string_view::npos)
    return to_number(text);
  text.remove_suffix(1);
  std::string digits(text);
  if (digits.size() > 3 && digits[digits.size() - 3] == ',') // Slurm prints two decimals, so this is a decimal comma.
    digits[digits.size() - 3] = '.';
  const auto number = to_number(digits);
  return number ? std::optional(*number * std::pow(kilo, unit + 1)) : std::nullopt;
}

std::optional<Memory> to_memory(std::string_view text)
{
  Memory memory;
  if (text.empty() || text == "0?")
    return memory;
  if (const char last = lower_letter(text.back()); last == 'c' || last == 'n') {
    memory.per = last == 'c' ? Memory::cpu : Memory::node;
    text.remove_suffix(1);
  }
  // Slurm marks a request per CPU with the top bit of its mebibytes, and some versions print that bit.
  std::string_view unit = text;
  if (const auto whole = take_digits(unit); whole && is_word(unit, "m"))
    for (const std::uint64_t flag : {1ULL << 31, 1ULL << 63})
      if (*whole >= flag && *whole - flag < 1U << 26)
        return Memory{(*whole - flag) * mebibyte, Memory::cpu};
  const auto amount = to_scaled(text);
  if (!amount)
    return std::nullopt;
  memory.bytes = is_digit(text.back()) ? *amount * mebibyte : *amount;
  return memory;
}

std::optional<Tres> to_tres(std::string_view text)
{
  Tres tres;
  double typed_gpus = 0;
  while (!text.empty()) {
    const std::string_view entry = text.substr(0, text.find(','));
    text.remove_prefix(std::min(text.size(), entry.size() + 1));
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos)
      return std::nullopt;
    const std::string_view name = trim(entry.substr(0, equals));
    const std::string_view value = trim(entry.substr(equals + 1));
    const auto amount = to_scaled(value, is_word(name, "energy") ? 1000 : 1024);
    if (!amount)
      return std::nullopt;
    if (is_word(name, "cpu"))
      tres.cpus = *amount;
    else if (is_word(name, "node"))
      tres.nodes = *amount;
    else if (is_word(name, "mem"))
      tres.memory = is_digit(value.back()) ? *amount * mebibyte : *amount;
    else if (is_word(name, "energy"))
      tres.energy_j = *amount;
    else if (is_word(name, "gres/gpu"))
      tres.gpus = *amount;
    else if (is_word(name.substr(0, 9), "gres/gpu:"))
      typed_gpus += *amount;
  }
  tres.gpus = std::max(tres.gpus, typed_gpus); // The untyped entry includes the typed ones.
  return tres;
}

std::string_view gpu_type_in(std::string_view list)
{
  std::string_view type;
  for (const std::string_view entry : split_words(list, ",")) {
    const auto words = split_words(entry.substr(0, entry.find('(')), ":=/ ");
    const auto gpu = std::ranges::find(words, "gpu");
    if (words.end() - gpu < 2 || (words.end() - gpu == 2 && to_number(gpu[1])))
      continue;
    if (!type.empty() && type != gpu[1])
      return {};
    type = gpu[1];
  }
  return type;
}

std::optional<double> gpus_in_gres(std::string_view text, int nodes)
{
  const auto names_gpu = [](std::string_view word) {
    return is_word(word, "gpu") || word == "7696487"; // Some versions store the number that they make of the name.
  };
  std::optional<double> total;
  for (const std::string_view entry : split_words(text, ",")) {
    // An entry may be "PER_NODE:gpu:2", "gres:gpu:2", "gres/gpu=2" or "gpu:2(IDX:0-1)".
    const auto words = split_words(entry.substr(0, entry.find('(')), ":=/ ");
    const auto name = std::ranges::find_if(words, names_gpu);
    if (name == words.end() || name - words.begin() > 1)
      continue;
    const double count = name + 1 == words.end() ? 1 : to_number(words.back()).value_or(1);
    total = total.value_or(0) + std::max(count, 0.0) * (is_word(words.front(), "per_job") ? 1 : nodes);
  }
  return total;
}

std::optional<double> gpus_in_gres(std::string_view allocated, std::string_view requested, int nodes)
{
  const auto gpus = gpus_in_gres(allocated, 1);
  return gpus ? gpus : gpus_in_gres(requested, std::max(nodes, 1));
}

std::optional<double> to_host_count(std::string_view text)
{
  double total = 0;
  while (!text.empty()) {
    double hosts = 1;
    while (!text.empty() && !take(text, ',')) {
      if (!take(text, '[')) {
        text.remove_prefix(1);
        continue;
      }
      double choices = 0;
      do {
        const auto first = take_digits(text);
        const auto last = take(text, '-') ? take_digits(text) : first;
        if (!first || !last || *last < *first)
          return std::nullopt;
        choices += static_cast<double>(*last - *first) + 1;
      } while (take(text, ','));
      if (!take(text, ']'))
        return std::nullopt;
      hosts *= choices;
    }
    total += hosts;
  }
  return total;
}

std::optional<State> to_state(std::string_view text)
{
  using enum State;
  static constexpr std::pair<std::string_view, State> states[] = {
      {"completed", ended},      {"failed", ended},        {"cancelled", withdrawn},   {"timeout", ended},
      {"out_of_memory", ended},  {"node_fail", ended},     {"preempted", ended},       {"requeued", ended},
      {"resizing", ended},       {"special_exit", ended},  {"boot_fail", withdrawn},   {"deadline", withdrawn},
      {"revoked", withdrawn},    {"launch_failed", ended}, {"reconfig_fail", ended},   {"pending", waiting},
      {"requeue_hold", waiting}, {"requeue_fed", waiting}, {"resv_del_hold", waiting}, {"expediting", waiting},
      {"running", running},      {"suspended", running},   {"completing", running},    {"configuring", running},
      {"stopped", running},      {"signaling", running},   {"stage_out", running},     {"power_up_node", running}};
  const std::size_t space = text.find(' ');
  if (space != std::string_view::npos && !is_word(text.substr(space, 4), " by "))
    return std::nullopt;
  text = text.substr(0, text.ends_with('+') ? std::min(space, text.size() - 1) : space);
  for (const auto& [name, state] : states)
    if (is_word(text, name))
      return state;
  return std::nullopt;
}

bool fits(Kind kind, std::string_view text)
{
  if (text.empty())
    return kind != Kind::id && kind != Kind::state;
  switch (kind) {
    case Kind::text:
      return true;
    case Kind::word:
    case Kind::list:
      return text.find('\n') == std::string_view::npos;
    case Kind::blank:
      return false;
    case Kind::id:
      return is_id(text);
    case Kind::time:
      return is_unset(text) || is_moment(text);
    case Kind::duration:
      return is_unset(text) || to_duration(text) || is_negative_duration(text);
    case Kind::limit:
      return is_unset(text) || to_duration(text);
    case Kind::number:
      return to_scaled(text).has_value();
    case Kind::raw_limit:
      return is_unset(text) || to_scaled(text);
    case Kind::memory:
      return to_memory(text).has_value();
    case Kind::tres:
      return to_tres(text).has_value();
    case Kind::state:
      return to_state(text).has_value();
    case Kind::exit_code:
      return take_digits(text) && take(text, ':') && take_digits(text) && text.empty();
  }
  return false;
}

std::string_view example_of(Kind kind)
{
  switch (kind) {
    case Kind::id:
      return "a job id such as 12, 12_3, 12+0 or 12.batch";
    case Kind::time:
      return "a time such as 2024-02-01T13:45:00, Unix seconds, Unknown or None";
    case Kind::duration:
      return "a duration such as 1-12:00:00 (plain seconds belong in ElapsedRaw)";
    case Kind::limit:
      return "a limit such as 1-12:00:00 or UNLIMITED (plain minutes belong in TimelimitRaw)";
    case Kind::raw_limit:
      return "a number of minutes, UNLIMITED or Partition_Limit";
    case Kind::memory:
      return "an amount of memory such as 500G, 2800Mc or 4Gn";
    case Kind::tres:
      return "a list such as cpu=8,mem=4G,node=1";
    case Kind::state:
      return "one of Slurm's job states, such as COMPLETED, FAILED, CANCELLED, TIMEOUT or PENDING";
    case Kind::list:
      return "a list of hosts such as a[01-04],b3";
    default:
      return "a number such as 12 or 1.50K";
  }
}

} // namespace clustersim::inline io::slurm
