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

} // namespace clustersim
