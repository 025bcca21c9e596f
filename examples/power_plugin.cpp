// Two power policies in a shared library:
//   clustersim run PLATFORM TRACE --plugin libpower_plugin.so --power-cap 80% --power-policy oldest-first
//   clustersim run PLATFORM TRACE --plugin libpower_plugin.so --power-policy dvfs:state=1,from=2
#include <clustersim/plugin.hpp>

#include <algorithm>
#include <cmath>

namespace {

using namespace clustersim;

/// Gives jobs their highest caps in the order in which they started, until the budget is spent.
class OldestFirst : public PowerPolicy {
  void control(PowerView& view) override
  {
    Watts left = view.budget() - view.lowest_total();
    for (const JobIndex job : view.running()) {
      const JobDevices& devices = view.devices(job);
      const Watts range = devices.total(devices.highest) - devices.total(devices.lowest);
      const double part = range > 0 ? std::clamp(left / range, 0.0, 1.0) : 0;
      view.set_caps(job, {std::lerp(devices.lowest.cpu, devices.highest.cpu, part),
                          std::lerp(devices.lowest.gpu, devices.highest.gpu, part)});
      left -= part * range;
    }
  }
};

/// Slows the whole machine while many jobs run. `set_pstate` stands for Batsim's SET_RESOURCE_STATE.
class Dvfs : public PowerPolicy {
public:
  explicit Dvfs(const Arguments& arguments)
      : slow_state_(static_cast<int>(arguments.count("state"))), from_(arguments.count("from"))
  {
  }

  /// It sets no caps, so the engine need not hold jobs back for it.
  bool guarantees_cap() const override { return false; }

  void control(PowerView& view) override
  {
    const NodeSet all = NodeSet::range(0, view.platform().node_count() - 1);
    view.set_pstate(all, view.running().size() >= from_ ? slow_state_ : 0);
  }

private:
  int slow_state_;
  std::size_t from_;
};

} // namespace

CLUSTERSIM_PLUGIN(registry)
{
  registry.power_policies.add<OldestFirst>({"oldest-first", "Gives power to jobs in the order of their starts"});
  registry.power_policies.add<Dvfs>(
      {"dvfs",
       "Lowers the frequency while the machine is busy",
       {{"state", "1", "The slower pstate"}, {"from", "2", "The number of running jobs from which it is used"}}});
}
