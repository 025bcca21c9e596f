#include "run/preparation.hpp"

#include "base/limits.hpp"
#include "base/no_effect.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "execution/application_programs.hpp"
#include "execution/batsim_programs.hpp"
#include "execution/networks.hpp"
#include "execution/route_figures.hpp"
#include "manager/admission.hpp"
#include "network/network_builder.hpp"
#include "network/platform_router.hpp"
#include "platform/validate.hpp"
#include "workload/apps/app_names.hpp"
#include "workload/background.hpp"
#include "workload/inference.hpp"
#include "workload/mismatch.hpp"
#include "workload/node_requests.hpp"
#include "workload/sizing.hpp"
#include "workload/validate.hpp"
#include "workload/whole_trace.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::run {
namespace {

void add_jitter(Workload& workload, const Options& options)
{
  if (!(options.jitter >= 0 && options.jitter <= limits::time))
    throw InputError(fmt::format("the jitter is {} s; it must be from 0 to {} s", options.jitter, limits::time));
  if (options.jitter == 0)
    return;
  // By the job's id, so that its delay does not depend on which other jobs there are.
  for (Job& job : workload.jobs)
    job.submit += options.jitter * Random(options.seed, "jitter of " + job.id).uniform();
}

/// An export from a date also has the few jobs that were submitted long before it, and still waited or ran.
void warn_of_thin_warm_up(Workload& workload, Seconds warm_up)
{
  if (workload.jobs.empty() || warm_up <= 0)
    return;
  std::vector<Seconds> submissions(workload.jobs.size());
  std::ranges::transform(workload.jobs, submissions.begin(), &Job::submit);
  std::ranges::sort(submissions);
  const std::size_t jobs = std::ranges::lower_bound(submissions, submissions.front() + warm_up) - submissions.begin();
  // Between the quartiles, which stragglers do not move.
  const std::size_t quarter = submissions.size() / 4;
  const Seconds middle = submissions[3 * quarter] - submissions[quarter];
  const double usual = 2.0 * static_cast<double>(quarter) * std::min(warm_up / middle, 1.0);
  if (10.0 * static_cast<double>(jobs) < usual)
    workload.warnings.push_back({"thin-warm-up",
                                 "the warm-up holds only {jobs:#job}, under a tenth of the trace's usual rate: it "
                                 "counts from the first submission, so leave out stragglers with --from",
                                 jobs});
}

void prepare_workload(const Platform& platform, Workload& workload, const Options& options, manager::Scaling& scaling)
{
  platform::validate(platform);
  if (workload.jobs.size() > limits::jobs)
    throw InputError("the workload has more than the limit of " + count_of(limits::jobs, "job"));
  for (const Job& job : workload.jobs)
    workload::validate(job);
  workload::note_whole_trace(workload);
  workload::match_app_names(workload, options.apps);
  workload::size_inference_jobs(workload, options.apps);
  workload::make_background_endless(workload, options.apps);
  scaling.apply(workload, platform);
  workload::match_node_requests(workload, platform);
  workload::resolve_sizes(workload, platform, options.site);
  add_jitter(workload, options);
  warn_of_thin_warm_up(workload, options.warm_up);
}

/// What is left between warm-up and cool-down.
results::MeasuredSpan measured_span(const Workload& workload, const Options& options)
{
  if (!(options.warm_up >= 0 && options.cool_down >= 0))
    throw InputError("warm-up and cool-down must not be negative");
  if (workload.jobs.empty() || (options.warm_up == 0 && options.cool_down == 0))
    return {};
  const auto [first, last] = std::ranges::minmax_element(workload.jobs, {}, &Job::submit);
  const auto span = results::MeasuredSpan::between(first->submit, last->submit, options.warm_up, options.cool_down);
  if (std::ranges::none_of(workload.jobs, [&](const Job& job) { return span.holds(job.submit); }))
    throw InputError("warm-up and cool-down leave no job to measure: the submissions span " +
                     format_quantity(last->submit - first->submit, Dimension::time));
  return span;
}

/// Made once, since options come with a whole registry.
const Options& default_options()
{
  static const Options defaults;
  return defaults;
}

bool may_communicate(const Workload& workload, const Options& options)
{
  return workload.programs ||
         std::ranges::any_of(options.apps, [](const AppModel& app) { return !app.iteration.empty(); });
}

NetworkBuilder::Traits traits_of_network(const Options& options)
{
  return network::NetworkSpec(options.network, options.registry).builder->traits();
}

/// Null if runtimes are replayed as they are.
const Platform* recording_platform(const Platform& platform, const Options& options)
{
  if (options.recorded_on.is_ideal || !traits_of_network(options).has_routes)
    return nullptr;
  return options.recorded_on.platform ? options.recorded_on.platform.get() : &platform;
}

power::PowerOptions options_for_power(const Workload& workload, const Options& options)
{
  const Choice<PowerPolicy>& policy = options.power_policy;
  return {.cap = options.power_cap,
          .carbon = options.carbon,
          .align = options.align,
          .sleep_after = options.sleep_after,
          .apps = options.apps,
          .may_communicate = may_communicate(workload, options),
          .policy = policy,
          .has_own_policy = policy.object || policy.spec != default_options().power_policy.spec,
          .policies = options.registry.power_policies,
          .seed = options.seed};
}

} // namespace

execution::RestartOptions restart_options(const Options& options)
{
  const Failures& failures = options.failures;
  return {.failures = {{}, failures.mtbf, failures.repair_time, failures.on_failure, failures.max_restarts},
          .restart_cost = options.restart_cost,
          .resize_cost = options.resize_cost,
          .expects_resizes = options.elastic.jobs.empty() && options.resize_cost != default_options().resize_cost,
          .overrun = options.overrun};
}

PreparedRun::PreparedRun(Platform given_platform, Workload given_workload, const Options& options,
                         std::shared_ptr<execution::ProgramSource> own_programs)
    : platform(std::move(given_platform)),
      workload(std::move(given_workload)),
      procs_per_node(workload.cores_per_node),
      scaling(options.apps),
      network(platform, options.overrun, options.seed),
      has_timeline(options.timeline)
{
  prepare_workload(platform, workload, options, scaling);
  site.emplace(options.site, platform.node_count());
  measured = measured_span(workload, options);
  placement.emplace(options.placement, options.registry.placements, options.seed);
  power = power::plan_power(platform, workload, options_for_power(workload, options));
  prepare_programs(options, std::move(own_programs));

  // Only now are the runtimes final.
  std::ranges::move(workload::mismatch_warnings(workload, platform, options.share_nodes || options.site.share_nodes),
                    std::back_inserter(workload.warnings));
  const auto lacks_walltime = [](const Job& job) { return job.walltime == never && job.runtime < workload::endless; };
  if (const std::size_t count = std::ranges::count_if(workload.jobs, lacks_walltime); count > 0 && !site->any())
    workload.warnings.push_back(manager::missing_walltimes_warning(count));
}

void PreparedRun::prepare_programs(const Options& options, std::shared_ptr<execution::ProgramSource> own_programs)
{
  // A copy, since the run's own platform is about to be readied for its network model.
  std::optional<Platform> recorded_on;
  if (const Platform* const found = recording_platform(platform, options);
      found && (!options.apps.empty() || found != &platform))
    recorded_on = *found;
  const bool may_use_network = may_communicate(workload, options) || !platform.storage.targets.empty();
  execution::prepare_topology(platform, options, may_use_network, workload.warnings);
  execution::add_figures_from_routes(platform, workload, may_use_network, fabric);
  storage.emplace(execution::storage_through_links(platform));
  phases = std::make_unique<execution::PhaseRunner>(workload.format != TraceFormat::batsim);
  if (own_programs)
    phases->add_source(std::move(own_programs));
  if (workload.programs)
    phases->add_source(
        std::make_shared<execution::BatsimPrograms>(platform, workload, options.overrun, network, *storage));
  const auto applications = std::make_shared<execution::ApplicationPrograms>(
      platform, options.apps, options.registry.mappings, options.seed, network, *storage);
  if (recorded_on && options.recorded_on.platform)
    applications->set_recorded_storage(execution::storage_through_links(*recorded_on));
  phases->add_source(applications);

  router.emplace(network::router_for(options.router, platform.clusters.front()), options.registry.routers,
                 options.seed);
  const execution::ProgramSurvey& survey = phases->prepare(workload.jobs);
  survey.warn(workload.warnings, !options.apps.empty() && options.elastic.jobs.empty());
  if (!survey.background.empty() && survey.background.size() == workload.jobs.size())
    throw InputError("every job is a background job, which runs until the others end; add a job that is not");
  network::Traffic traffic = survey.traffic;
  traffic.add_background(survey.background_traffic);
  network::ProbeStore probes(options.probe_folder);
  const auto has_runtimes = [](const auto& entry) { return entry.second.recorded_jobs > 0; };
  if (recorded_on && std::ranges::any_of(traffic.shapes, has_runtimes)) {
    auto recorded = std::make_unique<execution::RecordedNetwork>(std::move(*recorded_on), traffic, options,
                                                                 traits_of_network(options).is_own_reference, probes);
    recorded->recount(traffic, workload.warnings);
    applications->set_recorded_on(std::move(recorded));
  }
  network.set_model(storage->connect(
      execution::choose_network(platform, options, *router, fabric, probes, traffic, workload.warnings), options.seed));
  if (execution::can_log_ranks(options, survey, workload.warnings))
    network.log_ranks(options.rank_results, options.timeline);
  // The storage sets the pace of its streams before the network shares its links among them.
  if (storage->traffic() != nullptr)
    phases->add_resource(*storage);
  if (network.has_model() || network.logs_ranks())
    phases->add_resource(network);
  if (storage->traffic() == nullptr)
    phases->add_resource(*storage);
  if (options.rank_results && !may_communicate(workload, options))
    workload.warnings.push_back(no_effect("--rank-results", "no job has ranks; --apps gives jobs their operations"));
  if (!survey.has_phases && !(power && power->can_slow_jobs))
    phases.reset();
}

} // namespace clustersim::run
