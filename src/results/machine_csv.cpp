// The tables beside jobs.csv.
#include "results/tables.hpp"

#include "io/hostlist.hpp"

namespace clustersim::results {

std::string names_of(const Results& results, const NodeSet& nodes)
{
  std::vector<std::string_view> names;
  for (const int node : nodes.nodes())
    names.emplace_back(results.node_names.at(node));
  return fold_hosts(names);
}

void write_power(const Results& results, Rows& csv)
{
  csv.header({"time", "power_w", "cap_w"});
  for (const PowerSample& sample : results.power)
    csv.number(sample.time).number(sample.power).number(sample.cap).end_row();
}

void write_groups(const Results& results, Rows& csv)
{
  csv.header({"from_group", "to_group", "bytes", "load"});
  for (const GroupLoad& pair : results.group_loads)
    csv.number(pair.from).number(pair.to).number(pair.bytes).number(pair.load).end_row();
}

void write_attempts(const Results& results, Rows& csv)
{
  constexpr std::string_view ends[] = {"failure", "maintenance", "preemption", "resize", "suspension"};
  csv.header({"job_id", "ended_by", "starting_time", "finish_time", "allocated_resources", "size", "lost_time",
              "consumed_energy"});
  for (const Attempt& attempt : results.attempts) {
    csv.text(results.jobs.at(attempt.job).id).plain(ends[static_cast<int>(attempt.end)]);
    csv.number(attempt.start).number(attempt.finish).plain(attempt.allocation.to_string()).number(attempt.size);
    csv.number(attempt.lost).number(results.energy.empty() ? never : attempt.energy).end_row();
  }
}

void write_downtime(const Results& results, Rows& csv)
{
  constexpr std::string_view events[] = {"fail", "drain", "maintenance"};
  csv.header({"time", "end", "event", "nodes", "notice"});
  for (const Outage& outage : results.outages) {
    csv.number(outage.begin).number(outage.end).plain(events[static_cast<int>(outage.kind)]);
    // The file can be read back as events, which names keep on the same nodes after a new import.
    csv.text(results.node_names.empty() ? outage.nodes.to_string() : names_of(results, outage.nodes));
    csv.number(outage.notice).end_row();
  }
}

void write_harvest(const Results& results, Rows& csv)
{
  csv.header({"job_id", "app", "finish_time", "runs_done", "node_hours", "resizes", "stalled_time"});
  for (const ElasticResult& job : results.elastic) {
    csv.text(job.id).text(job.app.text()).number(job.finish).number(job.runs).number(job.node_seconds / 3600);
    csv.number(static_cast<int>(job.resizes)).number(job.stalled).end_row();
  }
}

} // namespace clustersim::results
