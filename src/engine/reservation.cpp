#include "engine/reservation.hpp"

#include "base/node_sets.hpp"
#include "engine/outages.hpp"

namespace clustersim {
namespace {

constexpr Watts rounding = 1e-6;

} // namespace

Reservation::Reservation(const Allocator& allocator) : allocator_(allocator), future_(allocator.empty_machine()) {}

void Reservation::add(JobIndex job, Tenancy tenancy, Seconds expected_end)
{
  if (expected_end > cursor_)
    take(tenancy);
  running_.insert(job, {std::move(tenancy), expected_end});
  ends_.emplace(expected_end, job);
}

void Reservation::remove(JobIndex job)
{
  const Running& running = running_.erase(job);
  if (running.end > cursor_)
    release(running.tenancy);
  is_settled_ &= running.end < cursor_;
  ends_.erase({running.end, job});
}

void Reservation::take(const Tenancy& tenancy)
{
  future_.take(tenancy.holding, tenancy.power);
  future_usage_.take(tenancy.charge);
}

void Reservation::release(const Tenancy& tenancy)
{
  future_.release(tenancy.holding, tenancy.power);
  future_usage_.release(tenancy.charge);
}

Demand Reservation::demand() const
{
  Demand demand = allocator_.demand(index_, *job_);
  demand.avoided = avoided_;
  return demand;
}

std::optional<Offer> Reservation::find(Watts spare) const
{
  if (!future_usage_.allows(charge_))
    return std::nullopt;
  return allocator_.find(demand(), future_,
                         [&](const Holding& holding) { return allocator_.need(*job_, holding) <= spare; });
}

/// Each passes all the jobs that end at one instant.
void Reservation::step_forwards(Ends::iterator& next)
{
  for (cursor_ = next->first; next != ends_.end() && next->first == cursor_; ++next)
    release(running_[next->second].tenancy);
}

void Reservation::step_back(Ends::iterator& next)
{
  for (const Seconds time = std::prev(next)->first; next != ends_.begin() && std::prev(next)->first == time;)
    take(running_[(--next)->second].tenancy);
}

void Reservation::settle(Seconds now)
{
  auto next = ends_.upper_bound({cursor_, ~JobIndex{0}});
  while (next != ends_.end() && next->first <= now)
    step_forwards(next);
  offer_ = find(spare());
  while (!is_settled_ && offer_ && next != ends_.begin() && std::prev(next)->first > now) {
    step_back(next);
    offer_ = find(spare());
  }
  while (!offer_ && next != ends_.end()) {
    step_forwards(next);
    offer_ = find(spare());
  }
  cursor_ = next != ends_.begin() ? std::max(now, std::prev(next)->first) : now;
}

/// With windows ahead, a job that fits at one time need not fit at a later one. So this goes on from the time at which
/// it would fit without them, through each end of a job or of a window.
void Reservation::pass_maintenance()
{
  for (auto next = ends_.upper_bound({cursor_, ~JobIndex{0}});;) {
    avoided_ = allocator_.blocked(*job_, cursor_);
    offer_ = find(spare());
    if (offer_)
      return;
    const Seconds window_end = next_window_end(allocator_.outages()->windows(), cursor_);
    if (next != ends_.end() && next->first <= window_end)
      step_forwards(next);
    else if (window_end < never)
      cursor_ = window_end;
    else
      return;
  }
}

Leeway Reservation::make(JobIndex index, const Job& job, const Charge& charge, Seconds now)
{
  const Occupancy& present = allocator_.present();
  const Watts all_spare = allocator_.spare() + present.claimed();
  is_settled_ &= index == index_ && all_spare <= settled_spare_ + rounding;
  index_ = index;
  job_ = &job;
  charge_ = charge;
  const Outages* const outages = allocator_.outages();
  if (outages != nullptr && avoided_ != outages->down()) {
    avoided_ = outages->down();
    is_settled_ = false;
  }
  settle(now);
  is_active_ = is_settled_ = true;
  if (outages != nullptr && offer_ && !outages->windows().empty()) {
    const Seconds before = cursor_;
    pass_maintenance();
    is_settled_ = cursor_ == before;
  }
  settled_spare_ = all_spare;

  const double room = present.free().empty() ? present.largest_share(nullptr) : present.free().size();
  const double size = std::min(room, allocator_.largest_size_within(allocator_.spare()));
  if (!offer_)
    return {never, size, size};
  return {cursor_, size, size > 0 ? std::min(size, extra_size()) : 0};
}

double Reservation::extra_size() const
{
  const Holding& holding = offer_->holding;
  const double by_power = allocator_.largest_size_within(spare() - allocator_.need(*job_, holding));
  const Occupancy& present = allocator_.present();
  if (by_power <= 0)
    return 0;
  const Kept nodes = kept();
  if (const int whole = nodes.extra + without(present.free(), nodes.nodes).size(); whole > 0)
    return std::min<double>(whole, by_power);
  // There may be room for it beside other jobs too.
  if (allocator_.shares_nodes() && job_->nodes == 1 &&
      allocator_.find(demand(), future_, [](const Holding&) { return true; }, &nodes))
    return by_power;
  const double beside = holding.is_shared() ? future_.share_left(first_of(holding.nodes), holding) : 0;
  return std::min(std::max(beside, present.largest_share(&nodes.nodes)), by_power);
}

Kept Reservation::kept() const
{
  if (!offer_)
    return {};
  NodeSet nodes = demand().suitable_among(future_.free());
  if (offer_->holding.is_shared() && !nodes.contains(offer_->holding.nodes))
    nodes.add(offer_->holding.nodes);
  const int extra = nodes.size() - job_->nodes;
  return {std::move(nodes), extra};
}

bool Reservation::allows(const Job& job, const Holding& holding, const Charge& charge, Seconds end) const
{
  if (!offer_ || end <= cursor_)
    return true;
  const Watts left = spare() - allocator_.need(job, holding);
  future_.take(holding, {});
  future_usage_.take(charge);
  const bool still_fits = find(left).has_value();
  future_usage_.release(charge);
  future_.release(holding, {});
  return still_fits;
}

} // namespace clustersim
