#include "schedule/built_in.hpp"

#include <algorithm>

namespace clustersim::schedule {
namespace {

using Range = NodeSet::Range;

/// The tightest run keeps the larger ones for larger jobs. Empty if none holds so many.
std::optional<Range> in_tightest(std::span<const Range> runs, int count)
{
  const Range* best = nullptr;
  for (const Range& run : runs)
    if (run.size() >= count &&
        (best == nullptr || std::pair(run.size(), run.first) < std::pair(best->size(), best->first)))
      best = &run;
  return best != nullptr ? std::optional(Range{best->first, best->first + count - 1}) : std::nullopt;
}

class Contiguous : public Placement {
  NodeSet place(const PlacementView& view) override
  {
    const auto free = view.free_nodes.ranges();
    if (const auto run = in_tightest(free, view.job.nodes))
      return NodeSet::range(run->first, run->last);
    // The largest runs whole, until one run can hold the rest. No more than a run for each node can be needed.
    std::vector<Range> runs(free.begin(), free.end());
    const auto sorted = runs.begin() + std::min<std::ptrdiff_t>(view.job.nodes, std::ssize(runs));
    std::partial_sort(runs.begin(), sorted, runs.end(),
                      [](Range a, Range b) { return a.size() != b.size() ? a.size() > b.size() : a.first < b.first; });
    std::size_t whole = 0;
    int rest = view.job.nodes;
    for (; runs[whole].size() < rest; ++whole)
      rest -= runs[whole].size();
    runs[whole] = *in_tightest(std::span(runs).subspan(whole), rest);
    runs.resize(whole + 1);
    return NodeSet::of_ranges(std::move(runs));
  }
};

} // namespace

void add_contiguous(Catalog<Placement>& catalog)
{
  catalog.add<Contiguous>({"contiguous", "The tightest run of free nodes that holds the job, else the fewest runs"});
}

} // namespace clustersim::schedule
