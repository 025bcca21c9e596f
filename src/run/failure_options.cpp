#include "run/failure_options.hpp"

#include "base/text.hpp"
#include "run/trace_options.hpp"

namespace clustersim::run {

void read_failure_options(const Settings& settings, Options& options)
{
  const auto read_time = [&](const char* name, Seconds& time, bool may_be_none) {
    if (settings.has(name))
      time =
          may_be_none && lower_case(settings.text(name)) == "none" ? never : settings.quantity(name, Dimension::time);
  };
  Failures& failures = options.failures;
  read_time("mtbf", failures.mtbf, true);
  read_time("repair-time", failures.repair_time, true);
  read_time("restart-cost", options.restart_cost, false);
  read_time("resize-cost", options.resize_cost, false);
  if (settings.has("on-failure"))
    failures.on_failure = static_cast<OnFailure>(settings.choice("on-failure", {"requeue", "resubmit", "kill"}));
  if (settings.has("max-restarts"))
    failures.max_restarts = static_cast<int>(settings.integer("max-restarts", 0, 1'000'000));
  options.think_times = settings.flag("think-times");

  Elastic& elastic = options.elastic;
  if (settings.has("elastic"))
    elastic = read_elastic_jobs(settings.text("elastic"), timezone_of(settings));
  elastic.equal_shares = settings.has("elastic-shares") && settings.choice("elastic-shares", {"optimal", "equal"}) == 1;
  read_time("elastic-horizon", elastic.horizon, false);
  if (settings.has("elastic-at-once"))
    elastic.at_once = static_cast<int>(settings.integer("elastic-at-once", 1, 1000));
  for (const char* name : {"elastic-shares", "elastic-horizon", "elastic-at-once"})
    if (settings.has(name) && !settings.has("elastic"))
      elastic.warnings.push_back({"no-effect", "{setting} has no effect without --elastic", std::string("--") + name});
  if (elastic.equal_shares && settings.has("elastic-horizon"))
    elastic.warnings.push_back({"no-effect", "{setting} has no effect on equal shares", "--elastic-horizon"});
}

OutageList events_of(const Settings& settings, const Platform& platform)
{
  if (!settings.has("events"))
    return {};
  return read_events(settings.text("events"), platform, timezone_of(settings));
}

} // namespace clustersim::run
