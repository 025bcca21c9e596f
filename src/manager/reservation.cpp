#include "manager/reservation.hpp"

#include "base/node_sets.hpp"
#include "manager/outages.hpp"

namespace clustersim::manager {
namespace {

constexpr Watts rounding = 1e-6;
/// Nodes are not kept idle for a job that is likely to lack others through more repairs than this.
constexpr double most_repairs_reserved_through = 20;
/// Nor for one that an empty machine still has no place for after so many windows, some of which recur for ever.
constexpr int most_idle_windows = 20'000;

} // namespace

Reservation::Reservation(const Allocator& allocator, const StartRules& rules, const ExpectedEnds& ends)
    : allocator_(allocator), rules_(rules), ends_(ends), future_(allocator.kinds())
{
  Constraints constraints;
  rules.declare(constraints);
  has_outages_ = constraints.outages;
  for (const auto& [end, job] : ends.order)
    add(ends.jobs[job]);
}

void Reservation::add(const ExpectedEnds::Running& running)
{
  if (running.end > cursor_)
    take(running.tenancy);
}

void Reservation::remove(const ExpectedEnds::Running& running)
{
  if (running.end > cursor_)
    release(running.tenancy);
  is_settled_ =
      is_settled_ && (running.end < cursor_ || !matters(running.tenancy.allocation.nodes, running.tenancy.charge));
}

void Reservation::take(const Tenancy& tenancy)
{
  future_.take(tenancy.allocation, tenancy.power);
  future_usage_.take(tenancy.charge);
}

void Reservation::release(const Tenancy& tenancy)
{
  future_.release(tenancy.allocation, tenancy.power);
  future_usage_.release(tenancy.charge);
}

MachineState Reservation::forecast(Watts spare) const
{
  const Seconds time = awaits_repair_ && !looks_at_windows_ ? never : cursor_;
  return {time, future_, future_usage_, spare, true, awaits_repair_, !looks_at_windows_, promised_};
}

/// Whether the reserved job can tell if a job has these nodes and this charge.
bool Reservation::matters(const NodeSet& nodes, const site::QuotaUsage& charge) const
{
  return usable_->is_all || allocator_.counts_power() || overlap(nodes, usable_->nodes) ||
         std::ranges::find_first_of(charge.quotas, charge_.quotas) != charge.quotas.end();
}

/// Each passes all the jobs that end at one instant, and looks for a place again if that can have changed.
void Reservation::step_forwards(Next& next, bool always_looks)
{
  bool looks = always_looks;
  for (cursor_ = next->first; next != ends_.order.end() && next->first == cursor_; ++next) {
    const Tenancy& tenancy = ends_.jobs[next->second].tenancy;
    release(tenancy);
    looks = looks || matters(tenancy.allocation.nodes, tenancy.charge);
  }
  if (looks)
    offer_ = find(spare());
}

void Reservation::step_back(Next& next)
{
  bool looks = false;
  for (const Seconds time = std::prev(next)->first; next != ends_.order.begin() && std::prev(next)->first == time;) {
    const Tenancy& tenancy = ends_.jobs[(--next)->second].tenancy;
    take(tenancy);
    looks = looks || matters(tenancy.allocation.nodes, tenancy.charge);
  }
  if (looks)
    offer_ = find(spare());
}

void Reservation::settle(Seconds now)
{
  const ExpectedEnds::Order& order = ends_.order;
  auto next = order.upper_bound({cursor_, ~JobIndex{0}});
  for (; next != order.end() && next->first <= now; ++next)
    release(ends_.jobs[next->second].tenancy);
  cursor_ = std::max(cursor_, now);
  offer_ = find(spare());
  while (!is_settled_ && offer_ && next != order.begin() && std::prev(next)->first > now)
    step_back(next);
  while (!offer_ && next != order.end())
    step_forwards(next);
  cursor_ = next != order.begin() ? std::max(now, std::prev(next)->first) : now;
}

/// With windows ahead, a job that fits at one time need not fit at a later one. So this goes on from the time at which
/// it would fit without them, through each end of a job, of a window or of an awaited repair.
void Reservation::pass_windows()
{
  looks_at_windows_ = true;
  offer_ = find(spare());
  auto next = ends_.order.upper_bound({cursor_, ~JobIndex{0}});
  for (int idle_windows = 0; !offer_ && idle_windows < most_idle_windows;) {
    const Seconds opening = std::min({rules_.next_opening(cursor_), next_window_end(promised_, cursor_),
                                      awaits_repair_ ? allocator_.outages()->next_repair(cursor_) : never});
    if (next != ends_.order.end() && next->first <= opening) {
      step_forwards(next, next->first == opening);
    } else if (opening < never) {
      cursor_ = opening;
      offer_ = find(spare());
      idle_windows += next == ends_.order.end() ? 1 : 0;
    } else {
      return;
    }
  }
}

/// No end of a job is enough. If it needs a higher cap, or needs the other nodes asleep, smaller jobs would starve it.
void Reservation::await_power()
{
  const Demand wanted = demand();
  const NodeSet nodes = wanted.suitable_among(future_.free());
  const Seconds time = Allocator::is_enough(wanted, nodes) ? allocator_.first_power(wanted, nodes, cursor_) : never;
  drains_ = time < never;
  if (drains_)
    cursor_ = time;
}

Leeway Reservation::make(const Candidate& candidate, std::vector<Outage> promised, Seconds now)
{
  const Occupancy& present = allocator_.present();
  const Watts all_spare = allocator_.power().spare() + present.claimed();
  const bool is_same = usable_ != nullptr && candidate.index == index_ && candidate.job.partition == job_.partition;
  is_settled_ &= is_same && all_spare <= settled_spare_ + rounding;
  index_ = candidate.index;
  job_ = candidate.job;
  charge_ = candidate.charge;
  drains_ = false;
  const Demand wanted = allocator_.demand(index_, job_);
  usable_ = &wanted.usable();
  promised_ = std::move(promised);
  std::erase_if(promised_, [&](const Outage& promise) { return !overlap(promise.nodes, usable_->nodes); });
  const double repairs = allocator_.repairs_awaited(wanted);
  looks_at_windows_ = false;
  awaits_repair_ = repairs > 0 && repairs <= most_repairs_reserved_through;
  if (const Outages* const outages = allocator_.outages()) {
    NodeSet down = awaits_repair_ ? outages->down_at(never) : outages->down();
    is_settled_ &= down == down_;
    down_ = std::move(down);
  }
  settle(now);
  const Seconds settled = cursor_;
  if (!offer_ && allocator_.counts_power())
    await_power();
  else if (offer_ && (has_outages_ || !promised_.empty()))
    pass_windows();
  is_settled_ = cursor_ == settled && std::ranges::none_of(charge_.quotas, &site::Quota::has_budget);
  settled_spare_ = all_spare;

  const double size = allocator_.power().affordable(present.room(), allocator_.power().spare());
  if (!offer_)
    return drains_ ? Leeway{cursor_, size, 0} : Leeway{never, size, size};
  return {cursor_, size, size > 0 ? extra_size(size) : 0};
}

double Reservation::extra_size(double size) const
{
  const double by_power =
      allocator_.power().affordable(size, spare() - allocator_.power().need(job_, offer_->allocation));
  if (by_power <= 0)
    return 0;
  if (allocator_.shares_nodes() || demand().partly != nullptr)
    return by_power;
  const Kept nodes = whole_nodes_kept();
  return std::clamp<double>(nodes.extra + without(allocator_.present().free(), nodes.nodes).size(), 0, by_power);
}

Kept Reservation::whole_nodes_kept() const
{
  NodeSet nodes = demand().suitable_among(future_.free());
  const int extra = nodes.size() - job_.nodes;
  return {std::move(nodes), extra};
}

Kept Reservation::kept(const Job& other) const
{
  const Allocation& allocation = offer_->allocation;
  if (!allocation.is_shared())
    return demand().partly != nullptr ? Kept{allocation.nodes} : whole_nodes_kept();
  const NodeKinds& kinds = allocator_.kinds();
  std::vector<int> tight;
  allocation.for_each_part([&](int node, const NodePart& own) {
    const NodePart room = future_.room_of(node);
    const NodePart part = kinds.part_of(other, kinds.of(node));
    if (!kinds.may_share(other) || own.cores + part.cores > room.cores || own.gpus + part.gpus > room.gpus ||
        own.memory + part.memory > room.memory)
      tight.push_back(node);
  });
  return {NodeSet::of(std::move(tight))};
}

bool Reservation::is_touched(const NodeSet& nodes, const site::QuotaUsage& charge, Seconds end) const
{
  return end > time() && matters(nodes, charge);
}

bool Reservation::allows(const Job& job, const Allocation& allocation, const site::QuotaUsage& charge,
                         Seconds end) const
{
  if (!is_touched(allocation.nodes, charge, end))
    return true;
  if (drains_)
    return false;
  const Watts left = spare() - allocator_.power().need(job, allocation);
  future_.take(allocation);
  future_usage_.take(charge);
  const bool still_fits = find(left).has_value();
  future_usage_.release(charge);
  future_.release(allocation);
  return still_fits;
}

} // namespace clustersim::manager
