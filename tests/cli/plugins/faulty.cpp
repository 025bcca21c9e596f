#include <clustersim/plugin.hpp>

#include <unistd.h>

#include <csignal>
#include <stdexcept>

namespace {

using namespace clustersim;

struct Throwing : Scheduler {
  void schedule(SchedulerView& /*view*/) override { throw std::runtime_error("out of ideas"); }
};

/// As under the kernel's out-of-memory killer.
struct Crashing : Scheduler {
  void schedule(SchedulerView& /*view*/) override { std::raise(SIGKILL); }
};

struct Hanging : Scheduler {
  void schedule(SchedulerView& /*view*/) override
  {
    if (write(STDOUT_FILENO, "hanging\n", 8) > 0)
      sleep(60);
  }
};

struct Idle : Scheduler {
  void schedule(SchedulerView& /*view*/) override {}
};

struct TakeAll : Placement {
  NodeSet place(const PlacementView& view) override { return view.free_nodes; }
};

/// Takes every packet round all routers in turn, on one virtual channel.
struct Ring : Router {
  Hop route(RouterView& view, const PacketHeader& packet, PacketNotes& /*notes*/) override
  {
    const int next = (view.router() + 1) % view.topology().router_count();
    return {view.topology().toward_router(view.router(), next, packet.dice), 0};
  }
};

} // namespace

CLUSTERSIM_PLUGIN(registry)
{
  registry.schedulers.add<Throwing>({"throwing", ""});
  registry.schedulers.add<Crashing>({"crashing", ""});
  registry.schedulers.add<Hanging>({"hanging", ""});
  registry.schedulers.add<Idle>({"idle", ""});
  registry.routers.add<Ring>({"ring", ""});
  registry.placements.add<TakeAll>({"take-all", ""});
}
