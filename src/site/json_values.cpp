#include "site/json_values.hpp"

#include "base/text.hpp"
#include "base/values.hpp"
#include "io/slurm_values.hpp"

#include <fmt/core.h>

#include <climits>

namespace clustersim::site {
namespace {

bool is_unlimited(const Json& value)
{
  const std::string text = lower_case(text_of(value));
  return text == "none" || text == "unlimited" || text == "infinite";
}

} // namespace

std::string text_of(const Json& value)
{
  if (!value.is_string() && !value.is_number())
    throw InputError("expected a text or a number, not " + quote(value.dump()));
  return std::string(trim(value.is_string() ? value.get<std::string>() : value.dump()));
}

bool flag_of(const Json& value)
{
  return value.is_boolean() ? value.get<bool>() : parse_choice(text_of(value), {"false", "true", "no", "yes"}) % 2 == 1;
}

int whole_of(const Json& value)
{
  return static_cast<int>(parse_integer(text_of(value), 0, INT_MAX));
}

double count_limit(const Json& value)
{
  return is_unlimited(value) ? never : whole_of(value);
}

double quantity_limit(const Json& value, Dimension dimension)
{
  if (is_unlimited(value))
    return never;
  const std::string text = text_of(value);
  // With one colon it could be hours or minutes.
  const bool is_clock = dimension == Dimension::time && std::ranges::count(text, ':') == 2;
  const auto time = is_clock ? slurm::to_duration(text) : std::nullopt;
  return time ? *time : parse_quantity(text, dimension);
}

double weight_of(const Json& value)
{
  const double weight = parse_number(text_of(value));
  if (weight < 0)
    throw InputError(quote(text_of(value)) + " is negative");
  return weight;
}

std::vector<Label> names_of(const Json& value)
{
  std::vector<Label> names;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    const std::string text = text_of(item);
    for (const std::string_view name : split(text, ','))
      if (!name.empty())
        names.emplace_back(name);
  }
  if (names.empty())
    throw InputError("the list is empty; leave it out to mean all");
  return names;
}

std::vector<Label> allowed_of(const Json& value)
{
  const std::vector<Label> names = names_of(value);
  return names.size() == 1 && lower_case(names.front().text()) == "all" ? std::vector<Label>() : names;
}

double minutes_limit(const Json& value)
{
  return is_unlimited(value) ? never : 60 * weight_of(value);
}

NodeSet nodes_of(const Json& value, NodeNames& names)
{
  if (value.is_number())
    throw InputError(fmt::format(
        R"({0} could be a count or one node; give the nodes' numbers, as in "0-3 8", or "{0}" for that node alone)",
        value.dump()));
  if (value.is_array() && value.empty())
    throw InputError("the list is empty; leave it out to mean all");
  NodeSet nodes;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    if (lower_case(text_of(item)) == "all")
      return {};
    nodes.add(names.parse(text_of(item)));
  }
  return nodes;
}

Seconds moment_of(const Json& value, const Timezone& zone)
{
  const std::string text = text_of(value);
  const auto date = to_written_date(text);
  if (date && date->order_is_open)
    throw InputError(quote(text) + " could have its day or its month first; write it as in 2024-02-01 08:00");
  return date ? zone.unix_time(*date) : quantity_limit(value, Dimension::time);
}

} // namespace clustersim::site
