#include "import/conf_file.hpp"

#include "base/limits.hpp"
#include "io/input.hpp"
#include "io/slurm_values.hpp"
#include "io/time_text.hpp"

#include <algorithm>
#include <cmath>

namespace clustersim::import::conf {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_include = 16;
constexpr std::size_t most_files = 10'000;
constexpr std::size_t most_bytes = 32 << 20;
constexpr std::string_view blanks = " \t\v\f";

/// Adds `line` to `text` without its comment and its escapes. True if the next line continues it.
bool append_line(std::string_view line, std::string& text)
{
  for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
    if (line[at] == '\\') {
      const std::size_t next = line.find_first_not_of(blanks, ++at);
      if (next == line.npos || (next > at && line[next] == '#'))
        return true;
    }
    text += line[at];
  }
  return false;
}

/// Removes the first `key=value` from `line`.
Setting take_setting(std::string_view& line, const std::string& place)
{
  const std::size_t equals = line.find('=');
  const std::string_view key = trim(line.substr(0, equals));
  const auto is_in_key = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (equals == line.npos || key.empty() || !std::ranges::all_of(key, is_in_key))
    throw InputError(place + ": expected KEY=VALUE, with quotes around a value that has blanks, not " + quote(line));
  line = trim(line.substr(equals + 1));
  const bool is_quoted = line.starts_with('"');
  if (is_quoted && line.find('"', 1) == line.npos)
    throw InputError(place + ": the quote in " + quote(line) + " is not closed");
  std::string_view value =
      is_quoted ? line.substr(1, line.find('"', 1) - 1) : line.substr(0, line.find_first_of(blanks));
  if (lower_case(key) == "nodes" && value.find('=') != value.npos) // As in "Nodes= Default=YES".
    value = {};
  line = trim(line.substr(value.size() + (is_quoted ? 2 : 0)));
  return {std::string(key), std::string(trim(value)), place};
}

Section section_of(const std::string& key)
{
  static const std::map<std::string, Section> heads{{"nodename", Section::node},
                                                    {"partitionname", Section::partition},
                                                    {"nodeset", Section::node_set},
                                                    {"downnodes", Section::down_nodes}};
  return heads.contains(key) ? heads.at(key) : Section::global;
}

bool is_unlimited(std::string_view text)
{
  return text == "-1" || is_word(text, "unlimited") || is_word(text, "infinite");
}

} // namespace

const Setting* Record::find(std::string_view key) const
{
  const auto found = settings.find(lower_case(key));
  return found == settings.end() ? nullptr : found->second;
}

std::string Record::word(std::string_view key) const
{
  const Setting* setting = find(key);
  return setting == nullptr ? "" : lower_case(setting->value);
}

double Record::number(std::string_view key, double otherwise) const
{
  const Setting* setting = find(key);
  return setting == nullptr ? otherwise : parsed(*setting, parse_count);
}

bool Record::is_yes(std::string_view key) const
{
  const Setting* setting = find(key);
  return setting != nullptr && parsed(*setting, [](std::string_view text) {
           return parse_choice(text, {"yes", "no", "true", "false", "up", "down", "1", "0"}) % 2 == 0;
         });
}

ConfFile::ConfFile(const fs::path& file) : folder_(file.parent_path())
{
  read(file, 0);
}

ConfFile::ConfFile(const fs::path& file, std::string_view keys) : folder_(file.parent_path())
{
  for (const std::string_view key : split_words(keys))
    keys_.emplace_back(key);
  read(file, 0);
}

fs::path ConfFile::beside(std::string_view name) const
{
  std::error_code ignored;
  return fs::is_regular_file(folder_ / name, ignored) ? folder_ / name : fs::path();
}

void ConfFile::read(const fs::path& file, int depth)
{
  Input input(file);
  if (trim(input.peek(64)).starts_with("Configuration data as of"))
    fail_at(input.name(), 1,
            "this is the output of 'scontrol show config', which has no nodes or partitions; give slurm.conf");
  files.push_back(input.name());
  std::string text;
  while (auto line = input.read_line()) {
    const std::string place = input.name() + ":" + std::to_string(input.line_number());
    for (text.clear(); line; line = input.read_line()) {
      bytes_ += line->size() + 1;
      if (bytes_ > most_bytes)
        input.fail("the configuration is larger than the limit of 32 MiB");
      if (!append_line(*line, text))
        break;
    }
    const std::string_view whole = trim(text);
    const std::string_view word = whole.substr(0, whole.find_first_of(blanks));
    if (!is_word(word, "include")) {
      if (keys_.empty())
        read_settings(whole, place);
      else if (!whole.empty())
        read_record(whole, place);
      continue;
    }
    if (depth == deepest_include)
      input.fail("Include is nested deeper than the limit of 16 levels; does a file include itself?");
    if (files.size() == most_files)
      input.fail("more than the limit of " + count_of(most_files, "file") + " are included");
    read(in_context(place, [&] { return included(std::string(trim(whole.substr(word.size())))); }), depth + 1);
  }
}

/// A relative name is in the folder of the first file, whichever file has the line.
fs::path ConfFile::included(std::string name) const
{
  const std::string cluster = global.word("ClusterName");
  for (std::size_t at = 0; (at = name.find("%c", at)) != name.npos; at += cluster.size()) {
    if (cluster.empty() || name.size() > limits::line_bytes)
      throw InputError("the %c in " + quote(name) + " needs a short ClusterName above this line");
    name.replace(at, 2, cluster);
  }
  const fs::path written(name);
  std::error_code ignored;
  // In a copy of /etc/slurm, /etc/slurm/conf.d/nodes.conf is conf.d/nodes.conf.
  for (auto first = written.begin(); first != written.end() && name.size() < 4096; ++first) {
    fs::path file = folder_.empty() ? "." : folder_;
    for (auto part = first; part != written.end(); ++part)
      file /= *part;
    if (fs::is_regular_file(file, ignored))
      return file;
    if (!written.is_absolute())
      break;
  }
  throw InputError("cannot find the included file " + quote(name) +
                   (name.find('*') != name.npos ? "; Slurm expands no wildcards here"
                                                : "; copy it into the folder of " + files.front()));
}

void ConfFile::read_settings(std::string_view line, const std::string& place)
{
  Section section = Section::global;
  Record* record = &global;
  while (!line.empty()) {
    const Setting& setting = settings.emplace_back(section, take_setting(line, place)).second;
    const std::string key = lower_case(setting.key);
    if (key == "frontendname")
      return;
    if (section_of(key) == Section::global) {
      record->settings[key] = &setting;
      if (section != Section::global && record->settings.size() > 100)
        throw InputError(place + ": this line and its defaults have more than the limit of 100 keys");
      continue;
    }
    if (section != Section::global)
      throw InputError(place + ": " + setting.key + " must begin a line of its own");
    if (setting.value.empty())
      throw InputError(place + ": " + setting.key + " has no value");
    section = settings.back().first = section_of(key);
    record = &defaults_[section];
    if (!is_word(setting.value, "default") || (section != Section::node && section != Section::partition))
      record = &records[section].emplace_back(*record);
    record->head = &setting;
  }
}

void ConfFile::read_record(std::string_view line, const std::string& place)
{
  Record& record = lines.emplace_back();
  while (!line.empty()) {
    const Setting& setting = settings.emplace_back(Section::global, take_setting(line, place)).second;
    if (std::ranges::count(keys_, lower_case(setting.key), lower_case) == 0)
      throw InputError(place + ": " + unknown_name("key", setting.key, keys_));
    record.head = record.head != nullptr ? record.head : &setting;
    record.settings[lower_case(setting.key)] = &setting;
  }
}

double parse_count(std::string_view text)
{
  if (is_unlimited(text))
    return never;
  const auto count = slurm::to_scaled(text);
  if (!count || *count != std::floor(*count) || *count > 0x1p64)
    throw InputError("expected a whole number or UNLIMITED, not " + quote(text));
  return *count;
}

double parse_amount(std::string_view text)
{
  std::string digits(text);
  std::ranges::replace(digits, ',', '.');
  const auto amount = to_number(digits);
  if (!amount || *amount < 0)
    throw InputError("expected a number from 0, not " + quote(text));
  return *amount;
}

Seconds parse_time_limit(std::string_view text)
{
  if (is_unlimited(text))
    return never;
  const auto time = slurm::to_time_limit(text, [](std::string_view digits) {
    return is_digits(digits) && digits.size() <= 9 ? to_integer(digits) : std::nullopt;
  });
  if (!time)
    throw InputError("expected MINUTES, MM:SS, HH:MM:SS, DAYS-HH[:MM[:SS]] or UNLIMITED, not " + quote(text));
  return *time > limits::time ? never : std::ceil(*time / 60) * 60;
}

Seconds parse_local_date(std::string_view text)
{
  const auto date = to_written_date(text);
  if (!date || date->order_is_open || date->utc_offset || date->year < 1980)
    throw InputError("expected a date such as 2024-02-01T08:00:00, as Slurm prints it without SLURM_TIME_FORMAT, not " +
                     quote(text));
  static const Timezone wall_clock("");
  return wall_clock.unix_time(*date);
}

std::vector<std::string> items_of(std::string_view text)
{
  std::vector<std::string> items;
  for (const std::string_view item : split_words(text, ", \t"))
    items.push_back(lower_case(item));
  return items;
}

} // namespace clustersim::import::conf
