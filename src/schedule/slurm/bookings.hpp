#pragma once

#include "schedule/slurm/ticks.hpp"

#include <clustersim/node_set.hpp>

#include <algorithm>

namespace clustersim::slurm {

/// The whole nodes that one backfill pass has promised to waiting jobs, over time.
class Bookings {
public:
  Bookings(Seconds now, Seconds window, Seconds resolution)
      : resolution_(resolution), horizon_(now + window), slots_{{-never, {}}}
  {
  }

  Seconds horizon() const { return horizon_; }

  /// Both ends are rounded down, and it lasts for at least one step.
  void book(const NodeSet& nodes, Seconds start, Seconds length)
  {
    const Seconds begin = last_tick(start, resolution_);
    const std::size_t first = split_at(begin);
    const std::size_t end = split_at(std::max(last_tick(start + length, resolution_), next_tick(start, resolution_)));
    for (std::size_t slot = first; slot < end; ++slot)
      slots_[slot].nodes.add(nodes);
  }

  /// Those of `nodes` that are not booked at any time from `start` to the end of `length`, both included. It gives up
  /// once fewer than `wanted` are left.
  NodeSet unbooked(NodeSet nodes, Seconds start, Seconds length, int wanted) const
  {
    for (std::size_t slot = slot_at(start);
         slot < slots_.size() && slots_[slot].begin <= start + length && nodes.size() >= wanted; ++slot)
      nodes.remove(slots_[slot].nodes);
    return nodes;
  }

  /// The first time after `time` at which the bookings change.
  Seconds next_change(Seconds time) const
  {
    const std::size_t slot = slot_at(time) + 1;
    return slot < slots_.size() ? slots_[slot].begin : never;
  }

  /// The first time from `start` after which no more than `most` nodes are booked at once for `length`.
  Seconds first_lull(Seconds start, Seconds length, int most) const
  {
    for (std::size_t slot = slot_at(start); slot + 1 < slots_.size() && slots_[slot].begin <= start + length; ++slot)
      if (slots_[slot].nodes.size() > most)
        start = slots_[slot + 1].begin;
    return start;
  }

private:
  struct Slot {
    Seconds begin;
    NodeSet nodes; ///< Until the next begins.
  };

  std::size_t slot_at(Seconds time) const
  {
    return std::ranges::upper_bound(slots_, time, {}, &Slot::begin) - slots_.begin() - 1;
  }

  std::size_t split_at(Seconds time)
  {
    const std::size_t slot = slot_at(time);
    if (slots_[slot].begin == time)
      return slot;
    slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(slot) + 1, {time, slots_[slot].nodes});
    return slot + 1;
  }

  Seconds resolution_;
  Seconds horizon_;
  std::vector<Slot> slots_;
};

} // namespace clustersim::slurm
