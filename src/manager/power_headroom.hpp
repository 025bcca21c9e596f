#pragma once

#include "power/power_gate.hpp"

#include <algorithm>
#include <cmath>

namespace clustersim::manager {

/// What the power cap leaves for the jobs that wait. Without a gate, power holds no job back.
class PowerHeadroom {
public:
  PowerHeadroom() = default;
  /// `nodes_are_alike` if a job's need depends neither on which nodes it gets, nor on when.
  PowerHeadroom(const power::PowerGate* gate, bool nodes_are_alike) : gate_(gate), nodes_are_alike_(nodes_are_alike) {}

  Watts spare() const { return gate_ != nullptr ? gate_->spare() : never; }
  Watts need(const Job& job, const Allocation& allocation) const
  {
    return gate_ != nullptr ? gate_->need(job, allocation) : 0;
  }
  bool affords(const Job& job, const Allocation& allocation, Watts spare) const
  {
    const bool lacks = need(job, allocation) > spare;
    has_lacked_ |= lacks;
    return !lacks;
  }
  /// The same for `size` nodes of any job that waits: the largest size that `spare` affords, up to that.
  double affordable(double size, Watts spare) const
  {
    const double largest = largest_size_within(spare);
    has_lacked_ |= largest < size;
    return std::min(size, largest);
  }
  /// Whether either has ever said no. Until then, more power makes no difference to the scheduler.
  bool has_lacked() const { return has_lacked_; }

  /// Learns the least that a waiting job needs, from the claim of each on `size` nodes. For a job that shares
  /// its nodes, `claim.nodes` is that of one.
  void note(power::PowerClaim claim, double size, bool is_shared)
  {
    if (is_shared) {
      least_per_share_ = std::min(least_per_share_, claim.devices / size);
      shared_node_need_ = std::max(claim.nodes, 0.0);
    } else {
      least_per_node_ = std::min(least_per_node_, (claim.devices + claim.nodes) / size);
    }
  }

private:
  double largest_size_within(Watts spare) const
  {
    if (gate_ == nullptr || !nodes_are_alike_ || !(least_per_node_ > 0 && least_per_share_ > 0))
      return never;
    constexpr double rounding = 1e-9;
    return std::max(std::floor(spare / least_per_node_ + rounding),
                    (spare - shared_node_need_) / least_per_share_ + rounding);
  }

  const power::PowerGate* gate_ = nullptr;
  bool nodes_are_alike_ = false;
  mutable bool has_lacked_ = false;
  Watts least_per_node_ = never;  ///< The least that a job on whole nodes needs for each,
  Watts least_per_share_ = never; ///< and one on a part for its devices, scaled to the whole,
  Watts shared_node_need_ = 0;    ///< besides this.
};

} // namespace clustersim::manager
