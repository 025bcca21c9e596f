#include "manager/occupancy.hpp"

#include <cmath>

namespace clustersim::manager {

Occupancy::Occupancy(const NodeKinds& kinds)
    : kinds_(&kinds), free_(NodeSet::range(0, kinds.node_count() - 1)), open_(kinds.all().size())
{
}

void Occupancy::take(const Allocation& allocation, power::PowerClaim power)
{
  claimed_.add(power.devices);
  if (allocation.is_shared())
    return allocation.for_each_part(
        [&](int node, const NodePart& part) { change_room(node, part, 1, power.nodes / allocation.nodes.size()); });
  free_.remove(allocation.nodes);
  claimed_.add(power.nodes);
}

void Occupancy::release(const Allocation& allocation, power::PowerClaim power)
{
  claimed_.remove(power.devices);
  if (allocation.is_shared())
    return allocation.for_each_part([&](int node, const NodePart& part) { change_room(node, part, -1, 0); });
  free_.add(allocation.nodes);
  claimed_.remove(power.nodes);
}

void Occupancy::change_room(int node, const NodePart& part, int sign, Watts claim)
{
  const NodeKind& kind = kinds_->of(node);
  rooms_.resize(kinds_->node_count());
  Room& room = rooms_[node];
  if (room.tenants == 0) {
    room = {kind.gpus, kind.cores, node, 0, kind.memory, claim};
    free_.remove(NodeSet::range(node, node));
    claimed_.add(claim);
  } else {
    count_open(room, kind, -1);
  }
  room.tenants += sign;
  room.cores -= sign * part.cores;
  room.gpus -= sign * part.gpus;
  room.memory -= sign * part.memory;
  if (room.tenants > 0)
    return count_open(room, kind, 1);
  free_.add(NodeSet::range(node, node));
  claimed_.remove(room.claim);
}

void Occupancy::count_open(const Room& room, const NodeKind& kind, int sign)
{
  if (room.cores == 0)
    return;
  OpenNodes& open = open_[kind.number];
  if (sign > 0)
    open.rooms.insert(room);
  else
    open.rooms.erase(room);
  open.cores += std::int64_t{sign} * room.cores;
  shares_left_ += sign * (static_cast<std::int64_t>(share_of_node(room, kind) * share_units) + 1);
}

NodePart Occupancy::room_of(int node) const
{
  if (!rooms_.empty() && rooms_[node].tenants > 0)
    return {rooms_[node].cores, rooms_[node].gpus, rooms_[node].memory};
  return free_.contains(node) ? kinds_->of(node).capacity() : NodePart();
}

bool Occupancy::has_room(const Allocation& allocation) const
{
  if (!allocation.is_shared())
    return free_.contains(allocation.nodes);
  bool fits = true;
  allocation.for_each_part([&](int node, const NodePart& part) {
    const NodePart room = room_of(node);
    fits &= room.cores >= part.cores && room.gpus >= part.gpus && room.memory >= part.memory;
  });
  return fits;
}

void Occupancy::add_tightest(const NodeKind& kind, const NodePart& part, const NodeSet& avoided, std::size_t count,
                             std::vector<int>& nodes) const
{
  const std::set<Room>& open = open_[kind.number].rooms;
  for (auto room = open.lower_bound({part.gpus, part.cores}); room != open.end() && nodes.size() < count;) {
    if (room->cores < part.cores) {
      room = open.lower_bound({room->gpus, part.cores});
      continue;
    }
    if (room->memory >= part.memory && !avoided.contains(room->node))
      nodes.push_back(room->node);
    ++room;
  }
}

} // namespace clustersim::manager
