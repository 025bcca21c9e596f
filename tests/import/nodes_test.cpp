// Features, GPUs and switches, from slurm.conf, gres.conf and topology.conf.
#include "imported.hpp"

namespace clustersim {
namespace {

using Catch::Contains;
using test::Imported;
using test::SlurmTexts;
using GpuTypes = std::map<Label, int>;

const std::string eight_nodes = "SelectType=select/linear\nNodeName=n[1-8] CPUs=4\nPartitionName=p Nodes=ALL\n";
const std::string tree = "TopologyPlugin=topology/tree\n" + eight_nodes;
const std::string two_leaves =
    "SwitchName=odd Nodes=n[1,3,5,7]\nSwitchName=even Nodes=n[2,4,6,8]\n"
    "SwitchName=top Switches=odd,even LinkSpeed=9\n";

TEST_CASE("nodes keep their features, weights and types of GPU")
{
  const Imported imported(
      "NodeName=DEFAULT Weight=5\nNodeName=n1 Feature=ib,Big Gres=gpu:A100:4\n"
      "NodeName=n2 Features=ib Weight=0 Gres=gpu:a100:1,gpu:t4:2(S:0,1),gpu:1\n"
      "NodeName=n3 Gres=gpu:2\nPartitionName=p Nodes=n[1-3]\n");
  const auto& clusters = imported.platform.clusters;
  REQUIRE(clusters.size() == 3);
  CHECK((clusters[0].features == std::vector<Label>{"ib", "Big"} && clusters[0].weight == 5));
  CHECK((clusters[1].features == std::vector<Label>{"ib"} && clusters[1].weight == 0 && clusters[1].gpus == 4));
  CHECK(clusters[0].gpu_types == GpuTypes{{"a100", 4}});
  CHECK(clusters[1].gpu_types == GpuTypes{{"a100", 1}, {"t4", 2}});
  CHECK(clusters[2].gpu_types.empty());
  CHECK(imported.lost().empty());
  CHECK_THAT(test::read_file(imported.folder / "out/site.json"), Contains(R"("nodes": "n[1-3]")"));
}

TEST_CASE("a node whose name is a number is not taken for the node of that number")
{
  const Imported imported("NodeName=1,2,3\nPartitionName=p Nodes=ALL\nPartitionName=q Nodes=1\n");
  CHECK(imported.site.partitions.at(0).nodes.to_string() == "0-2");
  CHECK(imported.site.partitions.at(1).nodes.to_string() == "0");
}

TEST_CASE("eight jobs of an hour take turns on the only A100")
{
  const Imported imported(test::read_file(test::source_file("tests/cases/centre/gpu-types.conf")));
  const std::string jobs = test::read_file(test::source_file("tests/cases/centre/gpu-types.txt"));
  const auto mean_wait = [&](const std::string& options) {
    double sum = 0;
    for (const auto& [job, wait] : imported.replay(jobs, "--scheduler slurm " + options, "waiting_time"))
      sum += std::stod(wait);
    return sum / 8;
  };
  CHECK(mean_wait("") == Approx(3.5 * 3600).margin(30));
  CHECK(mean_wait("--add-nodes 1:a1") == Approx(1.5 * 3600).margin(30)); // Two each wait 0, 1, 2 and 3 hours.
  CHECK(mean_wait("--add-nodes 1:t1") == Approx(3.5 * 3600).margin(30));
}

TEST_CASE("gres.conf gives the types that slurm.conf lacks, but not the number of GPUs")
{
  const Imported imported(SlurmTexts{
      .conf = "NodeName=g[1-3] Gres=gpu:4\nNodeName=h Gres=gpu:h100:1\nPartitionName=p Nodes=ALL\n",
      .gres = "AutoDetect=off\r\n\r\nnodename=g1,gone name=GPU type=V100 file=/dev/nvidia[0-3]\r\n"
              "NodeName=g2 Name=gpu Type=t4 File=/dev/nvidia0 Cores=0-3\r\nNodeName=g2 Name=gpu Type=a40 Count=3\r\n"
              "NodeName=g3 Name=gpu Type=t4 Count=8\r\nNodeName=h Name=gpu Type=other\r\nName=mps Count=400\r\n"});
  const auto& clusters = imported.platform.clusters;
  REQUIRE(clusters.size() == 4);
  CHECK(clusters[0].gpu_types == GpuTypes{{"v100", 4}});
  CHECK(clusters[1].gpu_types == GpuTypes{{"t4", 1}, {"a40", 3}});
  CHECK((clusters[2].gpus == 4 && clusters[2].gpu_types == GpuTypes{{"t4", 4}}));
  CHECK(clusters[3].gpu_types == GpuTypes{{"h100", 1}});
  CHECK_THAT(imported.report, Contains("gres.conf:3: 'nodename=gone': left out") &&
                                  Contains("not the 8 of this file") &&
                                  Contains("gres.conf:7: 'NodeName=h': the types of GPU are those of slurm.conf"));
  CHECK_THAT(imported.lost(), Contains("gres.conf:4: 'Cores=0-3'"));

  const Imported everywhere(SlurmTexts{.conf = "NodeName=c\nNodeName=g Gres=gpu:2\nPartitionName=p Nodes=ALL\n",
                                       .gres = "Name=gpu Type=t4 File=/dev/nvidia[0-1]\n"});
  CHECK(everywhere.platform.clusters.at(0).gpus == 0);
  CHECK(everywhere.platform.clusters.at(1).gpu_types == GpuTypes{{"t4", 2}});
}

TEST_CASE("leaf switches and blocks are the groups of placements and of jobs.csv")
{
  const bool has_blocks = GENERATE(false, true);
  const Imported imported(
      has_blocks
          ? SlurmTexts{.conf = "TopologyPlugin=topology/block\n" + eight_nodes,
                       .topology = "BlockName=odd Nodes=n[1,3,5,7]\nBlockName=even Nodes=n[2,4,6,8]\nBlockSizes=4\n"}
          : SlurmTexts{.conf = tree, .topology = two_leaves});
  CHECK(imported.lost().empty() == !has_blocks);
  CHECK(imported.report.ends_with("--placement fewest-groups --out replay\n"));
  const std::string jobs =
      "JobID|Submit|Start|Elapsed|NNodes|State\n"
      "1|2024-01-01T00:00:00|2024-01-01T00:00:00|01:00:00|4|COMPLETED\n"
      "2|2024-01-01T02:00:00|2024-01-01T02:00:00|01:00:00|5|COMPLETED\n"
      "3|2024-01-01T04:00:00|2024-01-01T04:00:00|01:00:00|1|COMPLETED\n";
  using Cells = std::map<std::string, std::string>;
  CHECK(imported.replay(jobs, "", "groups") == Cells{{"1", "2"}, {"2", "2"}, {"3", "1"}});
  for (const std::string placement : {"fewest-groups", "random-group"})
    CHECK(imported.replay(jobs, "--placement " + placement, "groups") == Cells{{"1", "1"}, {"2", "2"}, {"3", "1"}});
  CHECK(imported.replay(jobs, "--placement fewest-groups", "allocated_resources").at("1") == "0 2 4 6");
  CHECK(imported.replay(jobs, "--placement fewest-groups --add-nodes 1:n2", "groups").at("2") == "1");
}

TEST_CASE("topology.conf counts where Slurm reads it, or where it is named")
{
  const Imported flat(SlurmTexts{.conf = eight_nodes, .topology = two_leaves});
  CHECK(flat.platform.clusters.at(0).leaf_switch.empty());
  CHECK_THAT(flat.report, Contains("topology.conf is left out") && Contains("--placement contiguous --out"));
  REQUIRE(test::shell(flat.folder, "clustersim import slurm.conf --topology topology.conf --out out").status == 0);
  CHECK(read_platform(flat.folder / "out/platform.xml").clusters.at(1).leaf_switch == "even");
  CHECK_THAT(Imported(tree).lost(), Contains("not known without topology.conf"));

  const Imported odd(SlurmTexts{.conf = tree, .topology = "SwitchName=a Nodes=n[1-4,9]\nSwitchName=b Nodes=n[4-6]\n"});
  CHECK(odd.platform.clusters.at(0).nodes == 4);
  CHECK_THAT(odd.report, Contains("'Nodes=n9': left out") && Contains("keeps the first") &&
                             Contains("'Nodes=n[7-8]': these hang on no switch") && Contains("no switch joins them"));
}

TEST_CASE("mistakes in gres.conf and topology.conf are refused with their place")
{
  const std::pair<SlurmTexts, const char*> cases[]{
      {{.conf = tree, .gres = "\nName=gpu Typ=t4"},
       "gres.conf:2: unknown key 'Typ' (did you mean 'Type'?); choose from"},
      {{.conf = tree, .gres = "Name=gpu Count=many"}, "gres.conf:1: Count: expected a whole number"},
      {{.conf = tree, .gres = "NodeName=n1 Type=t4"}, "gres.conf:1: the line has no Name"},
      {{.conf = tree, .topology = "SwitchName=a"}, "topology.conf:1: the switch 'a' needs either Nodes or Switches"},
      {{.conf = tree, .topology = two_leaves + "SwitchName=odd Nodes=n1"},
       "topology.conf:4: 'odd' is already defined at"},
      {{.conf = tree, .topology = two_leaves + "SwitchName=x Switches=tpo"}, ":4: Switches: unknown switch 'tpo'"}};
  for (const auto& [texts, message] : cases)
    CHECK_THROWS_WITH(Imported(texts), Contains(message));
}

} // namespace
} // namespace clustersim
