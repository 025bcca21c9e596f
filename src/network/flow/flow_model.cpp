#include "network/flow/flow_model.hpp"

#include "base/node_sets.hpp"
#include "network/flow/dragonfly_load_mapper.hpp"
#include "network/flow/fabric_load_mapper.hpp"
#include "network/flow/link_sharing.hpp"
#include "network/network_builder.hpp"
#include "network/simgrid/fabric.hpp"
#include "platform/dragonfly.hpp"

#include <utility>

namespace clustersim::network {
namespace {

/// Bounds the memory for the loads of storage streams, whose jobs the model does not see end.
constexpr std::size_t most_kept_streams = 256;

class FlowModel final : public NetworkModel {
public:
  FlowModel(std::unique_ptr<LinkLoadMapper> mapper, const Cluster& cluster, int nodes,
            std::shared_ptr<Corrector> corrector)
      : cluster_(cluster),
        mapper_(std::move(mapper)),
        sharing_(mapper_->link_count(), mapper_->queue_time()),
        last_on_node_(nodes),
        corrector_(std::move(corrector))
  {
    bytes_.knows_routers = platform::nodes_per_group(cluster) > 0;
  }

  void begin(Seconds now, const Communicating& phase) override
  {
    const std::shared_ptr<const LinkLoadProfile> loads =
        is_storage_stream(phase.job) ? loads_of_stream(phase) : loads_of(phase);
    const Seconds alone = sharing_.add(phase.job, loads, phase.ideal.total);
    Phase& added = phases_[phase.job] = {loads, phase.ideal.total, {alone}, phase.iterations, now};
    if (corrector_) {
      added.alone = sharing_.estimate_alone(phase.job);
      corrector_->begin(phase, added.alone);
    }
  }

  NetworkReport end(Seconds now, JobIndex job) override
  {
    Phase& phase = phases_.at(job);
    count_bytes(now, phase);
    // Once a phase: its operating point changes far more often, and loads are linear in the evasion.
    if (phase.iterations_done > 0)
      mapper_->count_between_groups(*phase.loads, phase.iterations_done, phase.evaded / phase.iterations_done, bytes_);
    const NetworkReport report{corrector_ ? corrector_->end(now, job, phase.alone) : phase.alone.iteration};
    sharing_.remove(job);
    phases_.erase(job);
    return report;
  }

  void set_speed(Seconds /*now*/, JobIndex job, double speed) override { sharing_.set_speed(job, speed); }

  void update(Seconds now, ProgressListener& listener) override
  {
    const auto changed = sharing_.settle();
    for (const auto& [job, point] : corrector_ ? corrected(now) : changed) {
      Phase& phase = phases_.at(job);
      count_bytes(now, phase);
      phase.point = point;
      listener.set_rate(job, phase.ideal / point.iteration);
    }
  }

  Seconds advance(Seconds now, Seconds horizon) override
  {
    if (!corrector_ || horizon <= now || phases_.empty() || !corrector_->look_ahead(now, horizon, sharing_))
      return horizon;
    sharing_.touch_all();
    return now;
  }

  LinkBytes link_bytes() const override { return bytes_; }

  void finish(Results& results) override
  {
    if (corrector_)
      corrector_->finish(results);
  }

private:
  struct Phase {
    std::shared_ptr<const LinkLoadProfile> loads;
    Seconds ideal;
    FlowEstimate alone; ///< Only its iteration, unless there is a corrector.
    double iterations_left;
    Seconds counted_until;
    OperatingPoint point = {};
    double iterations_done = 0;
    double evaded = 0; ///< The sum of their evasions.
  };
  /// Kept between a job's phases, until another job communicates from one of its nodes.
  struct Placed {
    JobIndex job;
    const AppModel* app;
    NodeSet nodes;
    std::shared_ptr<const LinkLoadProfile> loads;
  };

  std::shared_ptr<const LinkLoadProfile> loads_of(const Communicating& phase)
  {
    const std::shared_ptr<Placed>& last = last_on_node_[first_of(phase.nodes)];
    if (last && last->loads && last->job == phase.job && last->app == &phase.app && last->nodes == phase.nodes)
      return last->loads;
    const std::vector<int> nodes = phase.ranked_nodes();
    const auto placed = std::make_shared<Placed>(
        Placed{phase.job, &phase.app, phase.nodes, std::make_shared<LinkLoadProfile>(map_to(nodes, phase))});
    for (const int node : nodes)
      if (const std::shared_ptr<Placed> displaced = std::exchange(last_on_node_[node], placed))
        displaced->loads.reset();
    return placed->loads;
  }

  std::shared_ptr<const LinkLoadProfile> loads_of_stream(const Communicating& phase)
  {
    if (last_streams_.size() > most_kept_streams)
      last_streams_.clear();
    Placed& last = last_streams_[phase.job];
    if (last.app != &phase.app || last.nodes != phase.nodes) {
      const auto loads = std::make_shared<LinkLoadProfile>(
          mapper_->map(stream_exchanges(phase.app, phase.nodes.size(), phase.ideal.total), phase.ranked_nodes()));
      loads->drift = 0; // Its ranks begin each iteration together.
      last = {phase.job, &phase.app, phase.nodes, loads};
    }
    return last.loads;
  }

  LinkLoadProfile map_to(std::span<const int> nodes, const Communicating& phase)
  {
    const auto list = [&] { return list_exchanges(phase.app, phase.nodes.size(), cluster_, phase.seed, phase.ideal); };
    if (phase.ideal.in_lockstep) {
      const Exchanges exchanges = list();
      LinkLoadProfile loads = mapper_->map(exchanges, nodes);
      loads.has_free_senders = exchanges.has_free_senders(nodes.size());
      return loads;
    }
    const auto [known, is_new] = replayed_.try_emplace({phase.app.iteration, phase.app.name, phase.nodes.size()});
    if (is_new)
      known->second = list();
    LinkLoadProfile loads = mapper_->map(known->second, nodes);
    loads.longest_compute = phase.ideal.longest_compute;
    loads.drift = 0; // The steps are those of its critical path, so each holds the next up.
    return loads;
  }

  std::vector<std::pair<JobIndex, OperatingPoint>> corrected(Seconds now)
  {
    auto points = sharing_.take_touched();
    for (auto& [job, point] : points) {
      if (point.iteration == never)
        corrector_->rest(now, job);
      else
        point.iteration = corrector_->correct(now, job, sharing_.estimate(job));
    }
    return points;
  }

  void count_bytes(Seconds now, Phase& phase)
  {
    const Seconds elapsed = now - std::exchange(phase.counted_until, now);
    const double iterations = std::min(elapsed / phase.point.iteration, phase.iterations_left);
    phase.iterations_left -= iterations;
    phase.iterations_done += iterations;
    phase.evaded += iterations * phase.point.evasion;
    bytes_.node += iterations * phase.loads->node_bytes;
    bytes_.local += iterations * phase.loads->local_bytes.at(phase.point.evasion);
    bytes_.global += iterations * phase.loads->global_bytes.at(phase.point.evasion);
  }

  const Cluster& cluster_; ///< For its host model.
  std::unique_ptr<LinkLoadMapper> mapper_;
  LinkSharing sharing_;
  std::map<JobIndex, Phase> phases_;
  std::vector<std::shared_ptr<Placed>> last_on_node_;
  std::map<JobIndex, Placed> last_streams_; ///< For a job's next checkpoint.
  /// By operations, application and number of nodes, since a replay is slow.
  std::map<std::tuple<std::vector<std::shared_ptr<const Application>>, Label, int>, Exchanges> replayed_;
  std::shared_ptr<Corrector> corrector_;
  LinkBytes bytes_;
};

} // namespace

std::unique_ptr<NetworkModel> make_flow_model(const Cluster& dragonfly, const Chosen<Router>& router,
                                              std::uint64_t seed, std::shared_ptr<Corrector> corrector,
                                              std::span<const int> storage_targets, bool shares_nodes)
{
  return std::make_unique<FlowModel>(
      std::make_unique<DragonflyLoadMapper>(dragonfly, router, seed, storage_targets, shares_nodes), dragonfly,
      dragonfly.nodes, std::move(corrector));
}

std::unique_ptr<NetworkModel> make_flow_model(const NetworkSetup& setup, std::shared_ptr<Corrector> corrector,
                                              bool guesses_router)
{
  const Cluster& cluster = setup.cluster();
  if (!platform::is_one_grouped_cluster(setup.platform))
    return std::make_unique<FlowModel>(make_fabric_load_mapper(setup.fabric.of(setup.platform)), cluster,
                                       setup.platform.node_count(), std::move(corrector));
  const Router& own = *setup.router.policy;
  const bool is_declared =
      call_policy(setup.router.title, [&] { return own.detour_share() || (cluster.dragonfly && own.ignores_load()); });
  // Only a router that ignores load is asked anything later, so the stand-in need not outlive the model.
  const Chosen<Router> adaptive("adaptive", setup.options.registry.routers, setup.options.seed);
  return make_flow_model(cluster, is_declared || !guesses_router ? setup.router : adaptive, setup.options.seed,
                         std::move(corrector), setup.platform.storage.targets, setup.options.shares_nodes);
}

} // namespace clustersim::network
