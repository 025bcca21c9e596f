#pragma once

#include <clustersim/random.hpp>

#include <functional>
#include <vector>

namespace clustersim::calibrate {

/// For each unknown, the position of its value. 0 leaves it unset.
using Candidate = std::vector<int>;

struct Found {
  Candidate best;
  std::size_t evaluations = 0;
};

/// What setting one more unknown must take off the objective. Smaller gains are within the noise of a replay.
inline constexpr double charge_per_unknown = 0.01;

/// Minimises `objective` plus those charges, over unknowns that have `value_counts` values each. It tries each value
/// alone, then descends one unknown at a time with the most promising first, and then changes random pairs. No
/// candidate is evaluated twice, and at most `most_evaluations` are, of which the first sets nothing.
Found search(const std::vector<int>& value_counts, const std::function<double(const Candidate&)>& objective,
             std::size_t most_evaluations, Random random);

} // namespace clustersim::calibrate
