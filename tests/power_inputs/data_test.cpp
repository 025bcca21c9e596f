#include "power/cap_response.hpp"
#include "support/files.hpp"

#include <clustersim/registry.hpp>
#include <clustersim/time_series.hpp>

#include <catch2/catch.hpp>

#include <cmath>

namespace clustersim {
namespace {

/// Of the surface's runtimes against the rows, once it is scaled to their geometric mean.
double mean_error(const CapSurface& surface, const std::vector<CapMeasurement>& rows)
{
  std::vector<double> logs;
  double mean = 0;
  for (const CapMeasurement& row : rows) {
    logs.push_back(
        std::log(row.runtime.value_or(0) * surface.at({row.cpu_cap, row.gpu_cap}, {60, 38}, {200, 250}).speed));
    mean += logs.back() / static_cast<double>(rows.size());
  }
  double error = 0;
  for (const double value : logs)
    error += std::abs(std::expm1(mean - value)) / static_cast<double>(rows.size());
  return error;
}

std::vector<AppModel> open_tables()
{
  const AppFile file = read_apps(test::data_file("power/caps-a100.csv"), {});
  CHECK(file.warnings.empty());
  REQUIRE(file.models.size() == 27);
  return file.models;
}

} // namespace

TEST_CASE("a surface made from a third of OPEN's runs predicts the others", "[data]")
{
  double error = 0;
  for (const AppModel& app : open_tables()) {
    std::vector<CapMeasurement> kept;
    std::vector<CapMeasurement> unseen;
    for (const CapMeasurement& row : app.caps)
      (std::fmod(row.cpu_cap, 20) == 0 && std::fmod(row.gpu_cap, 20) == 10 ? kept : unseen).push_back(row);
    error += mean_error(CapSurface(kept), unseen) / 27;
  }
  // Twice the noise of the measurements.
  CHECK(error < 0.03);
}

TEST_CASE("the shipped power models follow the runs that they were fitted to", "[data]")
{
  const std::vector<AppModel> measured = open_tables();
  const std::map<Label, Label> theirs{{"gromacs", "gromacs"},
                                      {"laghos", "Laghos"},
                                      {"resnet50", "Resnet50"},
                                      {"bert", "bert_large"},
                                      {"raytracing", "raytracing"}};
  const AppFile shipped = read_apps("power", {});
  REQUIRE(shipped.models.size() == theirs.size());
  for (const AppModel& app : shipped.models) {
    INFO(app.name.text());
    CHECK(mean_error(CapSurface(app.caps), std::ranges::find(measured, theirs.at(app.name), &AppModel::name)->caps) <
          0.05);
  }
}

TEST_CASE("the public scaling tables and the carbon series are read", "[data]")
{
  const AppFile file = read_apps(test::data_file("power/scaling-h100.csv"), {});
  CHECK(file.warnings.empty());
  CHECK(file.models.size() == 17);
  CHECK(file.models.at(0).scaling.back().profile.at("dram_activity") == 2.115);
  const TimeSeries carbon = read_carbon_intensity(test::data_file("power/carbon-california-2022.csv"));
  CHECK(carbon.steps.size() == 8760);
  CHECK(carbon.steps.front().time == 1640995200);
  CHECK_THAT(carbon.warnings.at(0), Catch::Contains("no value in 3 rows"));
}

} // namespace clustersim
