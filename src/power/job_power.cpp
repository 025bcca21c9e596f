#include "power/job_power.hpp"

#include "base/text.hpp"
#include "workload/inference.hpp"
#include "workload/whole_trace.hpp"

#include <algorithm>
#include <cmath>

namespace clustersim::power {
namespace {

constexpr DeviceWatts no_caps{never, never};

DeviceWatts least(DeviceWatts one, DeviceWatts other)
{
  return {std::min(one.cpu, other.cpu), std::min(one.gpu, other.gpu)};
}

Watts typical_draw(const DevicePower& device)
{
  return std::lerp(device.idle, device.max, device.typical_load);
}

/// Shares what a node draws above idle among the devices, in proportion to their ranges. A job on part of a node takes
/// its part of what a node full of such jobs would draw.
void apply_measurement(JobPower& power, Watts per_node, const Allocation& allocation, const NodeFigures& nodes)
{
  const double busy_gpus = allocation.is_shared() ? (power.devices.gpus > 0 ? nodes.gpus : 0) : power.devices.gpus;
  const DeviceWatts range{nodes.cpu.max - nodes.cpu.idle, nodes.gpu.max - nodes.gpu.idle};
  const Watts full_range = nodes.nodes * range.cpu + busy_gpus * range.gpu;
  const Watts above_idle = per_node * nodes.nodes - nodes.idle - nodes.busy_step;
  const double load = full_range > 0 ? above_idle / full_range : 0;
  power.uncapped = {nodes.cpu.idle + (full_range > 0 ? load * range.cpu : above_idle / nodes.nodes),
                    nodes.gpu.idle + load * range.gpu};
  power.is_measured = true;
  power.is_assumed = false;
  power.is_cut_to_maximum = false;
  power.is_beyond_figures = above_idle < 0 || above_idle > full_range;
}

/// Returns the draws that the application gives for computing, outside a cap table.
AppModel::Draw apply_app(JobPower& power, const AppModel& app, const JobRequest& job, const NodeFigures& nodes)
{
  const AppModel::Draw& given = app.power.computing;
  std::optional<Watts> gpu = given.gpu;
  if (const auto row = std::ranges::find(app.scaling, job.gpus, &ScalingMeasurement::gpus);
      row != app.scaling.end() && row->gpu_energy && row->runtime > 0)
    gpu = *row->gpu_energy / row->runtime / row->gpus;
  if (app.inference.energy)
    gpu = workload::serving_of(app.inference, job).gpu_power;
  if (given.cpu && !gpu && job.gpus == 0 && !power.surface)
    power.devices.gpus = 0; // A code for CPUs, on nodes that have GPUs.
  // The application may have been measured on larger devices than these.
  const auto passes = [](std::optional<Watts> draw, Watts maximum) { return maximum > 0 && draw > maximum; };
  power.is_cut_to_maximum = power.surface == nullptr && (passes(given.cpu, nodes.cpu.max) ||
                                                         (power.devices.gpus > 0 && passes(gpu, nodes.gpu.max)));
  power.uncapped =
      least({nodes.cpu.max, nodes.gpu.max}, {given.cpu.value_or(power.uncapped.cpu), gpu.value_or(power.uncapped.gpu)});
  power.app = &app.power;
  power.is_assumed =
      !given.cpu && !(gpu && power.devices.gpus > 0) &&
      std::ranges::none_of(app.caps, [](const CapMeasurement& row) { return row.cpu_power || row.gpu_power; });
  return {given.cpu, gpu};
}

/// The lowest and the highest cap of a device that the job makes draw up to `most`. A cap above the maximum, or
/// above an assumed draw, would only hold back watts that another job could use.
std::pair<Watts, Watts> cap_range(const DevicePower& device, bool is_capped, bool is_assumed, Watts most)
{
  if (!is_capped)
    return {most, most};
  if (const Watts highest = std::max(device.max, most); !is_assumed)
    return {std::min(device.lowest_cap, highest), highest};
  // A typical draw is a mean over busy and idle moments, and a cap lowers that of the busy ones.
  return {std::min(std::lerp(device.idle, device.lowest_cap, device.typical_load), most), most};
}

} // namespace

CapEffect JobPower::effect(DeviceWatts caps) const
{
  caps = {caps_cpu ? caps.cpu : never, caps_gpu ? caps.gpu : never};
  if (caps.cpu >= devices.highest.cpu && caps.gpu >= devices.highest.gpu)
    return {1, computing};
  if (surface == nullptr)
    return {std::min(default_speed(caps.cpu, idle.cpu, uncapped.cpu), default_speed(caps.gpu, idle.gpu, uncapped.gpu)),
            least(caps, uncapped)};
  const CapEffect measured = surface->at(caps, idle, uncapped);
  // The table may reach higher than this machine's devices do.
  const DeviceWatts highest{caps_cpu ? devices.highest.cpu : never, caps_gpu ? devices.highest.gpu : never};
  return {std::min(measured.speed / surface->at(highest, idle, uncapped).speed, 1.0),
          least(least(is_measured ? uncapped : measured.draw, caps), most)};
}

Watts JobPower::lowest_draw() const
{
  return devices.total(least(devices.lowest, most));
}

Watts JobPower::uncapped_draw(Activity activity) const
{
  if (activity.io == 1)
    return devices.total(draw(no_caps, computing, activity));
  // A table's draws are means. Its runtimes show that caps well above them still cut off peaks.
  return devices.total(surface != nullptr ? devices.highest : most);
}

DeviceWatts JobPower::draw(DeviceWatts caps, DeviceWatts capped, Activity activity) const
{
  const double active = activity.computing + activity.communicating + activity.io;
  if (activity.computing == 1 || (is_measured && active > 0))
    return capped;
  const AppModel::Power given = app != nullptr ? *app : AppModel::Power();
  // While ranks wait for messages, MPI keeps polling on the CPU and the GPU has nothing to do.
  const DeviceWatts communicating =
      least(caps, {given.communicating.cpu.value_or(capped.cpu), given.communicating.gpu.value_or(idle.gpu)});
  const DeviceWatts io = least(caps, {given.io.cpu.value_or(idle.cpu), given.io.gpu.value_or(idle.gpu)});
  const auto mean = [&](Watts DeviceWatts::* device) {
    return activity.computing * capped.*device + activity.communicating * communicating.*device +
           activity.io * io.*device + (1 - active) * idle.*device;
  };
  return {mean(&DeviceWatts::cpu), mean(&DeviceWatts::gpu)};
}

JobPowers::JobPowers(std::vector<AppModel> apps, bool under_policy, bool counts_gpus, bool meters_nodes)
    : under_policy_(under_policy), counts_gpus_(counts_gpus), meters_nodes_(meters_nodes)
{
  for (AppModel& model : apps) {
    App& app = apps_[model.name];
    if (!model.caps.empty())
      app.surface.emplace(model.caps);
    app.model = std::move(model);
  }
}

JobPower JobPowers::of(const JobRequest& job, const Allocation& allocation, const NodeFigures& nodes,
                       Watts recorded) const
{
  JobPower power{.idle = {nodes.cpu.idle, nodes.gpu.idle},
                 .uncapped = {typical_draw(nodes.cpu), typical_draw(nodes.gpu)}};
  JobDevices& devices = power.devices;
  const NodePart held = allocation.total();
  devices.cpus = allocation.is_shared() ? nodes.nodes * held.cores / nodes.cores : nodes.nodes;
  devices.gpus = allocation.is_shared()           ? held.gpus
                 : job.gpus > 0 || job.gpus_known ? std::min<double>(job.gpus, nodes.gpus)
                                                  : nodes.gpus;

  AppModel::Draw given;
  if (const auto app = apps_.empty() ? apps_.end() : apps_.find(job.app); app != apps_.end()) {
    power.surface = app->second.surface ? &*app->second.surface : nullptr;
    given = apply_app(power, app->second.model, job, nodes);
  }
  if (counts_gpus_ && job.gpus == 0 && power.is_assumed && power.surface == nullptr)
    devices.gpus = 0;
  if (recorded > 0)
    apply_measurement(power, recorded, allocation, nodes);
  if (devices.gpus == 0)
    power.uncapped.gpu = power.idle.gpu;

  power.computing = power.surface && !power.is_measured ? power.surface->at(no_caps, power.idle, power.uncapped).draw
                                                        : power.uncapped;
  const AppModel::Power other = power.app != nullptr && !power.is_measured ? *power.app : AppModel::Power();
  power.most = {
      std::max({power.computing.cpu, power.idle.cpu, other.communicating.cpu.value_or(0), other.io.cpu.value_or(0)}),
      std::max({power.computing.gpu, power.idle.gpu, other.communicating.gpu.value_or(0), other.io.gpu.value_or(0)})};
  power.caps_cpu = under_policy_ && nodes.cpu.highest_cap > 0;
  power.caps_gpu = under_policy_ && nodes.gpu.highest_cap > 0 && devices.gpus > 0;
  const bool is_known = power.is_measured || power.surface != nullptr;
  std::tie(devices.lowest.cpu, devices.highest.cpu) =
      cap_range(nodes.cpu, power.caps_cpu, !is_known && !given.cpu, power.most.cpu);
  std::tie(devices.lowest.gpu, devices.highest.gpu) =
      cap_range(nodes.gpu, power.caps_gpu, !is_known && !given.gpu, power.most.gpu);
  return power;
}

JobPower JobPowers::of(const Job& job, const Allocation& allocation, const NodeFigures& nodes) const
{
  if (!allocation.is_shared() || job.recorded_power == 0 || job.field("energy_j").empty() ||
      to_number(job.field("power_w")) > 0)
    return of(job, allocation, nodes, job.recorded_power);
  // It adds to its node what it added on the real machine: its part of all that the node drew above idle.
  const double part = std::clamp(to_number(job.field(workload::node_part_field)).value_or(1),
                                 share_of_node(allocation.total(), nodes), 1.0);
  const bool is_of_node = meters_nodes_ && job.recorded_power >= nodes.idle / nodes.nodes;
  const Watts node_draw = is_of_node ? job.recorded_power : job.recorded_power / part;
  const Watts idle = (nodes.idle + nodes.busy_step) / nodes.nodes;
  JobPower power = of(job, allocation, nodes, std::max(node_draw, idle));
  if (node_draw < idle) { // Were each job to take the whole deficit off, a full node would draw less than nothing.
    power.idle_scale = node_draw / idle;
    power.is_beyond_figures = true;
    return power;
  }
  const Watts on_devices = power.devices.total(power.computing) - power.devices.total(power.idle);
  power.beside_devices = nodes.nodes * part * (node_draw - idle) - on_devices;
  return power;
}

} // namespace clustersim::power
