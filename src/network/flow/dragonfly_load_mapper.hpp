#pragma once

#include "network/flow/flow_model.hpp"
#include "network/flow/link_spreader.hpp"
#include "network/rails.hpp"

namespace clustersim::network {

/// Spreads messages over the links of a Dragonfly or Dragonfly+, in the shares in which its router would send their
/// packets.
class DragonflyLoadMapper final : public LinkLoadMapper {
public:
  /// Throws InputError for a router that does not say how to follow it without packets.
  DragonflyLoadMapper(const Cluster& cluster, const Chosen<Router>& router, std::uint64_t seed,
                      std::span<const int> storage_targets = {}, bool shares_nodes = false);

  /// The links between routers, and then the way into and out of each storage target and each node that may be shared.
  int link_count() const override { return links_.count() + 2 * (static_cast<int>(targets_.size()) + shared_nodes_); }
  Seconds queue_time() const override { return figures_.vc_buffer / figures_.global.bandwidth; }
  LinkLoadProfile map(const Exchanges& exchanges, std::span<const int> nodes) override;
  void count_between_groups(const LinkLoadProfile& loads, double iterations, double evasion,
                            LinkBytes& bytes) const override;

private:
  struct NodeTraffic {
    Bytes bytes;
    Bytes largest; ///< Message.
    Seconds busiest;
    Seconds offering; ///< The same without what storage targets receive, which backs up into the network.
    Seconds overload; ///< By how much the busiest receiver's links take longer than the busiest sender's.
  };

  NodeTraffic gather_demands(const Exchange& exchange, std::span<const int> nodes);
  void load_ends(std::span<const int> nodes, std::span<const Bytes> sent, std::span<Bytes> received);
  void merge_stripes();
  void add_step(const Exchange& exchange, double repeats, std::span<const int> nodes, LinkLoadProfile& loads);
  double best_share(DetourShare range, Seconds node_time, Routed<Seconds> latency) const;
  std::vector<LinkLoad> critical_links(LinkLoadProfile& loads);
  void sample_links(LinkLoadProfile& loads);

  const Cluster& cluster_;
  std::unique_ptr<LinkSpreader> spreader_;
  const NetworkGraph& graph_;
  const NetworkFigures& figures_;
  const LinkTable& links_;
  Rails rails_;
  std::vector<int> targets_; ///< Rising.
  int shared_nodes_;

  // Of the step at hand.
  Tally<Bytes> to_router_;
  std::vector<RouterDemand> stripes_;
  std::vector<RouterDemand> demands_;
  Tally<Carried> carried_;
  std::vector<LinkLoad> candidates_;
  std::vector<LinkLoad> at_ends_;
  // Of the job at hand, by link.
  Tally<Routed<Seconds>> busy_;
  Tally<int> watched_; ///< For `LinkLoadProfile::watch`.
};

} // namespace clustersim::network
