#include "compare/compare.hpp"

#include "band.hpp"
#include "command.hpp"
#include "console.hpp"
#include "io/installation.hpp"
#include "io/opened_files.hpp"
#include "run/trace_options.hpp"
#include "workload/requeued_runs.hpp"

namespace clustersim {
namespace {

namespace fs = std::filesystem;

compare::Side read_second(const fs::path& file, const Settings& settings, const compare::Side& first)
{
  Input input(file);
  std::error_code ignored;
  if (!fs::is_directory(settings.text("b"), ignored) &&
      (settings.given("format") || !compare::looks_like_result(input))) {
    Workload trace = run::load_trace(input, settings);
    // A run that decided on pre-emption itself has no later runs of an id.
    if (std::ranges::none_of(first.jobs, [](const auto& job) { return job.id.find('#') != std::string::npos; }))
      workload::join_requeued_runs(trace);
    return compare::recorded_in(trace, input.name());
  }
  compare::Side side = compare::read_result(input);
  for (const Option& option : run::trace_options())
    if (settings.given(option.name))
      side.warnings.push_back("--" + option.name + " has no effect: B is a result, not a trace");
  return side;
}

/// The file that an option names, if it is given.
std::unique_ptr<Output> output_of(const Settings& settings, const std::string& option, const std::string& header)
{
  if (!settings.has(option))
    return nullptr;
  return std::make_unique<Output>(settings.text(option),
                                  FileKind{"clustersim compare --" + option, begins_with({header})});
}

std::optional<compare::Waits> waits_of(const compare::Comparison& comparison, const Settings& settings)
{
  std::optional<compare::Waits> waits;
  if (comparison.b.is_trace)
    waits.emplace(comparison);
  for (const std::string option : {"waits", "jitter"})
    if (settings.has(option) && (!waits || waits->empty()))
      throw InputError("--" + option + " sets a run against recorded waits, and " +
                       (waits ? "B has none for the measured jobs of A" : "B is a result, not a trace"));
  return waits;
}

void compare_sides(Settings& settings)
{
  const fs::path first = compare::jobs_file(settings.text("a"));
  const fs::path second = file_or_shipped(compare::jobs_file(settings.text("b")), "traces");
  if (first == "-" && second == "-")
    throw InputError("only one of A and B can come from standard input");
  const JitterBand band(settings);
  if (band.is_wanted() && first == "-")
    throw InputError("--jitter repeats the run, so A must be its folder");
  const auto prints = [&](const char* option) { return settings.has(option) && settings.text(option) == "-"; };
  if (band.is_wanted() && prints("out") && !settings.has("waits"))
    throw InputError("the table of --out has no band; give --waits for that of --jitter");
  for (const fs::path& file : {first, second})
    for (const fs::path& read : {file, file.parent_path() / "summary.json", file.parent_path() / "config.json"})
      OpenedFiles::note(read);
  const auto jobs_output = output_of(settings, "out", "job_id,found_in,final_state_a,final_state_b,");
  const auto waits_output = output_of(settings, "waits", "by,group,from,to,jobs,mean_wait_s,recorded_mean_wait_s,");

  Input input(first);
  const compare::Side a = compare::read_result(input);
  const compare::Side b = read_second(second, settings, a);
  const compare::Comparison comparison(a, b);
  print_warnings(comparison.warnings());
  std::optional<compare::Waits> waits = waits_of(comparison, settings);
  if (waits && band.is_wanted())
    band.add_to(*waits, a, first.parent_path());
  if (jobs_output) {
    compare::write_csv(comparison, *jobs_output);
    jobs_output->publish();
  }
  if (waits && waits_output) {
    compare::write_csv(*waits, *waits_output);
    waits_output->publish();
  }
  if (!prints("out") && !prints("waits"))
    print(compare::report_text(comparison) + (waits ? compare::report_text(*waits) : ""));
}

} // namespace

Command compare_command()
{
  const std::vector<Option> options{
      {"a", "A", "A result folder or its jobs.csv", "", Option::positional},
      {"b", "B", "Another result, or a trace for the waits that it recorded", "", Option::positional},
      {"out", "FILE", "Also write each job's differences as CSV; - prints only that"},
      {"waits", "FILE", "Also write the waits by size, partition and week as CSV; - prints only that"}};
  return {"compare", "Show how two results differ, or a result and what a trace recorded",
          options + JitterBand::options() + run::trace_options(), compare_sides};
}

} // namespace clustersim
