#include "workload/constraint.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <algorithm>

namespace clustersim::workload {
namespace {

class ConstraintParser {
public:
  ConstraintParser(std::span<const Label> features, std::string_view text)
      : features_(features), text_(text), rest_(text)
  {
  }

  bool read()
  {
    const bool holds = expression(0);
    if (!rest_.empty())
      refuse();
    return holds;
  }

private:
  /// Removes the next letter if it is one of these.
  bool take(std::string_view letters)
  {
    rest_ = trim(rest_);
    const bool found = !rest_.empty() && letters.find(rest_.front()) != std::string_view::npos;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  std::string_view take_word()
  {
    const std::string_view word = rest_.substr(0, rest_.find_first_of("&|,()[]*"));
    rest_.remove_prefix(word.size());
    if (trim(word).empty())
      refuse();
    return trim(word);
  }

  bool expression(int depth)
  {
    if (depth > limits::nesting)
      refuse();
    bool holds = term(depth);
    while (true) {
      if (take("&,"))
        holds &= term(depth);
      else if (take("|"))
        holds |= term(depth);
      else
        return holds;
    }
  }

  bool term(int depth)
  {
    const bool is_negated = take("!");
    bool holds = false;
    if (take("([")) {
      holds = expression(depth + 1);
      if (!take(")]"))
        refuse();
    } else {
      holds = std::ranges::count(features_, take_word(), &Label::text) > 0;
    }
    if (!take("*"))
      return holds != is_negated;
    take_word();
    return true;
  }

  [[noreturn]] void refuse() const
  {
    throw InputError("the constraint " + quote(text_) + " is not one such as 'a100&(intel|amd)'");
  }

  std::span<const Label> features_;
  std::string_view text_;
  std::string_view rest_;
};

} // namespace

bool meets_constraint(std::span<const Label> features, std::string_view constraint)
{
  return constraint.empty() || ConstraintParser(features, constraint).read();
}

} // namespace clustersim::workload
