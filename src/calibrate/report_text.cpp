#include "calibrate/report_text.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace clustersim::calibrate {
namespace {

std::string whole_seconds(Seconds time)
{
  return with_commas(static_cast<std::size_t>(std::round(time)));
}

std::vector<Seconds> scaled(std::vector<Seconds> waits, double factor)
{
  for (Seconds& wait : waits)
    wait *= factor;
  return waits;
}

std::string baseline_name(double factor)
{
  return fmt::format("EASY x {:.2f}", factor);
}

std::string score_table(std::string_view title, const Part& part, std::optional<double> easy_factor)
{
  const Record& record = part.record;
  std::string text = fmt::format("\n{}: {}, submitted over {}\n", title, count_of(record.size(), "job"),
                                 format_quantity(record.back().submit - record.front().submit, Dimension::time));
  text += fmt::format("  {:<14}{:>14}{:>8}{:>16}{:>9}\n", "", "Mean wait, s", "Error", "Misfit by size", "By week");
  Seconds total = 0;
  for (const RecordedJob& job : record)
    total += job.wait;
  text += fmt::format("  {:<14}{:>14}\n", "Recorded", whole_seconds(total / static_cast<double>(record.size())));
  const auto add_row = [&](std::string_view name, const std::vector<Seconds>& waits) {
    const Score score = score_of(record, waits);
    text += fmt::format("  {:<14}{:>14}{:>+7}%{:>15.0f}%{:>8.0f}%\n", name, whole_seconds(score.mean_wait),
                        std::llround(100 * score.error), 100 * score.misfit_by_size, 100 * score.misfit_by_week);
  };
  add_row("Calibrated", part.calibrated);
  if (easy_factor)
    add_row(baseline_name(*easy_factor), scaled(part.easy, *easy_factor));
  add_row("EASY", part.easy);
  return text;
}

std::string size_table(const Part& part, std::optional<double> easy_factor)
{
  struct Totals {
    std::size_t jobs = 0;
    Seconds recorded = 0;
    Seconds calibrated = 0;
    Seconds easy = 0;
  };
  std::map<int, Totals> sizes;
  for (std::size_t i = 0; i < part.record.size(); ++i) {
    Totals& totals = sizes[size_class(part.record[i].nodes)];
    ++totals.jobs;
    totals.recorded += part.record[i].wait;
    totals.calibrated += part.calibrated[i];
    totals.easy += part.easy[i];
  }
  std::string text = "\nMean waits of the later part by size, s\n";
  const auto add_row = [&](const auto&... cells) {
    text += fmt::format("  {:<14}{:>9}{:>12}{:>12}{:>15}\n", cells...);
  };
  add_row("Nodes up to", "Jobs", "Recorded", "Calibrated", easy_factor ? baseline_name(*easy_factor) : "EASY");
  for (const auto& [size, totals] : sizes) {
    const auto jobs = static_cast<double>(totals.jobs);
    add_row(with_commas(std::size_t{1} << 2 * size), with_commas(totals.jobs), whole_seconds(totals.recorded / jobs),
            whole_seconds(totals.calibrated / jobs), whole_seconds(easy_factor.value_or(1) * totals.easy / jobs));
  }
  return text;
}

std::string verdict(const Part& later, std::optional<double> easy_factor)
{
  if (!easy_factor)
    return "\nNo job of the early part waits under EASY, so no constant makes its waits right.\n";
  const Score site = score_of(later.record, later.calibrated);
  const Score baseline = score_of(later.record, scaled(later.easy, *easy_factor));
  const auto closer = [](double own, double other) { return std::abs(own) < std::abs(other) ? "closer" : "no closer"; };
  return fmt::format("\nAgainst {} on the later part, the site is {} in the mean wait, and {} by size.\n",
                     baseline_name(*easy_factor), closer(site.error, baseline.error),
                     closer(site.misfit_by_size, baseline.misfit_by_size));
}

} // namespace

std::string report_text(const Calibration& calibration)
{
  std::string text = fmt::format("Chosen in {} of the early part:\n", count_of(calibration.replays, "replay"));
  for (const std::string& line : calibration.chosen)
    text += "  " + line + "\n";
  if (calibration.chosen.empty())
    text += "  nothing, since no setting that was tried fits clearly better\n";
  if (calibration.lost_share > 0)
    text += fmt::format("In the median early week, {:.1f}% of the node time was idle although waiting jobs fitted.\n",
                        100 * calibration.lost_share);
  if (!calibration.has_users)
    text += "The early part names no users, so fair share and limits per user were not searched.\n";
  if (calibration.has_one_user)
    text += "All early jobs have the same user, so outages cannot be told from held jobs, and none were inferred.\n";
  return text + score_table("Early part, fitted", calibration.early, calibration.easy_factor) +
         score_table("Later part, held out", calibration.later, calibration.easy_factor) +
         size_table(calibration.later, calibration.easy_factor) + verdict(calibration.later, calibration.easy_factor);
}

} // namespace clustersim::calibrate
