#include "schedule/conservative/availability.hpp"

#include "base/instant.hpp"
#include "base/node_sets.hpp"

#include <algorithm>
#include <utility>

namespace clustersim::schedule {
namespace {

constexpr std::size_t most_steps_in_block = 192;
constexpr int searches_before_sum = 4;

} // namespace

Availability::Place Availability::place_of(Seconds time) const
{
  time = std::max(time, blocks_.front().steps.front().time);
  const auto block =
      std::ranges::upper_bound(blocks_, time, {}, [](const Block& one) { return one.steps.front().time; }) - 1;
  const auto step = std::ranges::upper_bound(block->steps, time, {}, &Step::time) - 1;
  return {static_cast<std::size_t>(block - blocks_.begin()), static_cast<std::size_t>(step - block->steps.begin())};
}

void Availability::advance_to(Seconds now)
{
  const Place place = place_of(now);
  blocks_.erase(blocks_.begin(), blocks_.begin() + static_cast<std::ptrdiff_t>(place.block));
  std::vector<Step>& steps = blocks_.front().steps;
  steps.erase(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(place.step));
  steps.front().time = now;
}

bool Availability::Block::may_have_gap(std::int64_t nodes, Seconds duration) const
{
  if (searches == searches_before_sum)
    sum_up();
  searches += searches <= searches_before_sum ? 1 : 0;
  if (searches <= searches_before_sum)
    return true;
  constexpr Seconds rounding = 1e-5;
  const auto gap = std::ranges::lower_bound(gaps, nodes, {}, &std::pair<std::int64_t, Seconds>::first);
  return gap != gaps.end() && gap->second + rounding >= duration;
}

void Availability::Block::sum_up() const
{
  std::vector<std::pair<std::int64_t, Seconds>> all;
  std::vector<Step> open; // Since when so many have been free; both rise.
  for (const Step& step : steps) {
    Seconds since = step.time;
    for (; !open.empty() && open.back().free > step.free; open.pop_back()) {
      since = open.back().time;
      all.emplace_back(open.back().free, step.time - since);
    }
    open.push_back({since, step.free});
  }
  std::ranges::sort(all, std::greater());
  gaps.clear();
  for (const auto& gap : all)
    if (gaps.empty() || gap.second > gaps.back().second)
      gaps.push_back(gap);
  std::ranges::reverse(gaps);
}

Seconds Availability::earliest(std::int64_t nodes, Seconds duration, Seconds held_from, Seconds from) const
{
  Seconds start = never;
  Seconds end = held_from;
  const Place first = place_of(from);
  for (std::size_t number = first.block; number < blocks_.size(); ++number) {
    const Block& block = blocks_[number];
    const auto begin = block.steps.begin() + static_cast<std::ptrdiff_t>(number == first.block ? first.step : 0);
    bool may_skip = block.steps.back().time < held_from;
    for (auto step = begin; step != block.steps.end(); ++step) {
      if (step->time >= end)
        return std::min(start, held_from);
      if (step->free >= nodes) {
        if (start == never) {
          start = std::max(step->time, from);
          end = std::min(instant_after(start, duration), held_from);
        }
        continue;
      }
      start = never;
      end = held_from;
      // Only a gap that goes on into the next block is then left.
      if (std::exchange(may_skip, false) && !block.may_have_gap(nodes, duration))
        step = std::find_if(block.steps.rbegin(), block.steps.rend(), [&](const Step& one) { return one.free < nodes; })
                   .base() -
               1;
    }
  }
  return std::min(start, held_from);
}

void Availability::change(Slot slot, std::int64_t by)
{
  const Seconds start = std::max(slot.start, blocks_.front().steps.front().time);
  if (start >= slot.end || by == 0)
    return;
  split_at(start);
  split_at(slot.end);
  const Place first = place_of(start);
  for (std::size_t number = first.block; number < blocks_.size() && blocks_[number].steps.front().time < slot.end;
       ++number) {
    std::vector<Step>& steps = blocks_[number].steps;
    for (std::size_t step = number == first.block ? first.step : 0; step < steps.size() && steps[step].time < slot.end;
         ++step)
      steps[step].free += by;
    blocks_[number].searches = 0;
  }
  merge_at(slot.end);
  merge_at(start);
}

void Availability::split_at(Seconds time)
{
  const Place place = place_of(time);
  std::vector<Step>& steps = blocks_[place.block].steps;
  if (steps[place.step].time == time)
    return;
  steps.insert(steps.begin() + static_cast<std::ptrdiff_t>(place.step) + 1, {time, steps[place.step].free});
  blocks_[place.block].searches = 0;
  if (steps.size() <= most_steps_in_block)
    return;
  Block later{{steps.begin() + most_steps_in_block / 2, steps.end()}};
  steps.resize(most_steps_in_block / 2);
  blocks_.insert(blocks_.begin() + static_cast<std::ptrdiff_t>(place.block) + 1, std::move(later));
}

/// Drops the step that begins at `time` if it changes nothing.
void Availability::merge_at(Seconds time)
{
  const auto [number, step] = place_of(time);
  std::vector<Step>& steps = blocks_[number].steps;
  if ((number == 0 && step == 0) ||
      (step > 0 ? steps[step - 1] : blocks_[number - 1].steps.back()).free != steps[step].free)
    return;
  steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(step));
  blocks_[number].searches = 0;
  if (number == 0 || steps.size() > most_steps_in_block / 4 ||
      (!steps.empty() && blocks_[number - 1].steps.size() > most_steps_in_block / 2))
    return;
  std::ranges::copy(steps, std::back_inserter(blocks_[number - 1].steps));
  blocks_[number - 1].searches = 0;
  blocks_.erase(blocks_.begin() + static_cast<std::ptrdiff_t>(number));
}

std::vector<Availability::Slot> closed_slots(Seconds now, const NodeSet& among, const NodeSet& down,
                                             std::span<const Outage> windows, std::int64_t parts_per_node)
{
  std::vector<Availability::Slot> slots;
  std::vector<const Outage*> open;
  auto next = windows.begin();
  for (Seconds time = now; time < never; time = slots.back().end) {
    for (; next != windows.end() && next->begin <= time; ++next)
      open.push_back(&*next);
    std::erase_if(open, [&](const Outage* window) { return window->end <= time; });
    NodeSet closed = down;
    Seconds until = next != windows.end() ? next->begin : never;
    for (const Outage* window : open) {
      closed.add(window->nodes);
      until = std::min(until, window->end);
    }
    slots.push_back({time, until, intersection(closed, among).size() * parts_per_node});
  }
  return slots;
}

} // namespace clustersim::schedule
