#include "results/summary.hpp"
#include "results/tables.hpp"

#include <algorithm>

namespace clustersim::results {
namespace {

/// Batsim's names.
std::string_view final_state(const JobResult& job)
{
  return job.state == JobState::completed          ? "COMPLETED_SUCCESSFULLY"
         : job.state == JobState::walltime_reached ? "COMPLETED_WALLTIME_REACHED"
         : job.state == JobState::killed           ? "COMPLETED_KILLED"
                                                   : "REJECTED";
}

void write_times(Rows& csv, const JobResult& job, const JobTimes& times)
{
  const auto packets = static_cast<double>(times.packets);
  for (const double value :
       {times.undisturbed, runtime_slowdown(job, times), times.compute, times.communication, times.io,
        times.self_contention.value_or(never), packets > 0 ? times.total_packet_latency / packets : never,
        packets > 0 ? static_cast<double>(times.total_hops) / packets : never, times.suspended})
    csv.number(job.ran() ? value : never);
}

void write_interval(Rows& csv, const JobInterval& interval, bool ran, bool has_energy)
{
  csv.number(ran ? interval.execution_low : never).number(ran ? interval.execution_high : never);
  csv.number(has_energy ? interval.energy_low : never).number(has_energy ? interval.energy_high : never);
}

void write_history(Rows& csv, const JobHistory& history, bool has_energy)
{
  csv.number(history.attempts).number(history.queued).number(history.lost_node_seconds / 3600);
  csv.number(has_energy ? history.lost_energy : never).number(has_energy ? history.earlier_energy : never);
}

} // namespace

void write_jobs(const Results& results, Rows& csv)
{
  for (const char* name : {"job_id",
                           "workload_name",
                           "user",
                           "submission_time",
                           "requested_number_of_resources",
                           "requested_time",
                           "success",
                           "final_state",
                           "starting_time",
                           "execution_time",
                           "finish_time",
                           "waiting_time",
                           "turnaround_time",
                           "stretch",
                           "bounded_slowdown",
                           "allocated_resources",
                           "consumed_energy",
                           "measured",
                           "reason",
                           "groups"})
    csv.plain(name);
  if (!results.times.empty())
    for (const char* name : {"undisturbed_time", "runtime_slowdown", "compute_time", "communication_time", "io_time",
                             "self_contention_time", "mean_packet_latency", "mean_hops", "suspended_time"})
      csv.plain(name);
  const bool has_carbon = results.summary.carbon_kg.has_value();
  if (has_carbon)
    csv.plain("carbon_g");
  if (results.lists_devices)
    csv.plain("cores").plain("gpus");
  if (!results.intervals.empty())
    for (const char* name :
         {"execution_time_low", "execution_time_high", "consumed_energy_low", "consumed_energy_high"})
      csv.plain(name);
  if (!results.wait_forecasts.empty())
    csv.plain("walltime_waiting_time").plain("predicted_waiting_time");
  if (!results.histories.empty())
    for (const char* name : {"attempts", "queued_time", "lost_node_hours", "lost_energy", "earlier_energy"})
      csv.plain(name);
  const bool has_partitions =
      std::ranges::any_of(results.jobs, [](const JobResult& job) { return !job.partition.empty(); });
  if (has_partitions)
    csv.plain("partition");
  if (!results.recorded_waits.empty())
    csv.plain("recorded_waiting_time");
  if (!results.node_names.empty())
    csv.plain("node_names");
  csv.end_row();
  for (const JobResult& job : results.jobs) {
    csv.text(job.id).text(results.workload_name).text(job.user.text()).number(job.submit).number(job.nodes);
    csv.number(job.walltime != never ? job.walltime : -1); // As in Batsim.
    csv.flag(job.state == JobState::completed).plain(final_state(job));
    // The times of a job that never ran are infinite, which leaves their cells empty.
    const Seconds turnaround = job.wait() + job.total_execution();
    csv.number(job.start).number(job.ran() ? job.execution : never).number(job.finish).number(job.wait());
    csv.number(turnaround).number(job.total_execution() > 0 ? turnaround / job.total_execution() : never);
    csv.number(job.bounded_slowdown()).plain(job.allocation.to_string());
    const std::size_t index = &job - results.jobs.data();
    const bool has_energy = job.ran() && !results.energy.empty();
    csv.number(has_energy ? results.energy.at(index).energy : never);
    csv.flag(job.measured).text(job.reason.text()).number(job.groups > 0 ? job.groups : never);
    if (!results.times.empty())
      write_times(csv, job, results.times.at(index));
    if (has_carbon)
      csv.number(has_energy ? results.energy[index].carbon_g : never);
    if (results.lists_devices)
      csv.number(job.ran() ? job.cores : never).number(job.gpus);
    if (!results.intervals.empty())
      write_interval(csv, results.intervals.at(index), job.ran(), has_energy);
    if (!results.wait_forecasts.empty())
      csv.number(results.wait_forecasts.at(index).from_walltimes).number(results.wait_forecasts[index].learned);
    if (!results.histories.empty())
      write_history(csv, results.histories.at(index), !results.energy.empty());
    if (has_partitions)
      csv.text(job.partition.text());
    if (!results.recorded_waits.empty())
      csv.number(results.recorded_waits.at(index));
    if (!results.node_names.empty())
      csv.text(names_of(results, job.allocation));
    csv.end_row();
  }
}

} // namespace clustersim::results
