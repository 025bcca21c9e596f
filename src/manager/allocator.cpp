#include "manager/allocator.hpp"

#include "base/node_sets.hpp"
#include "manager/outages.hpp"
#include "manager/uneven_spread.hpp"
#include "power/machine_power.hpp"

#include <algorithm>
#include <utility>

namespace clustersim::manager {
namespace {

/// A job that would have to wait for more repairs than this is rejected.
constexpr double most_repairs_awaited = 50'000;

} // namespace

Allocator::Allocator(const Platform& platform, int procs_per_node, bool shares_nodes, const Site& site)
    : kinds_(platform, procs_per_node, shares_nodes, site),
      search_(kinds_),
      has_pstates_(power::has_pstates(platform)),
      present_(kinds_)
{
  for (const Cluster& cluster : platform.clusters)
    longest_waking_ = std::max(longest_waking_, cluster.power.falling_asleep.time + cluster.power.waking.time);
}

void Allocator::use(const power::MachinePower* power, const Outages* outages)
{
  outages_ = outages;
  gate_ = power != nullptr ? power->gate() : nullptr;
  drowsy_ = power != nullptr ? power->drowsy() : nullptr;
  power_ = {gate_, kinds_.have_one_rank() && !has_pstates_ && drowsy_ == nullptr};
  search_ = NodeSearch(kinds_, gate_, drowsy_);
}

void Allocator::follow_outages()
{
  present_.release(withheld_);
  withheld_ = intersection(outages_->closed(), present_.free());
  present_.take({withheld_});
}

double Allocator::repairs_awaited(const Demand& demand) const
{
  const int wanted = demand.job.nodes;
  if (outages_ == nullptr || (demand.pin == nullptr && wanted <= demand.suited.nodes.size() - outages_->down().size()))
    return 0;
  const NodeSet suitable = without(demand.suitable_among(demand.usable().nodes), outages_->gone());
  return is_enough(demand, without(suitable, outages_->down())) ? 0
                                                                : outages_->repairs_until_up(wanted, suitable.size());
}

Demand Allocator::demand(JobIndex index, const Job& job) const
{
  const Suited& suited = kinds_.suited_to(job);
  return {job, suited, kinds_.partly_suited_to(job, suited), pins_.contains(index) ? &pins_[index] : nullptr};
}

bool Allocator::is_enough(const Demand& demand, const NodeSet& nodes)
{
  const int wanted = demand.job.nodes;
  if (demand.partly == nullptr)
    return intersection(nodes, demand.suited.nodes).size() >= wanted;
  const int needed = largest_enough(demand, nodes, wanted).size();
  return needed == wanted || (needed > 0 && needed <= demand.most_nodes && demand.may_widen());
}

NodeSet Allocator::sure_nodes(const Demand& demand)
{
  NodeSet even = demand.allowed_among(demand.suited.nodes, demand.suited);
  if (even.size() >= demand.job.nodes || demand.partly == nullptr)
    return even;
  return largest_enough(demand, demand.suitable_among(demand.partly->nodes), demand.job.nodes);
}

void Allocator::fit_size(JobIndex index, Job& job) const
{
  if (!job.is_sized_in_cores)
    return;
  const int before = std::exchange(job.nodes, 1);
  const Demand wanted = demand(index, job);
  const int fewest =
      wanted.may_widen() ? largest_enough(wanted, wanted.suitable_among(wanted.partly->nodes), 1).size() : 0;
  job.nodes = fewest > 0 ? fewest : before;
}

const Diagnostic* Allocator::obstacle(const Demand& demand) const
{
  const Job& job = demand.job;
  const NodeSet no_targets;
  const NodeSet& targets = outages_ != nullptr ? outages_->storage_targets() : no_targets;
  if (job.nodes > node_count() - targets.size())
    return &obstacles::size;
  const int closed = outages_ != nullptr ? outages_->closed().size() : 0;
  if (demand.pin == nullptr && gate_ == nullptr && job.nodes <= demand.suited.nodes.size() - closed - targets.size())
    return nullptr;
  NodeSet suitable = without(demand.usable().nodes, targets);
  if (!is_enough(demand, suitable)) {
    JobRequest plain = job;
    plain.constraint = plain.gpu_type = {};
    return kinds_.suited_to(plain).nodes.size() - targets.size() >= job.nodes ? &obstacles::request : &obstacles::kind;
  }
  suitable = demand.suitable_among(suitable);
  if (!is_enough(demand, suitable))
    return &obstacles::pin;
  if (outages_ != nullptr)
    suitable.remove(outages_->gone());
  if (!is_enough(demand, suitable))
    return &obstacles::gone;
  if (repairs_awaited(demand) > most_repairs_awaited)
    return &obstacles::seldom_up;
  // A search is sure to try these nodes on an empty machine.
  if (gate_ != nullptr && !gate_->could_ever_start(job, search_.thriftiest(demand, suitable)))
    return &obstacles::power;
  return nullptr;
}

double Allocator::least_share(const Demand& demand) const
{
  const Job& job = demand.job;
  if (!kinds_.may_share(job))
    return 1;
  if (demand.partly != nullptr) {
    const int most = std::ranges::max(demand.partly->kinds, {}, &NodeKind::cores)->cores;
    return std::min(1.0 * job.cores / most / job.nodes, 1.0);
  }
  double least = 1;
  for (const NodeKind* kind : demand.suited.kinds)
    if (kinds_.takes_part(job, *kind))
      least = std::min(least, share_of_node(kinds_.part_of(job, *kind, job.nodes - 1), *kind));
  return least;
}

std::pair<double, double> Allocator::largest_allocation(const Job& job) const
{
  double share = 0;
  double cores = 0;
  const Suited& suited = kinds_.suited_to(job);
  const Suited* const partly = kinds_.partly_suited_to(job, suited);
  for (const NodeKind* kind : (partly != nullptr ? *partly : suited).kinds) {
    const NodePart part = kinds_.takes_part(job, *kind) ? kinds_.part_of(job, *kind) : kind->capacity();
    share = std::max(share, share_of_node(part, *kind));
    cores = std::max<double>(cores, part.cores);
  }
  return {job.nodes * share, job.nodes * cores};
}

Watts Allocator::claim_per_node(const Demand& demand) const
{
  if (gate_ == nullptr || demand.suited.nodes.size() < demand.job.nodes)
    return 0;
  const power::PowerClaim claim =
      gate_->claim(demand.job, kinds_.allocation_on(demand.job, demand.suited.nodes.lowest(demand.job.nodes)));
  return (claim.devices + claim.nodes) / demand.job.nodes;
}

void Allocator::note(const Job& job)
{
  if (gate_ == nullptr || !kinds_.have_one_rank())
    return;
  const Allocation allocation = kinds_.allocation_on(job, NodeSet::range(0, job.nodes - 1));
  power::PowerClaim claim = gate_->claim(job, allocation);
  claim.nodes /= allocation.is_shared() ? job.nodes : 1;
  power_.note(claim, job.nodes * kinds_.share_of(allocation), allocation.is_shared());
}

Seconds Allocator::first_power(const Demand& demand, const NodeSet& nodes, Seconds time) const
{
  return gate_ != nullptr ? gate_->first_chance(demand.job, search_.thriftiest(demand, nodes), time) : time;
}

Seconds Allocator::waking_time(const NodeSet& nodes) const
{
  return drowsy_ != nullptr && without(nodes, *drowsy_).size() < nodes.size() ? longest_waking_ : 0;
}

Tenancy Allocator::tenancy(JobIndex job, const NodeSet& nodes) const
{
  const Held held = held_.contains(job) ? held_[job] : Held();
  return {{nodes, held.parts}, held.power};
}

void Allocator::take(JobIndex index, const Job& job, const Allocation& allocation)
{
  const power::PowerClaim claim = gate_ != nullptr ? gate_->claim(job, allocation) : power::PowerClaim();
  if (gate_ != nullptr || allocation.is_shared())
    held_.insert(index, {allocation.parts, claim});
  present_.take(allocation, claim);
}

void Allocator::release(JobIndex job, const NodeSet& nodes)
{
  if (held_.contains(job)) {
    const Tenancy ended = tenancy(job, nodes);
    present_.release(ended.allocation, ended.power);
    held_.erase(job);
  } else {
    present_.release(nodes);
  }
  if (outages_ != nullptr && !outages_->closed().empty())
    follow_outages();
}

void Allocator::give_back(const Allocation& allocation)
{
  present_.release(allocation);
  if (outages_ != nullptr && !outages_->closed().empty())
    follow_outages();
}

} // namespace clustersim::manager
