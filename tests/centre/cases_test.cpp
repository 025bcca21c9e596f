// The program's answers for the inputs of tests/cases/centre.
#include "support/case_run.hpp"

#include <fmt/core.h>

#include <iterator>
#include <numeric>
#include <sstream>

using namespace clustersim::test;
using Catch::Contains;

namespace {

/// One run, and the columns of its jobs.csv. $D is the folder of the inputs.
class CentreRun : public CaseRun {
public:
  explicit CentreRun(const std::string& arguments, const std::string& before = "true")
      : CaseRun("centre", arguments, before)
  {
  }

  static CentreRun imported(const std::string& conf, const std::string& arguments, const std::string& before = "true")
  {
    return CentreRun("centre/platform.xml --site centre/site.json " + arguments,
                     before + " && clustersim import $D/" + conf + " --out centre");
  }

  /// Of the columns before any that may hold a comma.
  std::vector<double> operator[](const std::string& column) const
  {
    std::istringstream cells(
        shell(finished(), fmt::format("awk -F, 'NR == 1 {{ for (i = 1; i <= NF; ++i) if ($i == \"{}\") c = i; next }} "
                                      "{{ print $c == \"\" ? -1 : $c }}' results/jobs.csv",
                                      column))
            .out);
    return {std::istream_iterator<double>(cells), {}};
  }
};

using Numbers = std::vector<double>;

} // namespace

TEST_CASE("thin jobs of two nodes share them")
{
  const std::string scheduler = GENERATE("slurm", "easy", "conservative");
  CHECK(CentreRun::imported("two-nodes.conf", "$D/thin-jobs.txt --scheduler " + scheduler)["waiting_time"] ==
        Numbers(8, 0));
}

TEST_CASE("fair share charges a thin job its own cores")
{
  const Numbers starts = CentreRun::imported(
      "fair-share.conf", "$D/fair-share.txt --scheduler slurm:PriorityWeightFairshare=1000")["starting_time"];
  CHECK(starts.at(3) < starts.at(2));
}

TEST_CASE("jobs for the one A100 run one after the other")
{
  const std::string scheduler = GENERATE("slurm", "easy");
  const CentreRun run = CentreRun::imported("gpu-types.conf", "$D/gpu-types.txt --scheduler " + scheduler);
  const Numbers waits = run["waiting_time"];
  CHECK(std::accumulate(waits.begin(), waits.end(), 0.0) / 8 == Approx(3.5 * 3600).margin(5));
  CHECK_THAT(run.file("jobs.csv"), Contains(",node_names\n") && Contains(",a1\n") && !Contains(",t1\n"));
}

TEST_CASE("a job in cores fits the nodes that hold them")
{
  const CentreRun run("$D/mixed-cores.xml $D/cores.csv");
  CHECK(run["waiting_time"] == Numbers{0, 0, 0});
  CHECK(run["requested_number_of_resources"] == Numbers{1, 1, 1});
  CHECK_THAT(run.outcome().err, !Contains("rejected"));
}

TEST_CASE("each partition has its own reservation, and an idle one does not wait")
{
  const std::string scheduler = GENERATE("fcfs", "easy", "easy-plus-plus", "conservative", "conservative:depth=0",
                                         "slurm", "rank", "green", "ecosched", "equilibrio");
  const std::string sharing = GENERATE("", " --share-nodes");
  CAPTURE(scheduler, sharing);
  const std::string options = " --site $D/two-partitions.json --scheduler " + scheduler + sharing;
  CHECK(CentreRun("$D/four-nodes.xml $D/starve.csv" + options)["waiting_time"].at(3) == 98);
  CHECK(CentreRun("$D/four-nodes.xml $D/idle-partition.csv" + options)["waiting_time"].at(3) == 0);
}

// How its time grows is for benchmarks/centre_scaling.py.
TEST_CASE("a deep queue for the GPU nodes runs in waves")
{
  const Numbers waits =
      CentreRun("$D/cpu-and-gpu.xml jobs.csv",
                "(echo job_id,submit,runtime,nodes,gpus,walltime; seq 10000 | sed 's/$/,0,60,1,4,90/') >jobs.csv")
          ["waiting_time"];
  CHECK(waits.at(99) == 0);
  CHECK(waits.at(100) == 60);
  CHECK(waits.at(9999) == 99 * 60);
}

TEST_CASE("a constraint that no node meets is named with its line")
{
  const CentreRun run =
      CentreRun::imported("gpu-types.conf", "jobs.txt", "sed '4s/|a100|/|h100|/' $D/gpu-types.txt >jobs.txt");
  CHECK_THAT(run.outcome().err, Contains("jobs.txt:4: no node has the constraint 'h100'") && Contains("a100, t4"));
  CHECK(run["waiting_time"].at(2) == -1);

  const CentreRun broken =
      CentreRun::imported("gpu-types.conf", "jobs.txt", "sed '3s/|a100|/|(a100|/' $D/gpu-types.txt >jobs.txt");
  CHECK(broken.outcome().status == 2);
  CHECK_THAT(broken.outcome().err, Contains("jobs.txt:3: the constraint '(a100'"));
}

TEST_CASE("a reservation of unknown nodes is named with its line")
{
  const CentreRun run("$D/four-nodes.xml $D/cores.csv --site site.json",
                      R"(printf '{"reservations": {"r": {"start": 0,\n"nodes": "n[3-4]"}}}' >site.json)");
  CHECK(run.outcome().status == 2);
  CHECK_THAT(run.outcome().err, Contains("site.json:2") && Contains("no node 'n4'") && Contains("n[0-3]"));
}

TEST_CASE("events and pins may give nodes by name, and results keep the names")
{
  const std::string files =
      "printf 'job_id,submit,runtime,hosts\\n1,0,10,t[2-3]\\n' >jobs.csv && "
      "printf 'time,event,nodes,duration\\n0,drain,t3,50\\n' >events.csv";
  const CentreRun run = CentreRun::imported("gpu-types.conf", "jobs.csv --events events.csv", files);
  CHECK(run["waiting_time"] == Numbers{50});
  CHECK_THAT(run.file("jobs.csv"), Contains(",t[2-3]\n"));
  CHECK_THAT(run.file("downtime.csv"), Contains(",drain,t3,"));
  CHECK_THAT(
      CentreRun::imported("gpu-types.conf", "jobs.csv --events events.csv", files + " && sed -i s/t3/3/ events.csv")
          .outcome()
          .err,
      Contains("events.csv:2: these events give nodes by number"));
}

TEST_CASE("what-ifs need no file edited")
{
  // With two more A100s, the eight jobs of an hour run in waves of three.
  CHECK(CentreRun::imported("gpu-types.conf", "$D/gpu-types.txt --add-nodes 2:a1")["waiting_time"] ==
        Numbers{0, 0, 0, 3600, 3600, 3600, 7200, 7200});
  const std::string limited = R"(echo '{"users": {"u": {"running_jobs": 8}}, "share_nodes": true}' >site.json)";
  const std::string run = "$D/four-nodes.xml $D/thin-jobs.txt --site site.json --prop core=32 --scale-limits ";
  CHECK(CentreRun(run + "user:u=50%", limited)["waiting_time"] == Numbers{0, 0, 0, 0, 3600, 3600, 3600, 3600});
  CHECK_THAT(CentreRun(run + "user:v=0.5", limited).outcome().err, Contains("--scale-limits") && Contains("'v'"));
  CHECK_THAT(CentreRun("$D/four-nodes.xml $D/cores.csv --add-nodes 2:n9").outcome().err, Contains("no node 'n9'"));
}
