#include "schedule/slurm/releases.hpp"

#include "schedule/slurm/ticks.hpp"

#include <cstring>

namespace clustersim::schedule::slurm {
namespace {

constexpr JobIndex last_job = ~JobIndex{0};

/// Which of 64 nodes hold no more than `most`. Written so that the compiler compares many at once.
NodeMask::Word lightly_loaded(const std::int32_t* loads, std::int32_t most)
{
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint8_t, 64> fits{};
  for (std::size_t node = 0; node < fits.size(); ++node)
    fits[node] = loads[node] <= most ? 1 : 0;
  NodeMask::Word bits = 0;
  for (std::size_t first = 0; first < fits.size(); first += 8) {
    NodeMask::Word eight = 0;
    std::memcpy(&eight, &fits[first], sizeof eight);
    bits |= (eight * 0x0102040810204080 >> 56) << first; // Gathers the lowest bit of each byte.
  }
  return bits;
}

} // namespace

void Releases::count(Step& step, const Allocation& allocation, int sign) const
{
  if (!allocation.is_shared())
    return sign > 0 ? step.whole.add(allocation.nodes) : step.whole.remove(allocation.nodes);
  allocation.for_each_part([&](int node, const NodePart& part) {
    if (node < region_.first || node >= region_.first + region_.count)
      return;
    const Load load = load_of(part);
    Block& block = step.blocks[(node - region_.first) / 64];
    for (std::size_t kind = 0; kind < load.size(); ++kind)
      block.loads[kind][(node - region_.first) % 64] += sign * load[kind];
    block.by_devices.clear();
    block.most_memory = -1;
  });
}

void Releases::add(JobIndex job)
{
  const RunningJob& running = running_[job];
  by_limit_.emplace(running.limit, job);
  for (Step& step : steps_)
    if (running.limit > step.cursor)
      count(step, running.allocation, 1);
  if (!times_.empty() && (times_.size() == 1 || running.limit > times_.back()))
    times_.push_back(std::max(running.limit, next_tick(times_.front(), 1)));
}

void Releases::remove(JobIndex job)
{
  const RunningJob& running = running_[job];
  if (by_limit_.erase({running.limit, job}) == 0)
    return;
  for (Step& step : steps_)
    if (running.limit > step.cursor)
      count(step, running.allocation, -1);
}

/// See bf_window_linear in the manual page of slurm.conf.
void Releases::plan(Seconds now, const site::SlurmSettings& settings)
{
  const auto expected_end = [&](Seconds limit) { return limit > now ? limit : next_tick(now, 1); };
  times_.assign(1, now);
  Seconds span = 30;
  const Seconds origin = by_limit_.empty() ? 0 : next_tick(expected_end(by_limit_.begin()->first), span);
  for (auto next = by_limit_.begin(); next != by_limit_.end() && times_.back() <= now + settings.bf_window;) {
    const Seconds end = expected_end(next->first);
    if (const Seconds linear = settings.bf_window_linear; linear > 0 && end > origin + span)
      span += tick_from(end - origin - span, linear);
    while (end > origin + span)
      span *= 2;
    next = by_limit_.upper_bound({origin + span, last_job});
    times_.push_back(std::max(end, std::prev(next)->first));
  }
}

Releases::Step& Releases::step_at(std::size_t number)
{
  while (steps_.size() <= number)
    steps_.push_back({never, NodeMask(region_), std::vector<Block>(shares_nodes_ ? region_.words() : 0)});
  Step& step = steps_[number];
  const Seconds cursor = number == 0 ? -never : times_[number];
  if (cursor == step.cursor)
    return step;
  const auto [from, until] = std::minmax(cursor, step.cursor);
  for (auto job = by_limit_.upper_bound({from, last_job}); job != by_limit_.end() && job->first <= until; ++job)
    count(step, running_[job->second].allocation, cursor < step.cursor ? 1 : -1);
  step.cursor = cursor;
  return step;
}

/// Jobs ask for few different numbers of cores and GPUs, but for any amount of memory.
NodeMask::Word Releases::Block::with_room(const Load& most, NodeMask::Word wanted)
{
  const auto [cores, gpus, memory] = most;
  auto found = std::ranges::find(by_devices, std::pair(cores, gpus), &Answer::first);
  if (found == by_devices.end())
    found = by_devices.emplace(found, std::pair(cores, gpus),
                               lightly_loaded(loads[0].data(), cores) & lightly_loaded(loads[1].data(), gpus));
  wanted &= found->second;
  if (wanted == 0)
    return 0;
  if (most_memory < 0)
    most_memory = std::ranges::max(loads[2]);
  return most_memory <= memory ? wanted : wanted & lightly_loaded(loads[2].data(), memory);
}

void Releases::find_room(std::size_t step, const NodeNeed& need, NodeMask& nodes)
{
  Step& held = step_at(step);
  nodes = need.suitable;
  nodes.remove(held.whole.words());
  for (const NodeNeed::Run& run : need.runs)
    nodes.for_each_word(run.nodes, [&](std::size_t word, NodeMask::Word bits) {
      if (NodeMask::Word& left = nodes.words()[word]; (left & bits) != 0)
        left &= ~bits | held.blocks[word].with_room(run.most, left & bits);
    });
}

} // namespace clustersim::schedule::slurm
