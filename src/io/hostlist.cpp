#include "io/hostlist.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/slurm_values.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

namespace clustersim::inline io {
namespace {

constexpr int most_listed_hosts = 1'000'000;
constexpr std::string_view decimal_digits = "0123456789";

unsigned long long number_of(std::string_view text)
{
  unsigned long long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// "08-10,5" gives 08, 09, 10 and 5: each range is as wide as its first number.
std::vector<std::string> numbers_in(std::string_view ranges)
{
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const auto ends = split(range, '-');
    const auto first = number_of(ends.front());
    for (unsigned long long step = 0; step <= number_of(ends.back()) - first; ++step)
      numbers.push_back(fmt::format("{:0{}}", first + step, ends.front().size()));
  }
  return numbers;
}

/// Removes one name with its brackets from the front of `text`.
std::vector<std::string> take_names(std::string_view& text)
{
  std::vector<std::string> names{""};
  while (!text.empty() && text.front() != ',') {
    const bool is_range = text.front() == '[';
    const std::size_t size = is_range ? text.find(']') + 1 : std::min(text.size(), text.find_first_of("[,"));
    const std::vector<std::string> endings =
        is_range ? numbers_in(text.substr(1, size - 2)) : std::vector{std::string(text.substr(0, size))};
    std::vector<std::string> longer;
    for (const std::string& name : names)
      for (const std::string& ending : endings)
        if (longer.emplace_back(name + ending).size() > limits::name_bytes || ending.find(']') != ending.npos)
          throw InputError(quote(longer.back()) + " has a stray bracket, or more than the limit of 255 bytes");
    names = std::move(longer);
    text.remove_prefix(size);
  }
  return names;
}

struct Numbered {
  std::string_view prefix, number, suffix;
};

Numbered at_last_number(std::string_view name)
{
  const std::size_t end = name.find_last_of(decimal_digits) + 1;
  const std::size_t begin = name.substr(0, end).find_last_not_of(decimal_digits) + 1;
  return {name.substr(0, begin), name.substr(begin, end - begin), name.substr(end)};
}

/// Removes the first number, or else letter, from `name`. What it returns sorts in the right order.
auto take_piece(std::string_view& name)
{
  const std::size_t size = std::min(name.size(), name.find_first_not_of(decimal_digits));
  const std::string_view number = name.substr(0, size);
  const char letter = size > 0 ? '0' : name.front();
  name.remove_prefix(std::max<std::size_t>(size, 1));
  return std::tuple(letter, number.starts_with('0') ? 0 : size, number);
}

} // namespace

std::vector<std::string> expand_hosts(std::string_view text)
{
  std::string list;
  for (const std::string_view word : split_words(text, ", \t"))
    list.append(list.empty() ? "" : ",").append(word);
  const auto count = slurm::to_host_count(list);
  if (!count || std::ranges::any_of(list, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }))
    throw InputError("expected names such as n[001-128,200], with rising ranges, not " + quote(text));
  if (*count > most_listed_hosts)
    throw InputError(quote(text) + " names more than the limit of " + count_of(most_listed_hosts, "node"));
  std::vector<std::string> hosts;
  for (std::string_view rest = list; !rest.empty(); rest.remove_prefix(rest.empty() ? 0 : 1))
    std::ranges::move(take_names(rest), std::back_inserter(hosts));
  return hosts;
}

std::string fold_hosts(const std::vector<std::string_view>& names)
{
  std::string text;
  for (std::size_t next = 0; next < names.size();) {
    const std::size_t begin = next;
    const Numbered first = at_last_number(names[next]);
    std::string ranges(first.number);
    std::string_view low = first.number;
    std::string_view high = low;
    for (++next; next < names.size() && !first.number.empty(); ++next) {
      const Numbered name = at_last_number(names[next]);
      if (name.prefix != first.prefix || name.suffix != first.suffix || name.number.empty())
        break;
      if (name.number != fmt::format("{:0{}}", number_of(high) + 1, low.size())) {
        ranges += fmt::format("{}{},{}", high == low ? "" : "-", high == low ? "" : high, name.number);
        low = name.number;
      }
      high = name.number;
    }
    if (high != low)
      ranges.append("-").append(high);
    text.append(text.empty() ? "" : ",");
    text += next - begin == 1 ? std::string(names[begin]) : fmt::format("{}[{}]{}", first.prefix, ranges, first.suffix);
  }
  return text;
}

bool is_host_before(std::string_view one, std::string_view other)
{
  while (!one.empty() && !other.empty())
    if (const auto ours = take_piece(one), theirs = take_piece(other); ours != theirs)
      return ours < theirs;
  return !other.empty();
}

} // namespace clustersim::inline io
