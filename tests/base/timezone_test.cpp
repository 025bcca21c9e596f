#include "io/time_text.hpp"
#include "support/catch.hpp"

#include <clustersim/error.hpp>

namespace clustersim {

// By the EU's rule, summer time runs from 01:00 UTC on March's last Sunday to 01:00 UTC on October's.
TEST_CASE("a zone follows its rule, also past the last change that its file lists")
{
  const Timezone paris("europe/paris");
  const auto utc = [&](const char* local, Seconds not_before = -never) {
    return format_date(paris.unix_time(to_written_date(local).value_or(WrittenDate()), not_before));
  };
  CHECK(utc("2024-01-15 12:00") == "2024-01-15 11:00:00");
  CHECK(utc("2024-07-01 12:00") == "2024-07-01 10:00:00");
  CHECK(utc("2050-07-01 12:00") == "2050-07-01 10:00:00");
  CHECK(utc("2024-10-27 02:30") == "2024-10-27 00:30:00");
  CHECK(utc("2024-10-27 02:30", 1729990800) == "2024-10-27 01:30:00");
  CHECK_THROWS_WITH(utc("2024-03-31 02:30"), Catch::Contains("skipped"));
  CHECK_THROWS_WITH(Timezone("Europe/Pariss"), Catch::Contains("did you mean 'Europe/Paris'"));
  CHECK_THROWS_AS(Timezone("zone.tab"), InputError);
}

} // namespace clustersim
