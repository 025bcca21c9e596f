#pragma once

#include "network/packet/event_wheel.hpp"
#include "network/packet/pool.hpp"

#include <clustersim/traffic.hpp>

namespace clustersim {

/// One cache line.
struct alignas(64) Packet {
  PacketHeader header;
  PacketNotes notes;
  Ticks created;
  Ticks tail;           ///< When its last byte can leave the router that it is in, or on its way to.
  std::uint32_t port;   ///< The one that it last left through,
  std::uint32_t credit; ///< and what that is owed: the virtual channel in the top byte, the size below.
  int node;             ///< Its destination.
  std::uint32_t tag;    ///< The sender's.

  std::uint32_t bytes() const { return credit & 0xffffffU; }
};

/// Whatever is attached to the nodes' links. The links are numbered node by node, and each is called a NIC.
class Endpoints {
public:
  /// The answer to `PacketNetwork::call_when_ready`: the NIC can send one packet now.
  virtual void ready(int nic) = 0;
  /// Called as soon as `time`, which is that of the packet's last byte, is certain. Must not send.
  virtual void deliver(const Packet& packet, Ticks time) = 0;
  /// The answer to `PacketNetwork::set_alarm`.
  virtual void alarm(std::uint32_t /*tag*/) {}

protected:
  ~Endpoints() = default;
};

/// A Dragonfly, packet by packet; docs/packet-network.md gives the model.
///
/// A packet is routed when its head is through a router. If the next router has room for it, it is booked on the link
/// at once, behind those booked before, so its departure and its credit are known and a link needs no event of its
/// own. Otherwise it waits in line for that virtual channel. Either way it holds its place in the input buffer until
/// its tail has left.
class PacketNetwork final : private RouterView {
public:
  /// `title` names the router in messages. Throws InputError for figures that packet time cannot hold.
  PacketNetwork(const Cluster& cluster, Router& router, std::string title, std::uint64_t seed, Endpoints& endpoints);

  const Topology& topology() const override { return topology_; }
  const std::string& title() const { return title_; }
  Ticks time() const { return now_; }
  /// Of a whole packet on a node's link.
  Ticks packet_time() const { return links_[node_link].packet_time; }
  /// The same on the slowest kind of link that the network has.
  Ticks slowest_packet_time() const;
  /// Of a whole packet alone on the longest minimal route.
  Ticks longest_idle_latency() const;
  /// Whether the router has sent anything back, which only one that learns has a use for.
  bool has_feedback() const { return has_feedback_; }
  std::size_t packets_under_way() const { return packets_.size(); }

  /// Only in answer to `Endpoints::ready`, and once.
  void send(int nic, int node, std::uint32_t bytes, Ticks created, std::uint32_t tag);
  /// At most one such request per NIC may be open.
  void call_when_ready(int nic, Ticks not_before);
  void set_alarm(Ticks time, std::uint32_t tag);

  /// Handles everything before `end`.
  void run_until(Ticks end);
  /// The same, but the clock stays at the last event.
  void handle_events_until(Ticks end);
  /// Makes the current `run_until` return once this instant is done.
  void pause() { end_ = now_ + 1; }
  bool has_events() const { return !events_.empty(); }
  /// Until nothing is left to happen, which is never while endpoints keep sending. Throws PolicyError on deadlock.
  void run_out();
  /// Throws PolicyError if some packets can never move again, even while others still do.
  void check_for_deadlock() const;
  std::vector<PortCounters> counters() const;

  /// For following packets: is told each time that one is booked on a link, and when it will start on it.
  std::function<void(const PortCounters& link, int virtual_channel, Ticks start)> tracer;

private:
  using Event = EventWheel::Event;
  enum EventKind : std::uint32_t { arrival, credit, nic_ready, feedback, endpoint_alarm };
  enum LinkKind : std::uint8_t { node_link, local_link, global_link };
  static constexpr std::uint32_t no_packet = ~std::uint32_t{0};
  static constexpr int kind_shift = 29;
  static constexpr int channel_shift = 24;

  struct LinkTiming {
    Ticks latency;
    Ticks packet_time;
    double ticks_per_byte;
    Bytes round_trip_bytes; ///< What a busy link has sent and not had credited, when nothing is held up.
  };
  struct alignas(32) Port {
    Ticks booked_until = 0;
    std::uint64_t booked_bytes = 0; ///< Ever.
    std::uint32_t uncredited = 0;   ///< Bytes, over all virtual channels.
    std::uint32_t blocked = 0;      ///< Packets that wait for credits.
    int peer = -1;                  ///< A router.
    LinkKind link = node_link;
  };
  /// What only matters while packets wait for credits.
  struct Blockage {
    Ticks since = 0;
    Ticks stalled = 0;
    std::uint64_t bytes = 0;
  };
  struct Channel {
    std::uint32_t credits;
    std::uint32_t last_blocked = no_packet; ///< A ring through `next_blocked_`, so its successor is the first.
  };
  struct Feedback {
    std::uint32_t port;
    int subject;
    double value;
  };

  int router() const override { return router_here_; }
  Seconds now() const override { return to_seconds(now_); }
  Random& random() override { return random_; }
  Bytes queue_at(int router, int port) const override;
  void send_back(int subject, double value) override;

  LinkTiming timing_of(const Link& link, const char* name) const;
  Ticks serialisation(const LinkTiming& link, std::uint32_t bytes) const;
  Bytes unsent(const Port& port) const;
  Channel& channel(std::uint32_t port, std::uint32_t number)
  {
    return channels_[std::size_t{port} * channel_count_ + number];
  }
  bool is_nic(std::uint32_t port) const { return port >= first_nic_port_; }
  PortCounters identify(std::uint32_t port) const;

  void handle(const Event& event);
  void arrive(std::uint32_t number, int router);
  [[noreturn]] void refuse(const Packet& packet, Hop hop) const;
  void eject(std::uint32_t number);
  void forward(std::uint32_t number, std::uint32_t port, std::uint32_t channel);
  void transmit(std::uint32_t number, std::uint32_t port, std::uint32_t channel);
  Ticks book(Packet& packet, std::uint32_t port, std::uint32_t channel);
  void take_credit(std::uint32_t port, std::uint32_t credit);

  Topology topology_;
  Router& router_;
  std::string title_;
  Endpoints& endpoints_;
  Random random_;
  Random dice_;
  int nics_;
  std::uint32_t packet_bytes_;
  std::uint32_t channel_count_;
  Ticks router_latency_;
  std::array<LinkTiming, 3> links_; ///< By LinkKind.

  /// Each router's ports to other routers, then each NIC's port from its router, then each NIC's own.
  std::vector<Port> ports_;
  std::uint32_t first_ejection_port_;
  std::uint32_t first_nic_port_;
  std::vector<Blockage> blockages_;
  std::vector<Channel> channels_;
  std::vector<Ticks> deferred_calls_; ///< By NIC: asked for while its last packet still waited for credits, or -1.

  Pool<Packet> packets_;
  std::vector<std::uint32_t> next_blocked_;
  Pool<Feedback> feedbacks_;
  EventWheel events_;
  Ticks now_ = 0;
  Ticks end_ = 0;
  bool has_feedback_ = false;
  int router_here_ = 0;
  std::uint32_t port_behind_ = 0;
};

} // namespace clustersim
