#include "manager/admission_tally.hpp"

#include "base/text.hpp"
#include "manager/advance_reservations.hpp"
#include "manager/dependencies.hpp"

#include <algorithm>

namespace clustersim::manager {
namespace {

void warn_of_rejected(kernel::Diagnostics& diagnostics, std::size_t count, const Diagnostic& reason)
{
  diagnostics.warn({"jobs-rejected", "{jobs:#job} rejected: {reason:-}{subject} {why}", count, reason.code(),
                    count == 1 ? "it" : "each", reason.text()});
}

} // namespace

void AdmissionTally::warn_of(kernel::Diagnostics& diagnostics, const Diagnostic& reason)
{
  if (const std::size_t count = refusals[&reason]; count > 0)
    warn_of_rejected(diagnostics, count, reason);
}

void AdmissionTally::warn(kernel::Diagnostics& diagnostics, int machine_nodes, std::size_t killed_for_power)
{
  if (const std::size_t count = refusals[&obstacles::kind]; count > 0)
    diagnostics.warn(
        {"jobs-rejected",
         "{jobs:#job} rejected {reason:-}for needing more cores, GPUs or memory per node than enough of the nodes have",
         count, obstacles::kind.code()});
  if (const std::size_t count = refusals[&obstacles::pin]; count > 0)
    diagnostics.warn({"jobs-rejected",
                      "{jobs:#job} rejected {reason:-}for being pinned to too few nodes that suit them; hosts are "
                      "numbered from 0 to {last}",
                      count, obstacles::pin.code(), machine_nodes - 1});
  for (const Diagnostic* reason :
       {&obstacles::request, &obstacles::reserved, &obstacles::reservation_size, &obstacles::gone,
        &obstacles::seldom_up, &dependency_faults::unknown, &dependency_faults::failed})
    warn_of(diagnostics, *reason);
  if (const std::size_t count = refusals[&obstacles::power]; count + killed_for_power > 0)
    diagnostics.warn({"jobs-rejected",
                      "{reason:-}the power cap is too low for some jobs to run at all, even at their lowest caps on "
                      "an idle machine: {jobs:#} "
                      "rejected, {killed:#} killed while suspended",
                      obstacles::power.code(), count, killed_for_power});
}

void AdmissionTally::warn_of_site(kernel::Diagnostics& diagnostics, const site::SiteRules& site)
{
  constexpr std::size_t most_told = 5;
  std::vector<std::pair<std::size_t, const Diagnostic*>> counts;
  for (const auto& [text, reason] : site.reasons())
    if (const std::size_t count = refusals[&reason]; count > 0)
      counts.emplace_back(count, &reason);
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.first; });
  std::size_t others = 0;
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    if (rank < most_told)
      warn_of_rejected(diagnostics, counts[rank].first, *counts[rank].second);
    else
      others += counts[rank].first;
  }
  if (others > 0)
    diagnostics.warn({"jobs-rejected",
                      "{jobs:#} more rejected by the site's rules; {reason:-}jobs.csv gives the reasons", others,
                      "site"});
  if (deferred > 0)
    diagnostics.warn({"jobs-deferred",
                      "{jobs:#job} came while a limit on submitted jobs was reached, and waited outside the queue",
                      deferred});
  if (with_default_walltime > 0)
    diagnostics.warn(
        {"default-walltimes", "{jobs:#job} without a walltime got the site's default, or its longest{remark}",
         with_default_walltime,
         past_default_walltime > 0 ? "; that is less than the runtime of " + count_of(past_default_walltime, "job")
                                   : ""});
  if (without_walltime > 0)
    diagnostics.warn(missing_walltimes_warning(without_walltime));
}

Diagnostic missing_walltimes_warning(std::size_t jobs)
{
  return {"missing-walltimes", "{jobs:#job} without a walltime: never killed, and planned with the true runtime", jobs};
}

} // namespace clustersim::manager
