// tests/slurm/record.sh made the recordings, on a real Slurm.
#include "import/import.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "workload/requeued_runs.hpp"

#include <numeric>

using namespace clustersim;
using namespace clustersim::test;

namespace {

/// Equal values share the mean of their places.
std::vector<double> ranks_of(const std::vector<double>& values)
{
  std::vector<double> ranks(values.size());
  std::ranges::transform(values, ranks.begin(), [&](double value) {
    const auto below = std::ranges::count_if(values, [&](double other) { return other < value; });
    return static_cast<double>(below) + static_cast<double>(std::ranges::count(values, value) - 1) / 2;
  });
  return ranks;
}

/// Spearman's.
double rank_correlation(const std::vector<double>& left, const std::vector<double>& right)
{
  const auto covariance = [&](const std::vector<double>& a, const std::vector<double>& b) {
    const auto count = static_cast<double>(a.size());
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / count - std::pow((count - 1) / 2, 2);
  };
  const std::vector a = ranks_of(left);
  const std::vector b = ranks_of(right);
  return covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
}

struct Replay {
  Seconds wait = 0; ///< Both of all jobs together.
  Seconds recorded_wait = 0;
  double correlation = 0; ///< Of the starts.

  double error() const { return std::abs(wait / recorded_wait - 1); }
};

struct Centre {
  explicit Centre(const std::string& kind) : folder(source_file("tests/cases/slurm/" + kind))
  {
    const Scratch out;
    import::import_slurm({folder / "slurm.conf", folder / "qos.txt", folder / "associations.txt"}, out.path());
    platform = read_platform(out / "platform.xml");
    site = read_site(out / "site.json", platform);
  }

  Workload first_run(int seed) const { return read_workload(folder / ("jobs-" + std::to_string(seed) + ".txt")); }

  std::filesystem::path folder;
  Platform platform;
  Site site;
};

/// A job's start is taken to be its submission plus all its waits.
Replay compare(const Workload& workload, const Results& results)
{
  Replay found;
  std::vector<Seconds> starts(workload.jobs.size());
  std::vector<Seconds> recorded_starts(workload.jobs.size());
  for (std::size_t index = 0; index < workload.jobs.size(); ++index) {
    const Job& job = workload.jobs[index];
    recorded_starts[index] = job.submit + job.recorded_wait.value();
    starts[index] = job.submit + results.jobs[index].wait();
    found.recorded_wait += job.recorded_wait.value();
    found.wait += results.jobs[index].wait();
  }
  found.correlation = rank_correlation(starts, recorded_starts);
  return found;
}

Replay replay(const Centre& centre, const Workload& workload, const char* scheduler)
{
  const Results results = simulate(centre.platform, workload, {.scheduler = scheduler, .site = centre.site});
  REQUIRE(results.summary.jobs_completed == 160);
  return compare(workload, results);
}

Replay replay_mixed(const std::filesystem::path& run, const char* scheduler)
{
  const std::filesystem::path folder = run.parent_path().parent_path();
  const Scratch out;
  import::import_slurm({folder / "slurm.conf", folder / "qos.txt", folder / "associations.txt",
                        run / "reservations.txt", run / "events.txt"},
                       out.path());
  const Platform platform = read_platform(out / "platform.xml");
  Workload workload = read_workload(run / "jobs.txt.gz");
  workload::join_requeued_runs(workload);
  Options options{.scheduler = scheduler, .site = read_site(out / "site.json", platform)};
  options.failures.events = read_events(out / "events.csv", platform);
  return compare(workload, simulate(platform, workload, options));
}

} // namespace

TEST_CASE("the rank correlation is Spearman's")
{
  // 1 - 6 x (1 + 1) / (4 x 15)
  CHECK(rank_correlation({1, 2, 30, 400}, {7, 5, 8, 9}) == Approx(0.8));
  CHECK(rank_correlation({1, 1, 2}, {5, 5, 4}) == Approx(-1));
}

TEST_CASE("a real Slurm's jobs on whole nodes, imported and replayed, wait as long and start in the same order")
{
  const int seed = GENERATE(1, 2, 3, 4, 5);
  CAPTURE(seed);
  const Centre centre("nodes");
  const Replay slurm = replay(centre, centre.first_run(seed), "slurm");
  CHECK(slurm.error() <= 0.1);
  CHECK(slurm.correlation >= 0.9);
}

// One such run is too much a matter of luck for those bounds; docs/slurm.md has the figures.
TEST_CASE("on shared nodes the waits agree in sum, and each run is closer than under easy")
{
  const Centre centre("cores");
  Replay sum;
  for (int seed = 1; seed <= 5; ++seed) {
    CAPTURE(seed);
    const Workload workload = centre.first_run(seed);
    const Replay slurm = replay(centre, workload, "slurm");
    const Replay easy = replay(centre, workload, "easy");
    CHECK(slurm.error() < easy.error());
    CHECK(slurm.correlation > easy.correlation);
    sum.wait += slurm.wait;
    sum.recorded_wait += slurm.recorded_wait;
  }
  CHECK(sum.error() <= 0.1);
}

// Slurm's own mean wait moves by more than a tenth from run to run; docs/slurm.md has the figures.
TEST_CASE(
    "over many runs, on whole and on shared nodes, the waits agree in sum and the order is closer than under easy")
{
  const Centre centre(GENERATE("nodes", "cores"));
  Replay sum;
  int runs = 0;
  double of_easy = 0;
  for (const auto& file : std::filesystem::directory_iterator(centre.folder / "repeats")) {
    const Workload workload = read_workload(file);
    const Replay slurm = replay(centre, workload, "slurm");
    sum = {sum.wait + slurm.wait, sum.recorded_wait + slurm.recorded_wait, sum.correlation + slurm.correlation};
    of_easy += replay(centre, workload, "easy").correlation;
    ++runs;
  }
  REQUIRE(runs == 30);
  CHECK(sum.error() <= 0.1);
  CHECK(sum.correlation / runs >= 0.9);
  CHECK(sum.correlation > of_easy);
}

TEST_CASE("on a mixed centre with pre-emption, the workloads that were held out wait as long as on a real Slurm")
{
  const std::string workload = GENERATE("tiers/runs/4", "tiers/runs/5", "qos/runs/4", "qos/runs/5");
  CAPTURE(workload);
  Replay sum;
  double of_easy = 0;
  for (const char* delay : {"-0", "-11", "-23", "-38"}) {
    const std::filesystem::path run = source_file("tests/cases/slurm/mixed-" + workload + delay);
    const Replay slurm = replay_mixed(run, "slurm");
    sum = {sum.wait + slurm.wait, sum.recorded_wait + slurm.recorded_wait, sum.correlation + slurm.correlation};
    of_easy += replay_mixed(run, "easy").correlation;
  }
  CHECK(sum.error() <= 0.1);
  CHECK(sum.correlation > of_easy);
}
