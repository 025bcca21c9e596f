#pragma once

#include <clustersim/site.hpp>

#include <set>

namespace clustersim::site {

/// Says which jobs give way to which, by their partitions' tiers or by their QOS.
class PreemptionRules {
public:
  /// All of a job that matters here.
  struct Standing {
    Label partition;
    Label qos;

    bool operator<(const Standing& other) const
    {
      return std::tie(partition, qos) < std::tie(other.partition, other.qos);
    }
  };

  /// `site` must outlive this object. Throws InputError if jobs could pre-empt each other in a circle.
  explicit PreemptionRules(const Site& site);

  bool any() const { return lowest_tier_.has_value() || !heights_.empty(); }
  bool any_requeues() const;
  bool may_preempt(Standing job) const;
  /// What becomes of `victim` if `job` needs its nodes. The mode is `off` if it stays.
  Preemptible terms(Standing job, Standing victim) const;
  /// The length of the longest chain of QOS that pre-empt one another, from this one down.
  int height(Label qos) const { return heights_.contains(qos) ? heights_.at(qos) : 0; }
  bool is_victim(Label qos) const { return victims_.contains(qos); }
  /// Victims are taken from the lowest up.
  std::pair<int, double> importance(Standing victim) const;

private:
  int measure(Label qos, int depth);
  int tier(Label partition) const { return partitions_.contains(partition) ? partitions_.at(partition)->tier : 1; }

  const Site& site_;
  std::map<Label, const Partition*> partitions_;
  std::optional<int> lowest_tier_; ///< Of the partitions whose jobs can be pre-empted.
  std::map<Label, int> heights_;   ///< Of the QOS that pre-empt any.
  std::set<Label> victims_;        ///< The QOS that any pre-empts.
};

} // namespace clustersim::site
