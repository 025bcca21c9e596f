#include "base/share.hpp"
#include "calibrate/report_text.hpp"
#include "calibrate/site_folder.hpp"
#include "command.hpp"
#include "console.hpp"
#include "io/opened_files.hpp"
#include "progress_bar.hpp"
#include "run/run.hpp"
#include "run/run_options.hpp"
#include "run/trace_options.hpp"
#include "sweep/slurm_commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace clustersim {
namespace {

/// The options that `run` needs as well, to replay the same jobs on the same machine.
std::vector<Option> options_shared_with_run()
{
  return std::vector<Option>{run::prop_option(),
                             {"share-nodes", "", "Jobs smaller than a node may share one, by cores, GPUs and memory",
                              "", Option::flag}} +
         run::trace_options();
}

double parse_split(std::string_view text)
{
  const std::optional<double> split = to_share(text);
  if (!split || *split <= 0 || *split >= 1)
    throw InputError(quote(text) + " is not a share between 0 and 1, such as 0.7 or 70%");
  return *split;
}

std::string quoted_for_shell(const std::string& word)
{
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("+,-./:=@_%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return !word.empty() && std::ranges::all_of(word, is_plain) ? word : sweep::shell_word(word);
}

std::string run_line(const Settings& settings, const calibrate::SiteFolder& folder, const calibrate::Calibration& found)
{
  std::string line = fmt::format("clustersim run {} {}", quoted_for_shell(settings.text("platform")),
                                 quoted_for_shell(settings.text("trace")));
  for (const Option& option : options_shared_with_run())
    if (settings.given(option.name))
      for (const std::string& value : settings.all(option.name))
        line += " --" + option.name + (option.is(Option::flag) ? "" : " " + quoted_for_shell(value));
  line += " --scheduler slurm --site " + quoted_for_shell(folder.site().string());
  if (!found.events_text.empty())
    line += " --events " + quoted_for_shell(folder.events().string());
  return line + " --warm-up " + format_number(found.warm_up);
}

calibrate::Calibration calibrate_with_progress(const Platform& platform, const Workload& workload,
                                               calibrate::CalibrationOptions options)
{
  ProgressBar bar("the replays");
  options.on_progress = [&](double share_done) { bar.update(share_done); };
  return calibrate::calibrate(platform, workload, options);
}

void run_calibration(Settings& settings)
{
  const calibrate::CalibrationOptions options{
      .known_site = text_if_given(settings, "site"),
      .share_nodes = settings.flag("share-nodes"),
      .split = settings.parse("split", parse_split),
      .replays = static_cast<std::size_t>(settings.integer("replays", 1, 1'000'000)),
      .seed = settings.seed()};
  const calibrate::SiteFolder folder{settings.text("out")};
  if (folder.folder == "-" || folder.folder.empty())
    throw InputError("--out needs a folder, since there may be two files");
  if (settings.has("site") && options.known_site.empty())
    throw InputError("--site needs the name of a file");
  if (settings.number("load-factor") != 1)
    throw InputError("--load-factor drops the recorded waits, from which calibrate works");
  const Platform platform = run::platform_of(settings);
  const Workload workload = run::load_trace(settings);
  if (settings.has("site"))
    OpenedFiles::note(options.known_site);
  folder.check();

  const calibrate::Calibration found = calibrate_with_progress(platform, workload, options);
  folder.write(found);
  print_warnings(found.warnings);
  print(fmt::format("{} on {} ({})\n", workload.name, platform.name, count_of(platform.node_count(), "node")) +
        calibrate::report_text(found) +
        fmt::format("\nThis replays the trace under the site, and measures the later part{}:\n  {}\n",
                    found.unrecorded > 0
                        ? ", along with " + count_of(found.unrecorded, "job") + " without a recorded wait"
                        : "",
                    run_line(settings, folder, found)));
}

} // namespace

Command calibrate_command()
{
  return {"calibrate", "Fit a site file to the early waits of a trace, and test it on the later ones",
          std::vector<Option>{
              {"platform", "PLATFORM", "SimGrid XML, or the name of a shipped platform", "", Option::positional},
              {"trace", "TRACE", "Jobs with recorded waits; - for standard input", "", Option::positional},
              {"out", "DIR", "The folder for site.json, and for events.csv if outages are inferred"},
              {"site", "FILE", "The known parts of the site, which are kept as they are"},
              {"split", "SHARE", "The share of the jobs on which the site is chosen; the rest test it", "50%"},
              {"replays", "N", "The most replays of the early part that the search makes", "150"},
              {"seed", "N", "For the last, random stage of the search", "1"}} +
              options_shared_with_run(),
          run_calibration};
}

} // namespace clustersim
