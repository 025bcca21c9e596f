#include "import/conf_file.hpp"
#include "imported.hpp"
#include "site/rules.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

namespace clustersim {
namespace {

using Catch::Contains;
using test::Imported;
using Names = std::vector<std::string>;

const std::string one_queue = "\nPartitionName=p Nodes=ALL\n";
const std::string plain = "NodeName=n[1-4] CPUs=8" + one_queue;
const std::string enforced = "ClusterName=Ours\nAccountingStorageEnforce=safe\n" + plain;

TEST_CASE("lists of hosts and time limits read as in Slurm's manual")
{
  CHECK(expand_hosts("n[08-10,5]x[1-2], a b[9-10]-ib") ==
        Names{"n08x1", "n08x2", "n09x1", "n09x2", "n10x1", "n10x2", "n5x1", "n5x2", "a", "b9-ib", "b10-ib"});
  CHECK(fold_hosts({"a", "n08", "n09", "n10", "n12", "n14", "n15", "x1"}) == "a,n[08-10,12,14-15],x1");
  CHECK(std::ranges::is_sorted(Names{"B", "a9", "a10", "n08x1", "n09x2", "n5x1", "n10x1"}, is_host_before));
  const std::pair<const char*, Seconds> times[]{{"90", 5400},        {"5:01", 360},        {"1:30:00", 5400},
                                                {"2-3", 183'600},    {"0-1:2", 3720},      {"1-0:0:1", 86'460},
                                                {"Infinite", never}, {"UNLIMITED", never}, {"-1", never}};
  for (const auto& [text, seconds] : times)
    CHECK(import::conf::parse_time_limit(text) == seconds);
  CHECK(rc::check([] {
    const auto names = *rc::gen::container<Names>(rc::gen::nonEmpty(
        rc::gen::resize(5, rc::gen::container<std::string>(rc::gen::elementOf(std::string("n0129"))))));
    RC_ASSERT(expand_hosts(fold_hosts({names.begin(), names.end()})) == names);
  }));
}

TEST_CASE("a node has the CPUs, GPUs and memory that Slurm offers to jobs")
{
  const std::tuple<const char*, int, int, double> cases[]{
      {"Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=1000 MemSpecLimit=200", 32, 0, 800},
      {"CPUs=16 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=2k", 16, 0, 2048},
      {"CPUs=20 Sockets=2 CoresPerSocket=8 Gres=gpu", 16, 1, 1},
      {"Boards=2 SocketsPerBoard=2 CoresPerSocket=3 Gres=gpu:a100", 12, 1, 1},
      {"procs=24 ThreadsPerCore=2 CoreSpecCount=2 Gres=gpu:a100:2(S:0,1),gpu:1g.5gb:7,mps:400", 20, 9, 1},
      {"Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CpuSpecList=0", 14, 0, 1},
      {"CPUs=8 CpuSpecList=0-1,7 Gres=GPU:4,gpu:x:no_consume:2", 5, 4, 1}};
  for (const auto& [line, cores, gpus, mebibytes] : cases) {
    CAPTURE(line);
    const Cluster node =
        Imported(fmt::format("SelectType=select/cons_tres\nNodeName=n {}{}", line, one_queue)).platform.clusters.at(0);
    CHECK(std::tuple(node.cores, node.gpus, node.memory) == std::tuple(cores, gpus, mebibytes * (1 << 20)));
  }
  const std::tuple<const char*, bool, bool> selections[]{
      {"select/linear", false, false},
      {"select/linear SelectTypeParameters=CR_Memory", false, true},
      {"select/cons_res SelectTypeParameters=CR_Core,CR_Pack_Nodes", true, false},
      {"select/cons_tres SelectTypeParameters=CR_CPU_Memory", true, true},
      {"select/cray_aries SelectTypeParameters=OTHER_CONS_TRES,CR_Socket", true, false}};
  for (const auto& [line, shares, has_memory] : selections) {
    const Imported imported(fmt::format("SelectType={}\n{}", line, plain));
    CHECK(std::pair(imported.site.share_nodes, imported.platform.clusters[0].memory > 0) ==
          std::pair(shares, has_memory));
  }
}

TEST_CASE("nodes are numbered by name, and partitions follow defaults, sets and states")
{
  const Imported imported(R"(# A comment that ends in a backslash continues nothing. \
nodename=DEFAULT cpus=4 Features=old
NodeName=n[9-11],login \  # More follows.
   Reason="rack \#2" Features = new,ib
NodeName=default Gres=gpu:2
NodeName=g[1-2]
NodeName=g3 State=FUTURE
DownNodes=n10 Reason=fan
NodeSet=fast Feature=old Nodes=n11
PartitionName=DEFAULT MaxTime=1-0 Default=YES PriorityTier=7
PartitionName=a Nodes=n[9-11] Priority=3 DefaultTime=30 OverSubscribe=EXCLUSIVE AllowAccounts=X,y DenyAccounts=x
PartitionName=b Nodes=fast MaxTime=UNLIMITED AllowQos=ALL AllowAccounts=x,Root
PartitionName=c Nodes= Default=NO
AccountingStorageEnforce=associations
)");
  CHECK(imported.platform.clusters.at(0).props.at("slurm_names") == "g[1-2]");
  CHECK(imported.platform.clusters.at(1).props.at("slurm_names") == "n[9,11]");
  CHECK(imported.platform.node_count() == 4);
  REQUIRE(imported.site.partitions.size() == 2);
  const Partition& a = imported.site.partitions[0];
  const Partition& b = imported.site.partitions[1];
  CHECK((a.nodes.to_string() == "2-3" && !a.is_default && a.is_exclusive && a.tier == 3 && a.priority == 3));
  CHECK((a.default_walltime == 1800 && a.accounts == std::vector<Label>{"x", "y"}));
  CHECK((b.nodes.to_string() == "0-1 3" && b.is_default && b.tier == 7 && b.priority == 1 && b.qos.empty()));
  CHECK(b.accounts.empty());
  REQUIRE(imported.site.limits.size() == 1);
  CHECK(imported.site.limits[0].max_walltime == 86400);
  for (const char* told : {":3: 'NodeName=login': 1 node in no partition", ":7: 'NodeName=g3': left out",
                           ":8: 'DownNodes=n10'", ":13: 'PartitionName=c': left out"})
    CHECK_THAT(imported.report, Contains(told));
}

TEST_CASE("each setting is carried over, listed or counted")
{
  const Imported imported(plain + R"(PreemptMode=suspend,gang
Licenses=ansys:4 TopologyPlugin=topology/none SlurmUser=slurm
priorityweightage=5 PriorityWeightAge=1000 PriorityFlags=NO_FAIR_TREE,INCR_ONLY PriorityWeightFairshare=2
SchedulerParameters=bf_window=2880,defer,bf_continue,pack_serial_at_end,bf_interval=0
PriorityWeightAeg=1
)",
                          "Name|MaxWall|Priority|\nnormal|60|5|\n");
  CHECK(imported.site.slurm == std::map<std::string, std::string>{{"PriorityWeightAge", "1000"},
                                                                  {"PriorityWeightFairshare", "2"},
                                                                  {"PriorityFlags", "NO_FAIR_TREE"},
                                                                  {"bf_window", "2880"},
                                                                  {"defer", "yes"}});
  CHECK((imported.site.limits.empty() && imported.site.qos.at("normal").priority == 5));
  for (const char* told : {"slurm.conf:3: 'PreemptMode=suspend,gang'", ":4: 'Licenses=", "'PriorityFlags=INCR_ONLY'",
                           "no 'pack_serial_at_end'", "'bf_interval=0': the default", "did you mean PriorityWeightAge?",
                           "qos.txt:2: 'MaxWall=60': left out", "without --associations", "on scheduling: 2."})
    CHECK_THAT(imported.report, Contains(told));
}

TEST_CASE("associations give the tree of shares and the limits on groups")
{
  const Imported imported(enforced,
                          "Name|Flags|GrpTRES|GrpWall\nnormal||mem=1.50G,cpu=2K,energy=9|5\nr|Relative|cpu=5|",
                          "User|Account|Cluster|ParentName|Share|GrpTRES|Def QOS\n"
                          "|root|ours||1|node=3|r\n|top|ours|root|70|gres/gpu=0|\n|mid|ours|top|parent||\n"
                          "ann|mid|ours||2||\nbob|mid|ours||3||\n|top|theirs|root|9|node=1|\n");
  const auto& [limits, accounts, default_qos] =
      std::tie(imported.site.limits, imported.site.accounts, imported.site.default_qos);
  REQUIRE((accounts.size() == 3 && limits.size() == 3));
  CHECK((accounts[1].name == "top" && accounts[1].parent.empty() && accounts[1].shares == 70));
  CHECK((accounts[2].parent == "top" && accounts[2].shares == 5 && accounts[2].users.at("bob") == 3));
  CHECK((limits[0].running.memory == 1.5 * (1 << 30) && limits[0].running.cores == 2048 && !limits[0].per_user));
  CHECK((limits[1].accounts == std::vector<Label>{"top"} && limits[1].running.gpus == 0));
  CHECK((limits[2].accounts.empty() && limits[2].running.nodes == 3 && default_qos == "r"));
  CHECK_THAT(imported.report, Contains("'energy' is left out") && Contains("'GrpWall=5'") && Contains("percent"));
  CHECK_THAT(Imported(plain, "", "Account|User\nx|\ny|\n").report, Contains("are put at the top"));
}

/// The limits of one record of a random centre; 0 where it sets none.
struct Defined {
  int minutes = *rc::gen::element(0, 0, 10, 20, 30);
  int jobs = *rc::gen::element(0, 0, 1, 2, 3);

  std::string cells() const
  {
    return fmt::format("|{}|{}\n", minutes > 0 ? std::to_string(minutes) : "", jobs > 0 ? std::to_string(jobs) : "");
  }
};

TEST_CASE("every job gets the limits that Slurm's order of precedence gives it")
{
  CHECK(rc::check([] {
    std::map<std::string, Defined> defined;
    std::map<std::string, std::string> flags;
    std::string qos = "Name|Flags|MaxWall|MaxJobsPU\n";
    for (const char* name : {"q1", "q2", "q3"}) {
      flags[name] = *rc::gen::element<std::string>("", "OverPartQOS", "PartitionTimeLimit");
      qos += fmt::format("{}|{}{}", name, flags[name], defined[name].cells());
    }
    const std::map<std::string, std::string> parents{{"root", ""}, {"top", "root"}, {"a", "top"}, {"b", "top"}};
    std::string associations = "Account|ParentName|User|Partition|MaxWall|MaxJobs\n";
    for (const auto& [account, parent] : parents)
      associations += fmt::format("{}|{}||{}", account, parent, defined[account].cells());
    const std::pair<std::string, std::string> members[]{{"top", "cy"}, {"a", "ann"}, {"a", "bob"}, {"b", "ann"}};
    for (const auto& [account, user] : members)
      associations += fmt::format("{}||{}|{}", account, user, defined[account + user].cells());
    if (*rc::gen::arbitrary<bool>())
      associations += "a||bob|p2" + defined["abobp2"].cells();
    const std::map<std::string, std::string> own_qos{{"p", ""}, {"p1", "q1"}, {"p2", "q2"}};
    const Imported imported(enforced + "PartitionName=DEFAULT Nodes=ALL MaxTime=25\nPartitionName=p1 QOS=q1\n" +
                                "PartitionName=p2 QOS=q2\n",
                            qos, associations);
    site::SiteRules rules(imported.site, 4);

    for (const auto& [partition, partition_qos] : own_qos)
      for (const auto& [job_qos, flag] : flags)
        for (const auto& [account, user] : members) {
          Names order = flag == "OverPartQOS" ? Names{job_qos, partition_qos} : Names{partition_qos, job_qos};
          const std::string special = fmt::format("{}{}{}", account, user, partition);
          order.push_back(defined.contains(special) ? special : account + user);
          for (std::string above = account; !above.empty(); above = parents.at(above))
            order.push_back(above);
          const auto first = [&](int Defined::* limit) -> double {
            for (const std::string& name : order)
              if (!name.empty() && defined.at(name).*limit > 0)
                return defined.at(name).*limit;
            return never;
          };
          JobRequest job;
          std::tie(job.partition, job.qos, job.account, job.user) = std::tuple(partition, job_qos, account, user);
          const double most = partition == "p" || flag == "PartitionTimeLimit" ? never : 25;
          RC_ASSERT(rules.default_walltime(job) == 60 * std::min(most, first(&Defined::minutes)));
          double jobs = never;
          for (const site::Quota* quota : rules.quotas(job))
            jobs = std::min(jobs, quota->most[0]);
          RC_ASSERT(jobs == first(&Defined::jobs));
        }
  }));
}

TEST_CASE("denied jobs are rejected, and a user's limit does not reach into a sub-account")
{
  const Imported imported(enforced + "PartitionName=d Nodes=n1 DenyAccounts=Top DenyQos=low\n", "",
                          "Account|ParentName|User|MaxWall\ntop|root||\nsub|top||\ntop||ann|10\nsub||ann|\n");
  site::SiteRules rules(imported.site, 4);
  const auto is_rejected = [&](Label partition, Label account, Label qos) {
    JobRequest job;
    std::tie(job.partition, job.qos, job.account, job.user) = std::tuple(partition, qos, account, "ann");
    return rules.obstacle(job, {1, 1, 1, 0, 0}, 3600) != nullptr;
  };
  CHECK((is_rejected("d", "sub", "high") && is_rejected("d", "other", "low")));
  CHECK((!is_rejected("d", "other", "high") && !is_rejected("p", "sub", "low")));
  CHECK_THAT(imported.report, Contains("a.txt:4: 'User=ann': a limit is left out"));
}

TEST_CASE("a centre may have many users in one account, and many accounts")
{
  std::string associations = "Account|ParentName|User\n";
  for (int number = 0; number < 12'000; ++number)
    associations += fmt::format("all||u{0}\nlab{0}|zoo|\n", number);
  const Site site = Imported(enforced, {}, associations).site;
  CHECK(site.accounts.size() == 12'003); // With root, all and zoo.
  CHECK(std::ranges::find(site.accounts, Label("all"), &Account::name)->users.size() == 12'000);
}

TEST_CASE("an Epilog goes to the scheduler, and its duration is listed as lost")
{
  const std::string line = GENERATE("Epilog=/etc/slurm/epilog", "Epilog=epilog.sh");
  const Imported imported(line + "\n" + plain);
  CHECK(imported.site.slurm.at("Epilog") == "yes");
  CHECK_THAT(imported.report, Contains("'" + line + "': no time passes"));
}

TEST_CASE("an option gets the value that Slurm would give it")
{
  const Imported imported(
      "SchedulerParameters=bf_window=7-00:00:00,bf_resolution=3601,bf_interval=10800,sched_interval=-1,bf_resolution=5,"
      "defer=0\n" +
      plain);
  CHECK(imported.site.slurm ==
        std::map<std::string, std::string>{
            {"bf_window", "7"}, {"bf_interval", "10800"}, {"sched_interval", "-1"}, {"defer", "yes"}});
  CHECK_THAT(imported.report, Contains("read as 7") && Contains("'bf_resolution=3601': the default holds"));
}

TEST_CASE("limits may have their long names, and unknown ones are listed")
{
  const Imported imported(enforced,
                          "Name|MaxJobsPerUser|MaxWallDurationPerJob|MaxBarPU|GrpFoo\nnormal|3|01:00:00|9|\n");
  CHECK(std::ranges::count(imported.site.limits, 3, &Limit::running_jobs) == 1);
  CHECK(std::ranges::count(imported.site.limits, 3600, &Limit::max_walltime) == 1);
  CHECK_THAT(imported.report, Contains("'MaxBarPU=9': no limit of this name") && !Contains("GrpFoo"));
}

TEST_CASE("names stay text in both files")
{
  const Imported imported("NodeName=a\"/><b&--> CPUs=1\nPartitionName=p\"}//\\\\ Nodes=ALL\n");
  CHECK(imported.platform.clusters.at(0).props.at("slurm_names") == "a\"/><b&-->");
  CHECK(imported.site.partitions.at(0).name == "p\"}//\\");
}

TEST_CASE("bad input is refused with its place")
{
  const std::pair<std::string, const char*> confs[]{
      {"NodeName=n[0-99999]x[0-99999]", ":1: NodeName: 'n[0-99999]x[0-99999]' names more than the limit"},
      {"NodeName=n[4-1]", "rising ranges"},
      {"NodeName=n1]", "stray bracket"},
      {plain + "NodeName=n4", ":3: the node 'n4' is already defined at"},
      {plain + "PartitionName=p Nodes=n1", ":3: the partition 'p' is already defined at"},
      {plain + "PartitionName=q Nodes=n04", "no NodeName or NodeSet line has 'n04'"},
      {plain + "PartitionName=q Nodes=n1 MaxTime=2h", ":3: MaxTime: expected MINUTES"},
      {plain + "PartitionName=q Nodes=n1 MinNodes=3 MaxNodes=2", ":3: MinNodes is above MaxNodes"},
      {plain + "PriorityWeightAge=much", ":3: PriorityWeightAge"},
      {plain + "Include slurm.conf", "deeper than the limit"},
      {plain + "Include /no/where.conf", ":3: cannot find the included file '/no/where.conf'"},
      {"NodeName=n Reason=two words", "expected KEY=VALUE"},
      {"NodeName=n", "no node takes jobs"},
      {"ClusterName=x", "no NodeName line"},
      {"Configuration data as of 2024-01-01T00:00:00\nAuthType = auth/munge", "'scontrol show config'"}};
  for (const auto& [conf, message] : confs)
    CHECK_THROWS_WITH(Imported(conf), Contains(message));
  const std::array<const char*, 3> listings[]{
      {"Account|User\nroot|", "", "show qos'?"},
      {"      Name   Priority\n---------- ----------\n", "", "--parsable2"},
      {"Name|GrpTRES\nq|8", "", "qos.txt:2: GrpTRES: expected a list"},
      {"", "Cluster|Account|User\nother|root|", "unknown ClusterName 'ours'"},
      {"", "Account|User|ParentName\nx||y\ny||x", "form a circle"},
      {"", "Account|User\nx|u\nx|u", "a.txt:3: this association is listed twice"}};
  for (const auto& [qos, associations, message] : listings)
    CHECK_THROWS_WITH(Imported(enforced, qos, associations), Contains(message));
}

TEST_CASE("the command follows Include in a copied folder, and replaces no edited file")
{
  const test::Scratch folder;
  folder.write("slurm.conf", "ClusterName=Ours\ninclude /no/such/folder/%c.conf\n");
  folder.write("ours.conf", plain);
  const std::string command = "clustersim import slurm.conf --out out";
  REQUIRE(test::shell(folder, command + " && " + command + " && sed -i s/1-4/1-3/ out/site.json").status == 0);
  folder.write("ours.conf", "NodeName=other" + one_queue);
  const test::Outcome outcome = test::shell(folder, command);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("out/site.json: this file has been edited"));
  CHECK(read_platform(folder / "out/platform.xml").node_count() == 4);
  CHECK(test::shell(folder, "ls -A out").out == "platform.xml\nsite.json\n");
}

} // namespace
} // namespace clustersim
