// The tables that describe the machine, and not its jobs.
#include "results/tables.hpp"

namespace clustersim {

void write_power(const Results& results, Rows& csv)
{
  csv.plain("time").plain("power_w").plain("cap_w").end_row();
  for (const PowerSample& sample : results.power)
    csv.number(sample.time).number(sample.power).number(sample.cap).end_row();
}

void write_groups(const Results& results, Rows& csv)
{
  csv.plain("from_group").plain("to_group").plain("bytes").plain("load").end_row();
  for (const GroupLoad& pair : results.group_loads)
    csv.number(pair.from).number(pair.to).number(pair.bytes).number(pair.load).end_row();
}

} // namespace clustersim
