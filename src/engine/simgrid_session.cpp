#include "engine/simgrid_session.hpp"

#include "engine/simgrid/fabric.hpp"

#include <clustersim/error.hpp>

#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <xbt/config.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <set>

/// `simgrid::kernel::EngineImpl::now_`, which SimGrid 3.32 exports without a header and never resets.
extern double simgrid_clock asm("_ZN7simgrid6kernel10EngineImpl4now_E");

namespace clustersim {
namespace {

namespace s4u = simgrid::s4u;

std::atomic<bool> session_open = false;

/// Puts back the signal handlers and the signal stack, which SimGrid replaces when an engine is made or destroyed.
class SignalKeeper {
public:
  SignalKeeper()
  {
    for (auto& [signal, action] : actions_)
      sigaction(signal, nullptr, &action);
    sigaltstack(nullptr, &stack_);
  }
  ~SignalKeeper()
  {
    for (const auto& [signal, action] : actions_)
      sigaction(signal, &action, nullptr);
    sigaltstack(&stack_, nullptr);
  }
  SignalKeeper(const SignalKeeper&) = delete;
  SignalKeeper& operator=(const SignalKeeper&) = delete;

private:
  std::array<std::pair<int, struct sigaction>, 3> actions_{{{SIGINT, {}}, {SIGSEGV, {}}, {SIGBUS, {}}}};
  stack_t stack_{};
};

std::unique_ptr<s4u::Engine> new_engine()
{
  simgrid_clock = 0;
  return std::make_unique<s4u::Engine>("clustersim");
}

void destroy(std::unique_ptr<s4u::Engine>& engine)
{
  engine.reset();
  // Holds a callback into the engine that has just been destroyed.
  s4u::Engine::on_platform_created.disconnect_slots();
}

/// Plain sharing of links, where the default imitates TCP. These are locked once the process has made a zone.
void configure()
{
  simgrid::config::set_as_string("network/model", "CM02");
  simgrid::config::set_as_string("network/crosstraffic", "no");
  simgrid::config::set_as_string("network/TCP-gamma", "0");
}

} // namespace

/// One more resource model, whose only event is at a given date.
class SimGridSession::Alarm : public simgrid::kernel::resource::Model {
public:
  Alarm() : Model("alarm") {}

  void set(Seconds date) { date_ = date; }
  bool rang() const { return rang_; }

private:
  double next_occurring_event(double now) override { return delay_ = std::max(date_ - now, 0.0); }
  // SimGrid adds the delay to its clock, which rounds, so compare delays and not dates.
  void update_actions_state(double /*now*/, double delta) override { rang_ = delta >= delay_; }

  Seconds date_ = 0;
  Seconds delay_ = 0;
  bool rang_ = false;
};

SimGridSession::SimGridSession()
{
  if (session_open.exchange(true))
    throw Error("a process can run one simulation at a time: finish or destroy the other one first, or use processes");
  if (s4u::Engine::has_instance()) {
    session_open = false;
    throw Error("this process already has a SimGrid engine, and SimGrid allows only one");
  }
  const SignalKeeper keeper;
  // The first run of a process needs a root zone, and a zone brings models of CPUs, links and disks, which every round
  // would ask in vain. So that is done with on a spare engine, and a model that needs a zone makes its own.
  [[maybe_unused]] static const bool sealed = [] {
    auto spare = new_engine();
    configure();
    s4u::create_full_zone("spare");
    spare->seal_platform();
    destroy(spare);
    return true;
  }();
  engine_ = new_engine();
  alarm_ = std::make_shared<Alarm>();
  engine_->add_model(alarm_);

  // `run` returns after each round while this set is not empty; its content is never read. `run_until` would not do
  // for stepping: it returns up to 10 us before the date.
  static std::set<s4u::Activity*> stop_after_each_round{nullptr};
  engine_->track_vetoed_activities(&stop_after_each_round);
}

SimGridSession::~SimGridSession()
{
  const SignalKeeper keeper;
  engine_->track_vetoed_activities(nullptr);
  destroy(engine_);
  session_open = false;
}

bool SimGridSession::step_towards(Seconds date)
{
  alarm_->set(date);
  engine_->run();
  return alarm_->rang();
}

void SimGridSession::rewind_clock()
{
  simgrid_clock = 0;
}

Fabric& SimGridSession::fabric(const Platform& platform)
{
  return simgrid_fabric(platform);
}

SimGridFabric& SimGridSession::simgrid_fabric(const Platform& platform)
{
  if (!fabric_)
    fabric_ = std::make_unique<SimGridFabric>(platform);
  return *fabric_;
}

} // namespace clustersim
