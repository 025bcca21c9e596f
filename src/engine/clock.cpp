#include "engine/clock.hpp"

#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Engine.hpp>

#include <algorithm>

namespace clustersim {

class Clock::JobModel : public simgrid::kernel::resource::Model {
public:
  JobModel() : Model("jobs") {}

  void set_alarm(Seconds date) { date_ = date; }
  bool rang() const { return rang_; }

private:
  double next_occurring_event(double now) override { return delay_ = std::max(date_ - now, 0.0); }
  // SimGrid adds the delay to its clock, which rounds, so compare delays and not dates.
  void update_actions_state(double /*now*/, double delta) override { rang_ = delta >= delay_; }

  Seconds date_ = 0;
  Seconds delay_ = 0;
  bool rang_ = false;
};

Clock::Clock(SimGridSession& session, Seconds origin)
    : session_(session), model_(std::make_shared<JobModel>()), origin_(origin), now_(origin)
{
  session_.engine().add_model(model_);
}

void Clock::advance_towards(Seconds time)
{
  if (time <= now_)
    return;
  model_->set_alarm(time - origin_);
  session_.step();
  now_ = model_->rang() ? time : std::clamp(origin_ + simgrid::s4u::Engine::get_clock(), now_, time);
}

} // namespace clustersim
