// Reservations and the events of nodes.
#include "imported.hpp"

#include <fmt/core.h>

namespace clustersim {
namespace {

using Catch::Contains;
using test::Imported;
using test::SlurmTexts;

constexpr Seconds hour = 3600;
constexpr Seconds friday = 1'704'412'800; // 2024-01-05, in UTC.
const std::string dated_centre =
    "ClusterName=ours\nNodeName=n[1-4] CPUs=8\nNodeName=n5 State=DOWN\nPartitionName=p Nodes=ALL\n";
const std::string event_header = "Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\n";

/// From 08:00 to 10:00 on that Friday, as scontrol shows it. `more` replaces earlier fields.
std::string shown(const std::string& more, const char* line_end = "\n  ")
{
  return fmt::format(
      "ReservationName=course StartTime=2024-01-05T08:00:00 EndTime=2024-01-05T10:00:00 Duration=02:00:00{0} "
      "Nodes=n[2-3] NodeCnt=2 CoreCnt=16 Features=(null) PartitionName=(null) Flags=SPEC_NODES{0} TRES=cpu=16{0} "
      "Users=(null) Groups=(null) Accounts=Arts Licenses=(null) State=INACTIVE Watts=n/a{0} "
      "MaxStartDelay=(null) {1}\n\n",
      line_end, more);
}

Imported with_reservations(const std::string& text)
{
  return Imported(SlurmTexts{.conf = dated_centre, .reservations = text});
}

Imported with_events(const std::string& text)
{
  return Imported(SlurmTexts{.conf = dated_centre, .events = text});
}

TEST_CASE("a reservation reads the same on one line or several")
{
  const Imported imported = with_reservations(shown("Comment=ask Nodes=n1 first", GENERATE("\n  ", "\r\n  ", "")));
  const AdvanceReservation& course = imported.site.reservations.at(0);
  CHECK(
      (course.name == "course" && course.nodes.to_string() == "1-2" && course.accounts == std::vector<Label>{"arts"}));
  CHECK((course.starts == std::vector{friday + 8 * hour} && course.duration == 2 * hour && course.repeat == never));
  CHECK((imported.lost().empty() && !course.is_backdated));
  const Site in_paris = read_site(imported.folder / "out/site.json", imported.platform, "+01:00");
  CHECK(in_paris.reservations.at(0).starts.at(0) == friday + 7 * hour);
}

TEST_CASE("recurring reservations also lie before the date that is shown")
{
  const std::tuple<const char*, double, std::vector<int>> cases[]{{"HOURLY", 1, {0}},
                                                                  {"DAILY", 24, {0}},
                                                                  {"MAINT,weekly", 168, {0}},
                                                                  {"WEEKDAY", 168, {0, 3, 4, 5, 6}},
                                                                  {"WEEKEND", 168, {1, 2}}};
  for (const auto& [flags, hours, days] : cases) {
    CAPTURE(flags);
    const AdvanceReservation course = with_reservations(shown(fmt::format("Flags={}", flags))).site.reservations.at(0);
    std::vector<Seconds> starts;
    for (const int day : days)
      starts.push_back(friday + (24 * day + 8) * hour);
    CHECK((course.starts == starts && course.repeat == hours * hour && course.is_backdated));
  }
  const auto waits = with_reservations(shown("Flags=MAINT,DAILY,ALL_NODES Users=root Accounts=(null)"))
                         .replay(
                             "JobID|Submit|Start|Elapsed|Timelimit|NNodes|State\n"
                             "1|2023-06-01T07:30:00|2023-06-01T07:30:00|00:10:00|01:00:00|1|COMPLETED\n",
                             "", "waiting_time");
  CHECK(std::stod(waits.at("1")) == 2.5 * hour);
}

TEST_CASE("what a site cannot hold of a reservation is listed")
{
  const std::tuple<const char*, std::size_t, const char*> cases[]{
      {"Flags=FLEX", 1, "keep to its nodes and its times"},
      {"Flags=PURGE_COMP=00:05:00", 1, "even if it is idle"},
      {"Accounts=-arts", 1, "only the jobs that name"},
      {"Users=ann", 1, "under any account"},
      {"Groups=staff", 1, "members of a group"},
      {"Flags=TIME_FLOAT", 0, "floats"},
      {"NodeName=n2 CoreIDs=0-1 TRES=cpu=2", 0, "only some cores"}};
  for (const auto& [more, kept, told] : cases) {
    const Imported imported = with_reservations(shown(more));
    CHECK(imported.site.reservations.size() == kept);
    CHECK_THAT(imported.lost(), Contains(told));
  }
  CHECK_THAT(
      with_reservations("ReservationName=x StartTime=2024-01-05T08:00:00 Duration=60 Nodes= Licenses=a:1").lost(),
      Contains("has no nodes"));
  CHECK_THAT(with_reservations(shown("Nodes=n[4-5]")).report, Contains("reserved without 'n5'"));
  CHECK(with_reservations(shown("Nodes=n5")).site.reservations.empty());
  CHECK(with_reservations("No reservations in the system\n").site.reservations.empty());
}

TEST_CASE("a node's events become outages by its name")
{
  const Imported imported =
      with_events(event_header +
                  "ours||2024-01-01T00:00:00|Unknown||Cluster Registered TRES|\n"
                  "ours|n1|2024-01-05T01:00:00|2024-01-05T02:00:00|DOWN*|\"NHC | failed|slurm(1)\r\n\n"
                  "ours|n3|2024-01-05T01:00:00|2024-01-05T02:00:00|down||slurm(1)\n"
                  "ours|n2|2024-01-05T03:00:00|Unknown|IDLE+DRAIN|fan|root(0)\n"
                  "ours|n4|2024-01-05T04:00:00|2024-01-05T05:00:00|MAINT||root(0)\n"
                  "ours|n4|2024-01-05T06:00:00|2024-01-05T07:00:00|IDLE~|Powered down|root(0)\n"
                  "ours|n5|2024-01-05T06:00:00|Unknown|DOWN|dead|root(0)\n"
                  "ours|old|2024-01-05T06:00:00|Unknown|DOWN|sold|root(0)\n"
                  "theirs|n1|2024-01-05T06:00:00|Unknown|DOWN||root(0)\n");
  const auto outage = [&](std::size_t index) {
    const Outage& one = imported.events.outages.at(index);
    return std::tuple(one.kind, (one.begin - friday) / hour, (one.end - friday) / hour, one.nodes.to_string());
  };
  REQUIRE(imported.events.outages.size() == 3);
  CHECK(outage(0) == std::tuple(Outage::Kind::failure, 1, 2, "0 2"));
  CHECK(outage(1) == std::tuple(Outage::Kind::drain, 3, never, "1"));
  CHECK(outage(2) == std::tuple(Outage::Kind::maintenance, 4, 5, "3"));
  CHECK(imported.events.warnings.empty());
  CHECK_THAT(imported.lost(), Contains("e.txt:9: 'NodeName=n5'") && Contains("e.txt:10: 'NodeName=old'"));
  CHECK_THAT(imported.report, Contains("does not come back") && Contains("out/events.csv --placement"));

  const Imported parsable = with_events("NodeName|Start|End|State|Reason|\nn1|2024-01-05T01:00:00|Unknown|FAIL|a|b|\n");
  CHECK(parsable.events.outages.at(0).kind == Outage::Kind::drain);
  CHECK_THAT(with_events(event_header).report, !Contains("--events"));
}

TEST_CASE("mistakes in reservations and events are refused with their place")
{
  const std::pair<std::string, const char*> reservations[]{
      {shown("Nodes=n[4-7]"),
       "r.txt:5: the reservation 'course' has 'n[6-7]', which slurm.conf does not; its nodes are 'n[1-5]'"},
      {shown("StartTime=Tomorr"), "r.txt:5: StartTime: expected a date"},
      {shown("EndTime=2024-01-05T08:00:00"), "does not end after its start"},
      {shown("") + shown(""), "r.txt:7: the reservation 'course' is already listed at"},
      {"ReservationName=x Nodes=n1", "r.txt:1: the reservation 'x' has no StartTime"},
      {"RESV_NAME STATE START_TIME", "r.txt:1: expected ReservationName=NAME"},
      {"\n", "the file is empty"}};
  for (const auto& [text, message] : reservations)
    CHECK_THROWS_WITH(with_reservations(text), Contains(message));
  const std::pair<std::string, const char*> events[]{
      {event_header + "ours|n1|2024-01-05T01:00:00|Unknown|DOWM||\n", "e.txt:2: State: "},
      {event_header + "ours|n1|05/01/2024|Unknown|DOWN||\n", "e.txt:2: TimeStart: expected a date"},
      {event_header + "ours|n1|2024-01-05T01:00:00|2024-01-04T01:00:00|DOWN||\n", "is before the TimeStart"},
      {event_header + "theirs|n1|2024-01-05T01:00:00|Unknown|DOWN||\n", "unknown ClusterName 'ours'"},
      {"Name|Priority\nnormal|0\n", "show event'?"}};
  for (const auto& [text, message] : events)
    CHECK_THROWS_WITH(with_events(text), Contains(message));
}

} // namespace
} // namespace clustersim
