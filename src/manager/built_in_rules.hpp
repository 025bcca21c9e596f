#pragma once

#include "base/instant.hpp"
#include "manager/outages.hpp"
#include "manager/quotas.hpp"
#include "manager/start_rule.hpp"

namespace clustersim::manager {

/// The site's limits on running jobs.
class LimitRule final : public StartRule {
  bool admits(const Candidate& candidate, const MachineState& state) const override
  {
    return state.usage.allows(candidate.charge);
  }
  bool follows_classes() const override { return true; }
  std::string_view objection() const override { return "it cannot have while a limit of the site holds it back"; }
  void declare(Constraints& constraints) const override { constraints.limits = true; }
  bool depends_on_nodes() const override { return false; }
};

/// A job that is sized in cores is admitted on its fewest nodes. This holds it to the site's limits on more.
class WideningRule final : public StartRule {
public:
  explicit WideningRule(const Quotas& quotas) : quotas_(quotas) {}

  static bool is_needed(const Site& site, std::span<const Job> jobs)
  {
    return !site.limits.empty() && std::ranges::any_of(jobs, &Job::is_sized_in_cores);
  }

private:
  bool allows(const Candidate& candidate, const Allocation& allocation, const MachineState& state) const override
  {
    if (!candidate.job.is_sized_in_cores || allocation.nodes.size() <= candidate.job.nodes)
      return true;
    if (allocation.nodes.size() > quotas_.most_nodes(candidate.job))
      return false;
    if (candidate.charge.quotas.empty())
      return true;
    Job wider = candidate.job;
    wider.nodes = allocation.nodes.size();
    return state.usage.allows(quotas_.charge_of(wider));
  }
  bool follows_classes() const override { return true; }
  std::string_view objection() const override { return "are more than a limit of the site allows"; }
  void declare(Constraints& /*constraints*/) const override {}
  bool depends_on_nodes() const override { return false; } // No job widens where all nodes are alike and whole.

  const Quotas& quotas_;
};

/// Keeps a job off the nodes that are down, and off those whose maintenance begins within its walltime.
class OutageRule final : public StartRule {
public:
  OutageRule(const Outages& outages, const Allocator& allocator) : outages_(outages), allocator_(allocator) {}

private:
  NodeSet barred(const Candidate& candidate, const MachineState& state) const override
  {
    NodeSet down = state.counts_on_repairs ? outages_.down_at(state.time) : outages_.down();
    if (state.ignores_windows)
      return down;
    const Seconds end = instant_after(state.time + allocator_.longest_waking(), candidate.longest());
    return with_windows(std::move(down), outages_.windows(), state.time, end);
  }
  Seconds next_opening(Seconds after) const override { return next_window_end(outages_.windows(), after); }
  bool follows_classes() const override { return true; }
  std::string_view objection() const override { return "are out of service, or will be before its walltime is up"; }
  void declare(Constraints& constraints) const override { constraints.outages = true; }

  const Outages& outages_;
  const Allocator& allocator_;
};

/// Holds back a job whose draw at its lowest caps would pass the machine's cap.
class PowerRule final : public StartRule {
public:
  explicit PowerRule(const Allocator& allocator) : allocator_(allocator) {}

private:
  bool allows(const Candidate& candidate, const Allocation& allocation, const MachineState& state) const override
  {
    return allocator_.power().affords(candidate.job, allocation, state.spare_power);
  }
  bool follows_classes() const override { return true; }
  std::string_view objection() const override { return "the power cap keeps it off"; }
  void declare(Constraints& constraints) const override { constraints.power = true; }

  const Allocator& allocator_;
};

} // namespace clustersim::manager
