#pragma once

#include "manager/start_rule.hpp"

namespace clustersim::manager {

/// The one place that says whether a job may have some nodes. The allocator knows which are free and suit the job, and
/// each StartRule adds a condition.
class StartRules {
public:
  explicit StartRules(const Allocator& allocator) : allocator_(allocator) {}

  /// Before the first decision.
  void add(std::shared_ptr<const StartRule> rule) { rules_.push_back(std::move(rule)); }
  void declare(Constraints& constraints) const;

  /// Whether any free nodes will do for a job that is admitted, so that it is enough to count them.
  bool any_nodes_do() const;
  bool follow_classes() const { return std::ranges::all_of(rules_, &StartRule::follows_classes); }
  bool admit(const Candidate& candidate, const MachineState& state) const;
  bool allow(const Candidate& candidate, const Allocation& allocation, const MachineState& state) const;
  /// The nodes that suit the job and that no rule bars.
  Demand demand(const Candidate& candidate, const MachineState& state) const;
  Seconds next_opening(Seconds after) const;

  /// The best place for the job outside `avoided`, if it has one.
  std::optional<Offer> find(const Candidate& candidate, const MachineState& state, const NodeSet& avoided = {}) const;
  /// Why the job cannot have just these nodes, as in "the nodes '0-3', which are in use"; empty if it can.
  std::string fault(const Candidate& candidate, const NodeSet& nodes, const MachineState& state) const;

private:
  const Allocator& allocator_;
  std::vector<std::shared_ptr<const StartRule>> rules_;
};

} // namespace clustersim::manager
