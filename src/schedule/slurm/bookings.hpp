#pragma once

#include "schedule/slurm/node_mask.hpp"
#include "schedule/slurm/ticks.hpp"

namespace clustersim::schedule::slurm {

/// The whole nodes of a region that one backfill pass has promised to waiting jobs, over time.
class Bookings {
public:
  Bookings(Region region, Seconds resolution)
      : width_(region.words()), resolution_(resolution), slots_{{-never, 0, 0}}, words_(width_)
  {
  }

  /// Both ends are rounded down, and it lasts for at least one step. Returns its beginning.
  Seconds book(const NodeMask& nodes, Seconds start, Seconds length)
  {
    const Seconds begin = last_tick(start, resolution_);
    const std::size_t first = split_at(begin);
    const std::size_t end = split_at(std::max(last_tick(start + length, resolution_), next_tick(start, resolution_)));
    for (std::size_t word = 0; word < width_; ++word) {
      const NodeMask::Word bits = nodes.words()[word];
      const int count = bits != 0 ? std::popcount(bits) : 0;
      for (std::size_t slot = first; count > 0 && slot < end; ++slot) {
        NodeMask::Word& booked = words_[slots_[slot].offset + word];
        slots_[slot].count += (booked & bits) == 0 ? count : std::popcount(bits & ~booked);
        booked |= bits;
      }
    }
    return begin;
  }

  /// Takes out of `nodes` those that are booked at any time from `start` to the end of `length`, both included. Returns
  /// `start` if `wanted` are left. If not it gives up, and returns a later time before which no start would leave
  /// enough.
  Seconds keep_unbooked(NodeMask& nodes, Seconds start, Seconds length, int wanted) const
  {
    if (!nodes.has_at_least(wanted))
      return never;
    const std::size_t first = slot_at(start);
    const std::size_t end = std::min(slot_at(start + length) + 1, slots_.size() - 1);
    for (std::size_t after = end; after > first; --after) {
      nodes.remove(std::span(words_).subspan(slots_[after - 1].offset, width_));
      if (!nodes.has_at_least(wanted))
        return slots_[after].begin;
    }
    return start;
  }

  /// The first time from `start` after which no more than `most` nodes are booked at once for `length`.
  Seconds first_lull(Seconds start, Seconds length, int most) const
  {
    for (std::size_t slot = slot_at(start); slot + 1 < slots_.size() && slots_[slot].begin <= start + length; ++slot)
      if (slots_[slot].count > most)
        start = slots_[slot + 1].begin;
    return start;
  }

private:
  /// Lasts until the next begins. The last has no nodes.
  struct Slot {
    Seconds begin;
    std::size_t offset; ///< Of its nodes in `words_`.
    int count;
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
    const std::size_t offset = words_.size();
    words_.resize(offset + width_);
    std::copy_n(&words_[slots_[slot].offset], width_, &words_[offset]);
    slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(slot) + 1, {time, offset, slots_[slot].count});
    return slot + 1;
  }

  std::size_t width_;
  Seconds resolution_;
  std::vector<Slot> slots_;
  std::vector<NodeMask::Word> words_;
};

} // namespace clustersim::schedule::slurm
