#include "calibrate/ceilings.hpp"
#include "calibrate/lost_nodes.hpp"
#include "calibrate/misfit.hpp"
#include "support/catch.hpp"

using namespace clustersim;
using namespace clustersim::calibrate;

namespace {

/// Adds `rounds` times `at_once` jobs of two nodes, which run side by side.
void add_rounds(Record& record, int rounds, int at_once, Label user)
{
  for (int round = 0; round < rounds; ++round) {
    const Seconds time = record.empty() ? 0 : record.back().end();
    record.insert(record.end(), at_once, {.submit = time, .runtime = 10, .nodes = 2, .user = user});
  }
}

/// Three weeks in which 6 of 10 nodes are busy. Two jobs wait through the third day of each, and two through the whole
/// of the first week.
Record record_with_idle_days(Label first_user, Label second_user, Seconds walltime)
{
  Record record{{.runtime = 3 * week, .walltime = 3 * week, .nodes = 6}};
  const auto add_pair = [&](Seconds submit, Seconds wait) {
    for (const Label user : {first_user, second_user})
      record.push_back({.submit = submit, .wait = wait, .walltime = walltime, .nodes = 4, .user = user});
  };
  add_pair(0, week);
  for (const int weeks : {0, 1, 2})
    add_pair(weeks * week + 48 * hour, 24 * hour);
  record.push_back({.submit = 3 * week, .nodes = 1});
  return record;
}

} // namespace

TEST_CASE("the errors of different sizes and weeks do not cancel")
{
  const Record record{{.wait = 100, .nodes = 1}, {.wait = 100, .nodes = 2}, {.submit = week, .wait = 200, .nodes = 4}};
  const Score score = score_of(record, std::vector<Seconds>{160, 140, 100});
  CHECK(score.mean_wait == Approx(400.0 / 3));
  CHECK(score.error == 0);
  CHECK(score.misfit_by_size == Approx((60.0 + 60) / 400));
  CHECK(score.misfit_by_week == Approx((100.0 + 100) / 400));
}

TEST_CASE("the objective counts each quarter by itself, and the last most")
{
  const Record record(4, {.wait = 100, .nodes = 1});
  CHECK(objective_of(record, std::vector<Seconds>{150, 100, 100, 100}) == Approx(0.5 * 1 / 10));
  CHECK(objective_of(record, std::vector<Seconds>{150, 100, 100, 50}) == Approx(0.5 * (1 + 4) / 10));
}

TEST_CASE("a ceiling overlooks exceptions only where starts pile up")
{
  Record record;
  add_rounds(record, 100, 3, "a");
  add_rounds(record, 1, 5, "b");
  const Ceiling jobs = ceilings_of(record, {.per_user = true}).at({});
  CHECK(jobs.peak == 5);
  CHECK(jobs.usual == 3);
  const Ceiling nodes = ceilings_of(record, {.counts_nodes = true, .per_user = true}).at({});
  CHECK(nodes.peak == 10);
  CHECK(nodes.usual == 6);
  CHECK(ceilings_of(record, {.per_partition = true}).empty());

  add_rounds(record, 50, 2, "a"); // Now 151 starts reach 2 jobs, and only 101 reach 3.
  CHECK(ceilings_of(record, {.per_user = true}).at({}).usual == 5);
  record.resize(99);
  CHECK(ceilings_of(record, {.per_user = true}).empty());
}

TEST_CASE("nodes are lost while two users wait although their jobs fit")
{
  const LostNodes lost = lost_nodes_of(record_with_idle_days("a", "b", hour), 10);
  CHECK(lost.share == Approx(0.4 / 7)); // The first week is not the median.
  // That is 96 node-hours a week, or 9.6 h of the whole machine, from the third day.
  const std::vector<WeeklyOutage> outages = weekly_outages_for(lost, 10);
  CHECK(std::ranges::count(outages, WeeklyOutage{10, 10, 48 * hour}) == 1);
  CHECK(std::ranges::count(outages, WeeklyOutage{5, 19, 48 * hour}) == 1);

  CHECK(lost_nodes_of(record_with_idle_days({}, {}, hour), 10).share == Approx(0.4 / 7));
  CHECK(lost_nodes_of(record_with_idle_days("a", "a", hour), 10).share == 0);
  CHECK(lost_nodes_of(record_with_idle_days("a", "b", 25 * hour), 10).share == 0);
  CHECK(lost_nodes_of(record_with_idle_days("a", "b", hour), 9).share == 0);
}
