#include "calibrate/search.hpp"

#include <clustersim/units.hpp>

#include <algorithm>
#include <map>
#include <numeric>

namespace clustersim::calibrate {
namespace {

class Search {
public:
  Search(const std::vector<int>& value_counts, const std::function<double(const Candidate&)>& objective,
         std::size_t most_evaluations)
      : value_counts_(value_counts), objective_(objective), most_(most_evaluations), best_(value_counts.size())
  {
  }

  Found run(Random& random) &&
  {
    const Candidate unset = best_;
    cost_of(unset);
    std::vector<double> promise(unset.size());
    for (std::size_t unknown = 0; unknown < unset.size(); ++unknown)
      promise[unknown] = vary(unset, unknown);
    std::vector<std::size_t> order(unset.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t unknown) { return promise[unknown]; });

    descend(order);
    // A small space may have no untried pairs left.
    constexpr int most_repeats = 1000;
    for (int repeats = 0; !order.empty() && costs_.size() < most_ && repeats < most_repeats;) {
      const Candidate candidate = with_random_pair(random);
      repeats = costs_.contains(candidate) ? repeats + 1 : 0;
      cost_of(candidate);
      if (candidate == best_)
        descend(order);
    }
    return {best_, costs_.size()};
  }

private:
  /// `never` for a new candidate once the evaluations are used up.
  double cost_of(const Candidate& candidate)
  {
    if (const auto known = costs_.find(candidate); known != costs_.end())
      return known->second;
    if (costs_.size() >= most_)
      return never;
    const auto set = std::ranges::count_if(candidate, [](int value) { return value != 0; });
    const double cost = objective_(candidate) + charge_per_unknown * static_cast<double>(set);
    costs_[candidate] = cost;
    if (cost < best_cost_) {
      best_cost_ = cost;
      best_ = candidate;
    }
    return cost;
  }

  /// Tries every value of one unknown, and returns the least cost.
  double vary(Candidate candidate, std::size_t unknown)
  {
    double least = never;
    for (candidate[unknown] = 0; candidate[unknown] < value_counts_[unknown]; ++candidate[unknown])
      least = std::min(least, cost_of(candidate));
    return least;
  }

  void descend(const std::vector<std::size_t>& order)
  {
    for (Candidate before; before != best_;) {
      before = best_;
      for (const std::size_t unknown : order)
        vary(best_, unknown);
    }
  }

  Candidate with_random_pair(Random& random) const
  {
    Candidate candidate = best_;
    for (int change = 0; change < 2; ++change) {
      const int unknown = random.below(static_cast<int>(candidate.size()));
      candidate[unknown] = random.below(value_counts_[unknown]);
    }
    return candidate;
  }

  const std::vector<int>& value_counts_;
  const std::function<double(const Candidate&)>& objective_;
  std::size_t most_;
  std::map<Candidate, double> costs_;
  Candidate best_;
  double best_cost_ = never;
};

} // namespace

Found search(const std::vector<int>& value_counts, const std::function<double(const Candidate&)>& objective,
             std::size_t most_evaluations, Random random)
{
  return Search(value_counts, objective, most_evaluations).run(random);
}

} // namespace clustersim::calibrate
