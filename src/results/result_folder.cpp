#include "results/result_folder.hpp"

#include "base/input.hpp"
#include "results/tables.hpp"
#include "results/writers.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <map>

namespace clustersim {
namespace {

namespace fs = std::filesystem;

/// While this lives, no signal that can be held back ends the process, and no other run publishes into the folder.
class Uninterrupted {
public:
  explicit Uninterrupted(const fs::path& folder) : folder_(open(folder.c_str(), O_RDONLY | O_CLOEXEC))
  {
    flock(folder_, LOCK_EX); // Some shared file systems have no locks, and must still get their results.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~Uninterrupted()
  {
    close(folder_);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;

private:
  int folder_;
  sigset_t before_{};
};

struct Content {
  const Results& results;
  const std::optional<std::string>& config;
};

/// A file that only some runs write, and whose name a user may have given to something else.
struct OptionalFile {
  const char* name;
  std::string_view start; ///< Ours begins with this.
  bool (*is_wanted)(const Content& content);
  void (*write)(const Content& content, Output& output);

  bool is_ours(const fs::path& folder) const
  {
    if (!fs::is_regular_file(folder / name))
      return false;
    std::string found(start.size(), ' ');
    std::ifstream(folder / name).read(found.data(), static_cast<std::streamsize>(found.size()));
    return found == start;
  }

  void refuse_if_users(const fs::path& folder) const
  {
    if (fs::is_regular_file(folder / name) && !is_ours(folder))
      fail_at((folder / name).string(), 0,
              "the results would replace this file of yours; rename it, or choose another folder");
  }
};

constexpr std::array optional_files{
    OptionalFile{"config.json", "{\n  \"format_version\"",
                 [](const Content& content) { return content.config.has_value(); },
                 [](const Content& content, Output& output) { output.write(*content.config); }},
    OptionalFile{"power.csv", "time,power_w,cap_w\n",
                 [](const Content& content) { return !content.results.power.empty(); },
                 [](const Content& content, Output& output) { write_csv(write_power, content.results, output); }},
    OptionalFile{"groups.csv", "from_group,to_group,bytes,load\n",
                 [](const Content& content) { return !content.results.group_loads.empty(); },
                 [](const Content& content, Output& output) { write_csv(write_groups, content.results, output); }},
    OptionalFile{"attempts.csv", "job_id,ended_by,",
                 [](const Content& content) { return !content.results.attempts.empty(); },
                 [](const Content& content, Output& output) { write_csv(write_attempts, content.results, output); }},
    OptionalFile{"downtime.csv", "time,end,event,nodes,notice\n",
                 [](const Content& content) { return !content.results.outages.empty(); },
                 [](const Content& content, Output& output) { write_csv(write_downtime, content.results, output); }},
    OptionalFile{"harvest.csv", "job_id,app,finish_time,runs_done,",
                 [](const Content& content) { return !content.results.elastic.empty(); },
                 [](const Content& content, Output& output) { write_csv(write_harvest, content.results, output); }},
};

void check_place(const fs::path& file, const std::vector<fs::path>& inputs)
{
  std::error_code ignored;
  for (const fs::path& input : inputs)
    if (fs::equivalent(input, file, ignored))
      fail_at(input.string(), 0, "the results would replace this input; choose another folder for them");
  const Output probe(file);
}

} // namespace

void check_result_folder(const fs::path& folder, const std::vector<fs::path>& inputs)
{
  make_folder(folder);
  for (const char* name : {"jobs.csv", "summary.json"})
    check_place(folder / name, inputs);
  for (const OptionalFile& file : optional_files) {
    check_place(folder / file.name, inputs);
    file.refuse_if_users(folder);
  }
}

void write_result_folder(const Results& results, const std::optional<std::string>& config, const fs::path& folder)
{
  make_folder(folder);
  Output jobs(folder / "jobs.csv");
  write_csv(write_jobs, results, jobs);
  jobs.close();
  Output summary(folder / "summary.json");
  summary.write(summary_json(results.summary));
  summary.close();
  const Content content{results, config};
  std::map<const OptionalFile*, Output> drafts;
  for (const OptionalFile& file : optional_files)
    if (file.is_wanted(content)) {
      Output& draft = drafts.try_emplace(&file, folder / file.name).first->second;
      file.write(content, draft);
      draft.close();
    }

  const Uninterrupted uninterrupted(folder);
  for (const auto& [file, draft] : drafts)
    file->refuse_if_users(folder);
  for (const OptionalFile& file : optional_files) {
    if (const auto draft = drafts.find(&file); draft != drafts.end())
      draft->second.publish();
    else if (file.is_ours(folder))
      fs::remove(folder / file.name);
  }
  jobs.publish();
  summary.publish();
}

void write_results(const Results& results, const fs::path& folder)
{
  write_result_folder(results, std::nullopt, folder);
}

} // namespace clustersim
