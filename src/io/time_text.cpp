#include "io/time_text.hpp"

#include "base/text.hpp"
#include "io/ascii.hpp"

#include <clustersim/error.hpp>

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <filesystem>

namespace clustersim::inline io {
namespace {

constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                  "may",       "june",     "july",     "august",
                                                  "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};

/// Consumes a date's text from the left. `date::parse` wants a stream and one try per spelling, which is too slow for
/// millions of rows.
class Scanner {
public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::optional<WrittenDate> date()
  {
    name_among(weekdays);
    skip(", .");
    if (!(digits_ahead() == 8 ? compact() : day_and_time()))
      return std::nullopt;
    skip(" ");
    date_.utc_offset = offset();
    return rest_.empty() ? std::optional(date_) : std::nullopt;
  }

  std::optional<Seconds> whole_offset()
  {
    const auto value = offset();
    return rest_.empty() ? value : std::nullopt;
  }

private:
  /// 20240201T134500
  bool compact()
  {
    if (!(number(date_.year, 4, 4) && number(date_.month, 2, 2) && number(date_.day, 2, 2) && take("t")))
      return false;
    return clock();
  }

  bool day_and_time()
  {
    if (month_name())
      return after_month_name();
    if (!(digits_ahead() == 4 ? year_first() : year_last()))
      return false;
    return optional_clock();
  }

  /// "Feb 1, 2024 13:45", or C's "Feb  1 13:45:00 2024".
  bool after_month_name()
  {
    skip(" .-/");
    if (!day_number(date_.day))
      return false;
    skip(", -/");
    if (!rest_.substr(digits_ahead()).starts_with(':'))
      return year(true) && optional_clock();
    const bool timed = clock();
    skip(" ");
    return timed && year(false);
  }

  bool year_first()
  {
    if (!year(false) || !skip("-/. "))
      return false;
    return (month_name() || number(date_.month, 1, 2)) && skip("-/. ") && number(date_.day, 1, 2);
  }

  bool year_last()
  {
    if (!day_number(date_.day) || rest_.empty())
      return false;
    const char mark = rest_.front();
    skip("-/. ");
    if (month_name()) {
      skip("-/., ");
      return year(true);
    }
    if (mark == ' ' || !number(date_.month, 1, 2) || !take({&mark, 1}))
      return false;
    skip(" ");
    // Countries that write points put the day first. 24-02-01 may begin or end with its year.
    date_.order_is_open = mark != '.';
    if (date_.order_is_open)
      std::swap(date_.day, date_.month);
    return year(mark != '-');
  }

  bool month_name()
  {
    date_.month = name_among(months);
    return date_.month != 0;
  }

  bool day_number(int& day)
  {
    if (!number(day, 1, 2))
      return false;
    for (const std::string_view ending : {"st", "nd", "rd", "th"})
      take(ending);
    return true;
  }

  bool year(bool may_be_short)
  {
    if (number(date_.year, 4, 4))
      return true;
    if (!may_be_short || !number(date_.year, 2, 2))
      return false;
    date_.year += date_.year < 69 ? 2000 : 1900; // As POSIX's strptime.
    return true;
  }

  bool optional_clock()
  {
    if (rest_.empty() || digits_ahead() > 0)
      return rest_.empty();
    skip(", _T");
    take("at ");
    return digits_ahead() == 0 || clock();
  }

  bool clock()
  {
    int hour = 0;
    int minute = 0;
    int second = 0;
    const bool packed = digits_ahead() == 6;
    if (!number(hour, 1, 2) || !(packed || take(":")) || !number(minute, 2, 2))
      return false;
    Seconds fraction = 0;
    if (packed || take(":")) {
      if (!number(second, 2, 2))
        return false;
      if (take(".") || take(",")) {
        const std::size_t digits = digits_ahead();
        fraction = to_number("0." + std::string(rest_.substr(0, digits))).value_or(0);
        rest_.remove_prefix(digits);
      }
    }
    skip(" ");
    take("\u202f"); // Unicode's locale data put this narrow space before AM and PM.
    if (const bool afternoon = take("pm") || take("p.m."); afternoon || take("am") || take("a.m.")) {
      if (hour > 12)
        return false;
      hour = hour % 12 + (afternoon ? 12 : 0);
    }
    date_.time_of_day = hour * 3600 + minute * 60 + second + fraction;
    return minute < 60 && second <= 60 && date_.time_of_day <= 86400;
  }

  /// Consumes nothing of a bad offset.
  std::optional<Seconds> offset()
  {
    const bool named = take("z") || take("utc") || take("gmt");
    const std::string_view before = rest_;
    const bool west = take("-");
    int hours = 0;
    int minutes = 0;
    if ((west || take("+")) && number(hours, 1, 2) && hours < 24 &&
        (!(take(":") || digits_ahead() > 0) || (number(minutes, 2, 2) && minutes < 60))) {
      take(" utc");
      return (west ? -60 : 60) * (hours * 60 + minutes);
    }
    rest_ = before;
    return named ? std::optional<Seconds>(0) : std::nullopt;
  }

  std::size_t digits_ahead() const { return count_digits(rest_); }

  bool number(int& value, std::size_t fewest, std::size_t most)
  {
    const std::size_t count = std::min(digits_ahead(), most);
    if (count < fewest)
      return false;
    value = 0;
    for (const char digit : rest_.substr(0, count))
      value = value * 10 + (digit - '0');
    rest_.remove_prefix(count);
    return true;
  }

  /// How many letters of the lower-case `word` come next, in any case.
  std::size_t letters_of(std::string_view word) const
  {
    const auto same = [](char ours, char theirs) { return theirs == ours || (ours >= 'a' && theirs == ours - 32); };
    std::size_t count = 0;
    while (count < std::min(word.size(), rest_.size()) && same(word[count], rest_[count]))
      ++count;
    return count;
  }

  bool take(std::string_view word)
  {
    const bool found = letters_of(word) == word.size();
    rest_.remove_prefix(found ? word.size() : 0);
    return found;
  }

  bool skip(std::string_view letters)
  {
    const std::size_t count = std::min(rest_.find_first_not_of(letters), rest_.size());
    rest_.remove_prefix(count);
    return count > 0;
  }

  /// From 1, or 0 if none of the names comes next, whole or cut to three letters or more.
  template <std::size_t Count>
  int name_among(const std::array<std::string_view, Count>& names)
  {
    for (std::size_t index = 0; index < Count && digits_ahead() == 0; ++index)
      if (const std::size_t letters = letters_of(names[index]); letters >= 3) {
        rest_.remove_prefix(letters);
        return static_cast<int>(index) + 1;
      }
    return 0;
  }

  std::string_view rest_;
  WrittenDate date_;
};

/// As glibc and Abseil choose it.
std::string zone_folder()
{
  const char* const chosen = std::getenv("TZDIR");
  return chosen != nullptr && *chosen != 0 ? chosen : "/usr/share/zoneinfo";
}

/// The names of the host's tz database.
std::vector<std::string> installed_zones()
{
  namespace fs = std::filesystem;
  const fs::path folder = zone_folder();
  std::vector<std::string> names;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, ignored), end;
       entry != end; entry.increment(ignored)) {
    std::string name = entry->path().lexically_relative(folder);
    // Tables, `localtime` and the variants under posix/ and right/ begin in lower case.
    if (name.front() < 'A' || name.front() > 'Z')
      entry.disable_recursion_pending();
    else if (entry->is_regular_file(ignored))
      names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

} // namespace

std::optional<WrittenDate> to_written_date(std::string_view text)
{
  return Scanner(trim(text)).date();
}

struct Timezone::Rules {
  absl::TimeZone zone;
};

Timezone::Timezone(std::string_view name)
{
  if (const auto offset = Scanner(name).whole_offset(); offset || name.empty()) {
    offset_ = offset.value_or(0);
    return;
  }
  static const std::vector<std::string> names = installed_zones();
  if (names.empty())
    throw InputError(
        fmt::format("the time zone {} cannot be looked up, since {} is missing or empty; install the package "
                    "tzdata, name a copy of it in TZDIR, or give an offset such as +02:00",
                    quote(name), zone_folder()));
  const auto found = std::ranges::find(names, lower_case(name), lower_case);
  if (absl::TimeZone zone; found != names.end() && absl::LoadTimeZone(*found, &zone)) {
    zone_ = std::make_shared<const Rules>(Rules{zone});
    return;
  }
  const auto nearest = nearest_name(name, names);
  throw InputError(fmt::format("unknown time zone {}{}; give a name such as Europe/Paris or an offset such as +02:00",
                               quote(name), nearest ? " (did you mean '" + *nearest + "'?)" : ""));
}

Seconds Timezone::unix_time(const WrittenDate& written, Seconds not_before) const
{
  const std::chrono::year_month_day day = std::chrono::year(written.year) / written.month / written.day;
  if (!day.ok())
    throw InputError(fmt::format("there is no day {} in month {} of {}", written.day, written.month, written.year));
  const Seconds local = std::chrono::sys_days(day).time_since_epoch().count() * 86400.0 + written.time_of_day;
  if (written.utc_offset || zone_ == nullptr)
    return local - written.utc_offset.value_or(offset_);

  const auto whole = static_cast<long long>(std::floor(local));
  const absl::TimeZone::TimeInfo info = zone_->zone.At(absl::CivilSecond() + whole);
  if (info.kind == absl::TimeZone::TimeInfo::SKIPPED)
    throw InputError(
        fmt::format("the clocks in {} skipped {}; check --timezone", zone_->zone.name(), format_date(local)));
  const Seconds earlier = local - static_cast<Seconds>(whole - absl::ToUnixSeconds(info.pre));
  return earlier < not_before ? local - static_cast<Seconds>(whole - absl::ToUnixSeconds(info.post)) : earlier;
}

Seconds Timezone::offset_at(Seconds unix_time) const
{
  constexpr Seconds farthest = 1e11; // Keeps `never` within the range of an integer.
  const auto whole = static_cast<long long>(std::floor(std::clamp(unix_time, -farthest, farthest)));
  return zone_ == nullptr ? offset_ : zone_->zone.At(absl::FromUnixSeconds(whole)).offset;
}

Seconds Timezone::by_the_clock(Seconds unix_time, Seconds later) const
{
  const Seconds shown = unix_time + offset_at(unix_time) + later;
  return shown - offset_at(shown - offset_at(unix_time + later));
}

std::string format_date(Seconds unix_time)
{
  const std::chrono::sys_seconds time(std::chrono::seconds(static_cast<long long>(std::floor(unix_time))));
  const std::chrono::sys_days midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day day(midnight);
  const auto seconds = (time - midnight).count();
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", static_cast<int>(day.year()),
                     static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()), seconds / 3600,
                     seconds / 60 % 60, seconds % 60);
}

} // namespace clustersim::inline io
