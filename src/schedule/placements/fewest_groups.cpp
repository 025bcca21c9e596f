#include "schedule/built_in.hpp"
#include "schedule/placements/groups.hpp"

#include <algorithm>

namespace clustersim::schedule {
namespace {

class FewestGroups : public Placement {
  NodeSet place(const PlacementView& view) override
  {
    std::vector<FreeGroup> groups = free_groups(view);
    std::ranges::sort(groups, {}, [](const FreeGroup& group) { return std::pair(-group.size, group.first_node); });
    Picks picks(view.job.nodes);
    auto group = groups.begin();
    for (; group->size < picks.missing(); ++group)
      picks.take(*group);
    // The tightest group that holds the rest, which keeps emptier groups for larger jobs.
    auto tightest = group;
    for (; group != groups.end() && group->size >= picks.missing(); ++group)
      if (group->size < tightest->size)
        tightest = group;
    picks.take(*tightest);
    return picks.finish();
  }
};

} // namespace

void add_fewest_groups(Catalog<Placement>& catalog)
{
  catalog.add<FewestGroups>({"fewest-groups", "The free nodes of as few groups or leaf switches as hold the job"});
}

} // namespace clustersim::schedule
