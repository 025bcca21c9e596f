#include "calibrate/record.hpp"

#include <algorithm>

namespace clustersim::calibrate {

Record record_of(const Workload& workload, const Results& replay)
{
  Record record;
  for (JobIndex index = 0; index < workload.jobs.size(); ++index) {
    const Job& job = workload.jobs[index];
    if (const JobResult& result = replay.jobs[index]; job.recorded_wait && result.ran())
      record.push_back({index, job.submit, *job.recorded_wait, job.runtime,
                        job.walltime == never ? job.runtime : job.walltime, result.size(), job.user, result.partition});
  }
  std::ranges::stable_sort(record, {}, &RecordedJob::submit);
  return record;
}

std::vector<RecordedEvent> starts_and_ends(const Record& record)
{
  std::vector<RecordedEvent> events;
  for (const RecordedJob& job : record)
    if (job.end() > job.start()) {
      events.push_back({job.start(), true, &job});
      events.push_back({job.end(), false, &job});
    }
  std::ranges::stable_sort(events, {},
                           [](const RecordedEvent& event) { return std::pair(event.time, event.is_start); });
  return events;
}

} // namespace clustersim::calibrate
