#include "platform/names.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/input.hpp"
#include "platform/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace clustersim::platform {
namespace {

std::string_view name_in(const XmlValue& value)
{
  if (value.text.size() > limits::name_bytes)
    value.fail(fmt::format("{} is longer than the limit of {} bytes", quote(value.text), limits::name_bytes));
  return value.text;
}

} // namespace

std::optional<std::pair<long long, long long>> parse_range(std::string_view text)
{
  const auto ends = split(text, '-');
  const auto first = to_integer(ends.front());
  const auto last = to_integer(ends.back());
  if (ends.size() > 2 || !first || !last || *first > *last)
    return std::nullopt;
  return std::pair(*first, *last);
}

std::string host_list_of(const XmlElement& element)
{
  const auto is_plain = [](std::string_view name) {
    return std::ranges::none_of(name, [](unsigned char letter) {
      return letter <= ' ' || std::string_view(",[]\x7f").find(static_cast<char>(letter)) != std::string_view::npos;
    });
  };
  if (!element.find("radical"))
    return is_plain(element["id"].text) ? std::string(element["id"].text) : "";
  const std::string_view prefix = element["prefix"].text;
  const std::string_view suffix = element["suffix"].text;
  std::string ranges;
  for (const XmlValue& range : element["radical"].split(','))
    if (const auto ends = parse_range(range.text))
      ranges += fmt::format("{}{}-{}", ranges.empty() ? "" : ",", ends->first, ends->second);
  return is_plain(prefix) && is_plain(suffix) ? fmt::format("{}[{}]{}", prefix, ranges, suffix) : "";
}

void Names::Series::spell(int number, std::string& name) const
{
  name = prefix;
  if (number != no_number)
    append_number(name, number);
  name += suffix;
}

void Names::count_hosts(const XmlElement& element, long long count)
{
  if (count > limits::nodes - hosts_)
    element.fail("the file is past the limit of " + count_of(limits::nodes, "host"));
  hosts_ += static_cast<int>(count);
}

void Names::add_id(const XmlElement& element)
{
  series_.push_back({.prefix = name_in(element["id"]), .line = element.line()});
}

void Names::add_host(const XmlElement& host)
{
  count_hosts(host, 1);
  add_id(host);
}

int Names::add_hosts(const XmlElement& cluster)
{
  const int before = hosts_;
  const XmlValue radical = cluster["radical"];
  Series series{name_in(cluster["prefix"]), name_in(cluster["suffix"]), radical.line};
  for (const XmlValue& range : radical.split(',')) {
    const auto ends = parse_range(range.text);
    if (!ends)
      range.fail(quote(range.text) + " is neither a number nor a rising range; write a list such as '0-63,70'");
    const auto [first, last] = *ends;
    count_hosts(cluster, last - first + 1);
    if (last >= std::numeric_limits<int>::max())
      range.fail(quote(range.text) + " is too large");
    series.first = static_cast<int>(first);
    series.last = static_cast<int>(last);
    series_.push_back(series);
  }
  return hosts_ - before;
}

void Names::check_unique(const XmlFile& file) const
{
  // Sorting hashes takes a fraction of the time and memory of a set of millions of strings.
  struct Use {
    std::size_t hash;
    int series;
    int number;
    auto place() const { return std::pair(series, number); }
  };
  std::vector<Use> uses;
  uses.reserve(hosts_ + series_.size());
  std::string name;
  for (int index = 0; const Series& series : series_) {
    for (int number = series.first; number <= series.last; ++number) {
      series.spell(number, name);
      uses.push_back({std::hash<std::string>()(name), index, number});
    }
    ++index;
  }
  std::ranges::sort(uses, {}, [](const Use& use) { return std::pair(use.hash, use.place()); });

  const auto name_of = [&](const Use& use) {
    series_[use.series].spell(use.number, name);
    return name;
  };
  std::size_t repeat = 0;
  for (std::size_t i = 1; i < uses.size(); ++i)
    if (uses[i].hash == uses[i - 1].hash && (repeat == 0 || uses[i].place() < uses[repeat].place()) &&
        name_of(uses[i]) == name_of(uses[i - 1]))
      repeat = i;
  if (repeat != 0)
    fail_at(file.name(), series_[uses[repeat].series].line,
            fmt::format("the name {} is already used on line {}", quote(name_of(uses[repeat])),
                        series_[uses[repeat - 1].series].line));
}

} // namespace clustersim::platform
