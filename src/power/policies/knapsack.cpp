// A dynamic programme over lists of undominated partial answers, pruned by the bound of the linear relaxation.
#include "power/policies/knapsack.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>

namespace clustersim {
namespace {

/// From one option of a menu's upper convex hull to the next.
struct Upgrade {
  double slope;
  std::size_t menu;
  std::size_t from;
  std::size_t to;
};

std::vector<Upgrade> upgrades_by_slope(std::span<const KnapsackMenu> menus)
{
  std::vector<Upgrade> upgrades;
  for (std::size_t number = 0; number < menus.size(); ++number) {
    const KnapsackMenu menu = menus[number];
    const std::size_t first = upgrades.size();
    for (std::size_t to = 1; to < menu.size(); ++to) {
      std::size_t from = to - 1;
      const auto slope = [&] { return (menu[to].value - menu[from].value) / (menu[to].watts - menu[from].watts); };
      for (; upgrades.size() > first && upgrades.back().slope < slope(); upgrades.pop_back())
        from = upgrades.back().from;
      upgrades.push_back({slope(), number, from, to});
    }
  }
  std::ranges::stable_sort(upgrades, std::greater(), &Upgrade::slope);
  return upgrades;
}

struct Greedy {
  std::vector<std::size_t> choice;
  double price = 0; ///< Of a watt: the slope of the first upgrade that did not fit.
};

Greedy take_steepest(std::span<const KnapsackMenu> menus, Watts budget)
{
  Greedy greedy{std::vector<std::size_t>(menus.size())};
  for (const auto& [slope, menu, from, to] : upgrades_by_slope(menus)) {
    const Watts cost = menus[menu][to].watts - menus[menu][from].watts;
    if (greedy.choice[menu] == from && cost <= budget) {
      budget -= cost;
      greedy.choice[menu] = to;
    } else {
      greedy.price = std::max(greedy.price, slope);
    }
  }
  return greedy;
}

/// A choice from each of the first menus.
struct State {
  Watts watts = 0;
  double value = 0;
  double regret = 0; ///< What it is certain to fall short of the bound.
  std::uint32_t parent = 0;
  std::uint32_t option = 0;
};

/// Leaves those that no other beats in both watts and value, cheapest first, and at most `most` of them.
void thin_out(std::vector<State>& states, std::size_t most)
{
  double best = -never;
  std::size_t kept = 0;
  for (const State& state : states)
    if (state.value > best) {
      best = state.value;
      states[kept++] = state;
    }
  states.resize(kept);
  if (kept <= most)
    return;
  // Of each run of neighbours the most promising stays, so that all costs remain covered.
  for (std::size_t run = 0; run < most; ++run) {
    const std::size_t begin = run * kept / most;
    const std::span<const State> neighbours = std::span(states).subspan(begin, (run + 1) * kept / most - begin);
    states[run] = *std::ranges::min_element(neighbours, {}, &State::regret);
  }
  states.resize(most);
}

} // namespace

std::vector<std::size_t> solve_knapsack(std::span<const KnapsackMenu> menus, Watts budget, std::size_t most_states)
{
  budget = std::max(budget, 0.0);
  Greedy greedy = take_steepest(menus, budget);
  if (greedy.price == 0 || most_states == 0)
    return greedy.choice;

  // No answer is worth more than the priced budget and each menu's best profit, less the profit that it forgoes.
  const auto profit = [&](const KnapsackOption& option) { return option.value - greedy.price * option.watts; };
  std::vector<double> best_profits;
  double greedy_value = 0;
  double bound = greedy.price * budget;
  for (std::size_t menu = 0; menu < menus.size(); ++menu) {
    bound += best_profits.emplace_back(profit(std::ranges::max(menus[menu], {}, profit)));
    greedy_value += menus[menu][greedy.choice[menu]].value;
  }
  const double gap = bound - greedy_value;

  std::vector<std::vector<State>> steps{{State()}};
  for (std::size_t menu = 0; menu < menus.size(); ++menu) {
    const std::vector<State>& before = steps.back();
    std::vector<State> states;
    for (std::uint32_t option = 0; option < menus[menu].size(); ++option) {
      const auto [watts, value] = menus[menu][option];
      const double regret = best_profits[menu] - profit(menus[menu][option]);
      if (regret >= gap)
        continue;
      const auto sorted = static_cast<std::ptrdiff_t>(states.size());
      for (std::uint32_t parent = 0; parent < before.size(); ++parent)
        if (const State& old = before[parent]; old.watts + watts <= budget && old.regret + regret < gap)
          states.push_back({old.watts + watts, old.value + value, old.regret + regret, parent, option});
      std::ranges::inplace_merge(states, states.begin() + sorted, [](const State& one, const State& other) {
        return std::tie(one.watts, other.value) < std::tie(other.watts, one.value);
      });
      thin_out(states, SIZE_MAX);
    }
    thin_out(states, most_states);
    if (states.empty())
      return greedy.choice;
    steps.push_back(std::move(states));
  }

  if (steps.back().back().value > greedy_value)
    for (std::size_t menu = menus.size(), state = steps.back().size() - 1; menu > 0; --menu) {
      greedy.choice[menu - 1] = steps[menu][state].option;
      state = steps[menu][state].parent;
    }
  return greedy.choice;
}

} // namespace clustersim
