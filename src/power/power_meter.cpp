#include "power/power_meter.hpp"

#include <algorithm>

namespace clustersim::power {

void PowerMeter::open(JobIndex job)
{
  const PoweredJob& entry = jobs_[job];
  const Allocation& allocation = entry.allocation;
  readings_.insert(job, {});
  ledger_.open(job, entry.nodes.nodes * (allocation.is_shared() ? share_of_node(allocation.total(), entry.nodes) : 1),
               entry.power.is_assumed);
  allocation.for_each_part([&](int node, const NodePart& part) {
    SharedNode& shared = shared_nodes_[node];
    shared.tenants.push_back({job, share_of_node(part, hardware_.cluster_of(node))});
    split(node, shared);
  });
}

void PowerMeter::close(JobIndex job)
{
  occupied_idle_.remove(readings_.erase(job).nodes.idle);
  ledger_.close(job);
  jobs_[job].allocation.for_each_part([&](int node, const NodePart& /*part*/) {
    const auto shared = shared_nodes_.find(node);
    std::erase_if(shared->second.tenants, [&](const Tenant& tenant) { return tenant.job == job; });
    split(node, shared->second);
    if (shared->second.tenants.empty())
      shared_nodes_.erase(shared);
  });
}

void PowerMeter::measure_nodes(JobIndex job)
{
  const PoweredJob& entry = jobs_[job];
  if (entry.allocation.is_shared())
    return;
  Reading& reading = readings_[job];
  reading.node_part = entry.nodes.idle;
  busy_step_.change(reading.nodes.busy_step, entry.runs() ? entry.nodes.busy_step : 0);
  occupied_idle_.change(reading.nodes.idle, entry.nodes.idle);
}

void PowerMeter::measure(JobIndex job)
{
  const PoweredJob& entry = jobs_[job];
  const JobPower& power = entry.power;
  Reading& reading = readings_[job];
  reading.draw = entry.runs() ? power.draw(entry.caps, entry.effect.draw, entry.activity) : power.idle;
  communicating_.change(reading.communicating, entry.runs() ? entry.activity.communicating * entry.nodes.nodes : 0);
  const Watts work = power.devices.total({reading.draw.cpu - power.idle.cpu, reading.draw.gpu - power.idle.gpu});
  ledger_.set_job(job, reading.node_part * power.idle_scale + reading.nodes.busy_step + work +
                           (entry.runs() ? power.beside_devices : 0));
}

void PowerMeter::measure_shared_nodes(const NodeSet& nodes)
{
  for (auto& [node, shared] : shared_nodes_)
    if (nodes.contains(node))
      split(node, shared);
}

/// Divides what the node itself draws among its jobs.
void PowerMeter::split(int node, SharedNode& shared)
{
  const NodeFigures figures = shared.tenants.empty() ? NodeFigures() : hardware_.figures(NodeSet::range(node, node));
  busy_step_.change(shared.parts.busy_step, figures.busy_step);
  occupied_idle_.change(shared.parts.idle, figures.idle);
  double all = 0;
  for (const Tenant& tenant : shared.tenants)
    all += tenant.share;
  // In whole nanowatts that add up, so that the machine's draw shows no rounding.
  PowerSum left;
  left.add(figures.idle + figures.busy_step);
  for (Tenant& tenant : shared.tenants) {
    const Watts exact = (figures.idle + figures.busy_step) * tenant.share / all;
    const Watts part = &tenant == &shared.tenants.back() ? left.watts() : std::round(exact * 1e9) / 1e9;
    left.remove(part);
    Reading& reading = readings_[tenant.job];
    reading.shared_parts.change(tenant.part, part);
    reading.node_part = reading.shared_parts.watts();
    measure(tenant.job);
  }
}

void PowerMeter::measure_the_rest()
{
  ledger_.set_idle_nodes(hardware_.idle() - occupied_idle_.watts() + sleep_.extra_draw());
  const DevicePower& switches = hardware_.switches();
  const double load = std::min(communicating_.watts() / hardware_.node_count(), 1.0);
  ledger_.set_switches(std::lerp(switches.idle, switches.max, load));
}

} // namespace clustersim::power
