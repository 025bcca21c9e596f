#pragma once

#include <clustersim/diagnostic.hpp>
#include <clustersim/host_model.hpp>
#include <clustersim/label.hpp>
#include <clustersim/node_power.hpp>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clustersim {

class NetworkGraph;

/// One link, in each direction.
struct Link {
  BytesPerSecond bandwidth = 0;
  Seconds latency = 0;
};

/// Which group each global port of a group leads to.
enum class GlobalWiring { absolute, relative, palmtree, circulant };

/// Groups of chassis of routers. A router is linked to every router of its chassis, and to the router at its own
/// position in every other chassis of its group. Every pair of groups is linked.
struct Dragonfly {
  int groups = 1;
  int links_per_group_pair = 1;
  int chassis_per_group = 1;
  int links_per_chassis_pair = 1;
  int routers_per_chassis = 1;
  int links_per_router_pair = 1;
  int nodes_per_router = 1;
  int nics = 1; ///< Links from each node to its router.
  Link local;   ///< Between routers of one group.
  Link global;  ///< Between groups.
  Seconds router_latency = 0;
  Bytes packet_size = 4096;
  Bytes vc_buffer = 65536; ///< Per virtual channel of each input port.
  GlobalWiring wiring = GlobalWiring::absolute;
  int nodes_per_group = 0;  ///< If a group has fewer than its routers have places for; otherwise 0.
  int routers_per_node = 1; ///< Over which a node's NICs are spread. So many routers then share their nodes.
};

/// Traffic that is promised a share of each link, while others want the link too.
struct TrafficClass {
  Label name;
  double share = 1;
};

/// Compute nodes of one kind: a `<cluster>`, or a single `<host>`.
struct Cluster {
  std::string name;
  int nodes = 1;
  int cores = 1;                            ///< Per node.
  int gpus = 0;                             ///< Per node.
  double flops = 1e9;                       ///< Per core, in its fastest pstate.
  Link link;                                ///< Of each node; all zero for a single host.
  std::optional<Dragonfly> dragonfly;       ///< Its nodes fill the routers in order, perhaps not all of them.
  std::map<std::string, std::string> props; ///< Every `<prop>`, as written.
  NodePower power;
  int switches = 0; ///< That draw `switch_power`.
  DevicePower switch_power;
  Bytes memory = 0; ///< Per node; 0 if it keeps no job out.
  /// Its routers and their links, if it has routers and is no Dragonfly.
  std::shared_ptr<const NetworkGraph> graph = {};
  std::optional<HostModel> host = {}; ///< Without one, a message costs its ends nothing and uses all of a node's NICs.
  std::string router = {};            ///< As for `--router`; if it is empty, the usual one of the topology.
  std::string congestion_control = "none";
  std::vector<TrafficClass> traffic_classes = {}; ///< Jobs that name none are in the first.
  /// Of its nodes in order, as in "n[0-63]". The prop `slurm_names` takes their place.
  std::string node_names = {};
  std::vector<Label> features = {};    ///< For the constraints of jobs.
  std::map<Label, int> gpu_types = {}; ///< How many of a node's GPUs are of each.
  int weight = 1;                      ///< Jobs take the nodes of the lowest weight first, as in Slurm.
  Label leaf_switch = {};              ///< Without routers: the switch that its nodes hang on, if that is known.
};

/// The file system that all nodes share. A rate of 0 is no limit.
struct Storage {
  BytesPerSecond read_bandwidth = 0;
  BytesPerSecond write_bandwidth = 0;
  BytesPerSecond node_bandwidth = 0; ///< Of one node towards it, in each direction.
  Bytes burst_buffer_size = 0;       ///< Per node. Writes go there first, and drain in the background.
  BytesPerSecond burst_buffer_bandwidth = 0;
  /// The nodes of the fabric through which it is reached. Without any, I/O crosses no link of the network.
  std::vector<int> targets = {};
};

/// When a node is off, by its SimGrid state profile.
struct Downtime {
  int node = 0;
  Seconds begin = 0; ///< On the trace's own clock.
  Seconds end = never;
  Seconds period = never; ///< It recurs after this.
};

struct Platform {
  std::string name;
  std::vector<Cluster> clusters; ///< Nodes are numbered from 0 through these, in order.
  Storage storage;
  double conversion_loss = 0; ///< The share of the machine's draw that its power supplies lose.
  double pue = 1;             ///< The facility's energy over the machine's.
  std::vector<Diagnostic> warnings;
  /// The text that was read, which gives the links and routes of a platform that is not one Dragonfly. If it is empty,
  /// each node has its cluster's `link` to one switch.
  std::string xml;
  std::vector<Downtime> downtimes;

  int node_count() const;
};

/// Reads a SimGrid XML file, or the shipped platform of that name. Throws InputError.
Platform read_platform(const std::filesystem::path& file);

} // namespace clustersim
