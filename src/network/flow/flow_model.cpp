#include "network/flow/flow_model.hpp"

#include "base/node_sets.hpp"
#include "network/flow/reducer.hpp"
#include "network/flow/sharing.hpp"

#include <utility>

namespace clustersim {
namespace {

class FlowModel final : public NetworkModel {
public:
  FlowModel(std::unique_ptr<Reducing> reducer, int nodes, std::shared_ptr<Corrector> corrector)
      : reducer_(std::move(reducer)),
        sharing_(reducer_->link_count(), reducer_->queue_time()),
        last_on_node_(nodes),
        corrector_(std::move(corrector))
  {
  }

  void begin(Seconds now, const Communicating& phase) override
  {
    const std::shared_ptr<const Footprint> footprint = footprint_of(phase);
    Seconds alone = sharing_.add(phase.job, footprint, phase.ideal.total);
    if (corrector_)
      alone = corrector_->alone(phase, sharing_.estimate_alone(phase.job));
    phases_[phase.job] = {footprint, phase.ideal.total, alone, phase.iterations, now};
  }

  NetworkReport end(Seconds now, JobIndex job) override
  {
    Phase& phase = phases_.at(job);
    count_bytes(now, phase);
    // Once a phase: its gait changes far more often, and loads are linear in the evasion.
    if (phase.iterations_done > 0)
      reducer_->count_between_groups(*phase.footprint, phase.iterations_done, phase.evaded / phase.iterations_done,
                                     bytes_);
    const NetworkReport report{phase.alone};
    if (corrector_)
      corrector_->rest(now, job);
    sharing_.remove(job);
    phases_.erase(job);
    return report;
  }

  void set_speed(Seconds /*now*/, JobIndex job, double speed) override { sharing_.set_speed(job, speed); }

  void update(Seconds now, Pace& pace) override
  {
    const auto changed = sharing_.settle();
    for (const auto& [job, gait] : corrector_ ? corrected(now) : changed) {
      Phase& phase = phases_.at(job);
      count_bytes(now, phase);
      phase.gait = gait;
      pace.set_rate(job, phase.ideal / gait.iteration);
    }
  }

  LinkBytes link_bytes() const override { return bytes_; }

  void finish(Results& results) override
  {
    if (corrector_)
      corrector_->finish(results);
  }

private:
  struct Phase {
    std::shared_ptr<const Footprint> footprint;
    Seconds ideal;
    Seconds alone;
    double iterations_left;
    Seconds counted_until;
    Gait gait = {};
    double iterations_done = 0;
    double evaded = 0; ///< The sum of their evasions.
  };
  /// Kept between a job's phases, until another job communicates from one of its nodes.
  struct Placed {
    JobIndex job;
    const AppModel* app;
    NodeSet nodes;
    std::shared_ptr<const Footprint> footprint;
  };

  std::shared_ptr<const Footprint> footprint_of(const Communicating& phase)
  {
    const std::shared_ptr<Placed>& last = last_on_node_[first_of(phase.nodes)];
    if (last && last->footprint && last->job == phase.job && last->app == &phase.app && last->nodes == phase.nodes)
      return last->footprint;
    const std::vector<int> nodes = phase.nodes.nodes();
    const auto placed =
        std::make_shared<Placed>(Placed{phase.job, &phase.app, phase.nodes,
                                        std::make_shared<Footprint>(reducer_->reduce(
                                            list_exchanges(phase.app, phase.nodes.size(), phase.seed), nodes))});
    for (const int node : nodes)
      if (const std::shared_ptr<Placed> displaced = std::exchange(last_on_node_[node], placed))
        displaced->footprint.reset();
    return placed->footprint;
  }

  std::vector<std::pair<JobIndex, Gait>> corrected(Seconds now)
  {
    auto gaits = sharing_.take_touched();
    for (auto& [job, gait] : gaits) {
      if (gait.iteration == never)
        corrector_->rest(now, job);
      else
        gait.iteration = corrector_->correct(now, job, sharing_.estimate(job));
    }
    return gaits;
  }

  void count_bytes(Seconds now, Phase& phase)
  {
    const Seconds elapsed = now - std::exchange(phase.counted_until, now);
    const double iterations = std::min(elapsed / phase.gait.iteration, phase.iterations_left);
    phase.iterations_left -= iterations;
    phase.iterations_done += iterations;
    phase.evaded += iterations * phase.gait.evasion;
    bytes_.node += iterations * phase.footprint->node_bytes;
    bytes_.local += iterations * phase.footprint->local_bytes.at(phase.gait.evasion);
    bytes_.global += iterations * phase.footprint->global_bytes.at(phase.gait.evasion);
  }

  std::unique_ptr<Reducing> reducer_;
  Sharing sharing_;
  std::map<JobIndex, Phase> phases_;
  std::vector<std::shared_ptr<Placed>> last_on_node_;
  std::shared_ptr<Corrector> corrector_;
  LinkBytes bytes_;
};

} // namespace

std::unique_ptr<NetworkModel> make_flow_model(const Cluster& dragonfly, const Chosen<Router>& router,
                                              std::uint64_t seed)
{
  return make_corrected_flow_model(dragonfly, router, seed, nullptr);
}

std::unique_ptr<NetworkModel> make_flow_model(std::unique_ptr<Reducing> reducer, int nodes,
                                              std::shared_ptr<Corrector> corrector)
{
  return std::make_unique<FlowModel>(std::move(reducer), nodes, std::move(corrector));
}

std::unique_ptr<NetworkModel> make_corrected_flow_model(const Cluster& dragonfly, const Chosen<Router>& router,
                                                        std::uint64_t seed, std::shared_ptr<Corrector> corrector)
{
  return make_flow_model(std::make_unique<Reducer>(dragonfly, router, seed), dragonfly.nodes, std::move(corrector));
}

} // namespace clustersim
