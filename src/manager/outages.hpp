#pragma once

#include "base/maintenance_windows.hpp"

#include <clustersim/options.hpp>

#include <map>

namespace clustersim::manager {

/// The outages of one run, from every source: which nodes are out of service now, and which will be.
class Outages {
public:
  /// Nodes on which no job can go on.
  struct Losses {
    NodeSet failed;
    NodeSet in_maintenance;
  };

  /// `start` is the first submission. Throws InputError.
  Outages(const Platform& platform, const Options& options, Seconds unix_origin, Seconds start);
  /// Moves the start of the run, at which random failures begin, and forgets all that has happened.
  void begin_at(Seconds start);

  /// Whether `Options::align` has moved times that count from 0 to the start.
  bool are_shifted() const { return events_are_shifted_ || profiles_are_shifted_; }
  bool are_possible() const { return are_possible_; }
  /// Storage targets count as nodes that are down for good, so that every scheduler plans around them.
  const NodeSet& storage_targets() const { return storage_targets_; }
  bool can_close_nodes() const { return are_possible_ || !storage_targets_.empty(); }
  bool are_random() const { return mtbf_ < never; }
  /// When one next begins, ends or is announced.
  Seconds next_time() const { return next_time_; }
  /// Whether all that is to come are failures that recur without end, and their repairs.
  bool only_recur() const { return listed_ahead_ == 0; }
  Losses advance(Seconds now);

  /// All that take no job now; those of them that have failed or are drained; and those that never come back.
  const NodeSet& closed() const { return closed_; }
  const NodeSet& down() const { return down_; }
  const NodeSet& gone() const { return gone_; }
  /// Announced maintenance that is not over, by its beginning.
  std::span<const Outage> windows() const { return std::span(windows_).subspan(first_window_); }
  /// Those in maintenance that will end.
  const NodeSet& serviced() const { return serviced_; }
  /// Those that are down now and will still be at `time`. One whose failures recur is not counted on to come back.
  NodeSet down_at(Seconds time) const;
  /// The first time after `time` at which that changes, or `never`.
  Seconds next_repair(Seconds time) const;
  /// How often random failures leave at least `wanted` of `nodes` nodes up: once in so many repairs.
  double repairs_until_up(int wanted, int nodes) const;

  void finish(Results& results);

private:
  struct Pending {
    Outage outage;
    Seconds period = never;
    bool is_listed = true; ///< It does not recur.
    bool is_announcement = false;
  };

  void add(const Outage& outage, Seconds period);
  void begin(const Pending& pending, Losses& losses);
  void fail_at_random(Losses& losses);
  void drop_past_windows(Seconds now);
  void refresh();

  int node_count_;
  NodeSet storage_targets_;
  std::vector<Outage> events_; ///< On the trace's clock, unless they are shifted.
  std::vector<Downtime> profiles_;
  bool events_are_shifted_ = false;
  bool profiles_are_shifted_ = false;
  std::uint64_t seed_;
  Seconds start_ = never;
  Seconds mtbf_;
  Seconds repair_time_;
  Random random_;
  Seconds next_random_ = never;
  bool are_possible_ = false;
  bool are_unused_ = false; ///< There are events or profiles, and none has begun.

  std::multimap<Seconds, Pending> pending_;
  std::multimap<Seconds, Pending> under_way_; ///< By their end.
  std::size_t listed_ahead_ = 0;              ///< Of those two.
  std::vector<Outage> windows_;
  std::size_t first_window_ = 0; ///< Those before it are over.
  std::vector<Outage> begun_;
  Seconds next_time_ = never;
  NodeSet failed_;
  NodeSet closed_;
  NodeSet down_;
  NodeSet gone_;
  NodeSet serviced_;
};

} // namespace clustersim::manager
