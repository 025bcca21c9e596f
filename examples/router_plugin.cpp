// A router in a shared library:
//   clustersim traffic dragonfly-72 --plugin librouter_plugin.so --router threshold,ugal --pattern adversarial
#include <clustersim/plugin.hpp>

namespace {

using namespace clustersim;

/// Goes minimally, unless more than `packets` are queued there: then through a random group.
class Threshold : public Router {
public:
  explicit Threshold(const Arguments& arguments) : packets_(arguments.number("packets")) {}

  // Each global hop moves a packet to the next channel, so no packet ever waits for one that it has been on.
  int virtual_channels(const Topology& /*topology*/) const override { return 3; }
  // For the models that move no packets: anything from none to all of the traffic may take a detour.
  std::optional<DetourShare> detour_share() const override { return DetourShare{0, 1}; }

  Hop route(RouterView& view, const PacketHeader& packet, PacketNotes& notes) override
  {
    const Topology& topology = view.topology();
    const int minimal = topology.toward_router(view.router(), packet.destination, packet.dice);
    if (packet.hops == 0 && view.queue(minimal) > packets_ * topology.shape().packet_size)
      notes.via = view.random().below(topology.shape().groups);
    if (notes.via == topology.group_of(view.router()))
      notes.via = -1;
    return {notes.via < 0 ? minimal : topology.toward_group(view.router(), notes.via, packet.dice), packet.global_hops};
  }

private:
  double packets_;
};

} // namespace

CLUSTERSIM_PLUGIN(registry)
{
  registry.routers.add<Threshold>({"threshold", "Detours past a queue length", {{"packets", "4", "That length"}}});
}
