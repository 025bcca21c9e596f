#include "schedule/built_in.hpp"

#include <algorithm>

namespace clustersim::schedule {
namespace {

using Range = NodeSet::Range;

/// The tightest run keeps the larger ones for larger jobs. Empty if none holds so many.
NodeSet in_tightest(std::span<const Range> runs, int count)
{
  const Range* best = nullptr;
  for (const Range& run : runs)
    if (run.size() >= count &&
        (best == nullptr || std::pair(run.size(), run.first) < std::pair(best->size(), best->first)))
      best = &run;
  return best != nullptr ? NodeSet::range(best->first, best->first + count - 1) : NodeSet();
}

class Contiguous : public Placement {
  NodeSet place(const PlacementView& view) override
  {
    const auto free = view.free_nodes.ranges();
    if (NodeSet nodes = in_tightest(free, view.job.nodes); !nodes.empty())
      return nodes;
    std::vector<Range> runs(free.begin(), free.end());
    const auto holds_less = [](Range a, Range b) {
      return a.size() != b.size() ? a.size() < b.size() : a.first > b.first;
    };
    std::ranges::make_heap(runs, holds_less);

    // The largest runs whole, until one run can hold the rest.
    NodeSet nodes;
    while (runs.front().size() < view.job.nodes - nodes.size()) {
      nodes.add(NodeSet::range(runs.front().first, runs.front().last));
      std::ranges::pop_heap(runs, holds_less);
      runs.pop_back();
    }
    nodes.add(in_tightest(runs, view.job.nodes - nodes.size()));
    return nodes;
  }
};

} // namespace

void add_contiguous(Catalog<Placement>& catalog)
{
  catalog.add<Contiguous>({"contiguous", "The tightest run of free nodes that holds the job, else the fewest runs"});
}

} // namespace clustersim::schedule
