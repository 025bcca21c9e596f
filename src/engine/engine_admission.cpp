// Lets jobs into the queue at a size at which they can start, or refuses them.
#include "base/text.hpp"
#include "engine/engine.hpp"
#include "workload/pins.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim {

void Engine::read_pin(JobIndex job)
{
  const Fields& fields = jobs_[job].fields;
  if (fields.names().data() == names_without_hosts_)
    return;
  if (std::ranges::count(fields.names(), "hosts", &Fields::Name::text) == 0)
    names_without_hosts_ = fields.names().data();
  else if (const auto pin = to_pin(fields["hosts"]))
    allocator_.pin(job, *pin);
  else if (!trim(fields["hosts"]).empty())
    warn("some jobs have hosts that are not node numbers such as '0-3 8', and are not pinned");
}

bool Engine::apply_submissions()
{
  bool any = false;
  while (const auto index = jobs_.pop_due(now())) {
    any = true;
    const Job& job = jobs_[*index];
    JobResult& status = result(*index);
    status.id = job.id;
    status.user = job.user;
    status.submit = job.submit;
    if (const char* reason = admit(*index)) {
      refuse(*index, reason);
    } else {
      queue_.push_back(*index);
      submitted_.push_back(*index);
      enter(*index, JobState::waiting);
    }
  }
  return any;
}

const char* Engine::admit(JobIndex job)
{
  const char* const reason = obstacle(job);
  note_size(job, reason == nullptr);
  if (reason == nullptr)
    return nullptr;
  std::multimap<Seconds, int> counts;
  for (const ScalingMeasurement& row : scaling_.choices(job))
    counts.emplace(row.runtime, row.gpus);
  for (const auto& [runtime, gpus] : counts)
    if (resize(job, gpus))
      return nullptr;
  return reason;
}

void Engine::note_size(JobIndex job, bool can_start)
{
  const Job& request = jobs_[job];
  JobResult& status = result(job);
  status.nodes = request.nodes;
  status.gpus = request.gpus;
  status.walltime = request.walltime;
  if (!can_start || allocator_.is_simple())
    return;
  status.share = allocator_.least_share(allocator_.demand(job, request));
  allocator_.note(request);
}

bool Engine::resize(JobIndex job, int gpus)
{
  const int before = jobs_[job].gpus;
  const Seconds runtime = jobs_[job].runtime;
  scaling_.resize(job, jobs_[job], gpus);
  if (obstacle(job) != nullptr) {
    scaling_.resize(job, jobs_[job], before);
    return false;
  }
  note_size(job, true);
  if (expected_.contains(job) && runtime > 0)
    expected_[job] *= jobs_[job].runtime / runtime;
  if (reservation_)
    reservation_->forget(job);
  return true;
}

bool Engine::set_gpus(JobIndex job, int gpus)
{
  check_waiting(job, "chose the GPUs of");
  if (std::ranges::count(scaling_.choices(job), gpus, &ScalingMeasurement::gpus) == 0)
    throw PolicyError(fmt::format("{} gave job {} {}, which is not among the counts of its scaling()", decider_,
                                  quote(jobs_[job].id), count_of(std::max(gpus, 0), "GPU")));
  if (gpus == jobs_[job].gpus)
    return true;
  if (!resize(job, gpus))
    return false;
  if (reservation_ && reservation_->job() == job)
    reserve(job);
  return true;
}

void Engine::refuse(JobIndex job, const char* reason)
{
  ++refusals_[reason];
  queue_.erase(job);
  result(job).reason = reason;
  enter(job, JobState::rejected);
}

void Engine::warn_of_refusals()
{
  if (const std::size_t count = refusals_[obstacles::kind]; count > 0)
    warn(count_of(count, "job") + " rejected for needing more cores or GPUs per node than enough of the nodes have");
  if (const std::size_t count = refusals_[obstacles::pin]; count > 0)
    warn(fmt::format("{} rejected for being pinned to too few nodes that suit them; hosts are numbered from 0 to {}",
                     count_of(count, "job"), node_count_ - 1));
  if (const std::size_t count = refusals_[obstacles::power]; count + killed_for_power_ > 0)
    warn(fmt::format(
        "the power cap is too low for some jobs to run at all, even at their lowest caps on an idle machine: {} "
        "rejected, {} killed while suspended",
        with_commas(count), with_commas(killed_for_power_)));
}

} // namespace clustersim
