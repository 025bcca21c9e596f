#pragma once

#include "network/flow/estimate.hpp"
#include "network/flow/exchanges.hpp"
#include "network/network_model.hpp"

namespace clustersim::network {

class LinkSharing;
struct NetworkSetup;

/// Maps the messages of a job's iteration to loads on the links of one kind of network.
class LinkLoadMapper {
public:
  virtual ~LinkLoadMapper() = default;

  virtual int link_count() const = 0;
  /// How long a link takes to send a full buffer, or 0 for a network without queues or back-pressure.
  virtual Seconds queue_time() const = 0;
  /// `nodes` are in the order of the ranks.
  virtual LinkLoadProfile map(const Exchanges& exchanges, std::span<const int> nodes) = 0;
  /// Adds to `bytes.between_groups`, if the network has groups. `evasion` is the mean over the iterations.
  virtual void count_between_groups(const LinkLoadProfile& /*loads*/, double /*iterations*/, double /*evasion*/,
                                    LinkBytes& /*bytes*/) const
  {
  }
};

/// Has the last word on the iteration times that the flow model finds.
class Corrector {
public:
  virtual ~Corrector() = default;

  /// `alone` is its estimate on an idle network.
  virtual void begin(const Communicating& /*phase*/, const FlowEstimate& /*alone*/) {}
  /// Holds until the next call for the job, or until `rest` or `end`.
  virtual Seconds correct(Seconds now, JobIndex job, const FlowEstimate& estimate) = 0;
  /// The job is suspended.
  virtual void rest(Seconds /*now*/, JobIndex /*job*/) {}
  /// Its phase has ended. Returns its time on an idle network.
  virtual Seconds end(Seconds /*now*/, JobIndex /*job*/, const FlowEstimate& alone) { return alone.iteration; }
  /// The jobs will stay as they are at least until `horizon`. Returns true to be asked for all corrections again.
  virtual bool look_ahead(Seconds /*now*/, Seconds /*horizon*/, const LinkSharing& /*sharing*/) { return false; }
  virtual void finish(Results& /*results*/) {}
};

/// For a Dragonfly or a Dragonfly+. The cluster and the router outlive the model. Throws InputError for a router that
/// it cannot follow.
std::unique_ptr<NetworkModel> make_flow_model(const Cluster& dragonfly, const Chosen<Router>& router,
                                              std::uint64_t seed, std::shared_ptr<Corrector> corrector = nullptr,
                                              std::span<const int> storage_targets = {}, bool shares_nodes = false);
/// For any platform. With `guesses_router`, a router that it cannot follow counts as an adaptive one.
std::unique_ptr<NetworkModel> make_flow_model(const NetworkSetup& setup, std::shared_ptr<Corrector> corrector,
                                              bool guesses_router);

} // namespace clustersim::network
