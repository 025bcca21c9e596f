#include "schedule/slurm/region_pass.hpp"

#include "base/instant.hpp"
#include "base/node_sets.hpp"

namespace clustersim::schedule::slurm {

bool RegionPass::has_hope()
{
  if (is_hope_known_ && hope_.has_at_least(hope_nodes_))
    return next_ < jobs_.size();
  for (is_hope_known_ = false; next_ < jobs_.size(); jobs_.pop_back()) {
    const Entry& entry = *jobs_.back();
    if (entry.group->lacks(entry.summary.size, view_.room()) || !turn_to(view_, entry))
      continue;
    const NodeNeed& need = forecasts_.need(view_, entry.job, *entry.group);
    if (find_nodes_now(entry, need, hope_) && may_fit(entry, need)) {
      hope_nodes_ = need.nodes;
      hope_length_ = need.length;
      return is_hope_known_ = true;
    }
  }
  return false;
}

Seconds RegionPass::known_start(const NodeNeed& need) const
{
  Seconds time = now_;
  if (const auto found = searches_.find(need.likeness); found != searches_.end())
    for (const Search& search : found->second)
      if (search.amount <= need.kind.amount && search.length <= need.length)
        time = std::max(time, search.found);
  return time;
}

void RegionPass::note_start(const NodeNeed& need, Seconds length, Seconds time)
{
  std::vector<Search>& searches = searches_[need.likeness];
  std::erase_if(searches, [&](const Search& other) {
    return other.amount >= need.kind.amount && other.length >= length && other.found <= time;
  });
  searches.push_back({need.kind.amount, length, time});
}

void RegionPass::find_room(Releases& releases, std::size_t step, JobIndex job, const NodeNeed& need, Seconds time,
                           NodeMask& nodes) const
{
  releases.find_room(step, need, nodes);
  if (!has_outages_)
    return;
  nodes.remove(view_.down_nodes());
  nodes.remove(view_.closed_nodes(job, time, instant_after(time, need.length)));
}

bool RegionPass::may_fit(const Entry& entry, const NodeNeed& need)
{
  if (entry.group->may_preempt)
    return true;
  std::vector<JobShape>& misfits = misfits_[need.likeness];
  if (!Hole{now_, never, never, never, &misfits}.holds(need.kind.amount, need.length))
    return false;
  if (view_.fits(entry.job))
    return true;
  if (const Misfit misfit = view_.misfit(entry.job); !misfit.is_by_limits && misfit.estimate < never)
    add_misfit(misfits, {need.kind.amount, misfit.estimate});
  return false;
}

bool RegionPass::find_nodes_now(const Entry& entry, const NodeNeed& need, NodeMask& nodes)
{
  if (need.kind.is_flexible) { // Only the view knows where its cores could go.
    nodes = NodeMask(region_);
    nodes.add(*entry.group->nodes);
  } else if (known_start(need) > now_) {
    return false;
  } else {
    Releases& releases = forecasts_.releases(view_, *entry.group);
    find_room(releases, 0, entry.job, need, now_, nodes);
    if (!has_outages_ && !nodes.has_at_least(need.nodes)) {
      note_start(need, 0, releases.times().size() > 1 ? releases.times()[1] : never);
      return false;
    }
  }
  return bookings_.keep_unbooked(nodes, now_, need.length, need.nodes) == now_;
}

RegionPass::Outcome RegionPass::start_or_book(const Entry& entry, bool may_book)
{
  const JobIndex job = entry.job;
  const NodeNeed& need = forecasts_.need(view_, job, *entry.group);
  if (!entry.group->lacks(entry.summary.size, view_.room()) && find_nodes_now(entry, need, nodes_) &&
      may_fit(entry, need) && try_start(view_, entry, nodes_.nodes())) {
    forecasts_.catch_up(view_);
    is_hope_known_ = false;
    if (entry.group->may_preempt) { // Its victims may have left more than it took.
      searches_.clear();
      misfits_.clear();
    }
    return Outcome::started;
  }
  const Seconds time = may_book ? earliest(entry, need) : never;
  if (time == never)
    return Outcome::failed;
  if (time == now_ && has_cap_ && !entry.group->may_preempt) {
    guard_.protect(job);
    return Outcome::booked;
  }
  const NodeMask chosen = choose(job, need.nodes);
  if (bookings_.book(chosen, time, need.length) <= now_ + hope_length_ && is_hope_known_)
    hope_.remove(chosen.words());
  return Outcome::booked;
}

Seconds RegionPass::earliest(const Entry& entry, const NodeNeed& need)
{
  Releases& releases = forecasts_.releases(view_, *entry.group);
  const auto times = releases.times();
  const Seconds known = known_start(need);
  Seconds time = known;
  while ((time = bookings_.first_lull(time, need.length, region_.count - need.nodes)) <= now_ + settings_.bf_window) {
    const auto later = std::ranges::upper_bound(times, time);
    find_room(releases, later - times.begin() - 1, entry.job, need, time, nodes_);
    const Seconds clear = bookings_.keep_unbooked(nodes_, time, need.length, need.nodes);
    if (clear == time)
      break;
    time = std::min({clear, later != times.end() ? *later : never, has_outages_ ? view_.next_opening(time) : never});
  }
  if (time > now_ + settings_.bf_window)
    time = never;
  if (time > known)
    note_start(need, need.length, time);
  return time;
}

NodeMask RegionPass::choose(JobIndex job, int count) const
{
  // No fit is tighter than that, and it saves listing the runs.
  const std::optional<int> alone = count == 1 && !settings_.bf_busy_nodes ? nodes_.first_alone() : std::nullopt;
  const NodeSet nodes = alone ? NodeSet::range(*alone, *alone) : nodes_.nodes();
  NodeSet busy = settings_.bf_busy_nodes ? without(nodes, view_.free_nodes()) : nodes;
  if (busy.size() > count)
    busy = best_fit_.place({view_.job(job), busy, view_.platform()});
  else if (busy.size() < count)
    busy.add(without(nodes, busy).lowest(count - busy.size()));
  NodeMask chosen(region_);
  chosen.add(busy);
  return chosen;
}

} // namespace clustersim::schedule::slurm
