#include "base/limits.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "console.hpp"
#include "io/input.hpp"
#include "io/installation.hpp"

#include <clustersim/registry.hpp>

#include <algorithm>
#include <set>
#include <span>

namespace clustersim {
namespace {

const std::vector<std::string> shells{"bash", "zsh", "fish"};

/// What may stand in one place of a command line.
struct Candidates {
  std::set<std::string> words;
  bool files = false;
};

/// Splits a line where a shell would, and also after the name in `--name=value`. The last word is the one that is being
/// typed, and may be empty. Quotes and backslashes stay, since such a word can only be completed to a file.
std::vector<std::string_view> words_of(std::string_view line)
{
  std::vector<std::string_view> words;
  std::size_t begin = 0;
  char open_quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const bool ends_name = letter == '=' && line.substr(begin).starts_with("--");
    if (letter == '\\' && open_quote != '\'') {
      ++at;
    } else if (open_quote != 0) {
      open_quote = letter == open_quote ? '\0' : open_quote;
    } else if (letter == '"' || letter == '\'') {
      open_quote = letter;
    } else if (letter == ' ' || letter == '\t' || ends_name) {
      if (at > begin)
        words.push_back(line.substr(begin, at - begin));
      begin = at + 1;
    }
  }
  words.push_back(line.substr(begin));
  return words;
}

Candidates values_of(const Option& option)
{
  const Registry registry;
  Candidates found;
  for (const PolicyNames* policies : registry.kinds())
    if (policies->kind() == option.name)
      for (const PolicyInfo& policy : policies->entries())
        found.words.insert(policy.name);
  if (option.name == "shell")
    found.words.insert(shells.begin(), shells.end());
  if (option.name == "what")
    found.words.insert("plugin");
  found.files = found.words.empty();

  const char* const folder = option.value_name == "PLATFORM" ? "platforms"
                             : option.value_name == "TRACE"  ? "traces"
                             : option.name == "apps"         ? "applications"
                                                             : nullptr;
  if (folder != nullptr)
    for (const auto& file : shipped_files(folder))
      found.words.insert(file.stem());
  return found;
}

/// `before` are the words between the command's name and the word that is being typed.
Candidates arguments_of(const Command& command, std::span<const std::string_view> before, std::string_view typed)
{
  std::vector<const Option*> positionals;
  Candidates names{{"--help"}};
  for (const Option& option : command.options) {
    if (option.is(Option::positional))
      positionals.push_back(&option);
    else
      names.words.insert("--" + option.name);
  }
  const Option* awaits_value = nullptr;
  std::size_t position = 0;
  for (const std::string_view word : before) {
    if (std::exchange(awaits_value, nullptr) != nullptr)
      continue;
    position += word.starts_with("--") ? 0 : 1;
    for (const Option& option : command.options)
      if (word == "--" + option.name && !option.is(Option::flag))
        awaits_value = &option;
  }
  if (awaits_value != nullptr)
    return values_of(*awaits_value);
  if (typed.starts_with('-'))
    return names;
  if (position < positionals.size())
    return values_of(*positionals[position]);
  return !positionals.empty() && positionals.back()->is(Option::repeated) ? values_of(*positionals.back()) : names;
}

Candidates candidates(std::span<const std::string_view> before, std::string_view typed)
{
  Candidates next_words;
  for (const Command& command : all_commands()) {
    const std::vector<std::string_view> name = split_words(command.name);
    const auto [in_name, in_line] = std::ranges::mismatch(name, before);
    if (in_name == name.end())
      return arguments_of(command, before.subspan(name.size()), typed);
    if (in_line == before.end())
      next_words.words.emplace(*in_name);
  }
  return next_words;
}

void completion(Settings& settings)
{
  if (!settings.has("line")) {
    const std::string& shell = shells[settings.choice("shell", shells)];
    print(Input(template_folder("completion") / ("clustersim." + shell)).read_all(limits::settings_bytes));
    return;
  }
  if (settings.has("shell"))
    throw InputError("give a shell or --line, not both");
  std::vector<std::string_view> before = words_of(settings.text("line"));
  const std::string_view typed = before.back();
  before.pop_back();
  const Candidates found = candidates(std::span(before).subspan(before.empty() ? 0 : 1), typed);
  std::string answer = found.files ? "files\n" : "words\n";
  for (const std::string& word : found.words)
    if (word.starts_with(typed))
      answer += word + '\n';
  print(answer);
}

} // namespace

Command completion_command()
{
  return {"completion",
          "Print the script that lets a shell complete these commands",
          {{"shell", "SHELL", "bash, zsh or fish", "", Option::positional},
           {"line", "TEXT", "For that script: print what can complete this command line"}},
          completion};
}

} // namespace clustersim
