#include "run/run_options.hpp"

#include "run/trace_options.hpp"

namespace clustersim {

Option plugin_option()
{
  return {"plugin", "LIB.so", "A shared library with more policies", "", Option::path | Option::repeated};
}

std::vector<Option> run_options()
{
  std::vector<Option> options{
      {"platform", "PLATFORM", "SimGrid XML, or the name of a shipped platform", "", Option::positional | Option::path},
      {"trace", "TRACE", "The jobs to replay; - for standard input", "", Option::positional | Option::path},
      {"prop", "NAME=VALUE", "Change a prop of the platform, or an attribute such as bw", "", Option::repeated},
      {"scheduler", "POLICY", "NAME or NAME:key=value,...; see 'clustersim list'", "easy", Option::policy},
      {"placement", "POLICY", "Which free nodes a job gets", "first-fit", Option::policy},
      {"apps", "FILE", "Application models, or the name of a shipped file", "", Option::path | Option::repeated},
      {"network", "MODEL", "How jobs that communicate slow each other; see 'clustersim list networks'", "flow",
       Option::policy},
      {"router", "POLICY", "How packets find their way on a Dragonfly", "ugal", Option::policy},
      {"share-nodes", "", "Jobs smaller than a node may share one, by cores and GPUs", "", Option::flag},
      {"power-cap", "CAP", "Watts, a percentage of the machine's peak, or a CSV file of time,power_w", "",
       Option::path | Option::or_quantity},
      {"power-policy", "POLICY", "How the cap is shared out among jobs", "uniform", Option::policy},
      {"sleep-after", "TIME", "Idle nodes go to sleep after this long"},
      {"carbon", "FILE", "CSV of time,carbon_g_per_kwh", "", Option::path},
      {"align", "HOW", "For a time series that does not cover the trace: none, shift or repeat", "none"},
      {"overrun", "RULE", "When a job is killed: extend, kill or allow", "extend"},
      {"predict-waits", "", "Forecast each job's wait when it is submitted", "", Option::flag},
      {"jitter", "TIME", "Delay each submission by a random time up to this", "0s"},
      {"seed", "N", "For everything that is random", "1", Option::numeric},
      {"warm-up", "TIME", "Leave jobs submitted this soon after the first out of the figures", "0s"},
      {"cool-down", "TIME", "Leave jobs submitted this soon before the last out of the figures", "0s"},
      plugin_option(),
  };
  for (Option& option : trace_options())
    options.push_back(std::move(option));
  options.push_back({"config", "FILE", "Take options from a JSON file; those given here win", "", Option::unsaved});
  options.push_back({"out", "DIR", "Write the result files here", "", Option::path | Option::unsaved});
  options.push_back({"export-iterations", "DIR", "Write iteration times and port counters here, at packet level", "",
                     Option::path | Option::unsaved});
  options.push_back({"quiet", "", "Print no summary and no progress", "", Option::flag | Option::unsaved});
  return options;
}

} // namespace clustersim
