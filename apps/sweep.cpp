#include "base/csv_writer.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "console.hpp"
#include "progress_bar.hpp"
#include "sweep/check.hpp"
#include "sweep/slurm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace clustersim {
namespace {

using Status = RunRecord::Status;

constexpr std::size_t most_messages = 10;

/// Ends the process as that signal would have, so that a calling script stops too.
void obey(int signal)
{
  if (signal == 0)
    return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void check_combination(const Settings& settings)
{
  const auto refuse = [&](std::initializer_list<const char*> names, const char* reason) {
    for (const char* name : names)
      if (settings.given(name))
        throw InputError(fmt::format("--{} {}", name, reason));
  };
  if (settings.flag("status"))
    refuse({"slurm", "jobs", "time-limit", "summaries-only", "dry-run"},
           "cannot go with --status, which starts nothing");
  if (!settings.flag("slurm"))
    refuse({"partition", "account", "time", "sbatch", "runs-per-task"}, "needs --slurm");
  if (!settings.flag("slurm") && !settings.flag("status"))
    refuse({"wait"}, "needs --slurm or --status");
}

std::vector<std::string> sbatch_options(const Settings& settings)
{
  std::vector<std::string> options = settings.all("sbatch");
  check_sbatch_options(options);
  for (const char* name : {"partition", "account", "time"})
    if (settings.has(name))
      options.push_back(fmt::format("--{}={}", name, settings.text(name)));
  return options;
}

WorkLimits limits_of(const Settings& settings)
{
  WorkLimits limits{settings.flag("slurm") ? 1 : available_cores(), never, settings.flag("summaries-only")};
  if (settings.has("jobs"))
    limits.processes = static_cast<int>(settings.integer("jobs", 1, 1000));
  if (settings.has("time-limit") && (limits.time_limit = settings.quantity("time-limit", Dimension::time)) <= 0)
    throw InputError("--time-limit must be above 0");
  return limits;
}

/// The plan of a spec, with the point of each row.
struct Planned {
  Planned(const SweepSpec& spec, Identities& identities) : plan{spec.varied()}
  {
    std::set<std::vector<std::string>> seen; // A policy that lacks a varied parameter is run once.
    for (std::size_t index = 0; index < spec.size(); ++index) {
      const SweepSpec::Point point = spec.point(index);
      if (!seen.insert(point.labels).second)
        continue;
      plan.rows.push_back({identities.of(point.run), point.labels});
      points.push_back(index);
    }
  }

  SweepPlan plan;
  std::vector<std::size_t> points;
};

/// Says once what many runs say.
void print_tally(const std::vector<std::string>& messages, const char* what)
{
  std::map<std::string, std::size_t> counts;
  for (const std::string& message : messages)
    ++counts[message];
  std::vector<std::string> lines;
  for (const auto& [message, count] : counts)
    if (lines.size() < most_messages)
      lines.push_back(fmt::format("{}{}: {}", count_of(count, "run"), what, message));
  if (counts.size() > most_messages)
    lines.push_back("the sweep's folder has " + count_of(counts.size() - most_messages, "more such message"));
  print_warnings(lines);
}

/// Tells how far the sweep is, and with `collects` writes its tables. Returns how many runs are neither done nor
/// queued.
std::size_t take_stock(const Settings& settings, const SweepFolder& folder, const SweepPlan& plan,
                       const std::set<std::string>& queued, bool collects)
{
  std::vector<RunRecord> records = folder.records(plan);
  std::map<Status, std::size_t> counts;
  std::size_t in_queue = 0;
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
  for (std::size_t row = 0; row < records.size(); ++row) {
    warnings.insert(warnings.end(), records[row].warnings.begin(), records[row].warnings.end());
    if (records[row].status != Status::done && queued.contains(plan.rows[row].run)) {
      records[row] = {};
      ++in_queue;
    } else if (++counts[records[row].status]; !records[row].message.empty()) {
      failures.push_back(records[row].message);
    }
  }
  if (collects)
    print_warnings(folder.publish(plan, records));
  print_tally(warnings, "");
  print_tally(failures, " failed");
  if (counts[Status::timed_out] > 0)
    print_warnings({"runs that timed out are tried again only with a longer --time-limit"});
  if (counts[Status::pending] > 0 && std::filesystem::exists(folder.path() / "slurm"))
    print_warnings(
        {"runs that are still to do are in no task; one that was cancelled, or passed its --time or memory, says so "
         "in " +
         (folder.path() / "slurm/*.log").string()});
  if (!settings.flag("quiet"))
    print(fmt::format("{}: {} done, {} failed, {} timed out, {} queued, {} to do\n{}", count_of(records.size(), "run"),
                      with_commas(counts[Status::done]), with_commas(counts[Status::failed]),
                      with_commas(counts[Status::timed_out]), with_commas(in_queue),
                      with_commas(counts[Status::pending]),
                      collects ? "Results in " + (folder.path() / "results.csv").string() + "\n" : ""));
  return records.size() - counts[Status::done] - in_queue;
}

void fail_for(std::size_t unfinished)
{
  if (unfinished > 0)
    throw Error(count_of(unfinished, "run") + " did not finish");
}

void wait_for_slurm(const Settings& settings, const SweepFolder& folder)
{
  ProgressBar bar("the queued runs");
  std::size_t most = 0;
  // Slurm's manual asks that squeue not be called in a tight loop.
  for (unsigned calls = 0; const std::size_t left = queued_runs(folder, false).size(); ++calls) {
    most = std::max(most, left);
    if (!settings.flag("quiet") && ProgressBar::can_show())
      bar.update(1 - static_cast<double>(left) / static_cast<double>(most));
    sleep(std::min(1 + calls / 10, 60U));
  }
}

void show_status(Settings& settings)
{
  std::optional<SweepSpec> spec;
  if (std::error_code ignored;
      settings.has("spec") && !settings.has("out") && std::filesystem::is_directory(settings.text("spec"), ignored))
    settings.set("out", settings.all("spec"), "SPEC");
  else if (settings.has("spec"))
    spec.emplace(settings.text("spec"), settings);
  SweepFolder folder(settings.text("out"));
  folder.read_plan();
  if (settings.flag("wait"))
    wait_for_slurm(settings, folder);
  const bool is_writable = access(folder.path().c_str(), W_OK) == 0;
  const bool collects = is_writable && folder.lock(false);
  const SweepPlan plan = folder.read_plan();
  if (Identities identities; spec && Planned(*spec, identities).plan.rows != plan.rows)
    print_warnings(
        {"the spec, an input or the program has changed; this is the status of the sweep as it was started"});
  if (is_writable && !collects)
    print_warnings({"a sweep is at work in this folder, and will collect the results itself"});
  const std::size_t unfinished = take_stock(settings, folder, plan, queued_runs(folder, collects), collects);
  if (settings.flag("wait"))
    fail_for(unfinished);
}

void list_runs(const SweepPlan& plan, const SweepFolder& folder, const std::set<std::string>& queued, const Work& work)
{
  const std::set<std::string> to_do(work.runs.begin(), work.runs.end());
  Output output("-");
  CsvWriter csv(output);
  for (const std::string& name : plan.varied)
    csv.text(name);
  csv.row({"run", "action"});
  for (const auto& [run, labels] : plan.rows) {
    for (const std::string& label : labels)
      csv.text(label);
    csv.row({run, to_do.contains(run)       ? "run"
                  : folder.has_summary(run) ? "done"
                  : queued.contains(run)    ? "queued"
                                            : "skip"});
  }
  output.publish();
}

void run_here(const Settings& settings, const Work& work, const SweepFolder& folder, const SweepPlan& plan,
              Identities& identities)
{
  int signal = 0;
  try {
    ProgressBar bar("the runs");
    const bool shows_bar = !settings.flag("quiet") && ProgressBar::can_show();
    signal = do_runs(work, limits_of(settings), folder, identities, [&](std::size_t ended) {
      if (shows_bar)
        bar.update(static_cast<double>(ended) / static_cast<double>(work.runs.size()));
    });
  } catch (const std::exception& error) {
    folder.remove_drafts();
    throw Error(error.what() + std::string("; the sweep has stopped, and the same command resumes it"));
  }
  folder.remove_drafts();
  const std::size_t unfinished = take_stock(settings, folder, plan, {}, true);
  obey(signal);
  fail_for(unfinished);
}

void start(Settings& settings)
{
  const SweepSpec spec(settings.text("spec"), settings);
  const WorkLimits limits = limits_of(settings);
  const std::vector<std::string> passed_on = sbatch_options(settings);
  const std::size_t runs_per_task = settings.has("runs-per-task") ? settings.integer("runs-per-task", 1, 100'000) : 0;
  const bool is_dry = settings.flag("dry-run");
  SweepFolder folder(is_dry && !settings.has("out") ? "/dev/null" : settings.text("out"));
  Identities identities;
  const Planned planned(spec, identities);
  const SweepPlan& plan = planned.plan;

  // Only what is left to do is checked, and before the folder is made.
  Checker checker;
  std::set<std::string> queued;
  std::vector<std::size_t> points;
  std::vector<Seconds> costs;
  Work work{.spec = [&](std::size_t index) { return spec.point(points[index]).run; }};
  const auto find_work = [&] {
    points.clear();
    costs.clear();
    work.runs.clear();
    std::set<std::string> taken = queued;
    for (std::size_t row = 0; row < plan.rows.size(); ++row)
      if (const std::string& run = plan.rows[row].run;
          taken.insert(run).second && folder.is_to_do(run, limits.time_limit, limits.summaries_only)) {
        work.runs.push_back(run);
        points.push_back(planned.points[row]);
        costs.push_back(checker.check(spec.point(points.back()).run));
      }
  };
  if (is_dry)
    queued = queued_runs(folder, false);
  find_work();
  if (is_dry)
    return list_runs(plan, folder, queued, work);

  const bool has_waited = !folder.lock(false);
  if (has_waited) {
    print_warnings({"waiting for the sweep that is at work in " + folder.path().string()});
    folder.lock(true);
  }
  const bool has_batches = std::filesystem::exists(folder.path() / "slurm");
  queued = queued_runs(folder, true);
  if (!queued.empty() && !settings.flag("slurm"))
    throw InputError("tasks of this sweep are in Slurm's queue; add --slurm, or wait with --status --wait");
  if (has_waited || has_batches)
    find_work();
  if (queued.empty())
    folder.remove_drafts();
  folder.publish(plan, folder.records(plan));
  if (!settings.flag("slurm"))
    return run_here(settings, work, folder, plan, identities);

  submit_runs(work, pack_runs(costs, runs_per_task, limits.processes), limits, passed_on, folder,
              [&](const std::string& job, std::size_t tasks) {
                if (!settings.flag("quiet"))
                  print(fmt::format("Submitted job {} with {}\n", job, count_of(tasks, "task")));
              });
  queued.insert(work.runs.begin(), work.runs.end());
  if (settings.flag("wait"))
    wait_for_slurm(settings, folder);
  const std::size_t unfinished =
      take_stock(settings, folder, plan, settings.flag("wait") ? queued_runs(folder, true) : queued, true);
  if (settings.flag("wait"))
    fail_for(unfinished);
}

void sweep(Settings& settings)
{
  check_combination(settings);
  if (settings.has("task")) {
    const char* const task = std::getenv("SLURM_ARRAY_TASK_ID");
    if (task == nullptr)
      throw InputError("--task is for the batch scripts that --slurm writes");
    return obey(do_task(settings.text("task"), parse_integer(task, 0, INT32_MAX)));
  }
  settings.flag("status") ? show_status(settings) : start(settings);
}

} // namespace

Command sweep_command()
{
  return {"sweep",
          "Run every combination of some options, here or on Slurm",
          {{"spec", "SPEC", "A config file with the options to vary", "", Option::positional},
           {"out", "DIR", "Keep the sweep here; what is there already is not run again"},
           {"jobs", "N", "Runs at a time; by default one per core, or one per task of Slurm"},
           {"time-limit", "TIME", "Give up on a run that takes longer"},
           {"summaries-only", "", "Keep no table of jobs or of power", "", Option::flag},
           {"dry-run", "", "Check the spec and list the runs", "", Option::flag},
           {"slurm", "", "Submit the runs as job arrays, and return", "", Option::flag},
           {"partition", "NAME", "For sbatch"},
           {"account", "NAME", "For sbatch"},
           {"time", "TIME", "For sbatch: the limit of one task, in its format"},
           {"sbatch", "OPTION", "Any other option for sbatch, as in --sbatch=--mem=4G", "", Option::repeated},
           {"runs-per-task", "N", "By default, short runs are packed into tasks of a few minutes"},
           {"status", "", "Show the progress, and collect the results so far", "", Option::flag},
           {"wait", "", "Return only when no task is left in Slurm's queue", "", Option::flag},
           {"task", "FILE", "Used by the batch scripts"},
           {"quiet", "", "Print no summary and no progress", "", Option::flag}},
          sweep};
}

} // namespace clustersim
