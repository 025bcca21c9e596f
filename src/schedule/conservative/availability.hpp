#pragma once

#include <clustersim/outage.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace clustersim::schedule {

/// How many nodes, or equal parts of nodes, a plan leaves free at each time to come.
class Availability {
public:
  struct Slot {
    Seconds start;
    Seconds end;
    std::int64_t nodes;
  };

  explicit Availability(std::int64_t nodes) : blocks_{{{{-never, nodes}}}} {}

  /// Forgets the past. The parts of slots that lie in it are ignored from then on.
  void advance_to(Seconds now);
  /// The first time from `from` at which `nodes` are free for `duration`, or are until `held_from`, if that is sooner:
  /// a job that already holds a slot from then on can slide forwards into it.
  Seconds earliest(std::int64_t nodes, Seconds duration, Seconds held_from = never, Seconds from = -never) const;
  void take(Slot slot) { change(slot, -slot.nodes); }
  void give_back(Slot slot) { change(slot, slot.nodes); }

private:
  struct Step {
    Seconds time;
    std::int64_t free; ///< Until the next step.
  };

  /// Steps that follow each other. One that has not changed for some searches is summed up, so that they can skip it.
  struct Block {
    std::vector<Step> steps;
    mutable int searches = 0;
    /// The longest times that end within it for which so many are free. The numbers rise and the times fall.
    mutable std::vector<std::pair<std::int64_t, Seconds>> gaps = {};

    bool may_have_gap(std::int64_t nodes, Seconds duration) const;
    void sum_up() const;
  };
  struct Place {
    std::size_t block;
    std::size_t step;
  };

  void change(Slot slot, std::int64_t by);
  /// Of the step that holds at `time`.
  Place place_of(Seconds time) const;
  void split_at(Seconds time);
  void merge_at(Seconds time);

  std::vector<Block> blocks_;
};

/// The parts of the nodes `among` that are out of service from now on. Windows may overlap in time and in nodes.
std::vector<Availability::Slot> closed_slots(Seconds now, const NodeSet& among, const NodeSet& down,
                                             std::span<const Outage> windows, std::int64_t parts_per_node);

} // namespace clustersim::schedule
