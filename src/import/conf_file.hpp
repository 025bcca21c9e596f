#pragma once

#include "base/values.hpp"
#include "import/notes.hpp"
#include "io/hostlist.hpp"

#include <clustersim/units.hpp>

#include <deque>
#include <filesystem>

// The syntax of slurm.conf and of its values. Everything here throws InputError.
namespace clustersim::import::conf {

/// What docs/import.md lists.
inline constexpr int most_nodes = 1'000'000;
inline constexpr std::size_t most_policies = 1'000; ///< Partitions, or QOS.
inline constexpr std::size_t most_associations = 500'000;

using Names = std::vector<std::string>;

enum class Section { global, node, partition, node_set, down_nodes };

/// One line of nodes or of a partition, with what it takes from DEFAULT lines; or all the global settings.
struct Record {
  const Setting* head = nullptr;                               ///< Such as NodeName=n[1-4].
  std::map<std::string, const Setting*, std::less<>> settings; ///< By their keys in lower case.

  const Setting* find(std::string_view key) const;
  /// In lower case; empty if it is not set.
  std::string word(std::string_view key) const;
  /// `never` for UNLIMITED.
  double number(std::string_view key, double otherwise) const;
  bool is_yes(std::string_view key) const;
};

class ConfFile {
public:
  /// Reads a slurm.conf.
  explicit ConfFile(const std::filesystem::path& file);
  /// Reads a file such as gres.conf into `lines`. It may have only the `keys`, which stand between blanks.
  ConfFile(const std::filesystem::path& file, std::string_view keys);
  ConfFile(const ConfFile&) = delete;
  ConfFile& operator=(const ConfFile&) = delete;

  /// Returns the file of that name in the same folder, or nothing if there is none.
  std::filesystem::path beside(std::string_view name) const;

  Record global;
  std::map<Section, std::vector<Record>> records{
      {Section::node, {}}, {Section::partition, {}}, {Section::node_set, {}}, {Section::down_nodes, {}}};
  std::vector<Record> lines;                        ///< Of a file that is no slurm.conf.
  std::deque<std::pair<Section, Setting>> settings; ///< As written, in order.
  std::vector<std::string> files;                   ///< The first and all that it includes.

private:
  void read(const std::filesystem::path& file, int depth);
  void read_settings(std::string_view line, const std::string& place);
  void read_record(std::string_view line, const std::string& place);
  std::filesystem::path included(std::string name) const;

  std::filesystem::path folder_;
  Names keys_; ///< Empty for a slurm.conf.
  std::map<Section, Record> defaults_;
  std::size_t bytes_ = 0;
};

/// Puts the setting's place and key before the message of an error.
template <class Parser>
auto parsed(const Setting& setting, Parser parser)
{
  return in_context(setting.place + ": " + setting.key, [&] { return parser(setting.value); });
}

/// A whole number with an optional K, M, G, T or P; `never` for UNLIMITED, INFINITE and -1.
double parse_count(std::string_view text);
/// A number from 0, which a spreadsheet may have given a decimal comma.
double parse_amount(std::string_view text);
/// A time limit, rounded up to minutes as Slurm does.
Seconds parse_time_limit(std::string_view text);
/// A date as Slurm prints it, in seconds from 1970 on the same wall clock.
Seconds parse_local_date(std::string_view text);
/// The items between commas, in lower case.
std::vector<std::string> items_of(std::string_view text);

} // namespace clustersim::import::conf
