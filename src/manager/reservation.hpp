#pragma once

#include "manager/expected_ends.hpp"
#include "manager/start_rules.hpp"

namespace clustersim::manager {

/// Keeps what one waiting job needs, by a second Occupancy: the machine at the time when that job is expected to fit.
/// It follows every start and end, and moves through time by releasing and restoring jobs, so that asking again costs
/// only the difference.
class Reservation {
public:
  /// All must outlive this object.
  Reservation(const Allocator& allocator, const StartRules& rules, const ExpectedEnds& ends);

  /// For each job that joins or leaves the ExpectedEnds.
  void add(const ExpectedEnds::Running& running);
  void remove(const ExpectedEnds::Running& running);

  /// `promised` are the nodes that earlier reservations count on, by their beginning.
  Leeway make(const Candidate& candidate, std::vector<Outage> promised, Seconds now);
  /// After the size of a waiting job has changed.
  void forget(JobIndex job) { is_settled_ &= job != index_; }
  JobIndex job() const { return index_; }
  /// When the job is expected to fit.
  Seconds time() const { return offer_ || drains_ ? cursor_ : never; }
  /// Where, or null.
  const NodeSet* nodes() const { return offer_ ? &offer_->allocation.nodes : nullptr; }

  /// Whether a job that has these nodes until `end` could be in the reserved job's way.
  bool is_touched(const NodeSet& nodes, const site::QuotaUsage& charge, Seconds end) const;
  /// Whether the reserved job would still fit in time if another had `allocation` until `end`.
  bool allows(const Job& job, const Allocation& allocation, const site::QuotaUsage& charge, Seconds end) const;
  /// The nodes that the reserved job counts on, and that `other` is best kept off if it ends too late.
  Kept kept(const Job& other) const;

private:
  using Next = ExpectedEnds::Order::const_iterator;

  Watts spare() const { return allocator_.power().spare() + (allocator_.present().claimed() - future_.claimed()); }
  Candidate candidate() const { return {index_, job_, charge_}; }
  MachineState forecast(Watts spare) const;
  Demand demand() const { return rules_.demand(candidate(), forecast(0)); }
  std::optional<Offer> find(Watts spare) const { return rules_.find(candidate(), forecast(spare)); }
  bool matters(const NodeSet& nodes, const site::QuotaUsage& charge) const;
  void take(const Tenancy& tenancy);
  void release(const Tenancy& tenancy);
  void step_forwards(Next& next, bool always_looks = false);
  void step_back(Next& next);
  void settle(Seconds now);
  void pass_windows();
  void await_power();
  Kept whole_nodes_kept() const;
  double extra_size(double size) const;

  const Allocator& allocator_;
  const StartRules& rules_;
  const ExpectedEnds& ends_;
  bool has_outages_;
  mutable Occupancy future_;         ///< Without the jobs that end by `cursor_`.
  mutable site::Usage future_usage_; ///< The same.
  Seconds cursor_ = -never;

  JobIndex index_ = 0;
  Job job_; ///< In the partition that is reserved in.
  const Suited* usable_ = nullptr;
  site::QuotaUsage charge_;
  std::vector<Outage> promised_;
  bool awaits_repair_ = false;
  bool looks_at_windows_ = false; ///< Otherwise every window is ignored and every awaited repair is done.
  NodeSet down_;                  ///< The nodes that `is_settled_` does without.
  bool is_settled_ = false;       ///< The job is known not to fit before `cursor_`,
  Watts settled_spare_ = 0;       ///< while an empty machine has no more than this to spare.
  std::optional<Offer> offer_;
  bool drains_ = false; ///< There is no offer, and the job is promised an empty machine at `cursor_`.
};

} // namespace clustersim::manager
