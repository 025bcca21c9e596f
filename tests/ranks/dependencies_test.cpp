#include "network/ideal.hpp"
#include "ranks/machine.hpp"
#include "support/property.hpp"
#include "workload/graph/recorded_program.hpp"

#include <clustersim/error.hpp>

namespace clustersim::test {
namespace {

using Kind = workload::Operation::Kind;

void pass_down_a_chain(Rank& rank)
{
  if (rank.number() > 0) {
    rank.receive(rank.number() - 1);
    rank.wait();
  }
  rank.compute(1 * ms);
  if (rank.number() + 1 < rank.count())
    rank.send(rank.number() + 1, 1e5);
}

network::IdealIteration ideal_of(const std::shared_ptr<const Application>& operation, int nodes)
{
  return network::ideal_iteration({"a", {operation}}, nodes, one_router().clusters[0]);
}

TEST_CASE("a chain of 16 stages takes the sum of its stages")
{
  const char* const network = every_network();
  const int iterations = GENERATE(1, 40);
  CAPTURE(network, iterations);
  CHECK(iteration_time(skeleton(pass_down_a_chain), 16, network, iterations) == Approx(16 + 15 * 0.101).epsilon(0.005));
}

TEST_CASE("a chain computes on its whole critical path, and each rank for one stage")
{
  const network::IdealIteration ideal = ideal_of(skeleton(pass_down_a_chain), 16);
  CHECK(ideal.compute == Approx(16 * ms));
  CHECK(ideal.mean_compute == Approx(1 * ms));
  CHECK(ideal.bytes == 15e5);
}

TEST_CASE("ranks that compute in different steps do not wait for each other")
{
  const auto in_turn = skeleton([](Rank& rank) {
    for (int step = 0; step < rank.count(); ++step) {
      rank.compute(step == rank.number() ? 5 * ms : 0);
      rank.wait();
    }
  });
  CHECK(ideal_of(in_turn, 4).total == Approx(5 * ms));
}

TEST_CASE("a job ends with its ranks if it counts iterations, but never before its runtime or a kill's walltime")
{
  // The sum of this tree's steps is three routes, and its longest path two.
  const Options options{
      .apps = {{"a", {built_in("gather:bytes=0")}}}, .network = "packet", .recorded_on = {.is_ideal = true}};
  const auto microseconds = [&](std::string_view job) {
    const std::string trace = fmt::format("submit,nodes,app,iterations,runtime,walltime\n0,7,a,{}\n", job);
    return 1e6 * simulate(one_router(), read_workload(Scratch().write("t.csv", trace)), options).jobs[0].execution;
  };
  CHECK(microseconds("1,,") == Approx(2).epsilon(0.01));
  CHECK(microseconds(",3e-6,") == Approx(3));
  CHECK(microseconds("10,,3e-6") == Approx(3));
}

TEST_CASE("checkpoints within a long iteration leave the sum of its latencies as it is")
{
  const char* const network = every_network();
  CAPTURE(network);
  const auto ping_pongs = skeleton([](Rank& rank) {
    for (int message = 0; message < 2000; ++message)
      rank.wait(message % 2 == rank.number() ? rank.isend(1 - rank.number(), 0, 0) : rank.irecv(1 - rank.number(), 0));
  });
  Platform platform = one_router();
  platform.storage.write_bandwidth = 1e12;
  const Options options{.apps = {{.name = "a", .iteration = {ping_pongs}, .io = {.write = 1, .every = 0.13 * ms}}},
                        .network = network};
  CHECK(run_job(platform, options, 2, 1).jobs[0].execution == Approx(2 * ms).epsilon(0.02));
}

TEST_CASE("a background job comes back to the network where it was in its iteration")
{
  // It computes for 10 ms, and then keeps the one link between two routers busy for 10 ms.
  const auto bursts = skeleton([](Rank& rank) {
    rank.compute(10 * ms);
    rank.number() == 0 ? rank.isend(1, 10e6, 0) : rank.irecv(0, 0);
  });
  Platform platform = one_router();
  platform.clusters[0].dragonfly->routers_per_chassis = 2;
  platform.clusters[0].dragonfly->nodes_per_router = 8;
  const auto victim = [&](double submit) {
    const std::string trace =
        fmt::format("submit,nodes,app,iterations,hosts,background\n0,2,b,,0 8,1\n{},2,v,1,1 9,0\n", submit);
    const Options options{.apps = {{"b", {bursts}}, {"v", {built_in("shift:bytes=1MB")}}}, .network = "packet"};
    return simulate(platform, read_workload(Scratch().write("t.csv", trace)), options).jobs[1].execution / ms;
  };
  CHECK(victim(1.002) == Approx(1).epsilon(0.03));
  CHECK(victim(1.014) == Approx(2).epsilon(0.03));
}

TEST_CASE("a rank waits only for the request that it names")
{
  const char* const network = every_network();
  const bool is_tagged = GENERATE(true, false);
  CAPTURE(network, is_tagged);
  // The small message shares the link and is there after 2 ms, the large one after 5. Without tags the first receive
  // gets the first message.
  const auto small_first = skeleton([=](Rank& rank) {
    if (rank.number() == 0) {
      rank.isend(1, 4e6, 0);
      rank.isend(1, 1e6, is_tagged ? 1 : 0);
    } else {
      const Rank::Request first = rank.irecv(0, is_tagged ? 1 : 0);
      rank.irecv(0, 0);
      rank.wait(first);
      rank.compute(10 * ms);
    }
  });
  CHECK(iteration_time(small_first, 2, network) == Approx(is_tagged ? 12 : 15).epsilon(0.005));
}

TEST_CASE("rows and columns run their collectives side by side, or behind computing")
{
  const char* const network = every_network();
  const auto [computing, expected] = GENERATE(table<double, double>({{0, 4}, {3, 4}, {10, 10}}));
  CAPTURE(network, computing);
  const auto exchange = built_in("allreduce:bytes=2MB,algorithm=recursive-doubling");
  const auto on_a_grid = skeleton([&, time = computing * ms](Rank& rank) {
    rank.start(exchange, RankGroup(2, rank.number() / 2 * 2));
    rank.start(exchange, RankGroup(2, rank.number() % 2, 2));
    rank.compute(time);
  });
  CHECK(iteration_time(on_a_grid, 4, network) == Approx(expected).epsilon(0.01));
}

TEST_CASE("a collective has its root where its group is rooted")
{
  const auto broadcast = built_in("broadcast:bytes=1MB");
  const auto from_the_last = skeleton([&](Rank& rank) {
    rank.compute(rank.number() == 1 ? 5 * ms : 0);
    if (rank.number() != 2)
      rank.wait(rank.start(broadcast, RankGroup::of({3, 0, 1}).rooted_at(2)));
  });
  CHECK(ideal_of(from_the_last, 4).total == Approx(5 * ms + 2 * 1.001 * ms));
}

TEST_CASE("a group numbers its ranks")
{
  const RankGroup group = GENERATE(RankGroup(3, 1, 4), RankGroup::of({1, 5, 9}));
  const RankGroup turned = group.rooted_at(2);
  CHECK(std::vector{turned[0], turned[1], turned[2]} == std::vector{9, 1, 5});
  CHECK(std::vector{turned.number_of(5), turned.number_of(9), turned.number_of(4), turned.number_of(13)} ==
        std::vector{2, 0, -1, -1});
  CHECK((group.fits(10) && !group.fits(9) && turned.fingerprint() == group.fingerprint()));
  CHECK_THROWS_AS(RankGroup::of({1, 2, 1}), InputError);
}

TEST_CASE("a recorded rank computes on each processor in turn, and may receive from anyone")
{
  const auto program = std::make_shared<workload::RecordedProgram>();
  program->file = "p.goal";
  program->has_wildcards = true;
  program->ranks.resize(2);
  workload::GraphBuilder builder;
  builder.add({Kind::compute, 0, 1 * ms});
  builder.add({Kind::compute, 1, 4 * ms});
  const auto queued = builder.add({Kind::compute, 0, 2 * ms});
  builder.require(builder.add({Kind::send, 1, 2e6, 7}), queued);
  builder.finish(program->ranks[0]);
  builder.add({Kind::receive, workload::wildcard, 0, workload::wildcard});
  builder.finish(program->ranks[1]);
  CHECK(iteration_time(program, 2, every_network()) == Approx(1 + 2 + 2).epsilon(0.005));
  CHECK(ideal_of(program, 2).compute == Approx(3 * ms));
  CHECK_THROWS_WITH(ideal_of(program, 3), Catch::Contains("p.goal has 2 ranks, and the job has 3"));

  builder.finish(program->ranks[1]);
  CHECK_THROWS_AS(ideal_of(program, 2), InputError);
  CHECK_THROWS_WITH(ideal_of(program, 2), Catch::Contains("p.goal: rank 0, operation 4"));
}

TEST_CASE("a cycle is found, and not what merely follows it")
{
  workload::GraphBuilder builder;
  for (int count = 0; count < 3; ++count)
    builder.add({Kind::join});
  builder.require(0, 1);
  builder.require(1, 2);
  builder.require(2, 1, workload::OperationGraph::Milestone::started);
  workload::OperationGraph graph;
  builder.finish(graph);
  CHECK(graph.find_cycle().value_or(0) > 0);
}

TEST_CASE("the undisturbed time of a random program is its longest path")
{
  test::property("where empty messages take only their latency", [](std::uint64_t seed) {
    // Events are drawn in one order of time, so nothing deadlocks, and each rank's clock can be followed here.
    Random random(seed, "program");
    constexpr int ranks = 5;
    struct Call {
      int from;
      int to;
      Seconds computing;
    };
    std::vector<Call> calls;
    std::vector<Seconds> clocks(ranks);
    for (int count = 0; count < 30; ++count) {
      const int from = random.below(ranks);
      const Call& call =
          calls.emplace_back(Call{from, (from + 1 + random.below(ranks - 1)) % ranks, random.uniform() * 2e-6});
      clocks[from] += call.computing;
      clocks[call.to] = std::max(clocks[call.to], clocks[from] + 1e-6);
    }
    const auto program = skeleton([&](Rank& rank) {
      for (const Call& call : calls) {
        if (rank.number() == call.from) {
          rank.compute(call.computing);
          rank.isend(call.to, 0, 0);
        } else if (rank.number() == call.to) {
          rank.wait(rank.irecv(call.from, 0));
        }
      }
    });
    RC_ASSERT(std::abs(ideal_of(program, ranks).total - std::ranges::max(clocks)) < 1e-15);
  });
}

} // namespace
} // namespace clustersim::test
