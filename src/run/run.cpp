#include "run/run.hpp"

#include "base/no_effect.hpp"
#include "base/text.hpp"
#include "execution/application_programs.hpp"
#include "io/digest.hpp"
#include "io/input.hpp"
#include "io/installation.hpp"
#include "io/opened_files.hpp"
#include "io/output.hpp"
#include "io/utf8.hpp"
#include "network/network_builder.hpp"
#include "network/platform_router.hpp"
#include "platform/overrides.hpp"
#include "results/result_folder.hpp"
#include "run/config_file.hpp"
#include "run/failure_options.hpp"
#include "run/power_options.hpp"
#include "run/trace_options.hpp"
#include "run/what_if.hpp"
#include "site/preemption_rules.hpp"
#include "workload/apps/merge.hpp"
#include "workload/requeued_runs.hpp"

namespace clustersim::run {
namespace {

/// Checks the spec now, so that a slip shows before a large trace is read, and with the place where it was given.
std::string policy_spec(const Settings& settings, const PolicyNames& names)
{
  settings.parse(names.kind(), [&](std::string_view spec) { return names.parse(spec); });
  return settings.text(names.kind());
}

/// What keeps config.json from repeating the run.
std::vector<Diagnostic> config_warnings(const Settings& settings)
{
  std::vector<Diagnostic> warnings;
  for (const char* input : {"platform", "trace"})
    if (std::error_code ignored; settings.text(input) == "-" || std::filesystem::is_fifo(settings.text(input), ignored))
      warnings.push_back(
          {"not-repeatable", "the {setting} comes from a pipe, so config.json alone cannot repeat this run", input});
  for (const Option& option : settings.options())
    for (const std::string& value : settings.all(option.name))
      if (!option.is(Option::unsaved) && valid_utf8(value) != value)
        warnings.push_back({"not-repeatable",
                            "what is given for {setting} is not UTF-8, so config.json cannot repeat this run",
                            option.name});
  return warnings;
}

/// Stands for the code and the applications, which `Options::probe_folder` must not mix.
std::filesystem::path name_for_probes(const Settings& settings, std::vector<std::filesystem::path> app_files)
{
  std::string digests = digest_of_file(library_file());
  std::ranges::copy(settings.all("plugin"), std::back_inserter(app_files));
  for (const std::filesystem::path& file : app_files) {
    if (!std::filesystem::is_regular_file(file))
      fail_at(file.string(), 0, "--keep-probes must know this input by its content, so it must be a plain file");
    digests += digest_of_file(file);
  }
  return digest_of(digests);
}

RecordedOn recorded_on(const Settings& settings)
{
  if (!settings.option("recorded-on").names_file(settings.text("recorded-on")))
    return {.is_ideal = true};
  return {.platform = std::make_shared<Platform>(
              settings.parse("recorded-on", [](const std::string& name) { return read_platform(name); }))};
}

Platform with_props(Platform platform, const Settings& settings)
{
  if (!settings.has("prop"))
    return platform;
  return settings.parse("prop", [&](std::string_view) {
    return platform::overridden(platform, settings.text("platform"), settings.all("prop"));
  });
}

/// What `--prop` changes was not so when the trace was recorded, so `recorded` may get the platform without that.
Platform platform_for_run(const Settings& settings, RecordedOn& recorded)
{
  Platform platform = read_platform(settings.text("platform"));
  if (settings.has("prop") && !settings.has("recorded-on"))
    recorded.platform = std::make_shared<Platform>(platform);
  return with_props(std::move(platform), settings);
}

} // namespace

Options options_of(const Settings& settings)
{
  Options options{.registry = registry_of(settings)};
  options.scheduler = policy_spec(settings, options.registry.schedulers);
  options.placement = policy_spec(settings, options.registry.placements);
  options.router = settings.text("router");
  if (!network::leaves_router_to_platform(options.router.spec))
    policy_spec(settings, options.registry.routers);
  settings.parse("network", [&](std::string_view spec) { return network::NetworkSpec(spec, options.registry); });
  options.network = settings.text("network");
  if (settings.has("export-iterations"))
    options.export_iterations = settings.text("export-iterations");
  options.port_counters = settings.flag("port-counters");
  options.rank_results = settings.flag("rank-results");
  options.timeline = settings.flag("timeline");
  options.power_policy = policy_spec(settings, options.registry.power_policies);
  options.share_nodes = settings.flag("share-nodes");
  options.predict_waits = settings.flag("predict-waits");
  read_power_options(settings, options);
  read_failure_options(settings, options);
  options.overrun = static_cast<Overrun>(settings.choice("overrun", {"extend", "kill", "allow"}));
  options.jitter = settings.quantity("jitter", Dimension::time);
  options.warm_up = settings.quantity("warm-up", Dimension::time);
  options.cool_down = settings.quantity("cool-down", Dimension::time);
  options.seed = settings.seed();
  return options;
}

Platform platform_of(const Settings& settings)
{
  return with_props(read_platform(settings.text("platform")), settings);
}

Site site_of(const Settings& settings, const Platform& platform)
{
  return settings.has("site") ? read_site(settings.text("site"), platform, timezone_of(settings)) : Site();
}

Registry registry_of(const Settings& settings)
{
  Registry registry;
  for (const std::string& library : settings.all("plugin"))
    registry.load(library);
  return registry;
}

Run::Run(const Settings& settings, InMemory given)
    : options_(options_of(settings)),
      platform_(given.platform ? std::move(*given.platform) : platform_for_run(settings, options_.recorded_on)),
      workload_(given.workload ? std::move(*given.workload) : load_trace(settings))
{
  std::vector<AddedNodes> added;
  for (const std::string& text : settings.all("add-nodes"))
    added.push_back(settings.parse("add-nodes", [&](std::string_view) { return add_nodes(platform_, text); }));
  options_.failures.events = events_of(settings, platform_);
  options_.site = site_of(settings, platform_);
  for (const AddedNodes& nodes : added)
    follow_model(nodes, options_.site, options_.failures.events);
  for (const std::string& text : settings.all("scale-limits"))
    settings.parse("scale-limits", [&](std::string_view) { scale_limits(options_.site, text); });
  if (!options_.scheduler.spec.starts_with("recorded") && site::PreemptionRules(options_.site).any_requeues())
    workload::join_requeued_runs(workload_);
  if (settings.has("recorded-on"))
    options_.recorded_on = recorded_on(settings);
  const OpenedFiles app_files;
  workload::AppMerger merger;
  for (const std::string& file : settings.all("apps")) {
    AppFile apps = read_apps(file, options_.registry);
    merger.add(std::move(apps.models), file);
    warnings_.insert(warnings_.end(), apps.warnings.begin(), apps.warnings.end());
  }
  options_.apps = std::move(merger).take();
  if (settings.has("keep-probes") && !options_.apps.empty()) {
    options_.probe_folder = settings.text("keep-probes") / name_for_probes(settings, app_files.files());
    in_context("--keep-probes", [&] { make_folder(options_.probe_folder); });
  }
  if (settings.given("power-policy") && options_.power_policy.spec == Options().power_policy.spec &&
      !settings.has("power-cap") && !settings.has("config"))
    warnings_.push_back({"no-effect", "{setting} has no effect without --power-cap", "--power-policy"});
  const auto has_io = [](const Job& job) { return execution::has_demand_columns(job.fields.names()); };
  if (settings.has("recorded-on") && !settings.has("apps") && std::ranges::none_of(workload_.jobs, has_io))
    warnings_.push_back(no_effect("--recorded-on", "no job communicates; --apps gives jobs their messages"));
  else if (settings.has("recorded-on") && !options_.recorded_on.is_ideal &&
           network::NetworkSpec(options_.network, options_.registry).arguments.policy() == "ideal")
    warnings_.push_back(no_effect("--recorded-on", "--network ideal replays runtimes as they are"));
  if (settings.has("out")) {
    out_ = settings.text("out");
    if (out_ == "-")
      throw InputError("--out needs a folder, since there are several result files");
    if (!given.platform && !given.workload && !given.has_policies) {
      config_ = config_json(settings);
      std::ranges::move(config_warnings(settings), std::back_inserter(warnings_));
    }
    const OpenedFiles inputs;
    for (const Option& option : settings.options())
      for (const std::string& value : settings.all(option.name))
        if (option.name == "config" || option.names_file(value))
          OpenedFiles::note(value);
    results::check_result_folder(out_, config_);
    if (network::NetworkSpec(options_.network, options_.registry).builder->traits().counts_ports)
      results::check_packet_tables(out_, options_.port_counters);
    results::check_rank_files(out_, options_.rank_results, options_.timeline);
  }
}

Results Run::execute() &&
{
  Results results = simulate(std::move(platform_), std::move(workload_), options_);
  if (!out_.empty())
    results::write_result_folder(results, config_, out_);
  return results;
}

} // namespace clustersim::run
