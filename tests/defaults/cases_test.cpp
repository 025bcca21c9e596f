// The program's answers under its defaults, for the inputs of tests/cases/defaults.
#include "support/case_run.hpp"

#include <fmt/core.h>

using namespace clustersim::test;
using Catch::Contains;

namespace {

/// 250 W idle and 600 W at most.
constexpr const char* power = "--prop base_power=150W --prop cpu_power=100W:450W --prop cpu_cap_range=200W:450W";

/// The summary of one run. $D is the folder of the inputs.
class Replay : public CaseRun {
public:
  explicit Replay(const std::string& arguments, const std::string& before = "true")
      : CaseRun("defaults", arguments, before)
  {
  }

  static Replay imported(const std::string& conf, const std::string& arguments, const std::string& before = "true")
  {
    return Replay("centre/platform.xml --site centre/site.json --scheduler slurm " + arguments,
                  before + " && clustersim import $D/" + conf + " --out centre");
  }

  double operator[](const std::string& key) const
  {
    const std::string summary = read_file(finished() / "results/summary.json");
    const std::size_t place = summary.find('"' + key + "\":");
    REQUIRE(place != std::string::npos);
    return std::stod(summary.substr(place + key.size() + 3));
  }
};

} // namespace

TEST_CASE("a cap in seconds beside a trace with dates is refused or aligned")
{
  const std::string run = "\"$CASES\"/gpu-4.xml $D/dated.csv --power-cap $D/cap-seconds.csv";
  const Replay refused(run);
  CHECK(refused.outcome().status == 2);
  CHECK_THAT(refused.outcome().err, Contains("does not cover") && Contains("--align shift"));
  CHECK(Replay(run + " --align shift")["peak_power_w"] == Approx(3000));
  CHECK(Replay(run + " --align repeat")["peak_power_w"] == Approx(3000));
  CHECK_THAT(Replay(run + " --align repeat --timezone Europe/Paris").outcome().err,
             Contains("write its times as dates"));
}

TEST_CASE("so are events in seconds")
{
  const std::string run = "\"$CASES\"/flat-4.xml $D/dated.csv --events $D/late-failure.csv";
  CHECK_THAT(Replay(run).outcome().err, Contains("events count seconds from 0") && Contains("--align shift"));
  // 900 s are lost, the node is back after 10 s, and the job takes 1,000 s.
  const Replay aligned(run + " --align shift");
  CHECK(aligned["makespan_s"] == 1910);
  CHECK(aligned.outcome().err.empty());
}

TEST_CASE("a job that had no GPU leaves them idle, whichever jobs are selected")
{
  // 100 s at 100 + 250 + 4 x 50 W. The second job adds 350 W for its GPU.
  CHECK(Replay("\"$CASES\"/gpu-4.xml $D/cpu-only.txt --first 1")["job_energy_j"] == Approx(55'000));
  CHECK(Replay("\"$CASES\"/gpu-4.xml $D/cpu-only.txt")["job_energy_j"] == Approx(55'000 + 90'000));
}

TEST_CASE("a job draws what was metered")
{
  const std::string run = fmt::format("$D/metered.txt {}", power);
  const Replay free = Replay::imported("one-node.conf", run);
  CHECK(free["job_energy_j"] == Approx(1.08e6));
  CHECK(free["assumed_power_share"] == 0);
  const Replay capped = Replay::imported("one-node.conf", run + " --power-cap 480W");
  CHECK(capped["job_energy_j"] == Approx(1.08e6));
  CHECK(capped["mean_execution_s"] == 3600);
}

TEST_CASE("a meter's reading that no node could give is ignored")
{
  const Replay wrapped("\"$CASES\"/flat-4.xml jobs.txt", "sed s/1080000/281474976710656/ $D/metered.txt > jobs.txt");
  CHECK(wrapped["job_energy_j"] == Approx(203 * 3600));
  CHECK_THAT(wrapped.outcome().err, Contains("faulty reading"));
}

TEST_CASE("a cap that is never reached neither cuts a recorded draw nor slows a job")
{
  CHECK(Replay("\"$CASES\"/gpu-4.xml $D/above-maximum.csv --power-cap 20kW")["energy_j"] == Approx(1.2e6));
  CHECK(
      Replay("\"$CASES\"/gpu-4.xml $D/one-node.csv --prop radical=0-0 --prop gpu_cap_range=100W:500W --power-cap 100%")
          ["mean_execution_s"] == 1000);
}

TEST_CASE("a job that a cap slows into maintenance pauses, and loses no work")
{
  const Replay replay = Replay::imported(
      "one-node.conf", fmt::format("$D/six-days.txt {} --events $D/weekly.csv --power-cap 80%", power));
  CHECK(replay["mean_wait_s"] == 0);
  CHECK(replay["lost_node_hours"] == 0);
  CHECK(replay["jobs_completed"] == 1);
  // The CPUs get 230 of the 350 W above idle, and the window lasts for 8 h.
  const double slowed = 6 * 86400 * (1 + 0.36 * (350.0 / 230 - 1));
  CHECK(replay["makespan_s"] == Approx(slowed + 8 * 3600));
  CHECK(replay["energy_j"] == Approx(slowed * 480 + 8 * 3600 * 250));
  CHECK(replay["time_slowed_by_cap_s"] == Approx(slowed));
  CHECK(replay["utilization"] == Approx(replay["availability"]));
  CHECK(replay["availability"] == Approx(slowed / (slowed + 8 * 3600)));
}

TEST_CASE("a rejected job does not stretch the makespan")
{
  const Replay replay("\"$CASES\"/flat-4.xml $D/rejected-first.csv");
  CHECK(replay["utilization"] == 1);
  CHECK(replay["energy_j"] == Approx(4 * 203 * 100));
}

TEST_CASE("an earlier attempt is no wait")
{
  const Replay replay("\"$CASES\"/flat-4.xml $D/one-node.csv --events $D/late-failure.csv");
  CHECK(replay["mean_wait_s"] == 0);
  CHECK(replay["mean_bounded_slowdown"] == 1);
  CHECK(replay["mean_turnaround_s"] == 1900);
}

TEST_CASE("a job that the storage model lengthens completes")
{
  const std::string run = "\"$CASES\"/flat-4.xml $D/long-write.csv";
  const Replay replay(run);
  CHECK(replay["jobs_completed"] == 1);
  CHECK(replay["mean_execution_s"] == 100); // 1 TB at 10 GB/s.
  CHECK(replay["jobs_slowed_past_walltime"] == 1);
  const Replay strict(run + " --overrun kill");
  CHECK(strict["mean_execution_s"] == 60);
  CHECK(strict["jobs_slowed_past_walltime"] == 1);
}

TEST_CASE("slurm breaks ties by submission, and not by eligibility")
{
  // Job 2 starts when it is eligible, and job 3 two hours less two minutes after its submission.
  const Replay replay = Replay::imported("one-node.conf", "$D/deferred.txt");
  CHECK(replay["p50_wait_s"] == 0);
  CHECK(replay["max_wait_s"] == Approx(7080).margin(30));
}

TEST_CASE("a job that outlasted the default walltime on the real machine is not killed at it")
{
  const std::string files = R"(echo '{"partitions": {"p": {"default_walltime": "10m"}}}' > site.json &&
    printf 'submit,runtime,nodes,wait\n0,3600,1,5\n0,3600,1,\n' > jobs.csv)";
  CHECK(Replay("\"$CASES\"/flat-4.xml jobs.csv --site site.json", files)["mean_execution_s"] == (3600 + 600) / 2.0);
}

TEST_CASE("Slurm's after: counts from the start of the other job")
{
  const std::string trace =
      R"(printf 'job_id,submit,runtime,nodes,after\n1,5,900,1,\n2,5,1,1,after:1+2\n3,5,1,1,after:1\n' > jobs.csv)";
  CHECK(Replay("\"$CASES\"/flat-4.xml jobs.csv", trace)["mean_wait_s"] == (0 + 120 + 0) / 3.0);
}

TEST_CASE("a missing route is a fault of the input, and not of the scheduler")
{
  const std::string platform =
      R"(sed 's/Vivaldi/Full/; s/ coordinates="0 0 0"//; s|</zone>|<link id="l" bandwidth="1GBps" latency="1us"/><route src="master_host" dst="a"><link_ctn id="l"/></route></zone>|' "$CASES"/files/no-links.xml > p.xml)";
  const Replay replay("p.xml \"$CASES\"/files/talks.json", platform);
  CHECK(replay.outcome().status == 2);
  CHECK_THAT(replay.outcome().err, Contains("route") && !Contains("scheduler"));
}

TEST_CASE("metered jobs on shared nodes give back what the nodes drew")
{
  const auto energy = [](const std::string& trace, const std::string& options = "") {
    return Replay::imported("one-node.conf", fmt::format("jobs.txt {} {}", power, options),
                            "printf '" + trace + "' > jobs.txt")["job_energy_j"];
  };
  const auto record = [](int id, int cores) {
    return fmt::format(R"({}|2024-01-01T00:00:00|2024-01-01T00:00:00|01:00:00|01:00:00|cpu={},node=1|1440000|n1\n)", id,
                       cores);
  };
  // Slurm gives each job the 400 W of the whole node, whose idle draw is 250 W.
  const std::string header = R"(JobID|Submit|Start|Elapsed|Timelimit|AllocTRES|ConsumedEnergyRaw|NodeList\n)";
  CHECK(energy(header + record(1, 4)) == Approx(400 * 3600));
  CHECK(energy(header + record(1, 4), "--power-cap 400W") == Approx(400 * 3600));
  CHECK(energy(header + record(1, 4) + record(2, 8)) == Approx(400 * 3600));
  CHECK(energy(header + record(1, 4) + record(2, 8), "--first 1") == Approx((250 + 150 / 3.0) * 3600));
  // Two jobs that each metered 100 W on a node of their own now share one, which draws the same.
  CHECK(energy(R"(submit,runtime,nodes,cores,energy_j,nodelist\n0,3600,1,8,360000,a\n0,3600,1,8,360000,b\n)") ==
        Approx(360'000));
  CHECK(energy(R"(submit,runtime,nodes,cores,energy_j\n0,3600,1,8,900000\n0,3600,1,8,1000000\n)") == Approx(1.9e6));
}
