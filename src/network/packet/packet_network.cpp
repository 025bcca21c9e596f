// Moves the packets of a PacketNetwork.
#include "network/packet/packet_network.hpp"

#include "base/blame.hpp"
#include "base/interruption.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clustersim {
namespace {

/// A packet that has crossed this many links is going round in circles.
constexpr int most_hops = 255;

/// GCC drops calls to a function that does nothing but prefetch; the empty statement is an effect that it must keep.
void prefetch(const void* address)
{
  __builtin_prefetch(address);
  asm volatile("");
}

} // namespace

void PacketNetwork::send(int nic, int node, std::uint32_t bytes, Ticks created, std::uint32_t tag)
{
  const std::uint32_t port = first_nic_port_ + nic;
  const PacketHeader header{ports_[port].peer, topology_.router_of(node), static_cast<std::uint32_t>(dice_.bits())};
  forward(packets_.add({header, {}, created, 0, port, bytes, node, tag}), port, 0);
}

void PacketNetwork::call_when_ready(int nic, Ticks not_before)
{
  const Port& port = ports_[first_nic_port_ + nic];
  if (port.blocked > 0)
    deferred_calls_[nic] = not_before;
  else
    events_.push(
        {std::max({now_, not_before, port.booked_until}), static_cast<std::uint32_t>(nic), nic_ready << kind_shift});
}

void PacketNetwork::set_alarm(Ticks time, std::uint32_t tag)
{
  events_.push({std::max(now_, time), tag, endpoint_alarm << kind_shift});
}

void PacketNetwork::handle_events_until(Ticks end)
{
  const auto foresee = [this](const Event& event) {
    const std::uint32_t kind = event.detail >> kind_shift;
    if (kind == arrival) {
      prefetch(&packets_[event.subject]);
    } else if (kind == credit) {
      prefetch(&ports_[event.subject]);
      prefetch(&channel(event.subject, 0));
    } else if (kind == nic_ready) {
      prefetch(&ports_[first_nic_port_ + event.subject]);
      prefetch(&channel(first_nic_port_ + event.subject, 0));
    }
  };
  end_ = end;
  constexpr std::uint32_t events_per_poll = 4096;
  std::uint32_t handled = 0;
  events_.run_until(end_, foresee, [&](const Event& event) {
    if (handled++ % events_per_poll == 0)
      poll_interrupter();
    handle(event);
  });
}

void PacketNetwork::run_until(Ticks end)
{
  handle_events_until(end);
  now_ = std::max(now_, end_);
}

void PacketNetwork::run_out()
{
  handle_events_until(to_ticks(longest_packet_time));
  if (!events_.empty())
    throw InputError(fmt::format("the packets are still under way after the limit of {} s", longest_packet_time));
  check_for_deadlock();
}

inline void PacketNetwork::handle(const Event& event)
{
  now_ = event.time;
  const std::uint32_t kind = event.detail >> kind_shift;
  const std::uint32_t detail = event.detail & ((1U << kind_shift) - 1);
  if (kind == credit) {
    take_credit(event.subject, detail);
  } else if (kind == arrival) {
    arrive(event.subject, static_cast<int>(detail));
  } else if (kind == nic_ready) {
    endpoints_.ready(static_cast<int>(event.subject));
  } else if (kind == feedback) {
    const Feedback told = feedbacks_[event.subject];
    feedbacks_.remove(event.subject);
    const int port = static_cast<int>(told.port);
    blaming(title_, [&] {
      router_.feedback({port / topology_.most_ports(), port % topology_.most_ports()}, told.subject, told.value);
    });
  } else {
    endpoints_.alarm(event.subject);
  }
}

inline void PacketNetwork::arrive(std::uint32_t number, int router)
{
  Packet& packet = packets_[number];
  router_here_ = router;
  port_behind_ = packet.port;
  if (router == packet.header.destination) {
    blaming(title_, [&] { router_.arrive(*this, packet.header, packet.notes); });
    eject(number);
    return;
  }
  const Hop hop = blaming(title_, [&] { return router_.route(*this, packet.header, packet.notes); });
  if (static_cast<unsigned>(hop.port) >= static_cast<unsigned>(topology_.port_count(router)) ||
      static_cast<unsigned>(hop.virtual_channel) >= channel_count_ || packet.header.hops == most_hops)
    refuse(packet, hop);
  ++packet.header.hops;
  packet.header.global_hops += topology_.is_global(hop.port) ? 1 : 0;
  forward(number, router * topology_.most_ports() + hop.port, hop.virtual_channel);
}

void PacketNetwork::refuse(const Packet& packet, Hop hop) const
{
  if (packet.header.hops == most_hops)
    throw PolicyError(fmt::format("{} has sent a packet over {} links without bringing it from router {} to router {}",
                                  title_, most_hops, packet.header.source, packet.header.destination));
  throw PolicyError(fmt::format(
      "{} chose port {} and virtual channel {} at router {}, which has ports 0 to {} and, as "
      "declared, virtual channels 0 to {}",
      title_, hop.port, hop.virtual_channel, router_here_, topology_.port_count(router_here_) - 1, channel_count_ - 1));
}

/// Nodes take what they are sent, so this needs no credits.
inline void PacketNetwork::eject(std::uint32_t number)
{
  Packet& packet = packets_[number];
  const auto links = std::span(ports_).subspan(first_ejection_port_ + packet.node * nics_, nics_);
  const Port& soonest = *std::ranges::min_element(links, {}, &Port::booked_until);
  book(packet, static_cast<std::uint32_t>(&soonest - ports_.data()), 0);
  endpoints_.deliver(packet, packet.tail + links_[node_link].latency);
  packets_.remove(number);
}

inline void PacketNetwork::forward(std::uint32_t number, std::uint32_t port, std::uint32_t channel_number)
{
  prefetch(&ports_[port]); // Overlaps its miss with the channel's.
  Channel& wanted = channel(port, channel_number);
  const std::uint32_t bytes = packets_[number].bytes();
  if (wanted.last_blocked == no_packet && wanted.credits >= bytes) {
    transmit(number, port, channel_number);
    return;
  }
  if (number >= next_blocked_.size())
    next_blocked_.resize(2 * std::size_t{number} + 1);
  next_blocked_[number] =
      wanted.last_blocked == no_packet ? number : std::exchange(next_blocked_[wanted.last_blocked], number);
  wanted.last_blocked = number;
  if (ports_[port].blocked++ == 0)
    blockages_[port].since = now_;
  blockages_[port].bytes += bytes;
}

inline void PacketNetwork::transmit(std::uint32_t number, std::uint32_t port_number, std::uint32_t channel_number)
{
  Packet& packet = packets_[number];
  Port& port = ports_[port_number];
  const std::uint32_t bytes = packet.bytes();
  channel(port_number, channel_number).credits -= bytes;
  port.uncredited += bytes;
  const Ticks start = book(packet, port_number, channel_number);
  const Ticks crossing = links_[port.link].latency + router_latency_;
  packet.tail += crossing;
  packet.port = port_number;
  packet.credit = channel_number << channel_shift | bytes;
  events_.push({start + crossing, number, arrival << kind_shift | static_cast<std::uint32_t>(port.peer)});
}

/// Gives the packet the link's next free time, which it returns, and plans the credit for the buffer that it leaves.
inline Ticks PacketNetwork::book(Packet& packet, std::uint32_t port_number, std::uint32_t channel_number)
{
  Port& port = ports_[port_number];
  if (port.blocked > 0) {
    Blockage& blockage = blockages_[port_number];
    blockage.stalled += std::max<Ticks>(now_ - std::max(port.booked_until, blockage.since), 0);
  }
  const Ticks start = std::max(now_, port.booked_until);
  port.booked_until = start + serialisation(links_[port.link], packet.bytes());
  port.booked_bytes += packet.bytes();
  // Cut-through: the head goes on at once, but the tail cannot leave before it has come.
  packet.tail = std::max(packet.tail, port.booked_until);
  if (!is_nic(port_number)) {
    // Worked out from the number, since that port's own record is far from the cache by now.
    LinkKind behind = node_link;
    if (!is_nic(packet.port))
      behind = topology_.is_global(static_cast<int>(packet.port) % topology_.most_ports()) ? global_link : local_link;
    events_.push({packet.tail + links_[behind].latency, packet.port, credit << kind_shift | packet.credit});
  }
  if (tracer) [[unlikely]]
    tracer(identify(port_number), static_cast<int>(channel_number), start);
  return start;
}

inline void PacketNetwork::take_credit(std::uint32_t port_number, std::uint32_t returned)
{
  const std::uint32_t channel_number = returned >> channel_shift;
  const std::uint32_t bytes = returned & ((1U << channel_shift) - 1);
  Channel& credited = channel(port_number, channel_number);
  Port& port = ports_[port_number];
  credited.credits += bytes;
  port.uncredited -= bytes;
  while (credited.last_blocked != no_packet) {
    const std::uint32_t first = next_blocked_[credited.last_blocked];
    if (packets_[first].bytes() > credited.credits)
      return;
    next_blocked_[credited.last_blocked] = next_blocked_[first];
    if (first == credited.last_blocked)
      credited.last_blocked = no_packet;
    transmit(first, port_number, channel_number);
    --port.blocked;
    blockages_[port_number].bytes -= packets_[first].bytes();
    if (const int nic = static_cast<int>(port_number - first_nic_port_);
        is_nic(port_number) && deferred_calls_[nic] >= 0)
      call_when_ready(nic, std::exchange(deferred_calls_[nic], -1));
  }
}

inline Ticks PacketNetwork::serialisation(const LinkTiming& link, std::uint32_t bytes) const
{
  return bytes == packet_bytes_ ? link.packet_time : std::max<Ticks>(std::llround(bytes * link.ticks_per_byte), 1);
}

/// Booked on the link, and not yet on it.
Bytes PacketNetwork::unsent(const Port& port) const
{
  return static_cast<double>(std::max<Ticks>(port.booked_until - now_, 0)) / links_[port.link].ticks_per_byte;
}

Bytes PacketNetwork::queue_at(int router, int port_number) const
{
  if (router < 0 || router >= topology_.router_count() || port_number < 0 ||
      port_number >= topology_.port_count(router))
    throw PolicyError(fmt::format("{} asked for the queue of port {} at router {}, which does not exist", title_,
                                  port_number, router));
  const std::size_t number = router * topology_.most_ports() + port_number;
  const Port& port = ports_[number];
  const Bytes booked = unsent(port);
  const Bytes held_up = std::max(port.uncredited - booked - links_[port.link].round_trip_bytes, 0.0);
  return booked + held_up + (port.blocked > 0 ? static_cast<Bytes>(blockages_[number].bytes) : 0);
}

void PacketNetwork::send_back(int subject, double value)
{
  has_feedback_ = true;
  if (!is_nic(port_behind_))
    events_.push({now_ + links_[ports_[port_behind_].link].latency, feedbacks_.add({port_behind_, subject, value}),
                  feedback << kind_shift});
}

} // namespace clustersim
