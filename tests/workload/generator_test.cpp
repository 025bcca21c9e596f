#include "support/property.hpp"
#include "texts.hpp"

#include "support/catch.hpp"
#include "workload/generator.hpp"

#include <clustersim/error.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

using namespace clustersim;
using namespace clustersim::test;

TEST_CASE("generated traces keep to their options")
{
  test::property("and survive being written", [] {
    const auto between = [](int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); };
    const workload::GeneratorOptions options{.jobs = static_cast<std::size_t>(between(200, 400)),
                                             .nodes = *rc::gen::element(1, 3, 72, 4360),
                                             .load = between(5, 150) / 100.0,
                                             .users = between(1, 200),
                                             .max_walltime = *rc::gen::element(1.0, 1000.5, 86400.0, 1e7),
                                             .seed = *rc::gen::arbitrary<std::uint64_t>()};
    const Workload workload = workload::generate_workload(options);
    RC_ASSERT(workload.jobs.size() == options.jobs);
    RC_ASSERT(std::ranges::is_sorted(workload.jobs, {}, &Job::submit));
    double work = 0;
    std::set<Label> users;
    for (const Job& job : workload.jobs) {
      RC_ASSERT(1 <= job.nodes && job.nodes <= options.nodes);
      RC_ASSERT(1 <= job.runtime && job.runtime <= job.walltime && job.walltime <= options.max_walltime);
      RC_ASSERT(std::fmod(job.submit, 1) + std::fmod(job.runtime, 1) + std::fmod(job.walltime, 1) == 0);
      work += job.nodes * job.runtime;
      users.insert(job.user);
    }
    RC_ASSERT(std::ssize(users) == options.users);
    // Rounding the span to a second moves the load by more than 1% only if the span is under 51 s.
    const Seconds span = workload.jobs.back().submit - workload.jobs.front().submit;
    RC_ASSERT((std::abs(work / options.nodes / span / options.load - 1) <= 0.01) == workload.warnings.empty());
    RC_ASSERT(span < 51 || workload.warnings.empty());
    RC_ASSERT(listing(read_text(swf_text(workload)), false) == listing(workload, false));
  });
}

TEST_CASE("generated traces have the shape of real ones at any load")
{
  const std::vector<Job> jobs =
      workload::generate_workload({.jobs = 30'000, .nodes = 100, .load = GENERATE(0.2, 1.5)}).jobs;
  const auto share = [&](auto holds) { return std::ranges::count_if(jobs, holds) / 30'000.0; };
  const auto hour = [](const Job& job) { return std::fmod(job.submit / 3600, 24); };
  // Without cycles these would be 1/4, 1/4 and 2/7.
  CHECK(share([&](const Job& job) { return hour(job) < 6; }) < 0.12);
  CHECK(share([&](const Job& job) { return hour(job) >= 10 && hour(job) < 16; }) > 0.35);
  CHECK(share([](const Job& job) { return std::fmod(job.submit / 86400, 7) >= 5; }) < 0.2);
  CHECK(share([](const Job& job) { return std::has_single_bit<unsigned>(job.nodes); }) > 0.7);
  CHECK(share([](const Job& job) { return job.nodes <= 8; }) > 0.6);
  CHECK(share([](const Job& job) { return job.nodes >= 90; }) > 0.002);
  CHECK(share([](const Job& job) { return job.runtime < 60; }) > 0.1);
  CHECK(share([](const Job& job) { return job.runtime > 36'000; }) > 0.01);
  CHECK(share([](const Job& job) { return job.walltime >= 2 * job.runtime; }) > 0.5);
  CHECK(share([](const Job& job) { return std::fmod(job.walltime, 60) == 0; }) == 1);
}

TEST_CASE("the shipped traces are what their README's commands make")
{
  CHECK(swf_text(workload::generate_workload({.load = 0.85})) == read_file(source_file("traces/small.swf")));
  CHECK(swf_text(workload::generate_workload({.jobs = 1500, .nodes = 4360, .load = 0.85})) ==
        read_file(source_file("traces/theta-like.swf")));
  CHECK(listing(workload::generate_workload({.jobs = 9, .seed = 2})) !=
        listing(workload::generate_workload({.jobs = 9})));
}

TEST_CASE("bad generator options are refused by name")
{
  const std::vector<std::pair<workload::GeneratorOptions, std::string>> cases{
      {{.jobs = 0}, "--jobs is 0"},       {{.jobs = 20'000'001}, "--jobs"},
      {{.nodes = 0}, "--nodes is 0"},     {{.load = 0}, "--load is 0"},
      {{.load = NAN}, "--load is nan"},   {{.load = 80}, "such as 0.8"},
      {{.load = 1e-9}, "raise the load"}, {{.users = -1}, "--users is -1"},
      {{.users = 1001}, "--users"},       {{.max_walltime = 0.5}, "--max-walltime is 0.5"},
  };
  for (const auto& [options, message] : cases) {
    CHECK_THROWS_AS(workload::generate_workload(options), InputError);
    CHECK_THROWS_WITH(workload::generate_workload(options), Catch::Contains(message));
  }
  CHECK_THAT(workload::generate_workload({.jobs = 1}).warnings.at(0), Catch::Contains("--load has no effect"));
}
