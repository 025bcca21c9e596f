#include "support/catch.hpp"
#include "support/program.hpp"

using namespace clustersim::test;
using Catch::Contains;

namespace {

const std::string run_flat = R"(clustersim run "$CASES/flat-4.xml" )";

} // namespace

TEST_CASE("every format is recognised, however it arrives")
{
  const std::string file = GENERATE("easy-rules.swf", "jobs.csv", "sacct.txt", "delays.json");
  const std::string pack = GENERATE("cat", "gzip", "xz", "zstd");
  CAPTURE(file, pack);
  const Scratch folder;
  const Outcome outcome =
      shell(folder, run_flat + "\"$CASES/" + file + "\" --out a && " + pack + " <\"$CASES/" + file + "\" >packed && " +
                        run_flat + "packed --out b && cat packed | " + run_flat +
                        "- --out c && cmp a/summary.json b/summary.json && cmp b/summary.json c/summary.json");
  CHECK(outcome.status == 0);
  if (pack != "cat") {
    const Outcome cut = shell(folder, "head -c -20 packed >cut; " + run_flat + "cut");
    CHECK(cut.status == 2);
    CHECK_THAT(cut.err, Contains("cut: the file is cut off or damaged"));
  }
}

TEST_CASE("a broken record stops the run at its line, or is skipped on request")
{
  const auto [file, edit, message] = GENERATE(table<std::string, std::string, std::string>({
      {"easy-rules.swf", "6s/ 10 / nan /", "bad:6: "},
      {"easy-rules.swf", "6s/ 3 .*//", "bad:6: "},
      {"easy-rules.swf", "6s/^2/1/", "bad:6: job '1' is already on line 5"},
      {"jobs.csv", "3s/,300,/,soon,/", "bad:3: "},
      {"jobs.csv", "3s/^2/1/", "bad:3: job '1' is already on line 2"},
      {"sacct.txt", "4s/|4|4|/|four|4|/", "bad:4: "},
      {"delays.json", R"(5s/: 4,/: "nan",/)", "bad:5: "},
  }));
  CAPTURE(file, edit);
  const Scratch folder;
  const Outcome stopped = shell(folder, "sed '" + edit + "' \"$CASES/" + file + "\" >bad; " + run_flat + "bad");
  CHECK(stopped.status == 2);
  CHECK_THAT(stopped.err, Contains(message));
  const Outcome skipped = shell(folder, run_flat + "bad --skip-bad-rows");
  CHECK(skipped.status == 0);
  CHECK_THAT(skipped.out, Contains("1 skipped"));
  CHECK_THAT(skipped.err, Contains(message));
}

TEST_CASE("a window is given by dates, on the trace's clock or from its start")
{
  const std::string window = GENERATE("--from 2024-03-15T08:05 --until 2024-03-16", "--from +5m --until +1d",
                                      "--from 1710489900 --first 2", "--from 2024-03-15T09:05+01:00 --first 2");
  const Outcome outcome = shell(Scratch(), R"(clustersim convert "$CASES/jobs.csv" )" + window + " | cut -d, -f1");
  CHECK(outcome.out == "job_id\n2\n3\n");
}

TEST_CASE("names stay text in every CSV that is written")
{
  const Scratch folder;
  folder.write("names.csv", "job_id,submit,runtime,nodes,user\n=1+1,0,5,1,\"a,\"\"b\"\"\"\n");
  REQUIRE(shell(folder, "clustersim convert names.csv again.csv && " + run_flat + "again.csv --out .").status == 0);
  CHECK_THAT(read_file(folder / "again.csv"), Contains("\n'=1+1,") && Contains(R"("a,""b""")"));
  CHECK_THAT(read_file(folder / "jobs.csv"), Contains(R"('=1+1,again,"a,""b""",0,)"));
}

TEST_CASE("convert says what SWF cannot keep, and never replaces its input")
{
  const Scratch folder;
  CHECK_THAT(shell(folder, R"(clustersim convert "$CASES/sacct.txt" t.swf)").err,
             Contains("job ids, users, partitions"));
  CHECK_THAT(shell(folder, "clustersim convert t.swf ./t.swf").err, Contains("would replace this input"));
  CHECK_THAT(shell(folder, "clustersim convert t.swf t.gz").err, Contains("give --to swf or --to csv"));
}

TEST_CASE("inspect tells outages from idle gaps, and a replay with them restarts no job")
{
  const Scratch folder;
  // Nothing runs from 100 to 1000, from 1100 to 2000, from 2100 to 3000 and from 3100 to 4000. Job 1 had to end by 150,
  // and job 2 by 1900. Job 4 was cancelled in the first gap, job 5 hardly waits, and job 6 comes at 3400.
  folder.write("t.csv",
               "job_id,submit,wait,runtime,walltime,nodes\n1,0,0,100,150,1\n2,50,950,100,900,1\n3,1050,950,100,100,1\n"
               "4,60,440,0,100,1\n5,2990,10,100,,1\n6,3400,600,100,,1\n");
  const Outcome outcome = shell(folder, "clustersim inspect t.csv --min-outage 500s --outages e.csv | tr -s ' '");
  CHECK_THAT(outcome.out, Contains("Likely outages 3 of over 8.33 min, 40 min in all\n") &&
                              Contains("from 100 s, with 1 job waiting\n drained towards 2\n sudden 1\n") &&
                              Contains("Idle gaps 1 of over 8.33 min, 15 min in all\n"));
  CHECK(read_file(folder / "e.csv") ==
        "time,event,nodes,end,notice\n150,maintenance,all,1000,\n1100,drain,all,2000,\n3400,maintenance,all,4000,\n");
  // Job 3 now starts at once, and runs on through the sudden outage.
  REQUIRE(shell(folder, run_flat + "t.csv --events e.csv --out r").status == 0);
  CHECK_THAT(read_file(folder / "r/summary.json"), Contains("\"jobs_restarted\": 0"));
  CHECK(shell(folder, "cut -d, -f9 r/jobs.csv | xargs").out == "starting_time 0 1000 1050 1000 2990 4000\n");

  CHECK(shell(folder, "clustersim inspect t.csv --outages -").out == "time,event,nodes,end,notice\n");
  CHECK_THAT(shell(folder, "clustersim inspect t.csv --min-outage 500s --first 2").err,
             Contains("4 jobs that the sel"));
  for (const auto& [arguments, message] : {std::pair{"t.csv --outages ./t.csv", "would replace this input"},
                                           {"t.csv --outages - --load-factor 2", "drops the recorded waits"},
                                           {"\"$CASES/jobs.csv\" --outages -", "records no waits"},
                                           {"theta --outages -", "is a platform"}})
    CHECK_THAT(shell(folder, std::string("clustersim inspect ") + arguments).err, Contains(message));
  CHECK_THAT(shell(folder, run_flat + "t.csv --scheduler recorded --load-factor 2").err,
             Contains("drops the recorded waits"));
}

TEST_CASE("a long walltime of days before does not make an outage sudden")
{
  const Scratch folder;
  folder.write("t.csv", "submit,wait,runtime,walltime,nodes\n0,0,60,30d,1\n0,0,2d,2d,1\n1d,2d,60,60,1\n");
  CHECK(shell(folder, "clustersim inspect t.csv --outages -").out ==
        "time,event,nodes,end,notice\n172800,maintenance,all,259200,172799\n");
  // It is announced only once the first job has begun, which it would hold back.
  REQUIRE(shell(folder, "clustersim inspect t.csv --outages e.csv && clustersim run theta t.csv --events e.csv --out r")
              .status == 0);
  CHECK(shell(folder, "cut -d, -f9 r/jobs.csv | xargs").out == "starting_time 0 0 86400\n");
}

TEST_CASE("inspect warns that a job which had not ended at the export may fill an outage")
{
  const Scratch folder;
  folder.write("t.txt",
               "JobID|Submit|Start|Elapsed|NNodes|State\n"
               "1|2024-03-01T00:00:00|2024-03-01T00:00:00|01:00:00|8|COMPLETED\n"
               "2|2024-03-01T00:10:00|2024-03-01T01:00:00|2-00:00:00|7|RUNNING\n"
               "3|2024-03-01T00:20:00|2024-03-01T13:00:00|01:00:00|1|COMPLETED\n");
  for (const std::string format : {"sacct", "csv"})
    CHECK_THAT(shell(folder, "clustersim inspect t.txt --format " + format).err,
               Contains("1 job that had not ended at the export may have run"));
  CHECK_THAT(shell(folder, "clustersim inspect t.txt --min-outage 13h").err, !Contains("may have run"));
}

TEST_CASE("outages reach a replay on any clock")
{
  const auto [origin, first] =
      GENERATE(table<int, int>({{0, 0}, {900'000'000, 0}, {900'000'000, 200'000'000}, {0, 1'700'000'000}}));
  const Scratch folder;
  const std::string rest = " 100 1 -1 -1 1 100 -1 1 1 1 1 1 1 -1 -1\n";
  folder.write("t.swf", "; UnixStartTime: " + std::to_string(origin) + "\n1 " + std::to_string(first) + " 0" + rest +
                            "2 " + std::to_string(first + 50) + " 20000" + rest);
  REQUIRE(shell(folder, "clustersim inspect t.swf --outages e.csv && " + run_flat + "t.swf --events e.csv --out r")
              .status == 0);
  CHECK_THAT(read_file(folder / "r/summary.json"), Contains("\"max_wait_s\": 20000"));
}

TEST_CASE("a host without zoneinfo is told what to install")
{
  const Scratch folder;
  const std::string hide = "unshare -rm sh -c 'mount -t tmpfs none /usr/share/zoneinfo && ";
  if (shell(folder, hide + "true'").status != 0) {
    WARN("this host allows no private mounts, so its zoneinfo cannot be hidden");
    return;
  }
  const std::string inspect = hide + R"(clustersim inspect "$CASES/sacct.txt" --timezone )";
  const Outcome named = shell(folder, inspect + "Europe/Paris'");
  CHECK(named.status == 2);
  CHECK_THAT(named.err, Contains("install the package tzdata"));
  CHECK(shell(folder, inspect + "+02:00'").status == 0);
}

TEST_CASE("TZDIR names the zones, also through links to folders")
{
  const Scratch folder;
  const std::string inspect = R"( clustersim inspect "$CASES/sacct.txt" --timezone Europe/Paris)";
  CHECK(shell(folder, "mkdir tz && ln -s /usr/share/zoneinfo/Europe tz && TZDIR=$PWD/tz" + inspect).status == 0);
  CHECK_THAT(shell(folder, "TZDIR=/absent" + inspect).err, Contains("/absent is missing"));
}
