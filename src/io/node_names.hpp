#pragma once

#include <clustersim/node_set.hpp>
#include <clustersim/platform.hpp>

#include <unordered_map>

namespace clustersim::inline io {

/// Reads lists of a machine's nodes, by their numbers or by their names. Names are spelled out only once one is needed.
class NodeNames {
public:
  /// For nodes that have only numbers.
  explicit NodeNames(int count) : count_(count) {}
  /// `platform` must outlive this object.
  explicit NodeNames(const Platform& platform) : platform_(&platform), count_(platform.node_count()) {}

  static bool are_numbers(std::string_view text) { return text.find_first_not_of("0123456789-, \t") == text.npos; }

  int count() const { return count_; }
  /// Whether the names are a real machine's. Its nodes get other numbers whenever its slurm.conf changes.
  bool are_from_slurm() const;
  /// By number. A node that has no name shows its number.
  const std::vector<std::string>& all();
  /// The numbers of the nodes in "gpu[01-04],login", in that order. Throws InputError.
  std::vector<int> listed(std::string_view names);
  /// Reads such names, or numbers as in "0-3 8". Throws InputError unless all are nodes of the machine.
  NodeSet parse(std::string_view text);

private:
  [[noreturn]] void refuse(std::string_view name);

  const Platform* platform_ = nullptr;
  int count_;
  std::vector<std::string> names_;
  std::unordered_map<std::string_view, int> numbers_;
};

} // namespace clustersim::inline io
