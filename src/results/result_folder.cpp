#include "results/result_folder.hpp"

#include "base/input.hpp"
#include "results/writers.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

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

bool starts_with(const fs::path& file, std::string_view text)
{
  std::string start(text.size(), ' ');
  std::ifstream(file).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start == text;
}

/// As opposed to a config file, or a series of caps, that the user wrote.
bool is_saved_config(const fs::path& file)
{
  return starts_with(file, "{\n  \"format_version\"");
}

bool is_saved_power(const fs::path& file)
{
  return starts_with(file, "time,power_w,cap_w\n");
}

} // namespace

void check_result_folder(const fs::path& folder, const std::vector<fs::path>& inputs)
{
  make_folder(folder);
  for (const char* name : {"jobs.csv", "summary.json", "power.csv", "config.json"}) {
    std::error_code ignored;
    for (const fs::path& input : inputs)
      if (fs::equivalent(input, folder / name, ignored))
        fail_at(input.string(), 0, "the results would replace this input; choose another folder for them");
    const Output probe(folder / name);
  }
  for (const auto& [file, is_ours] :
       {std::pair{folder / "config.json", &is_saved_config}, {folder / "power.csv", &is_saved_power}})
    if (fs::is_regular_file(file) && !is_ours(file))
      fail_at(file.string(), 0, "the results would replace this file of yours; rename it, or choose another folder");
}

void write_result_folder(const Results& results, const std::optional<std::string>& config, const fs::path& folder)
{
  make_folder(folder);
  Output jobs(folder / "jobs.csv");
  write_jobs_csv(results, jobs);
  jobs.close();
  Output summary(folder / "summary.json");
  summary.write(summary_json(results.summary));
  summary.close();
  std::optional<Output> power;
  if (!results.power.empty()) {
    write_power_csv(results, power.emplace(folder / "power.csv"));
    power->close();
  }
  std::optional<Output> options;
  if (config) {
    options.emplace(folder / "config.json").write(*config);
    options->close();
  }

  const Uninterrupted uninterrupted(folder);
  if (options)
    options->publish();
  else if (is_saved_config(folder / "config.json"))
    fs::remove(folder / "config.json");
  if (power)
    power->publish();
  else if (is_saved_power(folder / "power.csv"))
    fs::remove(folder / "power.csv");
  jobs.publish();
  summary.publish();
}

void write_results(const Results& results, const fs::path& folder)
{
  write_result_folder(results, std::nullopt, folder);
}

} // namespace clustersim
