#include "import/preemption.hpp"

#include <algorithm>

namespace clustersim::import::conf {
namespace {

using Mode = Preemptible::Mode;

/// As in Slurm, a partition's or a QOS's own mode replaces the cluster's.
struct ModeSetting {
  ModeSetting(const Setting* setting, Mode inherited, Findings& findings) : mode(inherited)
  {
    if (setting == nullptr)
      return;
    for (const std::string& word : items_of(setting->value)) {
      const std::size_t choice = parsed({setting->key, word, setting->place}, [](std::string_view text) {
        return parse_choice(text,
                            {"OFF", "REQUEUE", "CANCEL", "SUSPEND", "GANG", "WITHIN", "PRIORITY", "CLUSTER", "ON"});
      });
      if (choice < std::size(preempt_mode_names))
        mode = static_cast<Mode>(choice);
      else if (word == "on") // An old name.
        mode = Mode::suspend;
      else if (word == "within")
        findings.lost.add(*setting, "the jobs of one QOS do not pre-empt each other");
      else if (word == "priority")
        findings.lost.add(*setting, "a job pre-empts others whatever their priority");
      has_gang |= word == "gang";
    }
  }

  Mode mode;
  bool has_gang = false;
};

class PreemptionMaker {
public:
  PreemptionMaker(const ConfFile& conf, Findings& findings)
      : global_(conf.global), findings_(findings), cluster_(global_.find("PreemptMode"), Mode::off, findings)
  {
  }

  void add_partitions(const Machine& machine)
  {
    const auto tier = [](const Machine::Queue& queue) {
      return queue.line->number("Priority", queue.line->number("PriorityTier", 1));
    };
    const double top = tier(std::ranges::max(machine.partitions, {}, tier));
    for (const Machine::Queue& queue : machine.partitions) {
      const Preemptible own = terms(queue.line->find("PreemptMode"), queue.line->number("GraceTime", 0));
      if (own.mode != Mode::off && tier(queue) < top)
        result.partitions[queue.line->head->value] = own;
    }
  }

  void add_qos(const Accounting& accounting)
  {
    if (accounting.qos.empty())
      findings_.lost.add(*global_.find("PreemptType"), "which QOS pre-empts which is not known without --qos");
    Names known;
    for (const auto& [name, qos] : accounting.qos)
      known.push_back(name);
    for (const auto& [name, qos] : accounting.qos)
      for (const std::string& victim : items_of(qos.preempts.value)) {
        if (!accounting.qos.contains(victim))
          throw InputError(qos.place + ": Preempt: " + unknown_name("QOS", victim, known));
        if (victim == name) {
          findings_.lost.add(qos.preempts, "the jobs of one QOS do not pre-empt each other");
          continue;
        }
        const Qos& other = accounting.qos.at(victim);
        if (const Preemptible own = terms(&other.preempt_mode, other.grace_time); own.mode != Mode::off) {
          result.preempts[name].push_back(victim);
          result.victims[victim] = own;
        }
      }
    std::map<std::string, bool> is_done;
    for (const auto& [name, victims] : result.preempts)
      refuse_circle(accounting, name, is_done);
  }

  /// Between partitions, GANG only resumes suspended jobs. Within one, it makes jobs take turns.
  void note_gang(const Machine& machine, bool is_by_partition) const
  {
    const auto is_oversubscribed = [](const Machine::Queue& queue) { return queue.is_oversubscribed; };
    if (cluster_.has_gang && (!is_by_partition || std::ranges::any_of(machine.partitions, is_oversubscribed)))
      findings_.lost.add(*global_.find("PreemptMode"), "the jobs of one partition do not take turns on their cores");
  }

  Preemption result;

private:
  Preemptible terms(const Setting* own, Seconds grace_time) const
  {
    Mode mode = ModeSetting(own, cluster_.mode, findings_).mode;
    if (mode == Mode::requeue && global_.number("JobRequeue", 1) == 0) {
      findings_.assumed.add(*global_.find("JobRequeue"),
                            "pre-empted jobs are cancelled, as those without --requeue are");
      mode = Mode::cancel;
    }
    return {mode, mode == Mode::suspend ? 0 : std::min(grace_time, 0x1p32)};
  }

  void refuse_circle(const Accounting& accounting, const std::string& name, std::map<std::string, bool>& is_done) const
  {
    const auto [entry, is_new] = is_done.emplace(name, false);
    if (!is_new && !entry->second)
      throw InputError(accounting.qos.at(name).place + ": Preempt: the QOS " + quote(name) +
                       " pre-empts itself through others");
    if (is_new && result.preempts.contains(name))
      for (const std::string& victim : result.preempts.at(name))
        refuse_circle(accounting, victim, is_done);
    entry->second = true;
  }

  const Record& global_;
  Findings& findings_;
  ModeSetting cluster_;
};

enum class PreemptType { none, partition_prio, qos };

PreemptType preempt_type(const ConfFile& conf)
{
  if (conf.global.word("PreemptType").empty())
    return PreemptType::none;
  return static_cast<PreemptType>(parsed(*conf.global.find("PreemptType"), [](const std::string& text) {
    return parse_choice(text.find('/') == text.npos ? "preempt/" + text : text,
                        {"preempt/none", "preempt/partition_prio", "preempt/qos"});
  }));
}

} // namespace

Preemption preemption_of(const ConfFile& conf, const Machine& machine, const Accounting& accounting, Findings& findings)
{
  const PreemptType type = preempt_type(conf);
  PreemptionMaker maker(conf, findings);
  maker.note_gang(machine, type == PreemptType::partition_prio);
  if (type == PreemptType::partition_prio)
    maker.add_partitions(machine);
  else
    for (const Machine::Queue& queue : machine.partitions)
      if (ModeSetting(queue.line->find("PreemptMode"), Mode::off, findings).mode != Mode::off)
        findings.assumed.add(*queue.line->find("PreemptMode"),
                             "left out, as in Slurm, since PreemptType is not preempt/partition_prio");
  if (type == PreemptType::qos)
    maker.add_qos(accounting);
  else
    for (const auto& [name, qos] : accounting.qos)
      if (!qos.preempts.value.empty())
        findings.assumed.add(qos.preempts, "left out, as in Slurm, since PreemptType is not preempt/qos");

  const bool preempts = !maker.result.partitions.empty() || !maker.result.preempts.empty();
  if (!preempts && (type == PreemptType::partition_prio || (type == PreemptType::qos && !accounting.qos.empty())))
    findings.assumed.add(*conf.global.find("PreemptType"),
                         type == PreemptType::qos
                             ? "no job is pre-empted, since no QOS has another with a PreemptMode in its column Preempt"
                             : "no job is pre-empted, since no partition below the highest tier has a PreemptMode");
  const auto note_exemption = [&](const Setting* time) {
    if (time != nullptr && preempts && time->value.find_first_of("123456789") != std::string::npos &&
        time->value != "-1")
      findings.lost.add(*time, "a job can be pre-empted as soon as it has started");
  };
  note_exemption(conf.global.find("PreemptExemptTime"));
  for (const auto& [name, qos] : accounting.qos)
    note_exemption(&qos.exempt_time);
  if (preempts && !conf.global.word("PreemptParameters").empty())
    findings.lost.add(*conf.global.find("PreemptParameters"), "the choice of the jobs to pre-empt cannot be changed");
  return std::move(maker.result);
}

} // namespace clustersim::import::conf
