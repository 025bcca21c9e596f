// What `clustersim.env` and the trainers of `dras` and `tree` step.
#include "arguments.hpp"
#include "arrays.hpp"
#include "base/text.hpp"
#include "episode.hpp"
#include "io/opened_files.hpp"
#include "io/output.hpp"
#include "predict/model_file.hpp"
#include "predict/model_output.hpp"
#include "results/writers.hpp"
#include "schedule/job_scorer.hpp"

#include <numeric>

namespace clustersim::python {
namespace {

using Count = Loose<std::size_t>;
using Seed = Loose<std::uint64_t>;

/// nanobind constructs in place, which an abstract class does not allow.
struct Scorer {
  Scorer(const Text& parameters, const Text& kind) : model(schedule::parse_job_scorer(parameters.value, kind.value)) {}

  std::unique_ptr<schedule::JobScorer> model;
};

nb::object summary_of(const Results& results)
{
  return call("json", "loads", results::summary_json(results.summary));
}

/// How a trainer's picks stray from the best score.
struct Exploration {
  double temperature;
  double epsilon;
  Random random;

  std::size_t pick(schedule::JobScorer* scorer, const schedule::Observation& seen)
  {
    if (epsilon > 0 && random.uniform() < epsilon)
      return random.below(static_cast<int>(seen.jobs.size()));
    if (scorer == nullptr)
      return 0;
    std::vector<double> scores = scorer->scores(seen);
    if (temperature > 0) // The best score after Gumbel noise follows the softmax.
      for (double& score : scores)
        score -= temperature * std::log(random.exponential(1));
    return std::ranges::max_element(scores) - scores.begin();
  }
};

/// Runs of consecutive jobs of one trace.
class Episodes {
public:
  Episodes(const nb::object& platform, const nb::object& trace, const nb::dict& options,
           const std::optional<std::string>& max_wait)
  {
    if (max_wait)
      max_wait_ = in_context("max_wait", [&] { return parse_quantity(*max_wait, Dimension::time); });
    run::Run run = run_of(platform, trace, options);
    platform_ = run.platform();
    workload_ = run.workload();
    options_ = run.options();
    if (options_.scheduler.spec != Options().scheduler.spec)
      throw InputError("--scheduler: the agent is the scheduler here");
    if (options_.power_policy.object || options_.predictor)
      throw InputError("each episode needs a new power policy and predictor, so give their names and not objects");
    jobs_ = std::exchange(workload_.jobs, {});
    by_submission_.resize(jobs_.size());
    std::iota(by_submission_.begin(), by_submission_.end(), 0);
    std::ranges::stable_sort(by_submission_, {}, [&](JobIndex job) { return jobs_[job].submit; });
    for (const Diagnostic& warning : run.warnings())
      warn(warning);
  }
  Episodes(const Episodes&) = delete;
  Episodes& operator=(const Episodes&) = delete;

  std::size_t jobs() const { return jobs_.size(); }
  int nodes() const { return platform_.node_count(); }
  std::uint64_t seed() const { return options_.seed; }
  bool trims() const { return options_.warm_up > 0 || options_.cool_down > 0; }
  bool is_live() const { return episode_ != nullptr; }

  void close() { episode_.reset(); }

  void begin(Count first, Count count, Seed seed, Loose<int> reward)
  {
    const Interruptible interruptible;
    close();
    episode_ = make(first, count, seed, static_cast<Reward>(reward.value));
  }

  /// The reward, and whether the episode has ended.
  std::pair<double, bool> step(Count slot)
  {
    live();
    const Interruptible interruptible;
    auto episode = std::move(episode_); // An exception leaves it unfit for use.
    const double reward = episode->step(slot);
    if (episode->is_over()) {
      last_ = finish(*episode);
      return {reward, true};
    }
    episode_ = std::move(episode);
    return {reward, false};
  }

  /// The scaled features of each slot and then of the machine, the level less 1, and the number of candidates.
  nb::tuple observe()
  {
    constexpr std::size_t slots = schedule::TwoLevelProcess::window * schedule::job_feature_count;
    std::array<float, slots + schedule::machine_feature_count + 1> scaled{};
    float* out = scaled.data();
    if (!episode_ || episode_->is_over())
      return nb::make_tuple(array_of(scaled), 1);
    const schedule::Observation& seen = episode_->observe();
    const schedule::FeatureScale scale(seen.machine_nodes);
    for (std::size_t i = 0; i < schedule::machine_feature_count; ++i)
      out[slots + i] = static_cast<float>(scale(schedule::job_feature_count + i, seen.machine[i]));
    out[slots + schedule::machine_feature_count] = static_cast<float>(seen.level - 1);
    for (const auto& job : seen.jobs)
      for (std::size_t i = 0; i < schedule::job_feature_count; ++i)
        *out++ = static_cast<float>(scale(i, job[i]));
    return nb::make_tuple(array_of(scaled), seen.jobs.size());
  }

  /// A row for each candidate, in nodes and seconds.
  nb::object features()
  {
    std::vector<float> rows;
    if (!live().is_over())
      append_rows(live().observe(), rows);
    return array_of(rows);
  }

  nb::object summary() const { return summary_of(last_); }
  nb::object results() const { return python_results(last_); }

  /// A whole episode without a call into Python: its states if `records`, its measured jobs, and its summary.
  nb::tuple play(Count first, Count count, const Scorer* scorer, Loose<bool> records, double temperature,
                 double epsilon, Seed seed)
  {
    const Interruptible interruptible;
    Exploration exploration{temperature, epsilon, Random(seed, "exploration")};
    std::vector<float> rows;
    std::vector<std::int64_t> counts, levels, picks;
    std::vector<double> times, ended;
    const auto episode = make(first, count, options_.seed, Reward::idle);
    while (!episode->is_over()) {
      const schedule::Observation& seen = episode->observe();
      const std::size_t slot = exploration.pick(scorer != nullptr ? scorer->model.get() : nullptr, seen);
      if (records) {
        append_rows(seen, rows);
        counts.push_back(std::ssize(seen.jobs));
        levels.push_back(seen.level);
        picks.push_back(static_cast<std::int64_t>(slot));
        times.push_back(episode->now());
      }
      episode->step(slot);
    }
    const Results results = finish(*episode);
    for (const JobResult& job : results.jobs)
      if (job.measured)
        ended.insert(ended.end(), {job.submit, job.start, job.execution});
    return nb::make_tuple(
        nb::make_tuple(array_of(rows), array_of(counts), array_of(levels), array_of(picks), array_of(times)),
        array_of(ended), summary_of(results));
  }

private:
  static void append_rows(const schedule::Observation& seen, std::vector<float>& rows)
  {
    for (const auto& job : seen.jobs) {
      rows.insert(rows.end(), job.begin(), job.end());
      rows.insert(rows.end(), seen.machine.begin(), seen.machine.end());
    }
  }

  Episode& live()
  {
    if (!episode_)
      throw Error("no episode is under way");
    return *episode_;
  }

  std::unique_ptr<Episode> make(std::size_t first, std::size_t count, std::uint64_t seed, Reward reward) const
  {
    if (first > jobs() || count > jobs() - first)
      throw InputError("the episode runs past the end of the trace, which has " + count_of(jobs(), "job"));
    std::vector<JobIndex> chosen(by_submission_.begin() + first, by_submission_.begin() + first + count);
    std::ranges::sort(chosen);
    Workload workload = workload_;
    workload.unselected += jobs() - count;
    workload.jobs.reserve(count);
    for (const JobIndex job : chosen)
      workload.jobs.push_back(jobs_[job]);
    Options options = options_;
    options.seed = seed;
    return std::make_unique<Episode>(platform_, std::move(workload), options, max_wait_, reward);
  }

  /// Later episodes would repeat the first one's warnings, with other counts.
  Results finish(Episode& episode)
  {
    Results results = episode.finish();
    if (!std::exchange(has_warned_, true))
      std::ranges::for_each(results.diagnostics, warn);
    return results;
  }

  Platform platform_;
  Workload workload_; ///< Without its jobs.
  std::vector<Job> jobs_;
  std::vector<JobIndex> by_submission_;
  Options options_;
  Seconds max_wait_ = never;
  std::unique_ptr<Episode> episode_;
  Results last_;
  bool has_warned_ = false;
};

/// The rows of states that have `counts` candidates each.
nb::object score_rows(const Scorer& scorer, nb::handle given_rows, nb::handle given_counts, nb::handle given_levels,
                      Loose<int> nodes)
{
  const Numbers<float> rows(given_rows);
  const Numbers<std::int64_t> counts(given_counts), levels(given_levels);
  std::span<const float> rest = rows.flat();
  std::vector<double> scores;
  schedule::Observation seen{.machine_nodes = nodes};
  for (std::size_t state = 0; state < counts.flat().size(); ++state) {
    if (static_cast<std::size_t>(counts.at(state)) > rest.size() / schedule::choice_features.size())
      throw InputError("the states have more candidates than there are rows");
    seen.level = static_cast<int>(levels.at(state));
    seen.jobs.resize(counts.at(state));
    for (auto& job : seen.jobs) {
      std::ranges::copy(rest.first(schedule::job_feature_count), job.begin());
      std::ranges::copy(rest.subspan(schedule::job_feature_count, schedule::machine_feature_count),
                        seen.machine.begin());
      rest = rest.subspan(schedule::choice_features.size());
    }
    std::ranges::copy(scorer.model->scores(seen), std::back_inserter(scores));
  }
  return array_of(scores);
}

/// These two pass the JSON text of [trained_on, held_out, parameters].
std::string read_policy(const Text& file, const Text& kind)
{
  schedule::read_job_scorer(file.value, kind.value);
  const predict::ModelFile model = predict::read_model_file(file.value);
  return Json::array({model.trained_on, model.held_out, model.parameters}).dump();
}

void write_policy(const Text& file, const Text& kind, const Text& text)
{
  const Json parts = Json::parse(text.value);
  predict::write_model_file({kind.value, parts.at(0), parts.at(1), parts.at(2)}, file.value);
}

void check_model_output(const Text& file, const Text& kind, const Loose<std::vector<std::string>>& inputs)
{
  const OpenedFiles opened;
  for (const std::string& input : inputs.value)
    OpenedFiles::note(input);
  check_output(file.value, predict::model_file_kind(kind.value));
}

void write_model_text(const Text& file, const Text& kind, const Text& text)
{
  write_file(file.value, predict::model_file_kind(kind.value), text.value);
}

const Bindings bindings([](nb::module_& module) {
  using nb::literals::operator""_a;
  nb::dict units;
  for (const schedule::ChoiceFeature& feature : schedule::choice_features)
    units[python_text(feature.name)] = std::array{"nodes", "seconds", "number", "flag"}[static_cast<int>(feature.unit)];
  module.attr("FEATURE_UNITS") = units;
  module.attr("JOB_FEATURE_COUNT") = schedule::job_feature_count;
  module.attr("WINDOW") = schedule::TwoLevelProcess::window;
  module.def("read_policy", read_policy, "file"_a, "kind"_a);
  module.def("write_policy", write_policy, "file"_a, "kind"_a, "text"_a);
  module.def("check_model_output", check_model_output, "file"_a, "kind"_a, "inputs"_a);
  module.def("write_model_text", write_model_text, "file"_a, "kind"_a, "text"_a);

  nb::class_<Scorer>(module, "JobScorer", nb::is_weak_referenceable())
      .def(nb::init<const Text&, const Text&>(), "parameters"_a, "kind"_a)
      .def("scores", score_rows, "rows"_a, "counts"_a, "levels"_a, "nodes"_a);
  nb::class_<Episodes>(module, "Episodes", nb::is_weak_referenceable())
      .def(nb::init<const nb::object&, const nb::object&, const nb::dict&, const Loose<std::optional<std::string>>&>(),
           "platform"_a.none(), "trace"_a.none(), "options"_a, "max_wait"_a.none())
      .def_prop_ro("jobs", &Episodes::jobs)
      .def_prop_ro("nodes", &Episodes::nodes)
      .def_prop_ro("seed", &Episodes::seed)
      .def_prop_ro("trims", &Episodes::trims)
      .def_prop_ro("is_live", &Episodes::is_live)
      .def_prop_ro("feature_scales",
                   [](const Episodes& episodes) {
                     nb::list scales;
                     for (const schedule::ChoiceFeature& feature : schedule::choice_features)
                       scales.append(nb::make_tuple(feature.knee(), feature.top_on(episodes.nodes())));
                     return scales;
                   })
      .def("begin", &Episodes::begin, "first"_a, "count"_a, "seed"_a, "reward"_a)
      .def("step", &Episodes::step, "slot"_a)
      .def("observe", &Episodes::observe)
      .def("features", &Episodes::features)
      .def("summary", &Episodes::summary)
      .def("results", &Episodes::results)
      .def("play", &Episodes::play, "first"_a, "count"_a, "scorer"_a.none(), "records"_a.none(), "temperature"_a,
           "epsilon"_a, "seed"_a)
      .def("close", &Episodes::close);
});

} // namespace
} // namespace clustersim::python
