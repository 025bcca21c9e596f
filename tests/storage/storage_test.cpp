#include "storage/storage.hpp"
#include "io/input.hpp"
#include "platform/describe.hpp"
#include "platform/validate.hpp"
#include "platform/xml_reader.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

#include <clustersim/random.hpp>

namespace clustersim {
namespace {

using Catch::Contains;
constexpr storage::IoDirection reads = storage::IoDirection::read;
constexpr storage::IoDirection writes = storage::IoDirection::write;

struct Phase {
  Seconds due; ///< It begins then, or once its nodes are free.
  Bytes bytes;
  NodeSet::Range nodes;
  storage::IoDirection direction = writes;
  Seconds left = never; ///< Of its undisturbed time.
  double rate = 1;
  double lowest_rate = 1;
  Seconds end = never;

  bool is_active() const { return left != never && end == never; }
};

/// Stands in for the engine, until the buffers have drained.
struct Driver final : ProgressListener {
  Driver(const Storage& limits, std::vector<Phase> given) : storage(limits), phases(std::move(given))
  {
    for (Seconds now = 0; now != never;) {
      const Seconds next = step(now);
      sound &= next > now;
      for (Phase& phase : phases)
        if (phase.is_active())
          phase.left = now + phase.left / phase.rate <= next ? 0 : phase.left - phase.rate * (next - now);
      last = std::exchange(now, next);
    }
  }

  Seconds step(Seconds now)
  {
    const Bytes read = model.carried(reads);
    const Bytes written = model.carried(writes);
    for (JobIndex job = 0; job < phases.size(); ++job)
      if (phases[job].is_active() && phases[job].left < 1e-9)
        model.end(phases[job].end = now, job);
    for (JobIndex job = 0; job < phases.size(); ++job) {
      Phase& phase = phases[job];
      const auto blocks = [&](const Phase& other) {
        return other.is_active() && other.nodes.first <= phase.nodes.last && phase.nodes.first <= other.nodes.last;
      };
      if (phase.left == never && phase.due <= now && std::ranges::none_of(phases, blocks)) {
        phase.left = storage::io_time_alone(storage, phase.direction, phase.bytes, phase.nodes.size());
        model.begin(now, job, phase.direction, NodeSet::range(phase.nodes.first, phase.nodes.last));
      }
    }
    Seconds next = model.update(now, *this);
    sound &= model.carried(reads) - read <= storage.read_bandwidth * (now - last) + 1e-6;
    sound &= model.carried(writes) - written <= storage.write_bandwidth * (now - last) + 1e-6;
    for (const Phase& phase : phases)
      if (phase.is_active() || phase.due > now)
        next = std::min(next, phase.is_active() ? now + phase.left / phase.rate : phase.due);
    return next;
  }

  void set_rate(JobIndex job, double rate) override
  {
    sound &= phases[job].is_active() && rate > 0 && rate <= 1;
    phases[job].rate = rate;
    phases[job].lowest_rate = std::min(phases[job].lowest_rate, rate);
  }
  void complete_phase(JobIndex /*job*/) override { sound = false; }

  Storage storage;
  std::vector<Phase> phases;
  storage::SharedStorage model{storage};
  Seconds last = 0;
  bool sound = true; ///< No capacity was passed, every rate was in (0, 1], and time went on.
};

Storage any_storage(Random& random)
{
  const auto rate = [&] { return random.below(2) == 0 ? 1 + random.below(4) : 0.5 + 20 * random.uniform(); };
  Storage storage{rate(), rate(), random.below(2) == 0 ? 0 : rate() / 4};
  if (random.below(4) > 0) {
    storage.burst_buffer_size = 5 * rate();
    storage.burst_buffer_bandwidth = rate();
  }
  return storage;
}

Phase any_phase(Random& random)
{
  const int first = random.below(10);
  return {random.below(20) * 7.3,
          1 + 500 * random.uniform(),
          {first, first + random.below(5)},
          random.below(4) == 0 ? reads : writes};
}

Platform two_hosts(const std::string& first, const std::string& second)
{
  const std::string text = "<platform version='4.1'>\n<host id='a' speed='1f'><prop " + first +
                           "/></host>\n<host id='b' speed='1f'><prop " + second + "/></host></platform>";
  Input input("p.xml", text);
  return platform::parse_platform(input);
}

TEST_CASE("phases end when arithmetic says")
{
  struct Case {
    const char* name;
    Storage storage;
    std::vector<Phase> phases;
    std::vector<Seconds> ends;
    Seconds drained;
  };
  const Storage flat = read_platform(test::source_file("tests/cases/flat-4.xml")).storage;
  const Storage buffered{20, 10, 0, 100, 30};
  const std::vector<Case> cases{
      {"two jobs halve 10 GB/s",
       flat,
       {{60, 400e9, {0, 1}}, {60, 400e9, {2, 3}}, {1060, 400e9, {0, 1}}},
       {140, 140, 1100},
       1100},
      {"reads have their own capacity", {20, 10}, {{0, 200, {0, 0}, reads}, {0, 200, {1, 1}}}, {10, 20}, 20},
      // 2 and 8 B/s for 10 s, then 100 B at 10 B/s.
      {"what one job cannot use goes to the other", {20, 10, 2}, {{0, 20, {0, 0}}, {0, 180, {1, 8}}}, {10, 20}, 20},
      {"a burst fits", buffered, {{0, 120, {0, 1}}}, {120 / 60.0}, 120 / 10.0},
      {"a burst overflows", buffered, {{0, 500, {0, 1}}}, {(500 - 200) / 10.0}, 500 / 10.0},
      {"reads pass the buffers by", buffered, {{0, 500, {0, 1}, reads}}, {500 / 20.0}, 500 / 20.0},
      {"full buffers share the drain", buffered, {{0, 300, {0, 0}}, {0, 300, {1, 1}}}, {40, 40}, 60},
      {"the node's limit holds for draining", {20, 10, 4, 100, 30}, {{0, 300, {0, 0}}}, {200 / 4.0}, 300 / 4.0},
      {"a slow buffer never fills", {20, 100, 0, 100, 30}, {{0, 300, {0, 0}}}, {10}, 10},
      // The first leaves 80 B, which take half the storage until 20 s. The second then has 120 of 200 B left to drain.
      {"an ended job still drains", buffered, {{0, 120, {0, 0}}, {4, 300, {1, 1}}}, {4, 32}, 42},
      // Node 0 must drain 80 + 150 - 100 B, at half of 10 B/s.
      {"the fullest buffer holds a job back", buffered, {{0, 120, {0, 0}}, {4, 300, {0, 1}}}, {4, 4 + 26}, 42},
  };
  for (const Case& given : cases) {
    CAPTURE(given.name);
    const Driver driver(given.storage, given.phases);
    for (std::size_t job = 0; job < given.ends.size(); ++job)
      CHECK(driver.phases[job].end == Approx(given.ends[job]).epsilon(1e-12));
    CHECK(driver.last == Approx(given.drained).epsilon(1e-12));
  }
  CHECK(storage::io_time_alone({}, writes, 1e12, 4) == 0);
  CHECK(storage::io_time_alone({.burst_buffer_size = 1, .burst_buffer_bandwidth = 5}, writes, 100, 4) == 5);
}

TEST_CASE("storage keeps its limits")
{
  test::property("no capacity is passed, no job is sped up, and bytes are conserved", [](std::uint64_t seed) {
    Random random(seed, "storage");
    std::vector<Phase> phases(1 + random.below(30));
    std::ranges::generate(phases, [&] { return any_phase(random); });
    const Driver driver(any_storage(random), phases);
    RC_ASSERT(driver.sound);
    for (const storage::IoDirection direction : {reads, writes}) {
      Bytes total = 0;
      for (const Phase& phase : phases)
        total += phase.direction == direction ? phase.bytes : 0;
      RC_ASSERT(std::abs(driver.model.carried(direction) - total) <= 1e-9 * total);
    }
  });
  test::property("a job alone is not slowed at all, also late in a run", [](std::uint64_t seed) {
    Random random(seed, "storage");
    Phase phase = any_phase(random);
    phase.due *= random.below(2) * 1e7;
    RC_ASSERT(Driver(any_storage(random), {phase}).phases[0].lowest_rate == 1);
  });
}

TEST_CASE("a platform has one storage")
{
  const std::string size = "id='burst_buffer_size' value='2GiB'";
  Platform platform = two_hosts(size, "id='burst_buffer_bw' value='8Gbps'");
  CHECK_THAT(platform::describe(platform), Contains("2 GiB per node, written at 1 GB/s"));
  platform.storage.node_bandwidth = -1;
  CHECK_THROWS_WITH(platform::validate(platform), Contains("node_io_bw is -1"));
  const std::string node = "id='node_io_bw' value=";
  CHECK(two_hosts(node + "'1GBps'", node + "'8Gbps'").storage.node_bandwidth == 1e9);
  CHECK_THROWS_WITH(two_hosts(node + "'1GBps'", node + "'2GBps'"),
                    Contains("p.xml:3: node_io_bw: '2GBps' differs from '1GBps' on line 2"));
  CHECK_THROWS_WITH(two_hosts(size, node + "'0'"), Contains("p.xml:3: node_io_bw: '0' must be above 0"));
  CHECK_THROWS_WITH(two_hosts(size, size), Contains("p.xml:2: a burst buffer needs both"));
}

} // namespace
} // namespace clustersim
