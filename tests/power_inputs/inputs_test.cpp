#include "power/cap_response.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/property.hpp"
#include "workload/apps/merge.hpp"

#include <clustersim/registry.hpp>
#include <clustersim/time_series.hpp>

#include <cmath>
#include <numeric>

namespace clustersim {
namespace {

using Catch::Contains;
using Cases = std::vector<std::pair<std::string, std::string>>;

AppFile apps_of(const std::string& text)
{
  return read_apps(test::Scratch().write("a", text), Registry());
}

TimeSeries caps_of(const std::string& text, const std::string& timezone = "")
{
  return read_power_caps(test::Scratch().write("s", text), timezone);
}

std::vector<double> flat(const TimeSeries& series)
{
  std::vector<double> numbers;
  for (const auto& [time, value] : series.steps)
    numbers.insert(numbers.end(), {time, value});
  return numbers;
}

CapEffect effect(const std::vector<CapMeasurement>& rows, Watts cpu, Watts gpu)
{
  return power::CapSurface(rows).at({cpu, gpu}, {50, 50}, {250, 400});
}

} // namespace

TEST_CASE("an application's power and caps are read from JSON")
{
  const AppModel app = apps_of(R"({"a": {"power": {"cpu": "0.2kW", "communicating": {"gpu": 90}, "io": {"cpu": 70}},
                                         "caps": [{"gpu_cap": "200W", "runtime": "2m"}]}})")
                           .models.at(0);
  CHECK(std::tuple(app.power.computing.cpu, app.power.communicating.gpu, app.power.io.cpu) == std::tuple(200, 90, 70));
  CHECK_FALSE(app.power.computing.gpu);
  CHECK(std::tuple(app.caps.at(0).cpu_cap, app.caps[0].gpu_cap, app.caps[0].runtime) == std::tuple(never, 200, 120));
}

TEST_CASE("cap tables and scaling tables are told apart by their columns")
{
  const AppFile caps =
      apps_of("Measured in May\n\nApp;GPU cap (kW);Runtime (min);gpu_power_w\na;0,2;1,5;NA\na;;1;300\n");
  CHECK(caps.warnings.empty());
  const std::vector<CapMeasurement>& rows = caps.models.at(0).caps;
  CHECK(std::tuple(rows.at(0).gpu_cap, rows[0].runtime, rows[0].gpu_power) == std::tuple(200, 90, std::nullopt));
  CHECK(std::tuple(rows.at(1).cpu_cap, rows[1].gpu_cap, rows[1].gpu_power) == std::tuple(never, never, 300));

  const AppFile file =
      apps_of("app;gpus;runtime_s;GPU energy (kJ);DRAM Activity;note\na;2;10;3;0,5;x\na;1;14;;;y\na;1;18;2;;z\n");
  const std::vector<ScalingMeasurement>& scaling = file.models.at(0).scaling;
  CHECK(std::tuple(scaling.at(0).gpus, scaling[0].runtime, scaling[0].gpu_energy) == std::tuple(1, 16, 2000));
  CHECK(scaling.at(1).profile == std::map<std::string, double>{{"dram_activity", 0.5}});
  CHECK_THAT(file.warnings.at(0), Contains("the mean is used") && Contains("line 4"));
  CHECK_THAT(apps_of("app,gpu_cap_w,cpu_cap_mw,runtime_s\na,1,1,1\n").warnings.at(0),
             Contains("not taken for cpu_cap_w"));

  for (const auto& [text, fault] : Cases{{"app,runtime_s\na,1", "no column gives cpu_cap_w"},
                                         {"app,gpus,runtime_s\n", "no rows"},
                                         {"app,gpus,runtime_s\na,0,1", "a:2: column 'gpus'"},
                                         {"app,gpus,runtime_s\n,1,1", "a:2: column 'app'"},
                                         {"app,gpus,runtime_s,gpu_energy (cal)\na,1,1,1", "J, kJ, Wh or kWh"},
                                         {"app,cpu_cap_w,runtime_s\na,100,-1", "must be above 0"},
                                         {"app,cpu_cap_w,runtime_s\na,100,", "none of its rows has a runtime"},
                                         {"app,cpu_cap_w,gpus,runtime_s\na,9,1,1\na,9,2,1", "a:3: column 'gpus'"}})
    CHECK_THROWS_WITH(apps_of(text), Contains(fault));
}

TEST_CASE("several files may give different parts of one application")
{
  workload::AppMerger merger;
  merger.add({{.name = "a", .share = 2}, {.name = "b"}}, "one");
  merger.add({{.name = "a", .scaling = {{1, 10}}}}, "two");
  CHECK_THROWS_WITH(merger.add({{.name = "a", .share = 1}}, "three"),
                    Contains("three: application 'a' has its share from one"));
  const std::vector<AppModel> models = std::move(merger).take();
  CHECK(std::tuple(models.size(), models.at(0).share, models[0].scaling.size()) == std::tuple(2U, 2, 1U));
}

TEST_CASE("the default curve stretches a part of the time")
{
  CHECK(power::default_speed(250, 50, 250) == 1);
  CHECK(power::default_speed(150, 50, 250) == Approx(1 / 1.36));
  CHECK(power::default_speed(0, 50, 250) > 0);
}

TEST_CASE("a surface interpolates, fills gaps and averages noise out")
{
  const std::vector<CapMeasurement> line{{never, 100, 20, {}, 95}, {never, 150}, {never, 300, 10, {}, 250}};
  CHECK(effect(line, never, 200).speed == Approx(0.75));
  CHECK(effect(line, never, 200).draw == DeviceWatts{250, 172.5});
  CHECK(effect(line, never, 75).speed == Approx(0.5 * (1 + 0.36 * 3) / (1 + 0.36 * 7)));
  CHECK(effect(line, 150, never).speed == Approx(1 / 1.36));
  CHECK(effect(line, 150, 75).draw == DeviceWatts{150, 75});
  // A run without a cap stands at its draw.
  CHECK(effect({{never, 100, 20}, {never, never, 10, {}, 300}}, never, 200).speed == Approx(0.75));
  // 9 and 16 are out of order, and become their geometric mean.
  CHECK(effect({{100, never, 24}, {150, never, 9}, {200, never, 16}}, 100, never).speed == Approx(0.5));
  // Each cap was lowered alone, and then both only together.
  CHECK(effect({{200, 300, 10}, {100, 300, 20}, {200, 150, 15}}, 100, 150).speed == Approx(1 / 3.0));
  CHECK(effect({{200, 300, 10}, {100, 150, 20}}, 100, 300).speed == Approx(0.5));
  CHECK_THROWS_WITH(effect({{100, 100, 0}}, 1, 1), Contains("above 0"));
}

TEST_CASE("of any table")
{
  test::property("a lower cap is never faster, and the mean log runtime is kept", [] {
    const auto cap = [] { return *rc::gen::element(100.0, 130.0, 150.0, 220.0, never); };
    std::vector<CapMeasurement> rows(*rc::gen::inRange(1, 30));
    for (CapMeasurement& row : rows)
      row = {cap(), cap(), *rc::gen::inRange(10, 30), *rc::gen::inRange(40, 260)};
    const power::CapSurface surface(rows);
    const auto at = [&](Watts cpu, Watts gpu) { return surface.at({cpu, gpu}, {50, 50}, {250, 400}); };
    RC_ASSERT(at(never, never).speed == 1);
    for (int cpu = 50; cpu < 420; cpu += 10)
      for (int gpu = 50; gpu < 420; gpu += 10) {
        const CapEffect here = at(cpu, gpu);
        RC_ASSERT(here.speed > 0 && here.speed <= std::min(at(cpu + 10, gpu).speed, at(cpu, gpu + 10).speed) + 1e-12);
        RC_ASSERT(here.draw.cpu <= cpu && here.draw.gpu <= gpu);
      }
    // Least squares leaves each level at the mean of its rows, so all levels imply one runtime at full speed.
    std::map<long, std::vector<double>> levels;
    for (const CapMeasurement& row : rows) {
      const double speed = at(row.cpu_cap, row.gpu_cap).speed;
      levels[std::lround(speed * 1e9)].push_back(std::log(row.runtime.value_or(0) * speed));
    }
    const auto mean = [](const std::vector<double>& all) {
      return std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
    };
    for (const auto& [speed, logs] : levels)
      RC_ASSERT(std::abs(mean(logs) - mean(levels.begin()->second)) < 1e-6);
  });
}

TEST_CASE("a time series is sorted, and a gap takes the value before")
{
  const TimeSeries series = caps_of("Time;Cap (kW)\n60;NA\n0;1,5\n120;2\n120;2\n");
  CHECK(flat(series) == std::vector<double>{0, 1500, 60, 1500, 120, 2000});
  CHECK_FALSE(series.has_dates);
  CHECK_THAT(series.warnings.at(0), Contains("s:2: no value in 1 row"));

  CHECK_THAT(caps_of("time,power_w\n45486.5,1\n").warnings.at(0), Contains("day numbers"));

  // The clocks went back at 01:00 UTC, which is 1667091600.
  const TimeSeries dated = caps_of("time,power_w\n2022-10-30 02:00,1\n2022-10-30 02:00,2\n", "Europe/Paris");
  CHECK(flat(dated) == std::vector<double>{1667088000, 1, 1667091600, 2});
  CHECK(dated.has_dates);

  for (const auto& [text, fault] : Cases{{"time,power_w,cap_w\n0,5,9\n", "power.csv of a run"},
                                         {"time,power_w\n0,1\n0,2\n", "s:3: this time has the value 2"},
                                         {"time,power_w\n0,-1\n", "s:2: column 'power_w'"},
                                         {"time,power_w\n,1\n", "needs a time"},
                                         {"time,power_w\n1667088000000,1\n", "time_ms"},
                                         {"time,power_w\n0,\n", "no values"},
                                         {"date,time,power_w\n2024-07-01,14:00:00,1\n", "in one column"},
                                         {"time,carbon_g_per_kwh\n0,1\n", "no column gives power_w"}})
    CHECK_THROWS_WITH(caps_of(text), Contains(fault));
  CHECK_THROWS_WITH(read_carbon_intensity(test::Scratch().write("s", "time,carbon (kg/kWh)\n0,1\n")),
                    Contains("must be g/kWh"));
}

} // namespace clustersim
