// The keys are those of slurm.conf from Slurm 17.11 to 26.05.
#include "import/keys.hpp"

#include "io/ascii.hpp"
#include "site/slurm_parameters.hpp"

#include <algorithm>

namespace clustersim::import::conf {
namespace {

struct Keys {
  Section section;
  std::string_view names;        ///< Between blanks.
  std::string_view loss = {};    ///< What differs in the simulation; or `carried`, or `inert`.
  std::string_view neutral = {}; ///< Values with which nothing does, besides "none", "no", "0" and their like.
};

constexpr std::string_view carried = "carried";
constexpr std::string_view inert = "inert";
constexpr std::string_view no_memory_limit = "a job may ask for all the memory of its nodes";
constexpr std::string_view no_overrun = "jobs end at their walltime, unless 'run' has --overrun allow";
constexpr std::string_view no_sleep = "idle nodes stay awake, unless 'run' has --sleep-after";
constexpr std::string_view no_topology = "only topology.conf gives nodes a switch, and no job keeps one to itself";

using enum Section;
constexpr Keys table[]{
    {global, "ClusterName AccountingStorageEnforce SelectType SelectTypeParameters SchedulerParameters", carried},
    {global, "PreemptType PreemptMode PreemptExemptTime PreemptParameters", carried},
    {global, "Licenses", "no job waits for a licence"},
    {global, "JobSubmitPlugins CliFilterPlugins", "plug-ins do not run; the trace has jobs as they left them"},
    {global, "BurstBufferType", "no job waits for a burst buffer"},
    {global, "PriorityWeightTRES PriorityWeightAssoc PrioritySiteFactorPlugin", "priorities lack this factor"},
    {global, "TopologyPlugin PriorityUsageResetPeriod", carried},
    {global, "MaxMemPerCPU MaxMemPerNode", no_memory_limit},
    {global, "OverTimeLimit", no_overrun},
    {global, "SuspendTime", no_sleep},
    {global, "CompleteWait Prolog Epilog PrologSlurmctld EpilogSlurmctld", "no time passes between two jobs on a node"},
    {global, "MCSPlugin", "the jobs of all users share nodes"},
    {global, "FederationParameters", "no job goes to another cluster"},
    {global, "NodeFeaturesPlugins", "no node reboots for a job"},
    {global, "PowerPlugin", "power is not capped, unless 'run' has --power-cap"},
    {global, "MaxNodeCount", "nodes that join while Slurm runs are missing"},
    {global,
     "AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost AccountingStorageLoc "
     "AccountingStorageParameters AccountingStoragePass AccountingStoragePort AccountingStorageTRES "
     "AccountingStorageType AccountingStorageUser AccountingStoreFlags AccountingStoreJobComment AcctGatherEnergyType "
     "AcctGatherFilesystemType AcctGatherInfinibandType AcctGatherInterconnectType AcctGatherNodeFreq "
     "AcctGatherProfileType AllowSpecResourcesUsage AuthAltParameters AuthAltTypes AuthInfo AuthType BackupAddr "
     "BackupController BatchStartTimeout BcastExclude BcastParameters BurstBufferParameters CacheGroups "
     "CertgenParameters CertgenType CertmgrParameters CertmgrType CheckpointType ChosLoc CliFilterParameters "
     "CommunicationParameters ControlAddr ControlMachine CoreSpecPlugin CpuFreqDef CpuFreqGovernors CredType "
     "CryptoType DataParserParameters DebugFlags DefaultStorageHost DefaultStorageLoc DefaultStoragePass "
     "DefaultStoragePort DefaultStorageType DefaultStorageUser DefCPUPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode "
     "DependencyParameters DisableRootJobs EioTimeout EnforcePartLimits EpilogMsgTime EpilogTimeout ExtSensorsFreq "
     "ExtSensorsType FastSchedule FirstJobId FrontendName GetEnvTimeout GpuFreqDef GresTypes GroupUpdateForce "
     "GroupUpdateTime HashPlugin HealthCheckInterval HealthCheckNodeState HealthCheckProgram HealthCheckTimeout "
     "HttpParserType InactiveLimit InteractiveStepOptions JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType "
     "JobCheckpointDir JobCompHost JobCompLoc JobCompParams JobCompPass JobCompPassScript JobCompPort JobCompType "
     "JobCompUser JobContainerType JobCredentialPrivateKey JobCredentialPublicCertificate JobFileAppend JobRequeue "
     "KeepAliveTime KillOnBadExit KillWait LaunchParameters LaunchType Layouts LicenseParameters LogTimeFormat "
     "MailDomain MailProg MaxArraySize MaxBatchRequeue MaxDBDMsgs MaxJobCount MaxJobId MaxStepCount MaxTasksPerNode "
     "MCSParameters MemLimitEnforce MessageTimeout MetricsAuthUsers MetricsParameters MetricsType MinJobAge MpiDefault "
     "MpiParams MsgAggregationParams NamespaceType PluginDir PlugStackConfig PowerAction PowerParameters "
     "PrEpParameters PrEpPlugins PriorityParameters PrioritySiteFactorParameters "
     "PrivateData ProctrackType PrologEpilogTimeout PrologFlags PrologTimeout PropagatePrioProcess "
     "PropagateResourceLimits PropagateResourceLimitsExcept RebootProgram ReconfigFlags RequeueExit RequeueExitHold "
     "ResumeFailProgram ResumeProgram ResumeRate ResumeTimeout ResvEpilog ResvOverRun ResvProlog ReturnToService "
     "RoutePlugin SallocDefaultCommand SbcastParameters SchedulerAuth SchedulerPort SchedulerRootFilter "
     "SchedulerTimeSlice ScronParameters SlurmctldAddr SlurmctldDebug SlurmctldHost SlurmctldHttpAuthParameters "
     "SlurmctldLogFile SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack SlurmctldPort SlurmctldPrimaryOffProg "
     "SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmctldTimeout SlurmdDebug SlurmdHttpAuthParameters SlurmdLogFile "
     "SlurmdParameters SlurmdPidFile SlurmdPort SlurmdSpoolDir SlurmdSyslogDebug SlurmdTimeout SlurmdUser "
     "SlurmSchedLogFile SlurmSchedLogLevel SlurmUser SrunEpilog SrunPortRange SrunProlog StateSaveLocation "
     "SuspendExcNodes SuspendExcParts SuspendExcStates SuspendProgram SuspendRate SuspendTimeout SwitchParameters "
     "SwitchType TaskEpilog TaskPlugin TaskPluginParam TaskProlog TCPTimeout TLSParameters TLSType TmpFS TopologyParam "
     "TrackWCKey TreeWidth UnkillableStepProgram UnkillableStepTimeout UrlParserType UsePAM VSizeFactor WaitTime "
     "X11Parameters",
     inert},

    {node,
     "NodeName Boards Sockets SocketsPerBoard CoresPerSocket ThreadsPerCore CPUs Procs CoreSpecCount CpuSpecList "
     "RealMemory MemSpecLimit Gres State Weight Feature Features",
     carried},
    {node, "RestrictedCoresPerGPU", "no core is kept for jobs with GPUs"},
    {node, "Topology", no_topology},
    {node, "TRESWeights", "nodes are chosen by Weight alone"},
    {node, "NodeAddr NodeHostname BcastAddr Port Reason CpuBind TmpDisk GresConf Parameters", inert},

    {partition,
     "PartitionName Nodes Default MaxTime DefaultTime MaxNodes MinNodes AllowAccounts DenyAccounts AllowQos DenyQos "
     "QOS PreemptMode GraceTime TRESBillingWeights "
     "Priority PriorityTier PriorityJobFactor OverSubscribe Shared State",
     carried},
    {partition, "Exclusive", "nodes and blocks are not kept for one user or job beyond what it holds", "node"},
    {partition, "ExclusiveUser", "the jobs of all users share nodes"},
    {partition, "ExclusiveTopo Topology", no_topology},
    {partition, "AllowGroups RootOnly ReqResv", "every user may run jobs here, without a reservation", "all"},
    {partition, "Alternate", "no job is moved to another partition"},
    {partition, "LLN", "jobs are packed, not sent to the least loaded node"},
    {partition, "MaxCPUsPerNode MaxCPUsPerSocket", "the partition's jobs may take all cores of a node"},
    {partition, "MaxMemPerCPU MaxMemPerNode", no_memory_limit},
    {partition, "SelectTypeParameters", "all partitions count the same resources"},
    {partition, "OverTimeLimit", no_overrun},
    {partition, "SuspendTime PowerDownOnIdle", no_sleep},
    {partition,
     "AllocNodes CpuBind DefCPUPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode DisableRootJobs Hidden "
     "ResumeTimeout SuspendTimeout",
     inert},

    {node_set, "NodeSet Nodes Feature", carried},
    {down_nodes, "DownNodes State", carried},
    {down_nodes, "Reason", inert},
};

/// Options of SchedulerParameters that concern the daemons' load, or that the trace's jobs have already been through.
constexpr std::string_view inert_options =
    "allow_zero_lic bf_continue bf_max_time bf_yield_interval bf_yield_rpc_cnt bf_yield_sleep build_queue_timeout "
    "correspond_after_task_cnt default_gbytes disable_hetero_steps disable_hetjob_steps disable_job_shrink "
    "disable_user_top enable_hetero_steps enable_hetjob_steps ignore_constraint_validation ignore_numa "
    "ignore_prefer_validation inventory_interval kill_invalid_depend max_array_tasks max_depend_depth max_rpc_cnt "
    "max_sched_time max_script_size max_submit_line_size no_backup_scheduling no_env_cache nohold_on_prolog_fail "
    "requeue_on_resume_failure requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes "
    "sched_min_interval spec_cores_first step_retry_count step_retry_time whole_hetjob whole_pack";

bool is_among(std::string_view words, std::string_view word)
{
  return std::ranges::count(split_words(words), word) > 0;
}

class Review {
public:
  explicit Review(Findings& findings) : findings_(findings)
  {
    for (const Keys& keys : table)
      for (const std::string_view name : split_words(keys.names)) {
        keys_[{keys.section, lower_case(name)}] = &keys;
        names_[keys.section].emplace_back(name);
      }
    for (const Parameter& parameter : site::slurm_parameters()) {
      const bool is_option = parameter.name == lower_case(parameter.name);
      (is_option ? options_ : parameters_)[lower_case(parameter.name)] = parameter.name;
      if (!is_option)
        names_[global].push_back(parameter.name);
    }
  }

  void add(Section section, const Setting& setting)
  {
    const std::string key = lower_case(setting.key);
    const auto found = keys_.find({section, key});
    if (section == global && key == "epilog" && !setting.value.empty()) {
      findings_.lost.add(setting, found->second->loss);
      carry({parameters_.at(key), "yes", setting.place}, false); // The scheduler takes only that there is one.
    } else if (section == global && key == "schedulerparameters")
      add_options(setting);
    else if (section == global && key == "priorityflags")
      add_flags(setting);
    else if (section == global && parameters_.contains(key))
      carry({parameters_.at(key), setting.value, setting.place}, key.ends_with("type"));
    else if (found == keys_.end())
      add_unknown(section, setting);
    else if (found->second->loss == inert || is_neutral(*found->second, lower_case(setting.value)))
      ++findings_.inert;
    else if (found->second->loss != carried)
      findings_.lost.add(setting, found->second->loss);
  }

  std::vector<Setting> slurm;

private:
  static bool is_neutral(const Keys& keys, const std::string& value)
  {
    return keys.loss != carried && (value.empty() || value.ends_with("/none") || is_among(keys.neutral, value) ||
                                    is_among("none no off false 0 -1", value) ||
                                    (keys.loss != no_overrun && is_among("infinite unlimited", value)));
  }

  void add_unknown(Section section, const Setting& setting)
  {
    constexpr std::size_t most = 200;
    if (++unknown_ > most)
      throw InputError(setting.place + ": more than " + count_of(most, "key") +
                       " are not Slurm's; is this a slurm.conf?");
    const auto nearest = nearest_name(setting.key, names_[section]);
    findings_.unknown.add(setting, std::string(section == global ? "ignored" : "ignored on this kind of line") +
                                       (nearest ? "; did you mean " + *nearest + "?" : ""));
  }

  /// Slurm itself falls back on the default of an option that it cannot use.
  void carry(const Setting& setting, bool may_fall_back)
  {
    try {
      site::check_slurm_parameter(setting.key, setting.value);
    } catch (const InputError& error) {
      if (!may_fall_back)
        throw InputError(setting.place + ": " + error.what());
      findings_.lost.add(setting, "the default holds, since the slurm scheduler refuses " + std::string(error.what()));
      return;
    }
    slurm.push_back(setting);
  }

  /// Slurm reads the digits at the start of a value, and keeps the default if they are past the maxima of backfill.c.
  void add_option(Setting option)
  {
    static const std::map<std::string, double> maxima{
        {"bf_interval", 10'800},          {"bf_resolution", 3600},      {"bf_window", 43'200},
        {"bf_max_job_test", 1e6},         {"bf_max_job_start", 10'000}, {"bf_job_part_count_reserve", 100'000},
        {"bf_min_age_reserve", 2'592'000}};
    if (!seen_options_.insert(option.key).second) // Of two, Slurm finds the first.
      return;
    if ((option.key == "defer" || option.key == "bf_busy_nodes") && option.value != "yes") {
      findings_.assumed.add(option, "read as yes, since Slurm looks only for the word");
      option.value = "yes";
    }
    const std::string digits = option.value.substr(0, option.value.find_first_not_of("0123456789"));
    if (!digits.empty() && digits != option.value) {
      findings_.assumed.add(option, "read as " + digits + ", as Slurm does");
      option.value = digits;
    }
    if (const auto most = maxima.find(option.key); most != maxima.end() && to_number(digits) > most->second)
      findings_.assumed.add(option, "the default holds, as it does in Slurm above " + format_number(most->second));
    else
      carry(option, true);
  }

  void add_options(const Setting& list)
  {
    for (std::string& option : items_of(list.value)) {
      option.erase(0, option.find_first_not_of('=')); // Slurm searches the text, so a doubled = does no harm.
      const std::size_t equals = option.find('=');
      const std::string name = option.substr(0, equals);
      if (options_.contains(name))
        add_option({name, equals == option.npos ? "yes" : option.substr(equals + 1), list.place});
      else if (is_among(inert_options, name))
        ++findings_.inert;
      else
        findings_.lost.add({list.key, option, list.place}, "the slurm scheduler has no " + quote(name));
    }
  }

  void add_flags(const Setting& list)
  {
    std::string flags;
    for (const std::string_view flag : split_words(list.value, ", \t"))
      try {
        if (is_word(flag, "max_tres")) // It goes into the billing weights.
          continue;
        site::check_slurm_parameter("PriorityFlags", flag);
        flags.append(flags.empty() ? "" : ",").append(flag);
      } catch (const InputError&) {
        findings_.lost.add({list.key, std::string(flag), list.place}, "the slurm scheduler has no " + quote(flag));
      }
    if (!flags.empty())
      slurm.push_back({"PriorityFlags", flags, list.place});
  }

  Findings& findings_;
  std::set<std::string> seen_options_;
  std::map<std::pair<Section, std::string>, const Keys*> keys_;
  std::map<Section, std::vector<std::string>> names_;
  std::map<std::string, std::string> parameters_; ///< The scheduler's spelling, by the name in lower case.
  std::map<std::string, std::string> options_;
  std::size_t unknown_ = 0;
};

} // namespace

std::vector<Setting> review_keys(const ConfFile& conf, Findings& findings)
{
  Review review(findings);
  for (const auto& [section, setting] : conf.settings) {
    const Setting* last = conf.global.find(setting.key);
    if (section != global || last == &setting)
      review.add(section, setting);
    else if (is_among("schedulerparameters priorityflags", lower_case(setting.key)))
      findings.assumed.add(setting, "replaced by " + last->place + ", as in Slurm");
  }
  return review.slurm;
}

} // namespace clustersim::import::conf
