#pragma once

#include "schedule/slurm/node_mask.hpp"
#include "schedule/slurm/ticks.hpp"

#include <utility>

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
      if (bits == 0)
        continue;
      slots_[end - 1].ending.include(word);
      const int count = std::popcount(bits);
      for (std::size_t slot = first; slot < end; ++slot) {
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
      const Slot& slot = slots_[after - 1];
      const auto [from, until] = after == end ? Words{0, width_} : slot.ending;
      if (from < until && nodes.remove(std::span(words_).subspan(slot.offset + from, until - from), from) &&
          !nodes.has_at_least(wanted))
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
  struct Words {
    std::size_t from = SIZE_MAX;
    std::size_t until = 0;

    void include(std::size_t word) { *this = {std::min(from, word), std::max(until, word + 1)}; }
  };
  /// Lasts until the next begins. The last has no nodes.
  struct Slot {
    Seconds begin;
    std::size_t offset; ///< Of its nodes in `words_`.
    int count;
    Words ending = {}; ///< Only in these does it have nodes that the next slot has not.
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
    const Slot later{time, offset, slots_[slot].count, std::exchange(slots_[slot].ending, {})};
    slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(slot) + 1, later);
    return slot + 1;
  }

  std::size_t width_;
  Seconds resolution_;
  std::vector<Slot> slots_;
  std::vector<NodeMask::Word> words_;
};

} // namespace clustersim::schedule::slurm
