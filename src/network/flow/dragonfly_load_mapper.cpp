#include "network/flow/dragonfly_load_mapper.hpp"

#include "platform/dragonfly.hpp"

#include <cmath>

namespace clustersim::network {
namespace {

/// A link with less than this share of the time of a step's busiest node is taken never to hold the step up.
constexpr double least_critical_load = 0.125;
/// How many of a step's busiest links are kept: as routed alone, and again as routed when evading.
constexpr std::size_t most_critical_links = 32;
/// The router's range of detours is searched in so many equal parts.
constexpr int share_parts = 10;
constexpr int sampled_links = 32;

// These are fitted to the packet model.
/// The drift of ranks that send one message in an iteration, and of those that send two or more.
constexpr double loose_drift = 0.55;
constexpr double tight_drift = 0.15;

template <class Number>
Routed<Number> between(Routed<Number> extremes, DetourShare shares)
{
  return {static_cast<Number>(extremes.at(shares.least)), static_cast<Number>(extremes.at(shares.most))};
}

void add(Routed<double>& sum, Routed<double> part, double times)
{
  sum.alone += times * part.alone;
  sum.evading += times * part.evading;
}

Routed<float> narrow(Routed<double> wide)
{
  return {static_cast<float>(wide.alone), static_cast<float>(wide.evading)};
}

} // namespace

DragonflyLoadMapper::DragonflyLoadMapper(const Cluster& cluster, const Chosen<Router>& router, std::uint64_t seed,
                                         std::span<const int> storage_targets, bool shares_nodes)
    : cluster_(cluster),
      spreader_(cluster.dragonfly ? make_dragonfly_spreader(cluster, router, seed)
                                  : make_dragonfly_plus_spreader(cluster, router)),
      graph_(spreader_->graph()),
      figures_(graph_.figures()),
      links_(spreader_->links()),
      rails_(cluster, graph_),
      targets_(storage_targets.begin(), storage_targets.end()),
      shared_nodes_(shares_nodes ? cluster.nodes : 0),
      to_router_(graph_.router_count()),
      carried_(links_.count()),
      busy_(link_count()),
      watched_(link_count())
{
}

LinkLoadProfile DragonflyLoadMapper::map(const Exchanges& exchanges, std::span<const int> nodes)
{
  LinkLoadProfile loads{.compute = exchanges.compute,
                        .packet_time = figures_.packet_size / figures_.global.bandwidth,
                        .taper = std::max(platform::node_bandwidth(cluster_) / figures_.local.bandwidth, 1.0),
                        .first_global = links_.first_global};
  busy_.clear();
  watched_.clear();
  double messages = 0;
  for (const auto& [exchange, repeats] : exchanges.repeats) {
    add_step(exchange, repeats, nodes, loads);
    messages += repeats * loads.steps.back().messages;
  }
  loads.drift = std::lerp(loose_drift, tight_drift, std::clamp(messages - 1, 0.0, 1.0));

  loads.loads.reserve(busy_.keys().size());
  for (int link = 0; link < link_count(); ++link)
    if (const Routed<Seconds> busy = busy_.of(link); busy.alone > 0 || busy.evading > 0)
      loads.loads.push_back({link, narrow(busy)});
  sample_links(loads);
  for (LinkLoad& load : loads.watched)
    load.busy = narrow(busy_.of(load.link));
  return loads;
}

/// Fills `demands_`.
DragonflyLoadMapper::NodeTraffic DragonflyLoadMapper::gather_demands(const Exchange& exchange,
                                                                     std::span<const int> nodes)
{
  const int rails = rails_.per_node();
  std::vector<Bytes> sent(nodes.size() * rails);
  std::vector<Bytes> received(nodes.size() * rails);
  Bytes total = 0;
  Bytes largest = 0;
  stripes_.clear();
  for (const NodeMessage& message : exchange.messages) {
    // An empty message still has a route, and so a latency.
    const Bytes bytes = message.bytes > 0 ? message.bytes : 1;
    const int stripes = rails_.stripes(message.from_nics, message.to_nics);
    const Bytes each = bytes / stripes;
    total += bytes;
    largest = std::max(largest, each);
    for (int number = 0; number < stripes; ++number) {
      const auto [from, to] = rails_.stripe(message.from_nics, message.to_nics, number);
      sent[message.from * rails + from] += each;
      received[message.to * rails + to] += each;
      stripes_.push_back(
          {graph_.router_of_nic(nodes[message.from], from), graph_.router_of_nic(nodes[message.to], to), each});
    }
  }
  merge_stripes();
  const auto node_time = [&] {
    return exchange.node_time(std::max(std::ranges::max(sent), std::ranges::max(received)) / rails_.bandwidth());
  };
  const Seconds busiest = node_time();
  const Seconds overload = std::max(std::ranges::max(received) - std::ranges::max(sent), 0.0) / rails_.bandwidth();
  load_ends(nodes, sent, received);
  return {total, largest, busiest, at_ends_.empty() ? busiest : node_time(), overload};
}

/// Jobs share the links of storage targets and of shared nodes, as they do those between routers. Fills `at_ends_`, and
/// takes the targets' bytes out of `received`.
void DragonflyLoadMapper::load_ends(std::span<const int> nodes, std::span<const Bytes> sent, std::span<Bytes> received)
{
  at_ends_.clear();
  const std::size_t rails = rails_.per_node();
  const auto load = [&](std::size_t end, int link) {
    for (const Bytes bytes :
         {std::ranges::max(received.subspan(end * rails, rails)), std::ranges::max(sent.subspan(end * rails, rails))}) {
      if (const Seconds busy = bytes / rails_.bandwidth(); busy > 0)
        at_ends_.push_back({link, narrow({busy, busy})});
      ++link;
    }
  };
  const int targets = static_cast<int>(targets_.size());
  const std::size_t own = targets > 0 && nodes.back() == targets_.back() ? nodes.size() - targets : nodes.size();
  for (std::size_t end = 0; shared_nodes_ > 0 && end < own; ++end)
    load(end, links_.count() + 2 * (targets + nodes[end]));
  for (std::size_t end = own; end < nodes.size(); ++end)
    load(end, links_.count() + 2 * static_cast<int>(end - own));
  std::ranges::fill(received.subspan(own * rails), 0);
}

/// Sums the stripes by pair of routers.
void DragonflyLoadMapper::merge_stripes()
{
  if (!std::ranges::is_sorted(stripes_, {}, &RouterDemand::from))
    std::ranges::stable_sort(stripes_, {}, &RouterDemand::from);
  demands_.clear();
  for (auto stripe = stripes_.begin(); stripe != stripes_.end();) {
    const int router = stripe->from;
    to_router_.clear();
    for (; stripe != stripes_.end() && stripe->from == router; ++stripe)
      to_router_[stripe->to] += stripe->bytes;
    for (const int target : to_router_.keys())
      if (target != router)
        demands_.push_back({router, target, to_router_.of(target)});
  }
}

void DragonflyLoadMapper::add_step(const Exchange& exchange, double repeats, std::span<const int> nodes,
                                   LinkLoadProfile& loads)
{
  const NodeTraffic traffic = gather_demands(exchange, nodes);
  carried_.clear();
  DetourShare shares = spreader_->spread(demands_, traffic.busiest, carried_);

  // Until the step's own share is chosen, `alone` stands for no detours and `evading` for nothing else.
  const auto busy = [&](int link) {
    const double seconds_per_byte = links_.seconds_per_byte[link];
    return Routed<Seconds>{carried_.of(link).minimal * seconds_per_byte, carried_.of(link).detoured * seconds_per_byte};
  };
  Routed<Bytes> local;
  Routed<Bytes> global;
  candidates_.clear();
  for (const int link : carried_.keys()) {
    add(links_.is_global(link) ? global : local, {carried_.of(link).minimal, carried_.of(link).detoured}, 1);
    if (const Routed<Seconds> load = busy(link);
        std::max(load.alone, load.evading) >= least_critical_load * traffic.busiest)
      candidates_.push_back({link, narrow(load)});
  }
  const Seconds shortest = 2 * cluster_.link.latency + figures_.router_latency;
  Routed<Seconds> latency{shortest, shortest};
  if (traffic.bytes > 0) {
    add(latency, local, (figures_.local.latency + figures_.router_latency) / traffic.bytes);
    add(latency, global, (figures_.global.latency + figures_.router_latency) / traffic.bytes);
  }
  latency = {exchange.latency(latency.alone), exchange.latency(latency.evading)};

  shares.least = best_share(shares, traffic.busiest, latency);
  for (const int link : carried_.keys())
    add(busy_[link], between(busy(link), shares), repeats);
  for (LinkLoad& candidate : candidates_)
    candidate.busy = between(candidate.busy, shares);
  for (const LinkLoad& load : at_ends_) {
    candidates_.push_back(load);
    add(busy_[load.link], {load.busy.alone, load.busy.evading}, repeats);
  }
  // A congestion control keeps the backlog at the senders.
  if (cluster_.congestion_control == "none")
    loads.hot_spot += repeats * traffic.overload;
  loads.node_bytes += 2 * repeats * traffic.bytes;
  add(loads.local_bytes, between(local, shares), repeats);
  add(loads.global_bytes, between(global, shares), repeats);
  loads.can_evade = loads.can_evade || shares.least < shares.most;
  loads.steps.push_back({.repeats = repeats,
                         .overlapped = exchange.overlapped,
                         .node_time = traffic.offering,
                         .latency = between(latency, shares),
                         .critical = critical_links(loads),
                         .message_time = traffic.largest * links_.message_seconds_per_byte,
                         .messages = static_cast<double>(exchange.messages.size()) / static_cast<double>(nodes.size()),
                         .scatter = between<Seconds>({0, loads.packet_time}, shares)});
}

/// The share of detours with which the step is shortest on an idle network.
double DragonflyLoadMapper::best_share(DetourShare range, Seconds node_time, Routed<Seconds> latency) const
{
  double best = range.least;
  Seconds shortest = never;
  for (int part = 0; range.least < range.most && part <= share_parts; ++part) {
    const double share = std::lerp(range.least, range.most, static_cast<double>(part) / share_parts);
    Seconds busiest = node_time;
    for (const LinkLoad& candidate : candidates_)
      busiest = std::max(busiest, candidate.busy.at(share));
    if (busiest + latency.at(share) >= shortest)
      break; // The time is convex in the share.
    shortest = busiest + latency.at(share);
    best = share;
  }
  return best;
}

void DragonflyLoadMapper::count_between_groups(const LinkLoadProfile& loads, double iterations, double evasion,
                                               LinkBytes& bytes) const
{
  const double bytes_per_busy_second = iterations * figures_.global.bandwidth;
  const auto first = std::ranges::lower_bound(loads.loads, links_.first_global, {}, &LinkLoad::link);
  const auto end = std::ranges::lower_bound(loads.loads, links_.count(), {}, &LinkLoad::link);
  for (const auto& [link, busy] : std::span(first, end))
    bytes.between(links_.pairs[link - links_.first_global]) +=
        bytes_per_busy_second * Routed<double>{busy.alone, busy.evading}.at(evasion);
}

std::vector<LinkLoad> DragonflyLoadMapper::critical_links(LinkLoadProfile& loads)
{
  auto kept = candidates_.begin();
  for (const auto routing : {&Routed<float>::alone, &Routed<float>::evading}) {
    const auto end = kept + std::min<std::ptrdiff_t>(most_critical_links, candidates_.end() - kept);
    std::partial_sort(kept, end, candidates_.end(), [&](const LinkLoad& one, const LinkLoad& other) {
      return std::pair(one.busy.*routing, one.link) > std::pair(other.busy.*routing, other.link);
    });
    kept = end;
  }
  std::vector<LinkLoad> critical(candidates_.begin(), kept);
  for (LinkLoad& load : critical)
    load.link = loads.watch(load.link, watched_);
  return critical;
}

/// At even distances along the job's bytes, so that it needs no dice.
void DragonflyLoadMapper::sample_links(LinkLoadProfile& loads)
{
  const Bytes spacing = (loads.local_bytes.alone + loads.global_bytes.alone) / sampled_links;
  Bytes ahead = spacing / 2;
  for (const auto [link, busy] : loads.loads) {
    if (link >= links_.count())
      break;
    ahead -= busy.alone / links_.seconds_per_byte[link];
    while (ahead < 0) {
      loads.sampled.push_back(loads.watch(link, watched_));
      ahead += spacing;
    }
  }
}

} // namespace clustersim::network
