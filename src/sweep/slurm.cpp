#include "sweep/slurm.hpp"

#include "base/json.hpp"
#include "base/output.hpp"
#include "base/random_name.hpp"
#include "base/text.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

namespace fs = std::filesystem;

constexpr Seconds work_per_task = 120; // Slurm takes seconds to start a task.
constexpr int not_found = 127;         // The shell's status.

std::string shell_word(std::string_view text)
{
  std::string word = "'";
  for (const char letter : text)
    word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

/// Slurm expands % in the name of a log, unless that has a backslash, which it then drops (sbatch(1)).
std::string literal_pattern(const fs::path& file)
{
  std::string pattern;
  for (const char letter : file.string())
    pattern.append(letter == '%' || letter == '\\' ? "\\" : "") += letter;
  return pattern;
}

struct Reply {
  int status;
  std::string text;
};

Reply call(const std::vector<std::string>& words)
{
  // With these a user's squeue shows only some jobs, and a user's sbatch would not return.
  std::string command = "unset SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_PARTITION SQUEUE_QOS SQUEUE_STATES SBATCH_WAIT;";
  for (const std::string& word : words)
    command += " " + shell_word(word);
  std::FILE* const pipe = popen((command + " 2>&1 </dev/null").c_str(), "r");
  if (pipe == nullptr)
    throw Error("cannot start " + words.front());
  std::string text;
  for (char block[4096]; std::fgets(block, sizeof block, pipe) != nullptr;)
    text += block;
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 1, text};
}

std::string checked(const std::string& program, const Reply& reply)
{
  if (reply.status == not_found)
    throw Error("--slurm needs Slurm's " + program + ", which is not on the PATH");
  if (reply.status != 0)
    throw Error(fmt::format("{} failed: {}", program, fmt::join(split_words(reply.text, "\n"), "; ")));
  return reply.text;
}

/// Indices run from 0 to MaxArraySize - 1, and SchedulerParameters may allow fewer tasks still (slurm.conf(5)).
std::size_t largest_array()
{
  const std::string config = checked("scontrol", call({"scontrol", "show", "config"}));
  const auto words = split_words(config, " =,\n");
  long long size = 0;
  for (const std::string_view key : {"MaxArraySize", "max_array_tasks"})
    if (const auto found = std::ranges::find(words, key); words.end() - found > 1)
      if (const auto value = to_integer(found[1]))
        size = key == "MaxArraySize" ? *value : std::min(size, *value);
  if (size <= 0)
    throw Error("this cluster allows no job arrays (MaxArraySize); run the sweep without --slurm inside one job");
  return size;
}

Json json_of(const std::string& id, const RunSpec& run)
{
  Json options = Json::object();
  for (const auto& [name, given] : run.options)
    options[name] = given.values;
  return {{"run", id}, {"options", options}};
}

void forget(fs::path batch)
{
  fs::remove(batch.replace_extension(".sh"));
  fs::remove(batch.replace_extension(".jsonl"));
}

std::string submit_batch(const std::string& lines, std::size_t tasks, const WorkLimits& limits,
                         const std::vector<std::string>& options, const fs::path& folder)
{
  const std::string name = "clustersim-" + random_name();
  const fs::path batch = folder / (name + ".jsonl");
  const fs::path script = folder / (name + ".sh");
  const Json head{
      {"processes", limits.processes}, {"time_limit_s", limits.time_limit}, {"summaries_only", limits.summaries_only}};
  write_file(batch, head.dump() + "\n" + lines);
  // sbatch reads no directive after the first command, so no line of a path can become one.
  write_file(script, fmt::format("#!/bin/sh\nexec {} sweep --task {}\n",
                                 shell_word(fs::canonical("/proc/self/exe").string()), shell_word(batch.string())));
  std::vector<std::string> words{"sbatch",
                                 "--nodes=1",
                                 "--ntasks=1",
                                 fmt::format("--cpus-per-task={}", limits.processes),
                                 "--open-mode=append",
                                 "--output=" + literal_pattern(folder / (name + ".log"))};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(),
               {"--parsable", "--job-name=" + name, fmt::format("--array=0-{}", tasks - 1), script.string()});
  // If this fails the batch stays, since an sbatch that timed out may have submitted it all the same.
  const std::string reply = checked("sbatch", call(words));
  for (const std::string_view line : split_words(reply, "\n"))
    if (const std::string_view id = line.substr(0, line.find(';')); to_integer(id))
      return std::string(id);
  throw Error("sbatch named no job: " + quote(reply));
}

} // namespace

void check_sbatch_options(const std::vector<std::string>& options)
{
  for (const std::string& option : options) {
    if (!option.starts_with('-'))
      throw InputError("--sbatch takes one option with its value, as in --sbatch=--qos=long, not " + quote(option));
    for (const char* own :
         {"--array", "-a", "--job-name", "-J", "--wrap", "--cluster=", "--clusters", "-M", "--test-only"})
      if (option.starts_with(own))
        throw InputError("--sbatch: the sweep could not follow its tasks with " + quote(option));
  }
}

std::vector<std::size_t> pack_runs(const std::vector<Seconds>& costs, std::size_t runs_per_task, int processes)
{
  std::vector<std::size_t> tasks;
  Seconds filled = 0;
  for (const Seconds cost : costs) {
    const bool is_full = tasks.empty() || (runs_per_task > 0 ? tasks.back() == runs_per_task
                                                             : std::cmp_greater_equal(tasks.back(), processes) &&
                                                                   filled + cost > work_per_task * processes);
    if (is_full) {
      tasks.push_back(0);
      filled = 0;
    }
    ++tasks.back();
    filled += cost;
  }
  return tasks;
}

void submit_runs(const Work& work, const std::vector<std::size_t>& tasks, const WorkLimits& limits,
                 const std::vector<std::string>& sbatch_options, const SweepFolder& folder,
                 const std::function<void(const std::string&, std::size_t)>& on_submitted)
{
  if (tasks.empty())
    return;
  const std::size_t largest = largest_array();
  const fs::path batches = fs::canonical(folder.path()) / "slurm";
  make_folder(batches);
  std::size_t next = 0;
  for (std::size_t first = 0; first < tasks.size(); first += largest) {
    const std::size_t count = std::min(largest, tasks.size() - first);
    std::string lines;
    for (std::size_t task = first; task < first + count; ++task) {
      Json runs = Json::array();
      for (const std::size_t end = next + tasks[task]; next < end; ++next)
        runs.push_back(json_of(work.runs[next], work.spec(next)));
      lines += runs.dump() + "\n";
    }
    on_submitted(submit_batch(lines, count, limits, sbatch_options, batches), count);
  }
}

std::set<std::string> queued_runs(const SweepFolder& folder, bool tidies)
{
  std::map<std::string, fs::path, std::less<>> batches;
  std::string names;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder.path() / "slurm", ignored))
    if (file.extension() == ".jsonl")
      names += (names.empty() ? "" : ",") + batches.emplace(file.stem(), file).first->first;
  if (batches.empty())
    return {};
  const Reply reply = call({"squeue", "--all", "--noheader", "--array", "--format=%j %K", "--name=" + names});
  if (reply.status == not_found) // The folder has been copied away from the cluster.
    return {};
  const std::string queue = checked("squeue", reply);

  std::set<std::string> runs;
  std::map<std::string, std::vector<std::string>> live;
  for (const std::string_view line : split_words(queue, "\n")) {
    const auto words = split_words(line);
    const auto batch = words.size() == 2 ? batches.find(words[0]) : batches.end();
    if (batch == batches.end())
      continue;
    std::vector<std::string>& lines = live[batch->first];
    if (lines.empty())
      lines = lines_of(batch->second);
    if (const auto task = to_integer(words[1]); task && *task + 1 < std::ssize(lines))
      for (const Json& run : Json::parse(lines[*task + 1]))
        runs.insert(run.at("run").get<std::string>());
  }
  for (const auto& [name, file] : batches)
    if (tidies && !live.contains(name))
      forget(file);
  return runs;
}

int do_task(const fs::path& batch, std::size_t task)
{
  const std::vector<std::string> lines = lines_of(batch);
  if (task + 1 >= lines.size())
    fail_at(batch.string(), 0, fmt::format("there is no task {}; is the sweep on a shared file system?", task));
  const Json head = Json::parse(lines.front());
  const WorkLimits limits{head.at("processes"),
                          head.at("time_limit_s").is_null() ? never : head.at("time_limit_s").get<double>(),
                          head.at("summaries_only")};
  const SweepFolder folder(fs::absolute(batch).parent_path().parent_path());
  Identities identities;
  std::vector<RunSpec> specs;
  Work work{.spec = [&](std::size_t index) { return specs[index]; }};
  for (const Json& entry : Json::parse(lines[task + 1])) {
    const std::string id = entry.at("run");
    if (!folder.is_to_do(id, limits.time_limit, limits.summaries_only)) // Slurm may requeue a task.
      continue;
    RunSpec run;
    for (const auto& [name, values] : entry.at("options").items())
      run.options[name] = {values.get<std::vector<std::string>>(), name};
    try {
      if (identities.of(run) != id)
        throw InputError("an input or the program changed after this run was submitted");
      work.runs.push_back(id);
      specs.push_back(std::move(run));
    } catch (const InputError& error) {
      folder.note_failure(id, {RunRecord::Status::failed, error.what()});
    }
  }
  return do_runs(work, limits, folder, identities, [](std::size_t /*ended*/) {});
}

} // namespace clustersim
