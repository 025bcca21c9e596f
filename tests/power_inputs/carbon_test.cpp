#include "support/catch.hpp"
#include "support/program.hpp"

#include <clustersim/time_series.hpp>

namespace clustersim {
namespace {

using Catch::Contains;
using Steps = std::vector<std::pair<Seconds, double>>;

constexpr Seconds new_year = 1'672'531'200; // Of 2023.
const Steps direct{{new_year, 300.5}, {new_year + 3600, 200}};
const Steps life_cycle{{new_year, 350}, {new_year + 3600, 250}};

TimeSeries read(const std::string& text, const std::string& column = {})
{
  // The exports are in UTC, whatever the zone of the trace.
  return read_carbon_intensity(test::Scratch().write("c.csv", text), "Asia/Tokyo", column);
}

Steps steps_of(const TimeSeries& series)
{
  Steps steps;
  for (const auto& [time, value] : series.steps)
    steps.emplace_back(time, value);
  return steps;
}

const std::string two_hours = "2023-01-01 00:00:00,RR-N,300.5,350,50,\n2023-01-01 01:00:00,RR-N,200,250,60,\n";
const std::string export_2023 =
    "Datetime (UTC),Zone Id,Carbon Intensity gCO₂eq/kWh (direct),Carbon Intensity gCO₂eq/kWh (LCA),"
    "Low Carbon Percentage,Data Estimation Method\n" +
    two_hours;

TEST_CASE("each spelling of an Electricity Maps export gives its direct intensity, or the one that is chosen")
{
  const std::string text = GENERATE(values<std::string>(
      {export_2023,
       "Datetime (UTC),Zone id,Carbon intensity gCO₂eq/kWh (direct),Carbon intensity gCO₂eq/kWh (Life cycle),"
       "Carbon-free energy percentage (CFE%),Data estimation method\n" +
           two_hours,
       "datetime,timestamp,carbon_intensity_avg,carbon_intensity_direct_avg,carbon_intensity_production_avg\n"
       "2023-01-01T00:00:00+00:00,1672531200,350,300.5,9\n2023-01-01T01:00:00+00:00,1672534800,250,200,9\n",
       // As a German spreadsheet saves it.
       "\xef\xbb\xbf"
       "Datetime (UTC);Carbon Intensity gCO?eq/kWh (direct);Carbon Intensity gCO?eq/kWh (LCA)\r\n"
       "01.01.2023 00:00;300,5;350\r\n01.01.2023 01:00;200;250\r\n;;\r\n"}));
  CAPTURE(text);
  const TimeSeries series = read(text);
  CHECK(steps_of(series) == direct);
  REQUIRE(series.warnings.size() == 1);
  CHECK_THAT(series.warnings[0], Contains("direct") && Contains("--carbon-column"));
  for (const char* column : {"lifecycle", "LCA", "life cycle"})
    CHECK(steps_of(read(text, column)) == life_cycle);
  CHECK(read(text, "direct").warnings.empty());
}

TEST_CASE("a column of carbon intensities may be chosen by name")
{
  CHECK(steps_of(read(export_2023, "Carbon Intensity gCO₂eq/kWh (LCA)")) == life_cycle);
  CHECK(steps_of(read("time,carbon,marginal\n0,1,2\n", "Marginal")) == Steps{{0, 2}});
  CHECK_THROWS_WITH(read(export_2023, "marginal"), Contains("unknown column 'marginal'") && Contains("Zone Id"));
  CHECK_THROWS_WITH(read(export_2023, "Low Carbon Percentage"), Contains("must be g/kWh"));
  CHECK_THROWS_WITH(read("time,co2_kg_per_kwh\n0,1\n", "co2_kg_per_kwh"), Contains("must be g/kWh"));
  CHECK_THROWS_WITH(read("time,marginal\n0,1\n"), Contains("--carbon-column names another"));
}

TEST_CASE("the answers of Electricity Maps' API are read")
{
  const std::string list = R"([
    {"carbonIntensity": 350, "datetime": "2023-01-01T00:00:00.000Z", "emissionFactorType": "lifecycle"},
    {"carbonIntensity": 250, "datetime": "2023-01-01T01:00:00.000Z", "emissionFactorType": "lifecycle"}])";
  for (const std::string& text : {list, R"({"zone": "RR", "history": )" + list + "}", R"({"data": )" + list + "}"}) {
    CHECK(steps_of(read(text)) == life_cycle);
    CHECK_THAT(read(text).warnings.at(0), Contains("'lifecycle'"));
  }
  CHECK(steps_of(read("zone,carbonIntensity,datetime,updatedAt\nRR,350,2023-01-01T00:00:00.000Z,x\n"
                      "RR,250,2023-01-01T01:00:00.000Z,x\n")) == life_cycle);
  CHECK_THROWS_WITH(read(list.substr(0, 150)), Contains("c.csv:3"));
  CHECK_THROWS_WITH(read(R"({"history": [{"datetime": "soon", "carbonIntensity": 1}]})"),
                    Contains("entry 1: 'datetime'"));
  CHECK_THROWS_WITH(read(R"({"history": []})"), Contains("no values"));
  CHECK_THROWS_WITH(read(R"({"error": "no data"})"), Contains("expected a list"));
}

TEST_CASE("an export that is cut off in a row is refused")
{
  CHECK_THROWS_WITH(read(export_2023.substr(0, export_2023.rfind("00,250"))), Contains("c.csv:3: the row has 3 cells"));
}

TEST_CASE("a spreadsheet's day numbers are not taken for seconds")
{
  CHECK_THROWS_WITH(read("time,carbon\n45486,1\n45486.5,2\n"), Contains("day numbers"));
  CHECK(steps_of(read("time_s,carbon\n45486,1\n45486.5,2\n")) == Steps{{45486, 1}, {45486.5, 2}});
}

TEST_CASE("a run counts carbon by the direct column, and names it")
{
  // 400 W for an hour, at 300 and at 350 g/kWh.
  const test::Scratch folder;
  const std::string run = "clustersim run \"$CASES\"/files/power.xml \"$CASES\"/files/one-job.csv ";
  const std::string carbon = run + "--carbon \"$CASES\"/files/carbon-export.csv --align shift";
  const test::Outcome usual = test::shell(folder, carbon);
  CHECK_THAT(usual.out, Contains("0.12 kg"));
  CHECK_THAT(usual.err, Contains("'Carbon Intensity gCO₂eq/kWh (direct)'"));
  CHECK_THAT(test::shell(folder, carbon + " --carbon-column lifecycle").out, Contains("0.14 kg"));
  CHECK_THAT(test::shell(folder, run + "--carbon-column direct").err, Contains("needs --carbon"));
}

} // namespace
} // namespace clustersim
