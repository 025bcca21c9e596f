#pragma once

#include "base/settings.hpp"

#include <filesystem>

namespace clustersim {

/// The options of one run that are not left at their defaults, by name. Paths are absolute.
struct RunSpec {
  struct Given {
    std::vector<std::string> values;
    std::string origin; ///< For messages.
  };

  std::map<std::string, Given> options;

  /// Empty if it is not given.
  const std::vector<std::string>& all(const std::string& name) const;
  Settings settings() const;
};

/// Alternatives for options, of which a sweep runs every combination. docs/sweep.md describes the file.
class SweepSpec {
public:
  /// One combination. Its labels are the values of `varied()` as the user wrote them, empty where there is none.
  struct Point {
    std::vector<std::string> labels;
    RunSpec run;
  };

  /// "out" and "quiet" go to `command`, unless they were given there. Throws InputError.
  SweepSpec(const std::filesystem::path& file, Settings& command);

  const std::vector<std::string>& varied() const { return varied_; }
  std::size_t size() const { return size_; }
  /// The last of the varied options changes fastest.
  Point point(std::size_t index) const;

private:
  /// A value for an option, for a parameter of its policy ("scheduler.order"), or for a prop ("prop.global_bw").
  struct Assignment {
    std::string option;
    std::string part;
    RunSpec::Given given; ///< Without values for null.
    std::string label;
    std::size_t column = SIZE_MAX; ///< In `varied_`.
    bool is_fixed = false;
    bool is_paired = false; ///< Its case also names the policy.

    std::string name() const { return part.empty() ? option : option + "." + part; }
  };
  using Alternative = std::vector<Assignment>;
  class Reader;

  /// Whether the policy that `run` chooses for `option` has this parameter.
  bool takes(const RunSpec& run, const Assignment& parameter) const;
  void check_parameters() const;

  std::vector<std::vector<Alternative>> axes_; ///< The first has the fixed options, as its one alternative.
  std::vector<std::string> varied_;
  std::size_t size_ = 1;
  /// For each way to give a policy and a parameter: why it is refused, or nothing.
  mutable std::map<std::vector<std::string>, std::string> refusals_;
};

} // namespace clustersim
