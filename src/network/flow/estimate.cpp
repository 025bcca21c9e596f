#include "network/flow/estimate.hpp"

#include <cmath>

namespace clustersim {
namespace {

using namespace feature;

/// At least a trace of the iteration, so that ratios are finite whatever the rounding.
Seconds communicating(const Sender& job, Seconds iteration)
{
  return std::max(iteration - job.footprint.compute / job.speed, 1e-9 * iteration);
}

void describe_steps(const Sender& job, const Crowding& crowding, Features& features)
{
  const Footprint& footprint = job.footprint;
  const Seconds busy_time = communicating(job, job.gait.iteration);
  Seconds stretched = 0;
  for (const Footprint::Step& step : footprint.steps) {
    const double weight = step.repeats * step.node_time * job.bursts.pressure_per_load;
    Seconds local = 0;
    Seconds global = 0;
    Seconds crowded = step.node_time;
    for (const auto [place, busy] : step.critical) {
      Seconds& busiest = footprint.watched[place].link >= footprint.first_global ? global : local;
      busiest = std::max<Seconds>(busiest, busy.alone);
      crowded = std::max(crowded, busy.at(job.gait.evasion) * crowding.links()[place].stretch);
    }
    stretched += step.repeats * crowded;
    features[steps] += step.repeats;
    features[step_length] += weight * step.node_time / footprint.packet_time;
    features[messages] += weight * step.messages;
    features[latency_share] += step.repeats * step.latency.at(job.gait.evasion) / busy_time;
    features[detours] += weight * step.scatter.alone / footprint.packet_time;
    features[most_detours] += weight * step.scatter.evading / footprint.packet_time;
    features[step_pressure] += weight * std::max({local, global, step.node_time}) / step.node_time;
    features[local_pressure] += weight * local / step.node_time;
    features[global_pressure] += weight * global / step.node_time;
    features[queue_share] += step.repeats * crowding.path_wait() / busy_time;
    features[jam_share] += step.repeats * (crowding.wait_in(step) - crowding.path_wait()) / busy_time;
  }
  features[stretch] = std::log(stretched * job.bursts.pressure_per_load / features[step_pressure]);
}

void describe_links(const Sender& job, const Crowding& crowding, Features& features)
{
  const Footprint& footprint = job.footprint;
  const Seconds busy_time = communicating(job, job.gait.iteration);
  for (std::size_t place = 0; place < footprint.watched.size(); ++place) {
    const Routed<float> busy = footprint.watched[place].busy;
    const Crowding::Link& link = crowding.links()[place];
    features[bottleneck] = std::max(features[bottleneck], busy.alone / communicating(job, job.alone));
    features[crowded_bottleneck] =
        std::max(features[crowded_bottleneck], busy.at(job.gait.evasion) * link.stretch / busy_time);
  }
  const double weight = 1 / static_cast<double>(std::max<std::size_t>(footprint.sampled.size(), 1));
  for (const int place : footprint.sampled) {
    const auto [number, busy] = footprint.watched[place];
    const Crowding::Link& link = crowding.links()[place];
    features[mean_pressure] += weight * busy.alone * job.bursts.pressure_per_load;
    features[link_use] += weight * (job.gait.use(busy) + link.use);
    features[number >= footprint.first_global ? rival_global_use : rival_local_use] += weight * link.use;
    features[rival_peak_use] = std::max(features[rival_peak_use], link.use);
    features[rival_pressure] += weight * link.pressure;
  }
}

/// Means over the rivals, by how much they use the job's links. They fade to 0 with that use.
void describe_rivals(const Sender& job, std::span<const Neighbour> neighbours, Features& features)
{
  double total = 1e-3 * static_cast<double>(job.footprint.watched.size() + 1);
  for (const auto& [rival, loads] : neighbours) {
    Seconds busy = 0;
    for (const LinkLoad& load : loads)
      busy += load.busy.at(rival.gait.evasion);
    const double use = busy / rival.gait.iteration;
    const Seconds busy_time = communicating(rival, rival.gait.iteration);
    total += use;
    features[rival_step_length] += use * std::log1p(rival.bursts.queue / job.footprint.packet_time);
    features[rival_period] += use * std::log(rival.gait.iteration / job.gait.iteration);
    features[rival_communication_share] += use * busy_time / rival.gait.iteration;
    features[rival_slowdown] += use * std::log(busy_time * rival.bursts.pressure_per_load);
  }
  for (const Index mean : {rival_step_length, rival_period, rival_communication_share, rival_slowdown})
    features[mean] /= total;
}

} // namespace

FlowEstimate explain(const Sender& job, Seconds ideal, const Crowding& crowding, std::span<const Neighbour> neighbours)
{
  const Footprint& footprint = job.footprint;
  const Seconds iteration = job.gait.iteration;
  const Seconds busy_time = communicating(job, iteration);
  const Seconds least = std::clamp(ideal - footprint.compute, 1e-9 * iteration, busy_time);
  FlowEstimate estimate{iteration, iteration - busy_time, std::max(iteration - busy_time + least, ideal)};

  Features& features = estimate.features;
  features[communication_share] = busy_time / iteration;
  features[self_slowdown] = std::log(communicating(job, job.alone) / least);
  features[crowd_slowdown] = std::log(busy_time / communicating(job, job.alone));
  features[evasion] = job.gait.evasion;
  if (footprint.steps.empty())
    return estimate;
  features[local_hops] = 2 * footprint.local_bytes.alone / footprint.node_bytes;
  features[global_hops] = 2 * footprint.global_bytes.alone / footprint.node_bytes;
  describe_steps(job, crowding, features);
  describe_links(job, crowding, features);
  describe_rivals(job, neighbours, features);
  for (const Index wide :
       {steps, step_length, messages, step_pressure, local_pressure, global_pressure, mean_pressure, rival_pressure})
    features[wide] = std::log1p(features[wide]);
  return estimate;
}

} // namespace clustersim
