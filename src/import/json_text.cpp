#include "import/json_text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <climits>
#include <cmath>

namespace clustersim::import::conf {
namespace {

std::string in_whole_units(double value, std::initializer_list<std::pair<double, const char*>> units)
{
  for (const auto& [size, unit] : units)
    if (std::fmod(value, size) == 0)
      return json(format_number(value / size) + unit);
  return format_number(std::round(value));
}

} // namespace

std::string json(std::string_view text)
{
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string member(std::string_view key, std::string_view value)
{
  return fmt::format("{}: {}", json(key), value);
}

std::string flowing(const Names& items, std::string_view brackets)
{
  std::string text(1, brackets[0]);
  std::size_t line = 0;
  for (const std::string& item : items) {
    if (text.size() > 1)
      text += text.size() - line + item.size() > 100 ? ",\n      " : ", ";
    if (text.ends_with("  "))
      line = text.size();
    text += item;
  }
  return text + brackets[1];
}

void add_names(Names& members, std::string_view key, Names names)
{
  std::ranges::transform(names, names.begin(), json);
  if (!names.empty())
    members.push_back(member(key, flowing(names, "[]")));
}

void add_section(Names& sections, std::string_view key, const Names& entries, std::string_view brackets)
{
  if (!entries.empty())
    sections.push_back(
        member(key, fmt::format("{}\n    {}\n  {}", brackets[0], fmt::join(entries, ",\n    "), brackets[1])));
}

std::string time_member(std::string_view key, Seconds time)
{
  return member(key, in_whole_units(time, {{86400, "d"}, {3600, "h"}, {60, "m"}, {1, "s"}}));
}

std::string bound(std::string_view name, double value)
{
  if (name.ends_with("walltime"))
    return time_member(name, value);
  if (name.ends_with("memory"))
    return member(name, in_whole_units(value, {{0x1p40, "TiB"}, {0x1p30, "GiB"}, {0x1p20, "MiB"}}));
  return member(name, format_number(name.ends_with("minutes") ? value : std::min<double>(value, INT_MAX)));
}

} // namespace clustersim::import::conf
