#include "manager/submit_limits.hpp"

namespace clustersim::manager {

const site::Quota* SubmitLimits::reached(Counted quotas)
{
  for (const site::Quota* quota : quotas)
    if (quota->most_submitted < never && tallies_[quota->number].jobs + 1 > quota->most_submitted)
      return quota;
  return nullptr;
}

bool SubmitLimits::try_enter(JobIndex job, Counted quotas)
{
  if (reached(quotas) != nullptr)
    return false;
  for (const site::Quota* quota : quotas)
    if (quota->most_submitted < never) {
      ++tallies_[quota->number].jobs;
      if (!entered_.contains(job))
        entered_.insert(job, quotas);
    }
  return true;
}

std::optional<JobIndex> SubmitLimits::pop_entered()
{
  while (!eased_.empty()) {
    Tally& tally = tallies_[eased_.back()->number];
    if (tally.deferred.empty() || tally.jobs + 1 > eased_.back()->most_submitted) {
      eased_.pop_back();
      continue;
    }
    const auto [job, quotas] = tally.deferred.front();
    tally.deferred.pop_front();
    if (try_enter(job, quotas))
      return job;
    defer(job, quotas);
  }
  return std::nullopt;
}

void SubmitLimits::on_state(JobIndex job, JobState state)
{
  if (state <= JobState::running || state == JobState::interrupted || !entered_.contains(job))
    return;
  for (const site::Quota* quota : entered_.erase(job))
    if (quota->most_submitted < never) {
      Tally& tally = tallies_[quota->number];
      --tally.jobs;
      if (!tally.deferred.empty())
        eased_.push_back(quota);
    }
}

} // namespace clustersim::manager
