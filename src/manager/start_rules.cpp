#include "manager/start_rules.hpp"

#include "base/node_sets.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::manager {

void StartRules::declare(Constraints& constraints) const
{
  constraints.suitability |= allocator_.nodes_differ();
  constraints.sharing |= allocator_.shares_nodes();
  for (const auto& rule : rules_)
    rule->declare(constraints);
}

bool StartRules::any_nodes_do() const
{
  return allocator_.is_simple() && std::ranges::none_of(rules_, &StartRule::depends_on_nodes);
}

bool StartRules::admit(const Candidate& candidate, const MachineState& state) const
{
  return std::ranges::all_of(rules_, [&](const auto& rule) { return rule->admits(candidate, state); });
}

bool StartRules::allow(const Candidate& candidate, const Allocation& allocation, const MachineState& state) const
{
  return std::ranges::all_of(rules_, [&](const auto& rule) { return rule->allows(candidate, allocation, state); });
}

Demand StartRules::demand(const Candidate& candidate, const MachineState& state) const
{
  Demand demand = allocator_.demand(candidate.index, candidate.job);
  for (const auto& rule : rules_)
    if (const NodeSet barred = rule->barred(candidate, state); !barred.empty())
      demand.avoided.add(barred);
  return demand;
}

Seconds StartRules::next_opening(Seconds after) const
{
  Seconds first = never;
  for (const auto& rule : rules_)
    first = std::min(first, rule->next_opening(after));
  return first;
}

std::optional<Offer> StartRules::find(const Candidate& candidate, const MachineState& state,
                                      const NodeSet& avoided) const
{
  if (!admit(candidate, state))
    return std::nullopt;
  Demand wanted = demand(candidate, state);
  wanted.avoided.add(avoided);
  bool has_room = false;
  const auto asks_rules = [&](const Allocation& allocation) {
    has_room = true;
    return allow(candidate, allocation, state);
  };
  const Accepts accepts = std::cref(asks_rules); // A reference takes no allocation.
  auto found = allocator_.search().find(wanted, state.occupancy, accepts);
  for (auto rule = rules_.begin(); !found && has_room && rule != rules_.end(); ++rule)
    if (const auto kept = (*rule)->kept(candidate, state))
      found = allocator_.search().find(wanted, state.occupancy, accepts, &*kept);
  return found;
}

std::string StartRules::fault(const Candidate& candidate, const NodeSet& nodes, const MachineState& state) const
{
  const Job& job = candidate.job;
  const NodeSet& free = state.occupancy.free();
  const auto which = [](const NodeSet& some, std::string_view what) {
    return fmt::format("the nodes {}, which {}", quote(some.to_string()), what);
  };
  if (nodes.size() != job.nodes)
    return fmt::format("{}, but it asks for {}", count_of(nodes.size(), "node"), with_commas(job.nodes));
  if (nodes.ranges().back().last >= allocator_.node_count())
    return which(without(nodes, free), "are not all in the machine");
  for (const auto& rule : rules_)
    if (const NodeSet barred = intersection(rule->barred(candidate, state), nodes); !barred.empty())
      return which(barred, rule->objection());
  const Demand wanted = allocator_.demand(candidate.index, job);
  const std::optional<Allocation> allocation = allocator_.search().fit_on(wanted, state.occupancy, nodes);
  const NodeSet suitable = wanted.suitable_among(nodes);
  if (!allocation && !free.contains(nodes))
    return which(without(nodes, free), "are in use");
  if (!allocation || suitable != nodes)
    return which(suitable != nodes ? without(nodes, suitable) : nodes, "do not suit it");
  for (const auto& rule : rules_)
    if (!rule->admits(candidate, state) || !rule->allows(candidate, *allocation, state))
      return which(nodes, rule->objection());
  return {};
}

} // namespace clustersim::manager
