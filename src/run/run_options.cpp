#include "run/run_options.hpp"

#include "run/trace_options.hpp"

namespace clustersim::run {

Option plugin_option()
{
  return {"plugin", "LIB.so", "A shared library with more policies", "", Option::path | Option::repeated};
}

Option prop_option()
{
  return {"prop", "NAME=VALUE", "Change a prop of the platform, or an attribute such as bw", "", Option::repeated};
}

std::vector<Option> run_options()
{
  std::vector<Option> options{
      {"platform", "PLATFORM", "SimGrid XML, or the name of a shipped platform", "", Option::positional | Option::path},
      {"trace", "TRACE", "The jobs to replay; - for standard input", "", Option::positional | Option::path},
      prop_option(),
      {"scheduler", "POLICY", "NAME or NAME:key=value,...; see 'clustersim list'", "easy", Option::policy},
      {"site", "FILE", "The centre's partitions, limits and priorities", "", Option::path},
      {"add-nodes", "N:NODE", "Add so many nodes like this one, in its partitions", "", Option::repeated},
      {"scale-limits", "KIND:NAME=FACTOR", "Multiply the limits of a qos, partition, account or user", "",
       Option::repeated},
      {"placement", "POLICY", "Which free nodes a job gets", "first-fit", Option::policy},
      {"apps", "FILE", "Application models, or the name of a shipped file", "", Option::path | Option::repeated},
      {"network", "MODEL", "How jobs that communicate slow each other; see 'clustersim list networks'", "auto",
       Option::policy},
      {"router", "POLICY", "How packets find their way; by default the platform's own router", "platform",
       Option::policy},
      {"recorded-on", "PLATFORM",
       "The network whose cost the trace's runtimes hold, or ideal; by default the platform without --prop", "",
       Option::path | Option::or_ideal},
      {"keep-probes", "DIR", "Keep probes of the network here, which saves later runs some seconds", "",
       Option::path | Option::unsaved},
      {"port-counters", "", "Also write what each port has sent and how long it stalled, at packet level", "",
       Option::flag},
      {"rank-results", "", "Also write the times and bytes of each rank and each operation", "", Option::flag},
      {"timeline", "", "Also write a timeline of the jobs and their ranks, which Perfetto opens", "", Option::flag},
      {"share-nodes", "", "Jobs that need less than their nodes have may share them, by cores, GPUs and memory", "",
       Option::flag},
      {"power-cap", "CAP", "Watts, a percentage of the machine's peak, or a CSV file of time,power_w", "",
       Option::path | Option::or_quantity},
      {"power-policy", "POLICY", "How the cap is shared out among jobs", "uniform", Option::policy},
      {"sleep-after", "TIME", "Idle nodes go to sleep after this long"},
      {"carbon", "FILE", "CSV of time,carbon_g_per_kwh, or an export of Electricity Maps", "", Option::path},
      {"carbon-column", "NAME", "Its column of intensities: a name, direct or lifecycle; by default the direct one"},
      {"align", "HOW", "For a time series that does not cover the trace: none, shift or repeat", "none"},
      {"events", "FILE", "CSV of time,event,nodes: failures, repairs, drains and maintenance", "", Option::path},
      {"mtbf", "TIME", "Each node fails at random, after this long on average"},
      {"repair-time", "TIME", "How long such a failure lasts, or none for ever; by default 1h"},
      {"on-failure", "RULE", "A job that loses a node: requeue, the default, resubmit or kill"},
      {"max-restarts", "N", "Without a new checkpoint, before it is killed; by default 100", "", Option::numeric},
      {"restart-cost", "TIME", "Added to each later attempt of a job; by default 0s"},
      {"resize-cost", "TIME", "For which a job stalls when its nodes change; by default 20s"},
      {"think-times", "", "Submit a job of an SWF trace its think time after its preceding job", "", Option::flag},
      {"elastic", "FILE", "CSV of training jobs that fill idle nodes", "", Option::path},
      {"elastic-shares", "HOW", "optimal, the default, or equal"},
      {"elastic-horizon", "TIME", "Over which node counts are optimal; by default 10m"},
      {"elastic-at-once", "N", "How many elastic jobs may run; by default 10", "", Option::numeric},
      {"overrun", "RULE", "When a job is killed: extend, kill or allow", "extend"},
      {"predict-waits", "", "Forecast each job's wait when it is submitted", "", Option::flag},
      {"jitter", "TIME", "Delay each submission by a random time up to this", "0s"},
      {"seed", "N", "For everything that is random", "1", Option::numeric},
      {"warm-up", "TIME", "Leave jobs submitted this soon after the first out of the figures", "0s", 0, "warmup"},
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

} // namespace clustersim::run
