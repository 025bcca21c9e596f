#include "engine/simgrid/routes.hpp"
#include "network/flow/links.hpp"
#include "network/routers/detours.hpp"
#include "network/routers/idle_walk.hpp"
#include "platform/dragonfly.hpp"

#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u/Host.hpp>

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

/// Answers every question for a route with the one that it was last given, so two hosts stand for all nodes. It is
/// never sealed, and so can make each link at its first use.
class DictatedZone final : public routing::NetZoneImpl {
public:
  DictatedZone() : NetZoneImpl("dragonfly") {}

  std::vector<simgrid::kernel::resource::StandardLinkImpl*> links;
  Seconds latency = 0;

private:
  void get_local_route(const routing::NetPoint* /*from*/, const routing::NetPoint* /*to*/, routing::Route* route,
                       double* total_latency) override
  {
    route->link_list_ = links;
    if (total_latency != nullptr)
      *total_latency += latency;
  }
};

/// Wires are the links between routers, and then the way up and the way down of each node.
class DragonflyRoutes final : public Routes {
public:
  DragonflyRoutes(const Cluster& cluster, const Chosen<Router>& router, std::uint64_t seed)
      : cluster_(cluster),
        links_(*cluster.dragonfly),
        random_(seed, "paths of messages"),
        idle_(links_.topology(), router, random_),
        share_(blaming(router.title, [&] { return router.policy->detour_share(); })),
        wires_(links_.count() + 2 * static_cast<std::size_t>(cluster.nodes))
  {
    if (share_ && !(share_->least >= 0 && share_->most >= share_->least && share_->most <= 1))
      throw PolicyError(router.title + " gives a share of detours that is no range within 0 to 1");
    if (!share_) {
      if (!blaming(router.title, [&] { return router.policy->ignores_load(); }))
        throw InputError("--network simgrid has no queues, and so cannot follow " + router.title +
                         ", which declares neither `ignores_load` nor a `detour_share`; use --network packet");
      blaming_unless_input(router.title, [&] { router.policy->begin(links_.topology()); });
    }
    zone_ = new DictatedZone();
    ends_.first = zone_->create_host("source", {1})->seal();
    ends_.second = zone_->create_host("destination", {1})->seal();
  }

  /// Packets would spread over many paths. A few, drawn one by one, get most of that at a cost that SimGrid can bear.
  std::vector<Piece> split(int source, int destination, Bytes bytes) override
  {
    constexpr double most_draws = 4;
    const int draws = static_cast<int>(std::min(std::ceil(bytes / topology().shape().packet_size), most_draws));
    std::vector<Piece> pieces;
    Bytes left = bytes;
    for (int draw = draws; draw > 0; --draw) {
      Piece piece = draw_path(source, destination, std::floor(left / draw));
      left -= piece.bytes;
      for (const int wire : piece.wires)
        wires_[wire].under_way += piece.bytes;
      if (const auto same = std::ranges::find(pieces, piece.wires, &Piece::wires); same != pieces.end())
        same->bytes += piece.bytes;
      else
        pieces.push_back(std::move(piece));
    }
    return pieces;
  }

  Ends prepare(int /*source*/, int /*destination*/, const Piece& piece) override
  {
    zone_->links.clear();
    for (const int wire : piece.wires) {
      s4u::Link*& link = wires_[wire].link;
      if (link == nullptr)
        link = zone_->create_link(std::to_string(wire), {bandwidth_of(wire)})->seal();
      zone_->links.push_back(link->get_impl());
    }
    zone_->latency = piece.latency;
    return ends_;
  }

  void release(const Piece& piece) override
  {
    for (const int wire : piece.wires)
      wires_[wire].under_way -= piece.bytes;
  }

  void count_between_groups(const Piece& piece, Bytes sent, LinkBytes& bytes) const override
  {
    for (const int wire : piece.wires)
      if (wire < links_.count() && links_.is_global(wire))
        bytes.between(links_.pair_of(wire)) += sent;
  }

private:
  struct Wire {
    s4u::Link* link = nullptr;
    Bytes under_way = 0; ///< The whole size of the pieces that have not yet arrived.
  };

  BytesPerSecond bandwidth_of(int wire) const
  {
    return wire < links_.count() ? 1 / links_.seconds_per_byte(wire) : node_bandwidth(cluster_);
  }

  Piece draw_path(int source, int destination, Bytes bytes)
  {
    const Piece start{bytes,
                      {links_.count() + 2 * source, links_.count() + 2 * destination + 1},
                      2 * cluster_.link.latency + topology().shape().router_latency,
                      {.node = 2}};
    const PacketHeader packet{topology().router_of(source), topology().router_of(destination),
                              static_cast<std::uint32_t>(random_.bits())};
    if (!share_) {
      Piece piece = start;
      idle_.follow(packet, [&](int router, int port) { add_hop(piece, router, port); });
      return piece;
    }
    const auto through = [&](int via) {
      Piece piece = start;
      walk(topology(), packet.source, packet, via, [&](int router, int port) { add_hop(piece, router, port); });
      return piece;
    };
    const double lot = random_.uniform();
    const int via = lot < share_->most ? random_third_group(idle_.at(packet.source), packet) : no_detour;
    Piece drawn = through(via);
    if (via == no_detour || lot < share_->least)
      return drawn;
    Piece minimal = through(no_detour);
    return cost_of(drawn) < cost_of(minimal) ? drawn : minimal;
  }

  /// As in UGAL, the wait on the busiest link counts once per hop. Only what passes the wait on the nodes' own links
  /// counts, since no path avoids that.
  Seconds cost_of(const Piece& piece) const
  {
    const auto wait = [&](int wire) { return (wires_[wire].under_way + piece.bytes) / bandwidth_of(wire); };
    const Seconds unavoidable = std::max(wait(piece.wires[0]), wait(piece.wires[1]));
    const Seconds longest = wait(std::ranges::max(piece.wires, {}, wait));
    return piece.latency + (longest - unavoidable) * (piece.per_byte.local + piece.per_byte.global);
  }

  void add_hop(Piece& piece, int router, int port) const
  {
    piece.wires.push_back(links_.at_port(router, port));
    piece.latency += topology().link(port).latency + topology().shape().router_latency;
    ++(topology().is_global(port) ? piece.per_byte.global : piece.per_byte.local);
  }

  const Topology& topology() const { return links_.topology(); }

  const Cluster& cluster_;
  Links links_;
  Random random_;
  IdleWalk idle_;
  std::optional<DetourShare> share_;
  std::vector<Wire> wires_;
  DictatedZone* zone_ = nullptr; ///< SimGrid's engine owns it.
  Ends ends_;
};

} // namespace

std::unique_ptr<Routes> make_dragonfly_routes(const Cluster& dragonfly, const Chosen<Router>& router,
                                              std::uint64_t seed)
{
  return std::make_unique<DragonflyRoutes>(dragonfly, router, seed);
}

} // namespace clustersim
