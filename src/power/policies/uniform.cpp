#include "power/policies/built_in.hpp"

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

/// Gives every busy device the same fraction of its cap range.
class Uniform : public PowerPolicy {
public:
  explicit Uniform(const Arguments& arguments) : exact_jobs_(arguments.count("exact_jobs")) {}

  void control(PowerView& view) override
  {
    const Watts range = view.highest_total() - view.lowest_total();
    double fraction = range > 0 ? std::clamp((view.budget() - view.lowest_total()) / range, 0.0, 1.0) : 1;
    // Each start and end moves the fraction a little, and every job would have to follow every time.
    if (view.running().size() > exact_jobs_ && fraction < 1)
      fraction =
          fraction_ <= fraction && fraction < fraction_ + slack ? fraction_ : std::max(fraction - slack / 2, 0.0);

    if (fraction == fraction_) {
      for (const JobIndex job : view.started())
        set(view, job);
      return;
    }
    fraction_ = fraction;
    for (const JobIndex job : view.running())
      set(view, job);
  }

private:
  static constexpr double slack = 0.01;

  void set(PowerView& view, JobIndex job) const
  {
    const JobDevices& devices = view.devices(job);
    view.set_caps(job, {std::lerp(devices.lowest.cpu, devices.highest.cpu, fraction_),
                        std::lerp(devices.lowest.gpu, devices.highest.gpu, fraction_)});
  }

  std::size_t exact_jobs_;
  double fraction_ = 0;
};

} // namespace

void add_power_policies(Catalog<PowerPolicy>& catalog)
{
  catalog.add<Uniform>({"uniform",
                        "Gives every busy device the same fraction of its cap range",
                        {{"exact_jobs", "100", "With more jobs running, up to 1% of the range may stay unused"}}});
}

} // namespace clustersim
