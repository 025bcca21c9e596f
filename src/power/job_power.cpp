#include "power/job_power.hpp"

#include "base/text.hpp"
#include "workload/inference.hpp"

#include <clustersim/error.hpp>

#include <algorithm>

namespace clustersim {
namespace {

constexpr DeviceWatts no_caps{never, never};

DeviceWatts least(DeviceWatts one, DeviceWatts other)
{
  return {std::min(one.cpu, other.cpu), std::min(one.gpu, other.gpu)};
}

std::optional<Watts> measured_draw(const JobRequest& job)
{
  const std::string_view text = job.fields["power_w"];
  if (text.empty())
    return std::nullopt;
  const auto watts = to_number(text);
  if (!watts || *watts < 0)
    throw InputError("job " + quote(job.id) + ": power_w is " + quote(text) + ", which is not a number from 0");
  return *watts > 0 ? watts : std::nullopt; // Accounting writes 0 where it has no reading.
}

/// Shares what a node draws above idle among the devices, in proportion to their ranges. A job on part of a node takes
/// its part of what a node full of such jobs would draw.
void apply_measurement(JobPower& power, Watts per_node, const Holding& holding, const NodeFigures& nodes)
{
  const double busy_gpus = holding.is_shared() ? (holding.gpus > 0 ? nodes.gpus : 0) : power.devices.gpus;
  const DeviceWatts range{nodes.cpu.max - nodes.cpu.idle, nodes.gpu.max - nodes.gpu.idle};
  const Watts full_range = nodes.nodes * range.cpu + busy_gpus * range.gpu;
  const Watts above_idle = per_node * nodes.nodes - nodes.idle - nodes.busy_step;
  const double load = full_range > 0 ? above_idle / full_range : 0;
  power.uncapped = {nodes.cpu.idle + (full_range > 0 ? load * range.cpu : above_idle / nodes.nodes),
                    nodes.gpu.idle + load * range.gpu};
  power.is_measured = true;
  power.is_cut_to_maximum = false;
  power.is_beyond_figures = above_idle < 0 || above_idle > full_range;
}

/// Returns whether the application says anything of its draw.
bool apply_app(JobPower& power, const AppModel& app, const JobRequest& job)
{
  const AppModel::Draw& given = app.power.computing;
  std::optional<Watts> gpu = given.gpu;
  if (const auto row = std::ranges::find(app.scaling, job.gpus, &ScalingMeasurement::gpus);
      row != app.scaling.end() && row->gpu_energy && row->runtime > 0)
    gpu = *row->gpu_energy / row->runtime / row->gpus;
  if (app.inference.energy)
    gpu = serving_of(app.inference, job).gpu_power;
  if (given.cpu && !gpu && job.gpus == 0 && !power.surface)
    power.devices.gpus = 0; // A code for CPUs, on nodes that have GPUs.
  // The application may have been measured on larger devices than these.
  const auto passes = [](std::optional<Watts> draw, Watts maximum) { return maximum > 0 && draw > maximum; };
  power.is_cut_to_maximum = power.surface == nullptr && (passes(given.cpu, power.uncapped.cpu) ||
                                                         (power.devices.gpus > 0 && passes(gpu, power.uncapped.gpu)));
  power.uncapped = least(power.uncapped, {given.cpu.value_or(never), gpu.value_or(never)});
  power.app = &app.power;
  return given.cpu || (gpu && power.devices.gpus > 0) ||
         std::ranges::any_of(app.caps, [](const CapMeasurement& row) { return row.cpu_power || row.gpu_power; });
}

} // namespace

CapEffect JobPower::effect(DeviceWatts caps) const
{
  caps = {caps_cpu ? caps.cpu : never, caps_gpu ? caps.gpu : never};
  if (surface == nullptr)
    return {std::min(default_speed(caps.cpu, idle.cpu, uncapped.cpu), default_speed(caps.gpu, idle.gpu, uncapped.gpu)),
            least(caps, uncapped)};
  CapEffect effect = surface->at(caps, idle, uncapped);
  if (caps != no_caps) {
    // The table may reach higher than this machine's devices do.
    const DeviceWatts highest{caps_cpu ? devices.highest.cpu : never, caps_gpu ? devices.highest.gpu : never};
    effect.speed = std::min(effect.speed / surface->at(highest, idle, uncapped).speed, 1.0);
  }
  effect.draw = least(least(is_measured ? uncapped : effect.draw, caps),
                      {caps_cpu ? never : devices.highest.cpu, caps_gpu ? never : devices.highest.gpu});
  return effect;
}

DeviceWatts JobPower::draw(DeviceWatts caps, DeviceWatts computing, Activity activity) const
{
  const double active = activity.computing + activity.communicating + activity.io;
  if (activity.computing == 1 || (is_measured && active > 0))
    return computing;
  const AppModel::Power given = app != nullptr ? *app : AppModel::Power();
  // While ranks wait for messages, MPI keeps polling on the CPU and the GPU has nothing to do.
  const DeviceWatts communicating =
      least(caps, {given.communicating.cpu.value_or(computing.cpu), given.communicating.gpu.value_or(idle.gpu)});
  const DeviceWatts io = least(caps, {given.io.cpu.value_or(idle.cpu), given.io.gpu.value_or(idle.gpu)});
  const auto mean = [&](Watts DeviceWatts::* device) {
    return activity.computing * computing.*device + activity.communicating * communicating.*device +
           activity.io * io.*device + (1 - active) * idle.*device;
  };
  return {mean(&DeviceWatts::cpu), mean(&DeviceWatts::gpu)};
}

JobPowers::JobPowers(std::vector<AppModel> apps, bool under_policy, bool counts_gpus)
    : under_policy_(under_policy), counts_gpus_(counts_gpus)
{
  for (AppModel& model : apps) {
    App& app = apps_[model.name];
    if (!model.caps.empty())
      app.surface.emplace(model.caps);
    app.model = std::move(model);
  }
}

JobPower JobPowers::of(const JobRequest& job, const Holding& holding, const NodeFigures& nodes) const
{
  JobPower power{.idle = {nodes.cpu.idle, nodes.gpu.idle}, .uncapped = {nodes.cpu.max, nodes.gpu.max}};
  JobDevices& devices = power.devices;
  devices.cpus = holding.is_shared() ? holding.cores / nodes.cores : nodes.nodes;
  devices.gpus = holding.is_shared() ? holding.gpus
                 : job.gpus > 0      ? std::min<double>(job.gpus, nodes.gpus)
                                     : nodes.gpus;

  bool known = false;
  if (const auto app = apps_.empty() ? apps_.end() : apps_.find(job.app); app != apps_.end()) {
    power.surface = app->second.surface ? &*app->second.surface : nullptr;
    known = apply_app(power, app->second.model, job);
  }
  if (const std::optional<Watts> measured = measured_draw(job))
    apply_measurement(power, *measured, holding, nodes);
  power.is_assumed = !known && !power.is_measured;
  if (counts_gpus_ && job.gpus == 0 && power.is_assumed && power.surface == nullptr)
    devices.gpus = 0;

  const DeviceWatts computing = power.surface && !power.is_measured
                                    ? power.surface->at(no_caps, power.idle, power.uncapped).draw
                                    : power.uncapped;
  const AppModel::Power given = power.app != nullptr && !power.is_measured ? *power.app : AppModel::Power();
  const DeviceWatts most{
      std::max({computing.cpu, power.idle.cpu, given.communicating.cpu.value_or(0), given.io.cpu.value_or(0)}),
      std::max({computing.gpu, power.idle.gpu, given.communicating.gpu.value_or(0), given.io.gpu.value_or(0)})};
  power.caps_cpu = under_policy_ && nodes.cpu.highest_cap > 0;
  power.caps_gpu = under_policy_ && nodes.gpu.highest_cap > 0 && devices.gpus > 0;
  devices.lowest = {power.caps_cpu ? nodes.cpu.lowest_cap : most.cpu, power.caps_gpu ? nodes.gpu.lowest_cap : most.gpu};
  devices.highest = {power.caps_cpu ? nodes.cpu.highest_cap : most.cpu,
                     power.caps_gpu ? nodes.gpu.highest_cap : most.gpu};
  power.uncapped = least(power.uncapped, devices.highest);
  if (devices.gpus == 0)
    power.uncapped.gpu = power.idle.gpu;
  return power;
}

} // namespace clustersim
