// The titles and columns are those that versions 3 to 7 of the OSU micro-benchmarks print.
#include "base/text.hpp"
#include "base/values.hpp"
#include "bench/measurements.hpp"
#include "io/table_numbers.hpp"
#include "workload/apps/limits.hpp"

#include <fmt/core.h>
#include <boost/algorithm/string/replace.hpp>

namespace clustersim::bench {
namespace {

struct OsuTest {
  /// A `rooted` collective ends early on most ranks, so their mean time says little.
  enum class Kind { pair, collective, rooted };

  std::string_view title; ///< Between "OSU MPI" and "Test", in lower case.
  std::string_view operation;
  Kind kind;
};

constexpr OsuTest osu_tests[]{{"latency", "pingpong", OsuTest::Kind::pair},
                              {"bandwidth", "stream", OsuTest::Kind::pair},
                              {"allreduce latency", "allreduce", OsuTest::Kind::collective},
                              {"all-to-all personalized exchange latency", "alltoall", OsuTest::Kind::collective},
                              {"allgather latency", "allgather", OsuTest::Kind::collective},
                              {"reduce_scatter latency", "reduce_scatter", OsuTest::Kind::collective},
                              {"barrier latency", "barrier", OsuTest::Kind::collective},
                              {"broadcast latency", "broadcast", OsuTest::Kind::rooted},
                              {"reduce latency", "reduce", OsuTest::Kind::rooted},
                              {"gather latency", "gather", OsuTest::Kind::rooted},
                              {"scatter latency", "scatter", OsuTest::Kind::rooted}};

/// The default of osu_bw, and of the operation "stream".
constexpr int osu_window = 64;

/// Text that was pasted from a web page or a mail keeps its columns by no-break spaces.
std::string with_plain_spaces(std::string_view text)
{
  return boost::replace_all_copy(std::string(text), "\u00a0", " ");
}

class OsuReader {
public:
  OsuReader(const Input& input, const Platform& platform, Allocation allocation, Measurements& measurements)
      : input_(input), platform_(platform), allocation_(std::move(allocation)), measurements_(measurements)
  {
  }

  void read(std::string_view line)
  {
    std::string text = lower_case(trim(with_plain_spaces(line)));
    if (const std::size_t colon = text.find(':'); colon != text.npos && to_integer(text.substr(0, colon)))
      text = std::string(trim(std::string_view(text).substr(colon + 1))); // The task's number, from srun --label.
    if (const std::size_t title = text.find("osu mpi"); title != std::string::npos && text.find(" test") != text.npos)
      begin_test(std::string_view(text).substr(title));
    else if (text.starts_with('#'))
      read_comment(trim(std::string_view(text).substr(1)));
    else if (test_ != nullptr)
      read_row(split_words(text));
  }

private:
  void skip_test(std::string_view reason)
  {
    measurements_.warnings.push_back(Diagnostic("input-ignored", "{what} is left out: {reason}", title_, reason)
                                         .at(fmt::format("{}:{}", input_.name(), input_.line_number())));
    test_ = nullptr;
  }

  /// As "osu mpi-cuda latency test v7.4".
  void begin_test(std::string_view text)
  {
    text = text.substr(0, text.find(" test"));
    const std::string_view name = trim(text.substr(std::min(text.find(' ', 4), text.size())));
    title_ = "the test " + quote(name);
    const auto* const found = std::ranges::find(osu_tests, name, &OsuTest::title);
    test_ = found;
    has_maximum_ = false;
    columns_ = 0;
    if (found == std::end(osu_tests))
      skip_test("it is none of osu_latency, osu_bw and the blocking collectives of docs/fit-host.md");
  }

  void read_comment(std::string_view text)
  {
    const std::size_t colon = std::min(text.find_first_of(":="), text.size());
    const std::string key = column_key(text.substr(0, colon));
    const std::string_view value = trim(text.substr(std::min(colon + 1, text.size())));
    if (key == "nodes")
      allocation_.nodes = first_nodes(static_cast<int>(parse_integer(value, 1, limits::ranks)), platform_);
    else if (key == "hosts")
      allocation_.nodes = listed_nodes(value, platform_);
    else if (key == "rankspernode")
      allocation_.ranks_per_node = static_cast<int>(parse_integer(value, 1, limits::ranks_per_node));
    has_maximum_ |= text.find("max latency") != std::string_view::npos;
  }

  /// A job's log has other lines among the rows. Those do not begin with a number, or have more words.
  void read_row(const std::vector<std::string_view>& words)
  {
    const std::size_t first = test_->operation == "barrier" ? 0 : 1;
    const std::size_t wanted = first + (has_maximum_ && test_->kind != OsuTest::Kind::pair ? 2 : 0);
    if (words.size() <= wanted || !to_number(words[0]) || (columns_ > 0 && words.size() != columns_))
      return;
    const auto value = to_number(words[wanted]) ? to_number(words[wanted]) : to_local_number(words[wanted], ',');
    if (!value && columns_ == 0)
      return;
    if (!value || *value <= 0)
      throw InputError(quote(words[wanted]) + " is not a measurement above 0");
    columns_ = words.size();
    if (test_->kind == OsuTest::Kind::rooted && !has_maximum_)
      return skip_test("it lacks the time of the slowest rank; run it with -f");

    Benchmark benchmark = placed();
    if (first > 0)
      benchmark.bytes = static_cast<Bytes>(parse_integer(words[0], 0, 1LL << 40));
    if (benchmark.operation == "allgather") // OSU gives one rank's block.
      benchmark.bytes *= static_cast<double>(benchmark.nodes.size()) * benchmark.ranks_per_node;
    const Seconds time = benchmark.operation == "stream" ? osu_window * benchmark.bytes / (*value * 1e6) : *value / 1e6;
    if (time > 0)
      measurements_.rows.push_back({std::move(benchmark), time});
  }

  Benchmark placed() const
  {
    Benchmark benchmark{std::string(test_->operation), "", 0, allocation_.nodes, allocation_.ranks_per_node};
    if (test_->kind != OsuTest::Kind::pair && benchmark.nodes.empty())
      throw InputError("OSU does not print on how many nodes " + title_ +
                       " ran; give --nodes or --hosts, or put a line such as '# nodes: 16' above it");
    if (test_->kind == OsuTest::Kind::pair)
      place_on_pair(benchmark, platform_);
    return benchmark;
  }

  const Input& input_;
  const Platform& platform_;
  Allocation allocation_;
  Measurements& measurements_;
  const OsuTest* test_ = nullptr; ///< Null outside a test that is read.
  std::string title_;
  bool has_maximum_ = false;
  std::size_t columns_ = 0; ///< Of the test's first row.
};

} // namespace

bool is_osu_output(Input& input)
{
  return with_plain_spaces(input.peek(1 << 20)).find("OSU MPI") != std::string::npos;
}

void read_osu_output(Input& input, const Platform& platform, Allocation allocation, Measurements& measurements)
{
  OsuReader reader(input, platform, std::move(allocation), measurements);
  while (const auto line = input.read_line()) {
    try {
      reader.read(*line);
    } catch (const InputError& error) {
      input.fail(error.what());
    }
  }
}

} // namespace clustersim::bench
