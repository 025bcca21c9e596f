#include "results/tables.hpp"

#include "base/csv_writer.hpp"
#include "results/writers.hpp"

namespace clustersim {
namespace {

class CsvRows final : public Rows {
public:
  explicit CsvRows(Output& output) : csv_(output) {}

  Rows& text(std::string_view value) override { return after(csv_.text(value)); }
  Rows& plain(std::string_view value) override { return after(csv_.plain(value)); }
  Rows& number(double value) override { return after(csv_.number(value)); }
  Rows& number(int value) override { return after(csv_.number(value)); }
  Rows& flag(bool value) override { return plain(value ? "1" : "0"); }
  void end_row() override { csv_.end_row(); }

private:
  Rows& after(CsvWriter& /*written*/) { return *this; }

  CsvWriter csv_;
};

} // namespace

void write_jobs_csv(const Results& results, Output& output)
{
  CsvRows rows(output);
  write_jobs(results, rows);
}

void write_power_csv(const Results& results, Output& output)
{
  CsvRows rows(output);
  write_power(results, rows);
}

void write_groups_csv(const Results& results, Output& output)
{
  CsvRows rows(output);
  write_groups(results, rows);
}

} // namespace clustersim
