#include "calibrate/ceilings.hpp"

#include <algorithm>
#include <cmath>

namespace clustersim::calibrate {
namespace {

/// With a margin, since sums of shares of nodes are not exact.
long long rounded_up(double level)
{
  return std::max(std::llround(std::ceil(level - 1e-6)), 1LL);
}

/// Whether 2% of the starts reach the last 5% below `top`, and no fewer than reach the 5% before that.
bool piles_up_at(long long top, const std::vector<long long>& sorted_levels)
{
  const long long width = std::max(top / 20, 1LL);
  const auto starts_up_to = [&](long long level) {
    return std::ranges::upper_bound(sorted_levels, level) - std::ranges::upper_bound(sorted_levels, level - width);
  };
  return starts_up_to(top) >= std::max(starts_up_to(top - width), std::ssize(sorted_levels) / 50);
}

} // namespace

std::map<Label, Ceiling> ceilings_of(const Record& record, LimitKind kind)
{
  constexpr std::size_t fewest_starts = 100;
  struct Starts {
    std::vector<long long> levels; ///< What was running just after each.
    long long largest_job = 0;
  };
  std::map<Label, Starts> starts;
  std::map<std::pair<Label, Label>, double> running;
  for (const auto& [time, is_start, job] : starts_and_ends(record)) {
    if ((kind.per_user && job->user.empty()) || (kind.per_partition && job->partition.empty()))
      continue;
    const Label partition = kind.per_partition ? job->partition : Label();
    const double amount = kind.counts_nodes ? job->nodes : 1;
    double& level = running[{partition, kind.per_user ? job->user : Label()}];
    level += is_start ? amount : -amount;
    if (is_start) {
      Starts& seen = starts[partition];
      seen.levels.push_back(rounded_up(level));
      seen.largest_job = std::max(seen.largest_job, rounded_up(amount));
    }
  }

  std::map<Label, Ceiling> ceilings;
  for (auto& [partition, seen] : starts)
    if (auto& levels = seen.levels; levels.size() >= fewest_starts) {
      std::ranges::sort(levels);
      const long long usual = levels[levels.size() - 1 - levels.size() / 100];
      const bool is_limit = usual >= seen.largest_job && piles_up_at(usual, levels);
      ceilings[partition] = {levels.back(), is_limit ? usual : levels.back()};
    }
  return ceilings;
}

} // namespace clustersim::calibrate
