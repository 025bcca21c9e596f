#include "schedule/slurm/bookings.hpp"
#include "schedule/slurm/ranked_queue.hpp"
#include "support/catch.hpp"
#include "support/jobs.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

using namespace clustersim;
using namespace clustersim::test;
using Catch::Contains;
using Times = std::vector<Seconds>;

namespace {

/// On four nodes of eight cores and 100 bytes. With an Epilog, so that the end of a job causes a pass at once.
Results run(const Workload& workload, const std::string& parameters, Options options = {})
{
  Platform platform = machine_of(4);
  platform.clusters[0].cores = 8;
  platform.clusters[0].memory = 100 * 0x1p20;
  platform.clusters[0].power.cpu = {0, 100};
  options.scheduler = "slurm:" + parameters;
  options.site.slurm.emplace("Epilog", "yes");
  return simulate(platform, workload, options);
}

site::SlurmSettings settings_of(const std::map<std::string, std::string>& values)
{
  site::SlurmSettings settings;
  for (const auto& [name, value] : values)
    settings.set(name, value);
  return settings;
}

struct Use {
  const char* account;
  const char* user;
  double usage;
  double factor;
};

void check_factors(const std::vector<Account>& accounts, const char* flags, const std::vector<Use>& uses)
{
  schedule::slurm::ShareTree tree(accounts, settings_of({{"PriorityFlags", flags}}), 0);
  tree.advance_to(0);
  for (const Use& use : uses)
    tree.add_billing(tree.association(use.account, use.user), use.usage);
  tree.advance_to(300);
  for (const Use& use : uses) {
    CAPTURE(use.user);
    CHECK(tree.factor(tree.association(use.account, use.user)) == Approx(use.factor).margin(1e-4));
  }
}

} // namespace

TEST_CASE("values are read as slurm.conf has them")
{
  for (const auto& [text, seconds] : std::map<std::string, Seconds>{{"90", 5400},
                                                                    {"1:30", 90},
                                                                    {"1:30:00", 5400},
                                                                    {"7-0", 604800},
                                                                    {"1-2:3", 93780},
                                                                    {"1-2:3:4", 93784},
                                                                    {"2d", 172800}})
    CHECK(settings_of({{"prioritymaxage", text}}).max_age == seconds);
  CHECK(settings_of({{"bf_resolution", "90"}}).bf_resolution == 90);
  CHECK(settings_of({{"PriorityDecayHalfLife", "0"}}).half_life == never);
  CHECK(settings_of({{"defer", ""}}).defers);
  CHECK_FALSE(settings_of({{"SchedulerType", "Builtin"}}).backfills);

  for (const auto& [name, value, message] :
       std::vector<std::array<std::string, 3>>{{"bf_windw", "1", "did you mean 'bf_window'"},
                                               {"bf_window", "1:2:3:4", "bf_window: '1:2:3:4' is not a time"},
                                               {"bf_interval", "0", "less than 1 s"},
                                               {"bf_window", "1e300", "more than 100 years"},
                                               {"PriorityWeightAge", "-1", "PriorityWeightAge"},
                                               {"PriorityFlags", "NO_FAIR_TREE+MAX_TRES", "'MAX_TRES'"}})
    CHECK_THROWS_WITH(site::check_slurm_parameter(name, value), Contains(message));
  CHECK_THROWS_AS(run(workload_of({{0, 1, 1}}), "sched_interval=-1,bf_interval=-1"), InputError);
}

TEST_CASE("fair share")
{
  SECTION("Fair Tree gives what sshare printed for this usage")
  {
    check_factors({{"chemistry", "science", 40},
                   {"physics", "science", 60, {{"daemon", 2}}},
                   {"science", "", 70},
                   {"arts", "", 30}},
                  "none",
                  {{"", "root", 0, 1},
                   {"arts", "news", 2718, 0.857143},
                   {"chemistry", "lp", 1852, 0.571429},
                   {"chemistry", "mail", 1230, 0.714286},
                   {"physics", "bin", 1395, 0.285714},
                   {"physics", "daemon", 4217, 0.142857},
                   {"physics", "sys", 114, 0.428571}});
  }
  SECTION("tied accounts pool their users, and a user who ties with them ranks with the best")
  {
    check_factors({}, "none",
                  {{"", "u", 10, 1}, {"a", "a1", 1, 1}, {"a", "a2", 9, 0.2}, {"b", "b1", 5, 0.6}, {"b", "b2", 5, 0.6}});
  }
  SECTION("the classic formula gives the example of Slurm's manual")
  {
    check_factors(
        {{"A", "", 40}, {"B", "A", 30}, {"C", "A", 10}, {"D", "", 60}, {"E", "D", 25}, {"F", "D", 35}, {"rest", "", 0}},
        "NO_FAIR_TREE",
        {{"B", "1", 20, 0.408479},
         {"C", "2", 25, 0.022097},
         {"C", "3", 0, 0.125},
         {"E", "4", 25, 0.5},
         {"F", "5", 0, 0.749154},
         {"rest", "6", 30, 0}});
  }
  SECTION("usage halves in a half-life, and is seen only at the ticks")
  {
    schedule::slurm::ShareTree tree(
        {}, settings_of({{"PriorityFlags", "NO_FAIR_TREE"}, {"PriorityDecayHalfLife", "10"}}), 0);
    const std::array users{tree.association("", "early"), tree.association("", "late")};
    for (const auto& [time, user, cores] : {std::array{10, 0, 1}, {20, 0, -1}, {610, 1, 1}, {620, 1, -1}}) {
      tree.advance_to(time);
      tree.add_billing(users.at(user), cores);
    }
    CHECK(tree.factor(users[1]) == 1);
    tree.advance_to(3000);
    CHECK(tree.factor(users[0]) == Approx(std::exp2(-(1.0 / 3) / 0.5)));
  }
}

TEST_CASE("priorities")
{
  Platform platform = machine_of(16);
  platform.clusters[0].cores = 4;
  const Site site{.partitions = {{.name = "batch", .priority = 1}, {.name = "wide", .priority = 4}},
                  .qos = {{"normal", {20}}, {"high", {100}}}};
  const auto priority = [&](const char* name, const char* value, const JobRequest& job, Seconds age, double share) {
    site::SlurmSettings settings = settings_of({{"PriorityWeightAge", "4000"},
                                                {"PriorityMaxAge", "10"},
                                                {"PriorityWeightFairshare", "3000"},
                                                {"PriorityWeightJobSize", "2000"},
                                                {"PriorityWeightPartition", "1000"},
                                                {"PriorityWeightQOS", "2000"}});
    settings.set(name, value);
    const schedule::slurm::Priority terms(settings, platform, site);
    return terms.total(terms.fixed_terms(job, 300), age, share);
  };
  const JobRequest small{.nodes = 2, .cores = 8, .partition = "batch", .qos = "normal"};
  // As sprio printed them.
  CHECK(priority("PriorityFlags", "none", small, 88, 4.0 / 7) == 3200);
  CHECK(priority("PriorityFlags", "none", {.nodes = 8, .cores = 32, .partition = "wide"}, 136, 4.0 / 7) == 4620);

  CHECK(priority("PriorityFlags", "none", small, 9999, 0) == 4000 + 250 + 250 + 400);
  CHECK(priority("PriorityFavorSmall", "YES", small, 0, 0) == 1750 + 250 + 400);
  CHECK(priority("PriorityFlags", "SMALL_RELATIVE_TO_TIME", small, 0, 0) == 250.0 / 5 + 250 + 400);
  CHECK(priority("PriorityFlags", "NO_NORMAL_ALL", small, 0, 0) == 250 + 1000 + 40000);
}

TEST_CASE("each parameter moves the starts as it should")
{
  struct Case {
    std::vector<JobSpec> jobs;
    std::map<std::string, Times> starts;
  };
  const Times in_order{0, 600, 1200};
  const std::vector<Case> cases{
      {{{0, 3, 600}, {0, 4, 600}, {10, 1, 490}},
       {{"", {0, 600, 30}},
        {"bf_interval=100", {0, 600, 100}},
        {"bf_min_age_reserve=100", {0, 600, 10}},
        {"bf_min_prio_reserve=2", {0, 600, 10}},
        {"bf_min_prio_reserve=2,PriorityType=basic", {0, 600, 30}},
        {"bf_max_job_user=1,bf_max_job_assoc=2", {0, 600, 30}},
        {"SchedulerType=sched/builtin", in_order},
        {"bf_interval=-1", in_order},
        {"bf_resolution=400", in_order},
        {"bf_max_job_test=1", in_order},
        {"bf_max_job_user=1", in_order},
        {"bf_max_job_part=1", in_order},
        {"bf_max_job_assoc=1", in_order},
        {"bf_max_job_user_part=1", in_order}}},
      {{{0, 3, 600}, {0, 4, 600}, {10, 1, 1000}}, {{"", in_order}, {"bf_window=5", {0, 1030, 30}}}},
      {{{0, 3, 600}, {0, 3, 600}, {0, 4, 600}, {0, 1, 2000}},
       {{"", {0, 600, 1200, 1800}}, {"bf_job_part_count_reserve=1", {0, 600, 2000, 0}}}},
      {{{0, 1, 10}, {0, 3, 600}, {0, 3, 600}, {0, 1, 1000}},
       {{"", {0, 0, 600, 600}}, {"bf_busy_nodes=yes", {0, 0, 600, 30}}, {"bf_busy_nodes", {0, 0, 600, 30}}}},
      // The ends at 700 and 1000 fall in one span, which lasts until 90 + 30 x 32.
      {{{0, 1, 60}, {0, 1, 700}, {0, 1, 1000}, {0, 3, 600}, {0, 1, 800}},
       {{"", {0, 0, 0, 800, 0}}, {"bf_window_linear=10", {0, 0, 0, 700, 1000}}}},
      {{{1, 1, 10}, {2, 1, 10}}, {{"", {1, 4}}, {"batch_sched_delay=0", {1, 2}}, {"sched_interval=-1", {30, 30}}}},
      {{{0, 4, 1}, {0, 4, 10}}, {{"Epilog=no", {0, 3}}, {"Epilog=/etc/epilog", {0, 1}}, {"defer=yes", {0, 3}}}},
      {{{0.5, 4, 10}, {0.5, 4, 10}}, {{"Epilog=no", {1, 12}}, {"", {1, 11}}}},
      {{{1, 1, 100}, {1, 1, 100}, {1, 1, 100}, {1, 1, 100}},
       {{"bf_interval=-1,default_queue_depth=1", {1, 1, 60, 60}},
        {"bf_interval=-1,default_queue_depth=1,sched_interval=7", {1, 1, 7, 7}},
        {"bf_interval=-1,sched_max_job_start=1", {1, 60, 101, 120}},
        {"bf_interval=-1,partition_job_depth=1", {1, 60, 101, 120}},
        {"sched_interval=-1,bf_max_job_start=1", {30, 60, 90, 120}}}},
      // At 600 the second has 250 for its size and 1,000 for its age, and the third 1,000 and 166.
      {{{0, 4, 600}, {1, 1, 100}, {590, 4, 100}},
       {{"PriorityWeightJobSize=1000", {0, 700, 600}},
        {"PriorityWeightJobSize=1000,PriorityType=priority/basic", {0, 600, 700}},
        {"PriorityWeightJobSize=1000,PriorityWeightAge=1000,PriorityMaxAge=1", {0, 600, 700}},
        {"PriorityWeightJobSize=1000,PriorityWeightAge=1000,PriorityMaxAge=1,PriorityCalcPeriod=11", {0, 700, 600}}}},
      {{{0, 4, 600, -1, "a"}, {1, 4, 100, -1, "a"}, {2, 4, 100, -1, "b"}},
       {{"PriorityWeightFairshare=100", {0, 700, 600}}}},
      // The third overtakes at a tick, with no event.
      {{{0, 3, 900, -1, "a"}, {1, 4, 100, -1, "a"}, {2, 1, 1000, -1, "b"}},
       {{"PriorityWeightFairshare=100", {0, 1300, 300}}}},
  };
  for (const Case& given : cases)
    for (const auto& [parameters, starts] : given.starts) {
      CAPTURE(parameters);
      CHECK(starts_of(run(workload_of(given.jobs), parameters)) == starts);
    }
}

TEST_CASE("with a site")
{
  SECTION("the spec overrides its parameters")
  {
    const Workload workload = workload_of({{0, 3, 600}, {0, 4, 600}, {10, 1, 60}});
    const Options options{.site = {.slurm = {{"BF_INTERVAL", "100"}}}};
    CHECK(starts_of(run(workload, "", options))[2] == 100);
    CHECK(starts_of(run(workload, "bf_interval=30", options))[2] == 30);
  }
  SECTION("a higher tier goes first, and a job that does not fit closes only its own partition")
  {
    Workload workload = workload_of({{0, 1, 100}, {10, 1, 10}, {10, 2, 10}, {10, 1, 10}});
    for (const auto& [job, name] : {std::pair{0, "left"}, {1, "left"}, {2, "urgent"}, {3, "right"}})
      workload.jobs[job].partition = name;
    const Site site{.partitions = {{"left", NodeSet::range(0, 1)},
                                   {.name = "urgent", .nodes = NodeSet::range(0, 1), .tier = 2},
                                   {"right", NodeSet::range(2, 3)}}};
    CHECK(starts_of(run(workload, "bf_interval=-1", {.site = site})) == Times{0, 110, 100, 10});
  }
  SECTION("a job at a limit holds no nodes, and a smaller one of its user may pass it")
  {
    const Workload workload =
        workload_of({{0, 1, 600, -1, "a"}, {0, 3, 60, -1, "a"}, {0, 2, 900, -1, "b"}, {0, 1, 9, -1, "a"}});
    const Site site{.limits = {{.running = {.nodes = 3}, .per_user = true}}};
    for (const char* parameters : {"bf_interval=-1", "sched_interval=-1"})
      CHECK(starts_of(run(workload, parameters, {.site = site})) == Times{0, 900, 0, 0});
  }
  SECTION("a shared node is booked from when it has the cores and the memory")
  {
    // The third job has its cores at once and its memory at 600, long before the node is empty.
    Workload workload = workload_of({{0, 1, 600}, {0, 1, 9000}, {0, 1, 600}, {0, 1, 900}, {0, 1, 300}});
    for (Job& job : workload.jobs)
      job.cores = 2;
    workload.jobs[0].memory = workload.jobs[2].memory = 60 * 0x1p20;
    const Site site{.partitions = {{"one", NodeSet::range(0, 0)}}, .share_nodes = true};
    CHECK(starts_of(run(workload, "", {.site = site})) == Times{0, 0, 600, 600, 0});
  }
}

TEST_CASE("backfill passes may be rarer than main passes")
{
  // The main pass at 60 starts nothing, so none is due at 120.
  const Workload workload = workload_of({{0, 2, 600}, {1, 4, 10}, {2, 1, 60}, {2, 1, 900}});
  CHECK(starts_of(run(workload, "bf_interval=120")) == Times{0, 600, 120, 610});
}

TEST_CASE("backfilling starves no job")
{
  SECTION("that waits for the end of maintenance")
  {
    // The last would fit on the node that is not closed, but reach into the booking at 600.
    const Outage window{Outage::Kind::maintenance, 300, 600, NodeSet::range(0, 2)};
    const Workload workload = workload_of({{0, 2, 10}, {0, 2, 10}, {1, 4, 600}, {1, 4, 100}, {1, 1, 900}});
    CHECK(starts_of(run(workload, "sched_interval=-1", {.failures = {.events = {{window}}}})) ==
          Times{0, 0, 600, 30, 1200});
  }
  SECTION("that has its nodes and waits for power")
  {
    const Workload workload = workload_of({{0, 1, 600}, {0, 3, 600}, {0, 1, 900}, {0, 1, 60}});
    CHECK(starts_of(run(workload, "", {.power_cap = {300}})) == Times{0, 600, 1200, 0});
  }
  SECTION("that waits for one that is overdue")
  {
    const Workload workload = workload_of({{0, 3, 600, 60}, {0, 4, 10}, {100, 1, 900}});
    CHECK(starts_of(run(workload, "", {.overrun = Overrun::allow})) == Times{0, 600, 610});
  }
}

TEST_CASE("a setting without effect is reported")
{
  for (const auto& [parameters, warning] : std::map<std::string, std::string>{
           {"PriorityWeightFairshare=1", "neither user nor account"},
           {"PriorityWeightQOS=1", "PriorityWeightQOS has no effect"},
           {"PriorityWeightPartition=1", "PriorityWeightPartition has no effect"},
           {"PriorityWeightAge=1,PriorityType=basic", "priority/basic"},
           {"bf_min_prio_reserve=2,PriorityType=basic", "bf_min_prio_reserve has no effect"},
           {"bf_max_job_user=1,bf_max_job_assoc=2", "bf_max_job_user has no effect"},
           {"PriorityCalcPeriod=1", "PriorityCalcPeriod has no effect"},
           {"PriorityWeightAge=1,PriorityFlags=NO_FAIR_TREE", "PriorityFlags has no effect"},
           {"sched_interval=-1,partition_job_depth=1", "there is no main pass"},
           {"PriorityMaxAge=1", "it needs PriorityWeightAge"},
           {"SchedulerType=builtin,bf_window=5", "bf_window has no effect"}})
    CHECK(has_warning(run(workload_of({{0, 1, 1}}), parameters), warning));
  CHECK_FALSE(has_warning(run(workload_of({{0, 1, 1}}), "PriorityWeightAge=1,PriorityMaxAge=1"), "slurm"));
}

TEST_CASE("a name that the site lacks is reported where it changes a priority")
{
  const Site site{.accounts = {{"physics"}}, .qos = {{"high", {1}}}};
  Workload workload = workload_of({{0, 1, 1}});
  const auto warns = [&](const char* parameters) {
    return has_warning(run(workload, parameters, {.site = site}), "slurm: some jobs");
  };
  workload.jobs[0].account = "physics";
  workload.jobs[0].qos = "High";
  CHECK((warns("PriorityWeightQOS=1") && !warns("PriorityWeightFairshare=1")));
  workload.jobs[0].account = "Physics";
  workload.jobs[0].qos = "high";
  CHECK((!warns("PriorityWeightQOS=1") && warns("PriorityWeightFairshare=1")));
}

TEST_CASE("bookings keep from a job just the nodes that are booked while it would run")
{
  test::property("against a list of them", [] {
    // The nodes span two words of a mask.
    const schedule::slurm::Region region{.first = 3, .count = 100};
    const auto mask_of = [&](const NodeSet& set) {
      schedule::slurm::NodeMask mask(region);
      mask.add(set);
      return mask;
    };
    schedule::slurm::Bookings bookings(region, 1);
    const int start = *rc::gen::inRange(0, 20);
    const int length = *rc::gen::inRange(0, 20);
    NodeSet expected = NodeSet::range(60, 75);
    schedule::slurm::NodeMask nodes = mask_of(expected);
    for (int count = *rc::gen::inRange(0, 12); count > 0; --count) {
      const int node = 60 + *rc::gen::inRange(0, 15);
      const int begin = *rc::gen::inRange(0, 20);
      const int end = begin + *rc::gen::inRange(1, 20);
      bookings.book(mask_of(NodeSet::range(node, node)), begin, end - begin);
      if (begin <= start + length && end > start)
        expected.remove(NodeSet::range(node, node));
    }
    RC_ASSERT(bookings.keep_unbooked(nodes, start, length, 1) == start);
    RC_ASSERT(nodes.nodes() == expected);
  });
}

TEST_CASE("on any workload")
{
  const auto any_workload = [] { return random_workload(*rc::gen::arbitrary<std::uint64_t>(), 60, 4); };
  test::property("without priorities, delays and backfilling it is fcfs", [&] {
    const Workload workload = any_workload();
    RC_ASSERT(starts_of(run(workload, "SchedulerType=builtin,batch_sched_delay=0")) ==
              starts_of(simulate(machine_of(4), workload, {.scheduler = "fcfs"})));
  });

  test::property("every job runs, whatever the periods of the passes", [&] {
    std::string parameters = *rc::gen::element("Epilog=no", "Epilog=yes", "PriorityWeightAge=9,PriorityCalcPeriod=1");
    for (const std::string name : {"sched_interval", "bf_interval", "batch_sched_delay"})
      parameters += "," + name + "=" + *rc::gen::element("1", "2", "30", "60", "120");
    for (const JobResult& job : run(any_workload(), parameters).jobs)
      RC_ASSERT(job.ran() == (job.nodes <= 4));
  });

  test::property("the search of the queue gives the order of a sort", [&] {
    const site::SlurmSettings settings = settings_of({{"PriorityWeightAge", *rc::gen::element("0", "5", "1000")},
                                                      {"PriorityWeightJobSize", *rc::gen::element("0", "3", "1000")},
                                                      {"PriorityMaxAge", "5"},
                                                      {"PriorityCalcPeriod", "1"}});
    const Platform platform = machine_of(4);
    const schedule::slurm::Priority terms(settings, platform, {});
    const Site no_site;
    const site::PreemptionRules no_preemption(no_site);
    std::optional<schedule::slurm::RankedQueue> queue;
    const auto check = [&](SchedulerView& view) {
      if (!queue)
        queue.emplace(view, settings, no_preemption);
      std::vector<JobIndex> sorted;
      for (const JobIndex job : view.queue())
        sorted.push_back(job);
      std::ranges::stable_sort(sorted, std::greater(), [&](JobIndex job) {
        return terms.total(terms.fixed_terms(view.job(job), 1), 60 * std::floor(view.now() / 60) - view.job(job).submit,
                           0);
      });
      queue->catch_up(view);
      std::vector<JobIndex> found;
      for (schedule::slurm::RankedQueue::Walk walk(*queue);
           const auto entry = walk.next([](auto&&...) { return false; });)
        found.push_back(entry->job);
      RC_ASSERT(found == sorted);
      for (const JobIndex job : sorted)
        if (view.fits(job))
          view.start(job);
    };
    simulate(platform, any_workload(), {.scheduler = scheduler_of(check)});
  });
}
