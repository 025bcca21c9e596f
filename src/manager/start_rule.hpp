#pragma once

#include "manager/allocator.hpp"

#include <clustersim/scheduler.hpp>

namespace clustersim::manager {

/// A job that wants nodes.
struct Candidate {
  JobIndex index;
  const Job& job;
  site::QuotaUsage charge = {};
  std::optional<Seconds> length = {}; ///< To ask about a job like it, with this as its walltime and its estimate.

  Seconds longest() const { return length.value_or(job.walltime != never ? job.walltime : job.runtime); }
};

/// The machine as a start would find it: now, or at a time that a reservation looks ahead to.
struct MachineState {
  Seconds time;
  const Occupancy& occupancy;
  const site::Usage& usage;
  Watts spare_power;
  bool is_forecast = false;
  bool counts_on_repairs = false;        ///< Nodes that are down now are back once their outage ends.
  bool ignores_windows = false;          ///< Of maintenance and of advance reservations.
  std::span<const Outage> promised = {}; ///< To the jobs whose reservations come first, by their beginning.
};

/// One condition for a job to have some nodes, beyond their being free and suiting it. Starts, `fits`, resizing and
/// reservations all ask the same rules. A rule overrides those of the three questions that it needs.
class StartRule {
public:
  virtual ~StartRule() = default;

  /// Whether the job may start at all, on whichever nodes.
  virtual bool admits(const Candidate& /*candidate*/, const MachineState& /*state*/) const { return true; }
  /// The nodes that it may not have.
  virtual NodeSet barred(const Candidate& /*candidate*/, const MachineState& /*state*/) const { return {}; }
  /// Whether it may have just these nodes.
  virtual bool allows(const Candidate& /*candidate*/, const Allocation& /*holding*/,
                      const MachineState& /*state*/) const
  {
    return true;
  }

  /// The first later time at which it may bar fewer nodes, although no job ends; or `never`.
  virtual Seconds next_opening(Seconds /*after*/) const { return never; }

  /// Ends the message "gave job 7 the nodes '0-3', which ...".
  virtual std::string_view objection() const = 0;
  /// Tells schedulers that counting free nodes is not enough.
  virtual void declare(Constraints& constraints) const { constraints.suitability = true; }
  /// False while the rule answers only `admits`, which lets a start skip the search for nodes.
  virtual bool depends_on_nodes() const { return true; }
  /// Whether it tells jobs apart only by their JobClass, length and charge, so that one that does not fit rules out
  /// those like it.
  virtual bool follows_classes() const { return false; }
  /// After `allows` has refused the best nodes: those that a second search should spare.
  virtual std::optional<Kept> kept(const Candidate& /*candidate*/, const MachineState& /*state*/) const
  {
    return std::nullopt;
  }
};

} // namespace clustersim::manager
