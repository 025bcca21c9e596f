#include "base/text.hpp"
#include "base/quantity.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"

#include <clustersim/error.hpp>

#include <bit>
#include <cmath>

using namespace clustersim;
using Words = std::vector<std::string_view>;

TEST_CASE("text is trimmed and split")
{
  CHECK(trim(" \t a b\r\n") == "a b");
  CHECK(lower_case("MaxNodes É") == "maxnodes É");
  CHECK(split(" a,,b ,", ',') == Words{"a", "", "b", ""});
  CHECK(split_words("\ta  b ") == Words{"a", "b"});
  CHECK(split_words("  ").empty());
}

TEST_CASE("numbers are read whole or not at all")
{
  CHECK(to_number("+1.5e3") == 1500);
  CHECK(to_number("-7") == -7);
  CHECK(to_number("100000000000000000000") == 1e20);
  for (const char* bad : {"", "+", "+-1", "1 ", "1,5", "0x10", "nan", "inf", "1e999", "12s"})
    CHECK_FALSE(to_number(bad));
  CHECK(to_integer("4.0") == 4);
  CHECK_FALSE(to_integer("4.5"));
  CHECK_FALSE(to_integer("9007199254740993"));
}

TEST_CASE("numbers are written so that they read back")
{
  CHECK(format_number(1e11) == "100000000000");
  CHECK(format_number(0.1) == "0.1");
  CHECK(count_of(1, "job") == "1 job");
  CHECK(count_of(1234567, "job") == "1,234,567 jobs");
  test::property("for any double", [](std::uint64_t bits) {
    const auto value = std::bit_cast<double>(bits * 0x9e3779b97f4a7c15U);
    RC_PRE(std::isfinite(value));
    RC_ASSERT(to_number(format_number(value)).value() == value);
  });
}

TEST_CASE("users' text is safe in messages")
{
  CHECK(quote("a\x1b\n") == "'a\\x1b\\x0a'");
  CHECK(quote(std::string(500, 'x')) == "'" + std::string(80, 'x') + "...'");
  CHECK(quote(std::string(79, 'x') + "éé") == "'" + std::string(79, 'x') + "é...'");
  CHECK(unknown_name("order", "Eays", {"fcfs", "easy"}) ==
        "unknown order 'Eays' (did you mean 'easy'?); choose from fcfs, easy");
  CHECK_FALSE(nearest_name("slurm", {"fcfs", "easy"}));
}

TEST_CASE("quantities are read and written with units")
{
  using enum Dimension;
  using Case = std::tuple<std::string, Dimension, double, std::string>;
  for (const auto& [text, dimension, value, shown] : std::vector<Case>{
           {"100ns", time, 1e-7, "100 ns"},
           {" 2 h", time, 7200, "2 h"},
           {"90", time, 90, "1.5 min"},
           {"0", time, 0, "0 s"},
           {"4KiB", size, 4096, "4 KiB"},
           {"200Gbps", bandwidth, 25e9, "25 GB/s"},
           {"1Ef", speed, 1e18, "1000 Pflop/s"},
           {"1.2MW", power, 1.2e6, "1.2 MW"},
       }) {
    CHECK(parse_quantity(text, dimension) == value);
    CHECK(format_quantity(value, dimension) == shown);
  }
  for (const char* bad : {"", "h", "-1s", "nan", "1,5h", "2GB", "1e308w"})
    CHECK_THROWS_AS(parse_quantity(bad, time), InputError);
  CHECK_THROWS_WITH(parse_quantity("3 hrs", time), Catch::Contains("unknown unit 'hrs'") && Catch::Contains("h, d"));
}
