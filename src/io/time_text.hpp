#pragma once

#include <clustersim/units.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

// Dates and durations as people and programs write them. Errors are InputErrors to which the caller adds the place.
namespace clustersim::inline io {

/// What a date's text says, before its zone and the order of its day and month are applied.
struct WrittenDate {
  int year = 0;
  int month = 0; ///< If `order_is_open`, the first of the two numbers.
  int day = 0;
  Seconds time_of_day = 0;
  std::optional<Seconds> utc_offset; ///< If the text has one.
  bool order_is_open = false;        ///< As in 01/02/2024, and also 13/02/2024.
};

/// Empty if `text` is not spelled as a date; a plain number is not.
std::optional<WrittenDate> to_written_date(std::string_view text);

/// Turns dates into Unix seconds.
class Timezone {
public:
  /// A name of the tz database such as "Europe/Paris", an offset such as "+02:00", or empty for UTC.
  explicit Timezone(std::string_view name);

  /// The order of `written` must be settled. A time in the hour that is repeated when the clocks go back is the
  /// earliest reading that is not before `not_before`. Throws for a date that does not exist.
  Seconds unix_time(const WrittenDate& written, Seconds not_before = -never) const;
  /// How far its clocks are ahead of UTC.
  Seconds offset_at(Seconds unix_time) const;
  /// When its clocks show what they did at `unix_time`, so many seconds on the dial later.
  Seconds by_the_clock(Seconds unix_time, Seconds later) const;

private:
  struct Rules;
  std::shared_ptr<const Rules> zone_; ///< Null for a fixed offset.
  Seconds offset_ = 0;
};

/// "2024-02-01 13:45:00", in UTC.
std::string format_date(Seconds unix_time);

} // namespace clustersim::inline io
