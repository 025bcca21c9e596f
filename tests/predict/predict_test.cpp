#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

#include <clustersim/error.hpp>
#include <clustersim/predictor.hpp>
#include <clustersim/random.hpp>

#include <fmt/core.h>

#include <cmath>

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;

namespace {

double cap_runtime(double cpu_slope, double gpu_slope, double cpu, double gpu)
{
  return 100 * std::exp(cpu_slope * (200 - cpu) / 80 + gpu_slope * (250 - gpu) / 100);
}

double llm_energy(double batch, double tokens, double tp, double pp)
{
  const double running = std::min(batch, 64.0);
  return 0.5 * batch / (running + 1) + 4 * tokens / (running + 2) * std::pow(tp, 0.3) * std::sqrt(pp) + tp + 2 * pp;
}

double llm_latency(double batch, double tokens, double tp)
{
  return 0.001 * batch + 0.01 * tokens * std::max(batch / 64, 1.0) * (1 + 0.005 * std::min(batch, 64.0)) / tp;
}

double kernel_time(double instructions, double reads, double core, double memory)
{
  return std::hypot(instructions / core, 4 * reads / memory);
}

/// Tables that follow known formulas, and the models that were fitted to them.
struct Fitted : Scratch {
  Fitted()
  {
    std::string caps = "app,cpu_cap_w,gpu_cap_w,runtime_s\n";
    for (const int app : {0, 1, 2, 3, 4, 5})
      for (const int cpu : {120, 160, 200})
        for (const int gpu : {150, 175, 250})
          caps += fmt::format("a{},{},{},{}\n", app, cpu, gpu, cap_runtime(app % 2 * 0.5, app % 3 * 0.4, cpu, gpu));
    write("caps.csv", caps);

    std::string llm = "batch,output_tokens,tp,pp,energy_j,latency_s\n";
    for (const int batch : {2, 8, 32, 128})
      for (const int tokens : {50, 400})
        for (const auto& [tp, pp] : {std::pair(1, 1), {2, 1}, {4, 1}, {1, 2}, {1, 4}})
          llm += fmt::format("{},{},{},{},{},{}\n", batch, tokens, tp, pp, llm_energy(batch, tokens, tp, pp),
                             llm_latency(batch, tokens, tp));
    write("llm.csv", llm);

    std::string runs = "kernel,core_mhz,mem_mhz,instructions,reads,decoy,read_rate,lanes,time\n";
    Random random(1, "kernels");
    for (int kernel = 0; kernel < 15; ++kernel) {
      const int instructions = 1000 + random.below(9000);
      const int reads = 1000 + random.below(9000);
      const int decoy = random.below(100);
      for (const int core : {500, 750, 1000})
        for (const int memory : {2000, 3000, 4000})
          runs += fmt::format("k{},{},{},{},{},{},{},32,{}\n", kernel, core, memory, instructions, reads, decoy,
                              reads / kernel_time(instructions, reads, core, memory),
                              kernel_time(instructions, reads, core, memory));
    }
    write("runs.csv", runs);
    report = shell(*this,
                   "clustersim fit caps caps.csv --out caps.json && "
                   "clustersim fit llm-energy llm.csv --out llm.json && "
                   "clustersim fit counters runs.csv --target time --out runs.json");
  }

  Outcome report;
};

const Fitted& fitted()
{
  static const Fitted folder;
  INFO(folder.report.err);
  REQUIRE(folder.report.status == 0);
  return folder;
}

Outcome ask(const std::string& arguments, std::string_view query)
{
  fitted().write("query.csv", query);
  return shell(fitted(), "clustersim predict " + arguments + " query.csv");
}

/// Rows count from the header, and both from 0.
double cell(std::string_view csv, std::size_t row, std::size_t column)
{
  return to_number(split(split(csv, '\n').at(row), ',').at(column)).value_or(NAN);
}

double job_value(const std::string& options, std::size_t row, std::string_view column)
{
  const Outcome run = shell(fitted(), "clustersim run " + options + " --out out --quiet && cat out/jobs.csv");
  INFO(run.err);
  REQUIRE(run.status == 0);
  const auto header = split(split(run.out, '\n')[0], ',');
  return cell(run.out, row, std::ranges::find(header, column) - header.begin());
}

Approx near(double value)
{
  return Approx(value).epsilon(0.005);
}

} // namespace

TEST_CASE("a new application's runtimes follow from its samples")
{
  const auto runtime = [](double cpu, double gpu) { return 3 * cap_runtime(0.2, 0.6, cpu, gpu); };
  const Outcome answer = ask(
      "caps.json", fmt::format("app,cpu_cap_w,gpu_cap_w,runtime (min),note\nnew,120,150,{},007\nnew,200,150,{},=1+1\n"
                               "new,200,250,{},\nnew,140,210,,\nnew,140,300,,\n",
                               runtime(120, 150) / 60, runtime(200, 150) / 60, runtime(200, 250) / 60));
  CHECK(cell(answer.out, 4, 3) == near(runtime(140, 210) / 60));
  CHECK_THAT(answer.out, Contains(",007\n") && Contains(",'=1+1\n"));
  CHECK_THAT(answer.err, Contains("query.csv:6: gpu_cap_w is 300, outside the trained range of 150 to 250"));

  Query query{{{"cpu_cap_w", 140}, {"gpu_cap_w", 210}}};
  const auto model = read_predictor(fitted() / "caps.json");
  CHECK_THROWS_WITH(model->predict(query), Contains("sample1_cpu_cap_w"));
  for (int number = 0; const auto& [cpu, gpu] : {std::pair(120, 150), {200, 150}, {200, 250}}) {
    const std::string prefix = fmt::format("sample{}_", ++number);
    query.features.insert(
        {{prefix + "cpu_cap_w", cpu}, {prefix + "gpu_cap_w", gpu}, {prefix + "runtime_s", runtime(cpu, gpu)}});
  }
  CHECK(model->predict(query).value == near(runtime(140, 210)));
  query.features["cpu_cap_w"] = 100;
  CHECK_THROWS_AS(model->predict(query), InputError);
}

TEST_CASE("ecoshift pays for its samples, within the budget")
{
  fitted().write("true.csv",
                 "app,cpu_cap_w,gpu_cap_w,runtime_s\nx,120,150,200\nx,200,150,200\nx,120,250,100\nx,200,250,100\n");
  fitted().write("one.csv", "submit,runtime,nodes,app\n0,100,1,x\n");
  // 26 idle nodes draw 2,548 W and the job's lowest caps are 270 W, so 100 W are spare.
  const std::string run = "\"$CASES\"/a100-27.xml one.csv --apps true.csv --power-policy ecoshift";
  CHECK(job_value(run + " --power-cap 2918", 1, "execution_time") == Approx(100));
  const double progress = 10 * (0.5 + 0.5 + 1 + (0.5 + 0.5 * 100 / 180));
  const std::string sampled = run + ":model=caps.json,sample_time=10s --power-cap ";
  CHECK(job_value(sampled + "2918", 1, "execution_time") == Approx(40 + 100 - progress));
  CHECK(job_value(sampled + "9kW", 1, "execution_time") == Approx(100));
  // The spare watts vanish during the third sample, and the job goes on at half speed.
  fitted().write("falling.csv", "time,power_w\n0,2918\n25,2818\n1000,2818\n");
  CHECK(job_value(sampled + "falling.csv", 1, "execution_time") == Approx(25 + 2 * (100 - 15)));
}

TEST_CASE("the LLM formulas are recovered, and the cheapest layout that is fast enough is chosen")
{
  const Outcome given = ask("llm.json", "batch,output_tokens,tp,pp\n20,200,2,1\n100,100,1,2\n");
  CHECK(cell(given.out, 1, 4) == near(llm_energy(20, 200, 2, 1)));
  CHECK(cell(given.out, 2, 4) == near(llm_energy(100, 100, 1, 2)));
  CHECK(cell(given.out, 2, 5) == near(llm_latency(100, 100, 1)));

  // On one GPU these take 0.53, 1.05, 2.09 and 4.17 s.
  const Outcome chosen =
      ask("llm.json --max-latency 800ms", "batch,output_tokens,tp,pp\n8,50,,\n8,100,,\n8,200,,\n8,400,,\n");
  CHECK_THAT(chosen.out,
             Contains("8,50,1,1,") && Contains("8,100,2,1,") && Contains("8,200,4,1,") && Contains("8,400,,,,"));
  CHECK_THAT(chosen.err, Contains("no trained layout suits 1 row"));
}

TEST_CASE("inference jobs get their runtime, GPUs and energy from a model")
{
  fitted().write("chat.json", R"({"chat": {"inference": {"model": "llm.json", "batch": 8, "output_tokens": 200}}})");
  fitted().write("gpus.xml", R"(<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf"
      bw="1GBps" lat="1us"><prop id="gpus" value="2"/><prop id="gpu_power" value="0W:900W"/></cluster></platform>)");
  fitted().write("chat.csv", "submit,app,Batch Size,tp,runtime\n0,chat,,,\n0,chat,32,4,\n0,chat,,,60\n");
  const std::string run = "gpus.xml chat.csv --apps chat.json";
  CHECK(job_value(run, 1, "execution_time") == near(llm_latency(8, 200, 1)));
  CHECK(job_value(run, 1, "consumed_energy") == near(8 * llm_energy(8, 200, 1, 1)));
  CHECK(job_value(run, 2, "requested_number_of_resources") == 2);
  CHECK(job_value(run, 2, "consumed_energy") == near(32 * llm_energy(32, 200, 4, 1)));
  CHECK(job_value(run, 3, "consumed_energy") == near(8 * llm_energy(8, 200, 1, 1) * 60 / llm_latency(8, 200, 1)));
}

TEST_CASE("the counters that make the time are found, and those that contain it are excluded")
{
  CHECK_THAT(fitted().report.out, Contains("changing with the clocks: read_rate") && Contains("constant: lanes") &&
                                      Contains("(instructions / core_mhz)^2") && Contains("(reads / mem_mhz)^2") &&
                                      !Contains("decoy"));
  const Outcome answer = ask("runs.json",
                             "kernel,core_mhz,mem_mhz,instructions,reads,decoy,time\n"
                             "a,1000,4000,4000,3000,1,10\na,600,,,,,\na,,,,6000,2,\nb,800,2500,5000,5000,,\n");
  CHECK(cell(answer.out, 2, 6) == near(10 * kernel_time(4000, 3000, 600, 4000) / 5));
  CHECK(cell(answer.out, 3, 6) == near(10 * kernel_time(4000, 6000, 1000, 4000) / 5));
  CHECK(cell(answer.out, 4, 6) == near(kernel_time(5000, 5000, 800, 2500)));
  CHECK_THAT(answer.err, Contains("line 4 changes 'decoy', which the model does not use"));

  const auto model = read_predictor(fitted() / "runs.json", "time");
  Query query{{{"core_mhz", 600}, {"mem_mhz", 4000}, {"instructions", 4000}, {"reads", 3000}}};
  CHECK(model->predict(query).value == near(kernel_time(4000, 3000, 600, 4000)));
  query.features.insert({{"base_core_mhz", 1000}, {"base_time", 10}});
  CHECK(model->predict(query).value == near(2 * kernel_time(4000, 3000, 600, 4000)));
}

TEST_CASE("a fit gives the same bytes again, also from a spreadsheet's export")
{
  const Outcome same = shell(fitted(),
                             "mkdir -p other && (echo 'Runs of May'; tr ,. ';,' <llm.csv) >other/llm.csv && "
                             "clustersim fit llm-energy other/llm.csv --out - | cmp - llm.json");
  CHECK(same.status == 0);
}

TEST_CASE("bad data, queries and models are refused")
{
  const std::string out = " --out bad.json";
  const std::string edit = " >edited.json; clustersim predict edited.json llm.csv";
  const std::string run = "clustersim run \"$CASES\"/a100-27.xml ";
  const auto serve = [&](const std::string& keys, const std::string& cells) {
    return R"(echo '{"x": {"inference": {)" + keys + "}}}' >x.json; printf 'submit,app,batch,gpus\\n0,x," + cells +
           "' >x.csv; " + run + "x.csv --apps x.json";
  };
  const std::string model = R"("model": "llm.json", "output_tokens": 99)";
  const std::pair<std::string, std::string> cases[]{
      {"head -19 caps.csv | clustersim fit caps -" + out, "too few rows: they cover 2 applications"},
      {"head -30 caps.csv | clustersim fit caps -" + out, "'a3' has a runtime at 2 of the 3 x 3 pairs"},
      {"clustersim fit caps caps.csv --where cpu_cap_w=120 --where 'gpu_cap_w>200'" + out, "both caps are constant"},
      {"clustersim fit caps caps.csv --where app=a0" + out, "'runtime_s' is constant"},
      {"clustersim fit caps caps.csv --where app=b" + out, "no row meets --where"},
      {"cut -d, -f1,2,4 caps.csv | clustersim fit caps -" + out, "no column gives gpu_cap_w"},
      {"head -13 llm.csv | clustersim fit llm-energy -" + out, "fitting 12 parameters needs 13"},
      {"clustersim fit llm-energy llm.csv --where batch=8" + out, "'batch' is constant"},
      {"sed '3s/^2/-2/' llm.csv | clustersim fit llm-energy -" + out, ":3: column 'batch': '-2' must be"},
      {"sed 's/energy_j/energy (cal)/' llm.csv | clustersim fit llm-energy -" + out, "must be J, kJ, Wh or kWh"},
      {"head -28 runs.csv | clustersim fit counters - --target time" + out, "they cover 3 kernels"},
      {"clustersim fit counters runs.csv --target lanes" + out, "'lanes' is constant"},
      {"clustersim fit counters runs.csv --target power" + out, "no column gives power"},
      {"clustersim fit counters runs.csv --target time --exclude instructions,reads,decoy" + out,
       "no column can serve"},
      {"cut -d, -f2- runs.csv | clustersim fit counters - --target time" + out, "no kernel has several runs"},
      {"printf 'app,cpu_cap_w,gpu_cap_w,runtime_s\\nx,120,150,' | clustersim predict caps.json -", "'x' has 0 rows"},
      {"clustersim predict caps.json caps.csv --max-latency 1s", "--max-latency is for"},
      {"clustersim predict llm.json caps.csv", "no column gives batch"},
      {"sed '2s/1/2/' llm.json" + edit, "format_version is '2'"},
      {"sed 's/llm-energy/tea/' llm.json" + edit, "unknown kind of model 'tea'"},
      {"sed 's/llm-energy/tree/' llm.json" + edit, "--scheduler tree:model=FILE"},
      {"sed 's/llm-energy/smart/' llm.json" + edit, "hybrid:predictor=smart,model=FILE"},
      {"sed 's/\"ad\"/\"xx\"/' llm.json" + edit, "the model is damaged"},
      {"sed 's/160.0,//' caps.json" + edit, "one logarithm for each pair"},
      {"sed 's/\"counter\": \"reads/&x/' runs.json" + edit, "unknown column 'readsx'"},
      {run + "\"$CASES\"/a100-apps.csv --power-cap 9kW --power-policy ecoshift:model=llm.json",
       "'clustersim fit caps'"},
      {serve(R"("model": "caps.json")", "8,"), "of the kind 'caps'"},
      {serve(R"("batch": 8)", "8,"), "needs a model"},
      {serve(model, "500,"), "batch is 500, outside the trained range of 2 to 128"},
      {serve(model, "8,2"), "it asks for 2 GPUs, but tp x pp is 1"}};
  for (const auto& [command, message] : cases) {
    INFO(command);
    const Outcome outcome = shell(fitted(), command);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains(message));
  }
  CHECK(!std::filesystem::exists(fitted() / "bad.json"));
}
