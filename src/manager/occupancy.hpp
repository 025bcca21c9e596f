#pragma once

#include "manager/node_kinds.hpp"
#include "power/power_gate.hpp"
#include "power/power_sum.hpp"
#include "site/usage.hpp"

#include <set>

namespace clustersim::manager {

/// All that a running job keeps from others.
struct Tenancy {
  Allocation allocation;
  power::PowerClaim power;
  site::QuotaUsage charge = {};
};

/// What some jobs leave of the machine. It can be copied, to ask what would be free if some had ended.
class Occupancy {
public:
  /// `kinds` must outlive this object.
  explicit Occupancy(const NodeKinds& kinds);

  const NodeSet& free() const { return free_; }
  Watts claimed() const { return claimed_.watts(); }
  void take(const Allocation& allocation, power::PowerClaim power = {});
  void release(const Allocation& allocation, power::PowerClaim power = {});
  /// Whole nodes, for which no power was claimed.
  void release(const NodeSet& nodes) { free_.add(nodes); }

  /// What is left of a node; nothing if a job has it whole.
  NodePart room_of(int node) const;
  bool has_room(const Allocation& allocation) const;
  /// No job of a larger size has room.
  double room() const { return free_.size() + static_cast<double>(shares_left_) / share_units; }
  /// On the shared nodes of that kind.
  std::int64_t spare_cores(const NodeKind& kind) const { return open_[kind.number].cores; }
  /// Fills `nodes` up to `count` with shared nodes of that kind that have room for `part` and are not among `avoided`,
  /// those with the least room first.
  void add_tightest(const NodeKind& kind, const NodePart& part, const NodeSet& avoided, std::size_t count,
                    std::vector<int>& nodes) const;

private:
  static constexpr double share_units = 1 << 20; ///< Whole numbers add up without drift.

  /// What is left of a shared node.
  struct Room {
    int gpus = 0;
    int cores = 0;
    int node = 0;
    int tenants = 0;
    Bytes memory = 0;
    Watts claim = 0; ///< For being busy at all, which its tenants take once between them.

    bool operator<(const Room& other) const
    {
      return std::tie(gpus, cores, node) < std::tie(other.gpus, other.cores, other.node);
    }
  };
  /// The shared nodes of one kind that have a core left.
  struct OpenNodes {
    std::set<Room> rooms;
    std::int64_t cores = 0;
  };

  /// `sign` is 1 for a job that comes, and -1 for one that goes.
  void change_room(int node, const NodePart& part, int sign, Watts claim);
  void count_open(const Room& room, const NodeKind& kind, int sign);

  const NodeKinds* kinds_;
  NodeSet free_;
  std::vector<Room> rooms_; ///< By node; empty until one is shared.
  std::vector<OpenNodes> open_;
  std::int64_t shares_left_ = 0; ///< Of all open nodes, rounded up.
  power::PowerSum claimed_;
};

} // namespace clustersim::manager
