#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace clustersim::site {

/// Nodes, cores, GPUs, bytes of memory, and billing.
inline constexpr std::size_t resource_count = 5;
/// Jobs, each resource, and from `first_budget` each resource times seconds.
using Use = std::array<double, 1 + 2 * resource_count>;
inline constexpr std::size_t first_budget = 1 + resource_count;
/// In a site file.
inline constexpr std::array<const char*, resource_count> budget_keys{"budget_node_minutes", "budget_core_minutes",
                                                                     "budget_gpu_minutes", "budget_memory_minutes",
                                                                     "budget_billing_minutes"};

/// What one limit allows the jobs of one user, account or the like.
struct Quota {
  std::size_t number;
  Use most;
  double most_submitted;
  Use spent = {};                        ///< Of its budgets, by jobs that no longer run.
  std::vector<std::size_t> bounded = {}; ///< The places in `most` that are finite.

  bool has_budget() const { return !bounded.empty() && bounded.back() >= first_budget; }
};

/// What a job takes of each of its quotas while it runs.
struct QuotaUsage {
  std::span<Quota* const> quotas = {};
  Use amount = {};
};

/// What some jobs have taken of the quotas. A second one can hold what they will have taken later.
class Usage {
public:
  static constexpr double rounding = 1e-6; ///< Of the sum of parts of nodes.

  /// The first quota that has no room for the job, or null.
  const Quota* exceeded(const QuotaUsage& job) const
  {
    for (const Quota* quota : job.quotas)
      for (const std::size_t kind : quota->bounded) {
        const double used = quota->number < used_.size() ? used_[quota->number][kind] : 0;
        if (quota->spent[kind] + used + job.amount[kind] > quota->most[kind] + rounding)
          return quota;
      }
    return nullptr;
  }
  bool allows(const QuotaUsage& job) const { return exceeded(job) == nullptr; }
  void take(const QuotaUsage& job) { add(job, 1); }
  void release(const QuotaUsage& job) { add(job, -1); }

private:
  void add(const QuotaUsage& job, double sign)
  {
    for (const Quota* quota : job.quotas) {
      used_.resize(std::max(used_.size(), quota->number + 1));
      Use& used = used_[quota->number];
      for (std::size_t kind = 0; kind < used.size(); ++kind)
        used[kind] += sign * job.amount[kind];
      if (used.front() == 0)
        used = {};
    }
  }

  std::vector<Use> used_; ///< By quota.
};

} // namespace clustersim::site
