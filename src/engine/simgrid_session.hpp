#pragma once

#include <clustersim/units.hpp>

#include <memory>

namespace simgrid::s4u {
class Engine;
}

namespace clustersim {

class Fabric;
class SimGridFabric;
struct Platform;

/// SimGrid's engine for the length of one run. SimGrid is written for one run per process; all that it takes to give
/// each run a clean one, and to leave the process as it was, is confined to this class.
class SimGridSession {
public:
  /// Throws Error if another session is open.
  SimGridSession();
  ~SimGridSession();
  SimGridSession(const SimGridSession&) = delete;
  SimGridSession& operator=(const SimGridSession&) = delete;

  simgrid::s4u::Engine& engine() { return *engine_; }
  /// One round of SimGrid's main loop: its clock moves to `date`, or to an earlier event of any model, and then the
  /// result is false.
  bool step_towards(Seconds date);

  /// For a model that runs the main loop itself, on a time scale of its own. `Clock` then only follows.
  void take_clock() { clock_is_taken_ = true; }
  bool clock_is_taken() const { return clock_is_taken_; }
  /// Sets SimGrid's clock to zero, where a double is finest. No activity may be under way.
  static void rewind_clock();

  /// SimGrid's hosts, links and routes for a platform that is not one Dragonfly. They are made at the first call, and
  /// later calls must give the same platform. Throws InputError.
  Fabric& fabric(const Platform& platform);
  SimGridFabric& simgrid_fabric(const Platform& platform);

private:
  class Alarm;

  std::unique_ptr<simgrid::s4u::Engine> engine_;
  std::shared_ptr<Alarm> alarm_;
  std::unique_ptr<SimGridFabric> fabric_;
  bool clock_is_taken_ = false;
};

} // namespace clustersim
