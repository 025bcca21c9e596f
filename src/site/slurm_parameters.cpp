// Names, units and defaults are those of the manual page of slurm.conf. Ranges are wider, for what-ifs.
#include "site/slurm_parameters.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "io/slurm_values.hpp"

#include <algorithm>
#include <array>

namespace clustersim::site {
namespace {

using Settings = SlurmSettings;
using Text = std::string_view;
constexpr Seconds minute = 60;

constexpr Seconds day = 86400;

/// A bare number counts in `unit`.
Seconds parse_time(Text text, Seconds unit, Seconds least)
{
  Seconds time = 0;
  if (const auto number = to_number(text))
    time = *number * unit;
  else if (text.find_first_of(":-") == Text::npos)
    time = parse_quantity(text, Dimension::time);
  else if (const auto clock = slurm::to_time_limit(text, to_integer))
    time = *clock;
  else
    throw InputError(quote(text) + " is not a time such as 90, 1:30:00, 7-0 or 2d");
  if (time < least)
    throw InputError(quote(text) + " is less than " + format_number(least) + " s");
  if (time > 36500 * day)
    throw InputError(quote(text) + " is more than 100 years");
  return time;
}

template <Seconds Settings::* Member, int Unit, int Least>
void time(Settings& settings, Text text)
{
  settings.*Member = parse_time(text, Unit, Least);
}

template <Seconds Settings::* Member, int Least>
void interval(Settings& settings, Text text)
{
  settings.*Member = text == "-1" ? never : std::max(parse_time(text, 1, Least), 1.0);
}

template <double Settings::* Member, int Least = 0>
void count(Settings& settings, Text text)
{
  settings.*Member = static_cast<double>(parse_integer(text, Least, 0xffffffff));
}

template <bool Settings::* Member>
void yes_or_no(Settings& settings, Text text)
{
  settings.*Member = text.empty() || parse_choice(text, {"yes", "no", "true", "false", "1", "0"}) % 2 == 0;
}

/// Whether it is the `second` plug-in of its `kind`, which may be left out.
bool is_second(Text text, const std::string& kind, const char* first, const char* second)
{
  return parse_choice(text.find('/') == Text::npos ? kind + std::string(text) : text, {kind + first, kind + second}) >
         0;
}

void priority_type(Settings& settings, Text text)
{
  settings.is_multifactor = is_second(text, "priority/", "basic", "multifactor");
}

void scheduler_type(Settings& settings, Text text)
{
  settings.backfills = is_second(text, "sched/", "builtin", "backfill");
}

void epilog(Settings& settings, Text text)
{
  yes_or_no<&Settings::has_epilog>(settings, text.find('/') != Text::npos ? "yes" : text.empty() ? "no" : text);
}

void half_life(Settings& settings, Text text)
{
  const Seconds time = parse_time(text, minute, 0);
  settings.half_life = time > 0 ? time : never;
}

void flags(Settings& settings, Text text)
{
  const std::vector<std::string> names{"none",          "FAIR_TREE",      "NO_FAIR_TREE", "SMALL_RELATIVE_TO_TIME",
                                       "NO_NORMAL_ALL", "NO_NORMAL_PART", "NO_NORMAL_QOS"};
  std::vector<Text> given;
  for (const Text word : split_words(text, "+, "))
    given.emplace_back(names[parse_choice(word, names)]);
  const auto has = [&](Text name) { return std::ranges::find(given, name) != given.end(); };
  settings.classic_shares = has("NO_FAIR_TREE");
  settings.size_by_time = has("SMALL_RELATIVE_TO_TIME");
  settings.raw_partition = has("NO_NORMAL_ALL") || has("NO_NORMAL_PART");
  settings.raw_qos = has("NO_NORMAL_ALL") || has("NO_NORMAL_QOS");
}

struct Row {
  const char* name;
  const char* default_value;
  void (*read)(Settings&, Text);
  const char* help;
};

constexpr auto rows = std::to_array<Row>({
    {"PriorityType", "priority/multifactor", priority_type, "Or priority/basic, which goes by submission"},
    {"PriorityWeightAge", "0", count<&Settings::age_weight>, "The weight of the time waited"},
    {"PriorityWeightJobSize", "0", count<&Settings::size_weight>, "The weight of a job's size"},
    {"PriorityWeightFairshare", "0", count<&Settings::share_weight>, "The weight of fair share"},
    {"PriorityWeightPartition", "0", count<&Settings::partition_weight>, "The weight of the partition's priority"},
    {"PriorityWeightQOS", "0", count<&Settings::qos_weight>, "The weight of the QOS's priority"},
    {"PriorityMaxAge", "7-0", time<&Settings::max_age, 60, 0>, "Minutes after which waiting adds no more"},
    {"PriorityDecayHalfLife", "7-0", half_life, "Minutes in which usage fades by half; 0 never forgets"},
    {"PriorityCalcPeriod", "5", time<&Settings::calc_period, 60, 1>, "Minutes between updates of the priorities"},
    {"PriorityFavorSmall", "no", yes_or_no<&Settings::favors_small>, "Whether small jobs go before large ones"},
    {"PriorityFlags", "none", flags,
     "Any of NO_FAIR_TREE, SMALL_RELATIVE_TO_TIME and NO_NORMAL_ALL, _PART or _QOS, joined by +"},
    {"FairShareDampeningFactor", "1", count<&Settings::dampening, 1>, "Divides the usage under NO_FAIR_TREE"},
    {"SchedulerType", "sched/backfill", scheduler_type, "Or sched/builtin, which does not backfill"},
    {"sched_interval", "60", interval<&Settings::sched_interval, 0>,
     "Seconds between main passes over the whole queue; -1 for no main pass at all"},
    {"default_queue_depth", "100", count<&Settings::queue_depth>, "How many jobs behind the first other passes try"},
    {"partition_job_depth", "0", count<&Settings::partition_depth>, "The most of one partition that a main pass tries"},
    {"sched_max_job_start", "0", count<&Settings::max_starts>, "The most jobs that a main pass starts"},
    {"batch_sched_delay", "3", time<&Settings::batch_delay, 1, 0>, "Seconds between the passes that jobs cause"},
    {"Epilog", "no", epilog, "With yes or a path, the end of a job causes a pass without that delay"},
    {"defer", "no", yes_or_no<&Settings::defers>, "Whether the delay holds in spite of an Epilog"},
    {"requeue_delay", "120", time<&Settings::requeue_delay, 1, 0>, "Seconds before a pre-empted job may start again"},
    {"bf_interval", "30", interval<&Settings::bf_interval, 1>, "Seconds between backfill passes; -1 for none"},
    {"bf_window", "1440", time<&Settings::bf_window, 60, 1>, "Minutes ahead within which jobs are planned"},
    {"bf_resolution", "60", time<&Settings::bf_resolution, 1, 1>, "Seconds to which plans are rounded down"},
    {"bf_window_linear", "0", time<&Settings::bf_window_linear, 1, 0>,
     "Seconds by which the spans grow in which running jobs are taken to end together; 0 doubles them"},
    {"bf_max_job_test", "500", count<&Settings::bf_max_tests, 1>, "The most jobs that a backfill pass tries"},
    {"bf_max_job_user", "0", count<&Settings::bf_max_of_user>, "The most of one user"},
    {"bf_max_job_part", "0", count<&Settings::bf_max_of_partition>, "The most of one partition"},
    {"bf_max_job_assoc", "0", count<&Settings::bf_max_of_association>, "The most of one user in one account"},
    {"bf_max_job_user_part", "0", count<&Settings::bf_max_of_user_in_partition>,
     "The most of one user in one partition"},
    {"bf_max_job_start", "0", count<&Settings::bf_max_starts>, "The most jobs that a backfill pass starts"},
    {"bf_max_job_array_resv", "20", count<&Settings::bf_max_of_array>, "The most tasks of one array that hold nodes"},
    {"bf_min_age_reserve", "0", time<&Settings::bf_min_age, 1, 0>, "Seconds that a job waits before it holds nodes"},
    {"bf_min_prio_reserve", "0", count<&Settings::bf_min_priority>, "The priority that it needs for that"},
    {"bf_job_part_count_reserve", "0", count<&Settings::bf_partition_bookings>,
     "The most jobs of one partition that hold nodes"},
    {"bf_busy_nodes", "no", yes_or_no<&Settings::bf_busy_nodes>, "Whether jobs are planned on busy nodes first"},
});

} // namespace

SlurmSettings::SlurmSettings()
{
  for (const Row& row : rows)
    row.read(*this, row.default_value);
}

void SlurmSettings::set(std::string_view name, std::string_view value)
{
  std::vector<std::string> names;
  for (const Row& row : rows) {
    if (lower_case(row.name) == lower_case(trim(name))) {
      in_context(row.name, [&] { row.read(*this, trim(value)); });
      return;
    }
    names.emplace_back(row.name);
  }
  throw InputError(unknown_name("parameter", name, names));
}

std::vector<Parameter> slurm_parameters()
{
  std::vector<Parameter> parameters;
  parameters.reserve(rows.size());
  for (const Row& row : rows)
    parameters.push_back({row.name, row.default_value, row.help});
  return parameters;
}

void check_slurm_parameter(std::string_view name, std::string_view value)
{
  SlurmSettings().set(name, value);
}

} // namespace clustersim::site
