#include "base/json.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace clustersim {
namespace {

/// Counts the keys that come before that of `member`.
bool find_member(const Json& value, const Json& member, std::size_t& keys)
{
  if (value.is_structured())
    for (const Json& child : value) {
      if (&child == &member)
        return true;
      keys += value.is_object() ? 1 : 0;
      if (find_member(child, member, keys))
        return true;
    }
  return false;
}

} // namespace

JsonFile::JsonFile(Input& input) : name(input.name())
{
  const std::string text = input.read_all(limits::settings_bytes);
  std::istringstream stream(text);
  std::size_t counted = 0;
  std::size_t line = 1;
  const auto current_line = [&] {
    const std::size_t position = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    line += std::count(text.begin() + counted, text.begin() + position, '\n');
    counted = position;
    return line;
  };

  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > limits::nesting)
      fail_at(name, current_line(), "nested deeper than the limit of " + count_of(limits::nesting, "level"));
    if (event == Json::parse_event_t::object_start)
      keys.emplace_back();
    if (event == Json::parse_event_t::object_end)
      keys.pop_back();
    if (event == Json::parse_event_t::key) {
      const auto& key = value.get_ref<const std::string&>();
      if (!keys.back().insert(key).second)
        fail_at(name, current_line(), "the key " + quote(key) + " is given twice");
      if (keys.back().size() > limits::settings_keys)
        fail_at(name, current_line(), "an object has more than the limit of " + count_of(limits::settings_keys, "key"));
      key_lines.push_back(current_line());
      if (depth == 1)
        lines[key] = current_line();
    }
    return true;
  };
  try {
    root = Json::parse(stream, check, true, true);
  } catch (const Json::exception& error) {
    fail_at(name, current_line(), json_error_text(error));
  }
}

std::string JsonFile::place_of(const std::string& key) const
{
  return name + ":" + std::to_string(lines.at(key));
}

std::string JsonFile::place_of_member(const Json& member) const
{
  std::size_t keys = 0;
  return find_member(root, member, keys) ? name + ":" + std::to_string(key_lines.at(keys)) : name;
}

std::string json_error_text(const std::exception& error)
{
  constexpr std::size_t longest = 200; // It quotes the token, which can be the whole file.
  std::string_view text = error.what();
  for (const std::string_view end : {"] ", " - "})
    if (const std::size_t found = text.find(end); found != std::string_view::npos)
      text.remove_prefix(found + end.size());
  return "not valid JSON: " + std::string(text.substr(0, longest));
}

} // namespace clustersim
