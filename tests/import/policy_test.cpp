// Pre-emption, billing, budgets and past usage.
#include "imported.hpp"

#include <fmt/core.h>

namespace clustersim {
namespace {

using Catch::Contains;
using test::Imported;
using test::SlurmTexts;
using PreemptMode = Preemptible::Mode;

const std::string safe_centre = "AccountingStorageEnforce=safe\nNodeName=n[1-4] CPUs=8\nPartitionName=p Nodes=ALL\n";
const std::string tiers =
    "NodeName=n\nPartitionName=DEFAULT Nodes=n GraceTime=30\nPartitionName=inherits\n"
    "PartitionName=own PreemptMode=cancel GraceTime=90\nPartitionName=safe PreemptMode=OFF\n"
    "PartitionName=top PriorityTier=2\n";
const std::string preempting_qos =
    "Name|Preempt|PreemptMode|GraceTime|UsageFactor\nhigh|Low,mid|cluster|00:00:00|2.500000\n"
    "mid|low|cancel|00:02:00|1.000000\nlow||cluster|00:00:10|0,5\n";

std::pair<PreemptMode, Seconds> terms_of(const Preemptible& terms)
{
  return {terms.mode, terms.grace_time};
}

TEST_CASE("partitions inherit the cluster's PreemptMode")
{
  const std::string type = "PreemptType=preempt/partition_prio\n";
  const Imported imported(type + "PreemptMode=REQUEUE\nSchedulerParameters=requeue_delay=7\n" + tiers, preempting_qos);
  const auto& partitions = imported.site.partitions;
  CHECK(terms_of(partitions.at(0).preemptible) == std::pair(PreemptMode::requeue, 30.0));
  CHECK(terms_of(partitions.at(1).preemptible) == std::pair(PreemptMode::cancel, 90.0));
  CHECK(partitions.at(2).preemptible.mode == PreemptMode::off);
  CHECK((imported.site.qos.at("high").preempts.empty() && imported.site.slurm.at("requeue_delay") == "7"));
  CHECK(imported.lost().empty());

  const Imported suspending(type + "PreemptMode=suspend,gang\n" + tiers);
  CHECK(terms_of(suspending.site.partitions.at(0).preemptible) == std::pair(PreemptMode::suspend, 0.0));
  CHECK(suspending.lost().empty());
  CHECK_THAT(Imported(type + "PreemptMode=suspend,gang\nPreemptExemptTime=5\n" + tiers +
                      "PartitionName=x Nodes=n OverSubscribe=FORCE:2")
                 .lost(),
             Contains("do not take turns") && Contains("'PreemptExemptTime=5'"));
  CHECK(Imported(type + "PreemptMode=requeue JobRequeue=0\n" + tiers).site.partitions.at(0).preemptible.mode ==
        PreemptMode::cancel);
  CHECK(Imported(tiers).site.partitions.at(1).preemptible.mode == PreemptMode::off);
}

TEST_CASE("QOS inherit the cluster's PreemptMode, and partitions then have none")
{
  const Imported imported("PreemptType=preempt/qos\nPreemptMode=REQUEUE\n" + tiers, preempting_qos);
  const auto& qos = imported.site.qos;
  CHECK(qos.at("high").preempts == std::vector<Label>{"low", "mid"});
  CHECK(terms_of(qos.at("mid").preemptible) == std::pair(PreemptMode::cancel, 120.0));
  CHECK(terms_of(qos.at("low").preemptible) == std::pair(PreemptMode::requeue, 10.0));
  CHECK((qos.at("high").usage_factor == 2.5 && qos.at("low").usage_factor == 0.5));
  CHECK(imported.site.partitions.at(1).preemptible.mode == PreemptMode::off);
  CHECK(imported.lost().empty());
  CHECK_THAT(Imported("PreemptType=preempt/qos\nPreemptMode=REQUEUE\n" + tiers).lost(), Contains("without --qos"));
}

TEST_CASE("billing weights read as in Slurm's manual")
{
  const auto imported = [](const std::string& weights, const std::string& more = {}) {
    return Imported("NodeName=n\nPartitionName=p Nodes=n TRESBillingWeights=\"" + weights + "\"\n" + more);
  };
  const auto billing = [&](const std::string& weights, const std::string& more = {}) {
    return imported(weights, more).site.partitions.at(0).billing.value();
  };
  const BillingWeights all = billing("CPU=1.0,Mem=0.25G,GRES/gpu=2.0,gres/gpu:A100=6,Node=3");
  CHECK(std::tuple(all.cores, all.memory_gib, all.gpus, all.nodes) == std::tuple(1, 0.25, 2, 3));
  CHECK((all.gpu_types.at("a100") == 6 && !all.takes_largest));
  CHECK(8 * billing("mem=.25").memory_gib == 2048);
  CHECK(billing("CPU=1", "PriorityFlags=MAX_TRES").takes_largest);
  CHECK_THAT(imported("cpu=-1,license/x=2").lost(), Contains("negative weight of 'cpu'") && Contains("'license/x'"));
}

TEST_CASE("limits on submitted jobs are counted as in Slurm")
{
  const Imported imported(safe_centre,
                          "Name|GrpSubmit|MaxSubmitPU|MaxSubmitPA|MaxTRES\nq|30|10|20|billing=7\nfree||||\n",
                          "Account|ParentName|User|MaxSubmit\nlab|root||5\nlab||ann|\n");
  const auto limit = [&](double jobs) {
    const auto found = std::ranges::find(imported.site.limits, jobs, &Limit::submitted_jobs);
    REQUIRE(found != imported.site.limits.end());
    return std::tuple(found->qos.at(0).text(), found->per_user, found->per_account);
  };
  CHECK(limit(30) == std::tuple("q", false, false));
  CHECK(limit(10) == std::tuple("q", true, false));
  CHECK(limit(20) == std::tuple("q", false, true));
  CHECK(limit(5) == std::tuple("free", true, true)); // The QOS q overrides it.
  CHECK(std::ranges::any_of(imported.site.limits, [](const Limit& one) { return one.max.billing == 7; }));
  CHECK(imported.lost().empty());
}

TEST_CASE("budgets fade and are reset as the usage is")
{
  const std::string associations =
      "Account|User|GrpTRESMins|GrpTRESRunMins\nlab||cpu=6000000000,gres/gpu=10,billing=3,node=2,mem=9|cpu=5\n";
  const Imported imported(safe_centre, "", associations);
  const Limit::Amounts& budget = imported.site.limits.at(0).budget;
  CHECK(std::tuple(budget.cores, budget.gpus, budget.billing, budget.nodes) == std::tuple(360e9, 600, 180, 120));
  CHECK((imported.site.budget_half_life == 7 * 86400 && imported.site.budget_reset == BudgetReset::none));
  CHECK_THAT(imported.lost(), Contains("'mem' is left out") && Contains("GrpTRESRunMins") && !Contains("'safe'"));

  const std::string resetting = safe_centre + "PriorityDecayHalfLife=0 PriorityUsageResetPeriod=QUARTERLY\n";
  const Site quarterly = Imported(resetting, "", associations).site;
  CHECK((quarterly.budget_half_life == never && quarterly.budget_reset == BudgetReset::quarterly));
  CHECK(Imported(resetting + "PriorityType=priority/basic", "", associations).site.budget_reset == BudgetReset::none);
  CHECK(Imported(safe_centre, "Name|Flags|GrpTRESMins\nq|NoDecay|cpu=9\n").site.budget_half_life == never);
  CHECK_THAT(Imported(resetting + "PriorityWeightFairshare=1 AccountingStorageEnforce=limits", "", associations).lost(),
             Contains("not the usage of fair share") && Contains("as with 'safe'"));
}

TEST_CASE("sshare gives each user's usage")
{
  const Imported imported(SlurmTexts{.conf = safe_centre,
                                     .associations = "Account|User\nlab|\nlab|ann\nlab|bob\n",
                                     .shares =
                                         "Account|User|Partition|RawUsage|\nroot|||99|\n lab|||90|\n  lab|ann|p|50|\n"
                                         "  lab|ann|q|30|\n  lab|bob||10|\n  gone|cy||9|\n"});
  CHECK(imported.site.accounts.at(1).usage == std::map<Label, double>{{"ann", 80}, {"bob", 10}});
  CHECK_THAT(imported.lost(), Contains("s.txt:7: 'Account=gone'"));
}

TEST_CASE("--scale-limits changes the limits of one QOS, account or partition of an import")
{
  const Imported imported(safe_centre + "PartitionName=q Nodes=ALL QOS=own\n",
                          "Name|MaxJobsPU|GrpTRES\nnormal|4|\nown||node=4\n",
                          "Account|ParentName|User|GrpJobs\nlab|root||4\nlab||ann|\n");
  const auto started_at_once = [&](const char* partition, const std::string& options) {
    std::string jobs = "JobID|User|Account|Partition|Submit|Start|Elapsed|AllocTRES|State\n";
    for (int job = 1; job <= 6; ++job)
      jobs += fmt::format("{}|ann|lab|{}|2024-01-01T00:00:00|2024-01-01T00:00:00|01:00:00|cpu=8,node=1|COMPLETED\n",
                          job, partition);
    return std::ranges::count_if(imported.replay(jobs, options, "waiting_time"),
                                 [](const auto& job) { return std::stod(job.second) == 0; });
  };
  CHECK(started_at_once("p", "") == 4);
  CHECK(started_at_once("p", "--scale-limits qos:normal=0.5") == 2);
  CHECK(started_at_once("p", "--scale-limits account:lab=0.75") == 3);
  CHECK(started_at_once("q", "--scale-limits partition:q=0.25") == 1);
  CHECK(started_at_once("p", "--scale-limits partition:q=0.25") == 4);
  CHECK(started_at_once("p", "--add-nodes 4:n1 --scale-limits qos:normal=2 --scale-limits account:lab=2") == 6);
}

TEST_CASE("mistakes in the policy are refused with their place")
{
  const std::string by_qos = "PreemptType=preempt/qos PreemptMode=cancel\n" + safe_centre;
  const std::string lab = "Account|User\nlab|\n";
  const std::pair<SlurmTexts, const char*> cases[]{
      {{"PreemptType=preempt/tier\n" + tiers}, "preempt/none, preempt/partition_prio, preempt/qos"},
      {{"PreemptMode=requeu\n" + tiers}, "slurm.conf:1: PreemptMode: "},
      {{"PriorityUsageResetPeriod=often\n" + tiers}, "slurm.conf:1: PriorityUsageResetPeriod: "},
      {{"PartitionName=x Nodes=n TRESBillingWeights=CPU=lots\n" + tiers}, ":1: TRESBillingWeights: expected a weight"},
      {{"PartitionName=x Nodes=n TRESBillingWeights=GPU=1\n" + tiers}, "CPU, Mem, Node, GRES"},
      {{by_qos, "Name|Preempt\nhigh|lwo\nlow|\n"}, "qos.txt:2: Preempt: unknown QOS 'lwo'"},
      {{by_qos, "Name|Preempt\na|b\nb|a\n"}, "qos.txt:2: Preempt: the QOS 'a' pre-empts itself"},
      {{by_qos, "Name|GraceTime\na|soon\n"}, "qos.txt:2: GraceTime: expected seconds"},
      {{.conf = by_qos, .shares = "Account|User|RawUsage\nlab|ann|1\n"}, "--shares needs --associations"},
      {{.conf = by_qos, .associations = lab, .shares = "Account|User|RawUsage\nlab||1\n"}, "lists no user"},
      {{.conf = by_qos, .associations = lab, .shares = "Account|User|RawUsage\nlab|ann|31,717\n"},
       "s.txt:2: RawUsage: expected digits"}};
  for (const auto& [texts, message] : cases)
    CHECK_THROWS_WITH(Imported(texts), Contains(message));
}

} // namespace
} // namespace clustersim
