// The tables that describe the machine, and not its jobs.
#include "base/csv_writer.hpp"
#include "results/writers.hpp"

namespace clustersim {

void write_power_csv(const Results& results, Output& output)
{
  CsvWriter csv(output);
  csv.plain("time").plain("power_w").plain("cap_w").end_row();
  for (const PowerSample& sample : results.power)
    csv.number(sample.time).number(sample.power).number(sample.cap).end_row();
}

void write_groups_csv(const Results& results, Output& output)
{
  CsvWriter csv(output);
  csv.row({"from_group", "to_group", "bytes", "load"});
  for (const GroupLoad& pair : results.group_loads)
    csv.number(pair.from).number(pair.to).number(pair.bytes).number(pair.load).end_row();
}

} // namespace clustersim
