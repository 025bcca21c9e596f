#include "schedule/built_in.hpp"
#include "schedule/placements/groups.hpp"

namespace clustersim::schedule {
namespace {

class RandomGroup : public Placement {
public:
  explicit RandomGroup(const Arguments& arguments) : random_(arguments.random()) {}

private:
  NodeSet place(const PlacementView& view) override
  {
    const std::vector<FreeGroup> groups = free_groups(view);
    Urn urn(static_cast<int>(groups.size()));
    Picks picks(view.job.nodes);
    while (picks.missing() > 0)
      picks.take(groups[urn.draw(random_)]);
    return picks.finish();
  }

  Random random_;
};

} // namespace

void add_random_group(Catalog<Placement>& catalog)
{
  catalog.add<RandomGroup>(
      {"random-group", "The free nodes of one random group or leaf switch after another, by the seed"});
}

} // namespace clustersim::schedule
