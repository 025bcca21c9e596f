#include "schedule/slurm/ranked_queue.hpp"

#include "base/text.hpp"
#include "schedule/slurm/ticks.hpp"
#include "workload/arrays.hpp"

#include <utility>

namespace clustersim::schedule::slurm {
namespace {

using Summary = RankedQueue::Summary;

bool is_empty(const Summary& summary)
{
  return summary.since == never;
}

void sum_up(std::vector<Summary>& tree, std::size_t index)
{
  const Summary& left = tree[2 * index];
  const Summary& right = tree[2 * index + 1];
  tree[index] = {std::max(left.fixed_terms, right.fixed_terms), std::min(left.since, right.since),
                 std::min(left.arrival, right.arrival), std::min(left.size, right.size),
                 is_empty(left)                                 ? right.array
                 : is_empty(right) || left.array == right.array ? left.array
                                                                : 0};
}

template <class Key>
void count_down(std::map<Key, std::size_t>& counts, Key key)
{
  if (const auto found = counts.find(key); --found->second == 0)
    counts.erase(found);
}

} // namespace

std::vector<NodeSet> nodes_of_partitions(const SchedulerView& view)
{
  const std::vector<Partition>& partitions = view.site().partitions;
  std::vector<NodeSet> all(std::max<std::size_t>(partitions.size(), 1),
                           NodeSet::range(0, view.platform().node_count() - 1));
  for (std::size_t number = 0; number < partitions.size(); ++number)
    if (!partitions[number].nodes.empty())
      all[number] = partitions[number].nodes;
  return all;
}

bool RankedQueue::Branch::operator<(const Branch& other) const
{
  if (tier != other.tier || priority != other.priority)
    return tier != other.tier ? tier < other.tier : priority < other.priority;
  return other.arrival != arrival ? other.arrival < arrival : other.group->partition_number < group->partition_number;
}

RankedQueue::RankedQueue(const SchedulerView& view, const site::SlurmSettings& settings,
                         const site::PreemptionRules& preemption)
    : settings_(settings),
      preemption_(preemption),
      priority_(settings, view.platform(), view.site()),
      shares_(view.site().accounts, settings, view.now()),
      partitions_(nodes_of_partitions(view))
{
  for (const Partition& partition : view.site().partitions)
    partition_numbers_.emplace(partition.name, partition_numbers_.size());
}

void RankedQueue::catch_up(SchedulerView& view)
{
  const Seconds now = view.now();
  tick_ = last_tick(now, settings_.calc_period);
  shares_.advance_to(now);
  for (; events_read_ < view.event_count(); ++events_read_) {
    const JobEvent event = view.event(events_read_);
    if (records_.contains(event.job)) {
      remove(event.job);
      Record& record = records_[event.job];
      if (settings_.share_weight > 0) {
        const double billing = event.state == JobState::running ? view.billing(event.job) : 0;
        shares_.add_billing(record.association, billing - std::exchange(record.billing, billing));
      }
      if (event.state > JobState::running && event.state != JobState::interrupted)
        records_.erase(event.job);
    }
    if (event.state == JobState::waiting)
      note_waiting(view, event);
  }
  while (next_release() <= now)
    add(view, held_.extract(held_.begin()).value().second);
}

void RankedQueue::note_waiting(SchedulerView& view, JobEvent event)
{
  const JobIndex job = event.job;
  const JobRequest& request = view.job(job);
  if (!records_.contains(job)) {
    records_.insert(job, {view.now(),
                          {request.submit - request.held, job},
                          array_number(request),
                          shares_.association(request.account, request.user)});
  } else if (!event.keeps_place) {
    // It is submitted anew, and eligible a second after its old credential has expired (`batch_requeue_fini`).
    Record& record = records_[job];
    record.arrival.first = view.now();
    const bool was_preempted = std::ranges::count(view.ended(), job) == 0;
    record.since = view.now() + (was_preempted && settings_.requeue_delay > 0 ? settings_.requeue_delay + 1 : 0);
    held_.emplace(record.since, job);
    return;
  }
  add(view, job);
}

RankedQueue::Group& RankedQueue::group_of(const SchedulerView& view, JobIndex index)
{
  const JobRequest& job = view.job(index);
  const bool is_reserved = !job.reservation.empty() &&
                           std::ranges::count(view.site().reservations, job.reservation, &AdvanceReservation::name) > 0;
  const Label reservation = is_reserved ? job.reservation : Label();
  const std::size_t limits = view.site().limits.empty() ? 0 : view.classify(index).limits;
  const GroupKey key{job.user, job.account, job.partition, job.qos, reservation, limits};
  if (const auto found = groups_.find(key); found != groups_.end())
    return found->second;
  Group group{job.user, job.account, job.partition, job.qos, reservation, limits};
  if (!partition_numbers_.empty()) {
    group.partition_number = partition_numbers_.at(job.partition);
    group.tier = view.site().partitions[group.partition_number].tier;
  }
  group.tier += is_reserved ? std::int64_t{1} << 32 : 0;
  group.height = preemption_.height(job.qos);
  group.gives_way = preemption_.is_victim(job.qos);
  ++groups_by_height_[group.height];
  group.nodes = &partitions_[group.partition_number];
  group.may_preempt = preemption_.may_preempt({job.partition, job.qos});
  group.association = records_[index].association;
  Group& added = groups_.emplace(key, std::move(group)).first->second;
  added.turn = turns_.insert(turns_.end(), &added);
  update(added);
  return added;
}

std::size_t RankedQueue::array_number(const JobRequest& job)
{
  std::string_view id =
      workload::array_of(std::string_view(job.id).substr(0, job.id.find('#'))); // "12_3#2" is a later run.
  if (id.empty())
    id = job.fields["array_job_id"];
  // Slurm's ids are numbers from 1. Names such as "job_1" and "job_2" are no array.
  return to_integer(id) > 0 ? array_numbers_.try_emplace(std::string(id), array_numbers_.size() + 1).first->second : 0;
}

void RankedQueue::add(SchedulerView& view, JobIndex job)
{
  if (!view.queue().contains(job)) // The event that says so is still to be read.
    return;
  const auto add_place = [&] {
    Group& group = group_of(view, job);
    make_leaf(group);
    Record& record = records_[job];
    record.places.push_back({&group, group.jobs.size()});
    group.jobs.push_back(job);
    const double size = view.status(job).size();
    ++group.waiting;
    ++sizes_[group.may_preempt ? 0 : size];
    ++waiting_by_partition_[group.partition_number];
    set(group, group.jobs.size() - 1,
        {priority_.fixed_terms(view.job(job), view.estimate(job)), record.since, record.arrival, size, record.array});
    if (record.array > 0)
      tasks_.emplace(record.array, group.partition_number, record.arrival);
  };
  if (view.partitions(job).empty())
    return add_place();
  for (const Label partition : view.partitions(job)) {
    view.try_partition(job, partition);
    add_place();
  }
  view.open_partitions();
}

void RankedQueue::remove(JobIndex job)
{
  Record& record = records_[job];
  if (!held_.empty())
    held_.erase({record.since, job});
  for (const auto [group, leaf] : record.places) {
    count_down(sizes_, group->may_preempt ? 0 : group->tree[group->tree.size() / 2 + leaf].size);
    count_down(waiting_by_partition_, group->partition_number);
    if (record.array > 0)
      tasks_.erase({record.array, group->partition_number, record.arrival});
    --group->waiting;
    set(*group, leaf, {});
    if (group->waiting > 0)
      continue;
    turns_.erase(group->turn);
    count_down(groups_by_height_, group->height);
    groups_.erase({group->user, group->account, group->partition, group->qos, group->reservation, group->limits});
  }
  record.places.clear();
}

/// If the tree is full, it is made anew of the jobs that still wait, with as many leaves again.
void RankedQueue::make_leaf(Group& group)
{
  const std::size_t before = group.tree.size() / 2;
  if (group.jobs.size() < before)
    return;
  const std::size_t leaves = std::bit_ceil(group.waiting + group.waiting / 2 + 1);
  std::vector<Summary> tree(2 * leaves);
  std::vector<JobIndex> jobs;
  for (std::size_t leaf = 0; leaf < before; ++leaf) {
    if (is_empty(group.tree[before + leaf]))
      continue;
    tree[leaves + jobs.size()] = group.tree[before + leaf];
    std::ranges::find(records_[group.jobs[leaf]].places, &group, &Place::group)->leaf = jobs.size();
    jobs.push_back(group.jobs[leaf]);
  }
  for (std::size_t index = leaves - 1; index > 0; --index)
    sum_up(tree, index);
  group.tree = std::move(tree);
  group.jobs = std::move(jobs);
}

std::optional<RankedQueue::Entry> RankedQueue::next_task(const Entry& task, Arrival after) const
{
  const std::size_t partition = task.group->partition_number;
  const auto next = tasks_.upper_bound({task.summary.array, partition, after});
  if (next == tasks_.end() || std::get<0>(*next) != task.summary.array || std::get<1>(*next) != partition)
    return std::nullopt;
  const JobIndex job = std::get<2>(*next).second;
  const auto [group, leaf] =
      *std::ranges::find(records_[job].places, partition, [](Place place) { return place.group->partition_number; });
  return Entry{job, group, group->tree[group->tree.size() / 2 + leaf], task.priority};
}

void RankedQueue::set(Group& group, std::size_t leaf, const Summary& summary)
{
  std::size_t index = group.tree.size() / 2 + leaf;
  group.tree[index] = summary;
  while ((index /= 2) > 0)
    sum_up(group.tree, index);
  rank(group);
}

/// Slurm updates every job at each tick. With thousands of owners waiting that would be most of the cost, so then only
/// the groups at the front are, and as many others in turn.
void RankedQueue::update_priorities()
{
  constexpr std::size_t batch = 500;
  std::vector<Group*> front;
  for (auto ranked = ranking_.begin(); ranked != ranking_.end() && front.size() < batch; ++ranked)
    front.push_back(ranked->group);
  for (Group* group : front)
    if (group->tick != tick_)
      update(*group);
  for (std::size_t count = 0; count < batch && !turns_.empty() && turns_.front()->tick != tick_; ++count)
    update(*turns_.front());
}

void RankedQueue::update(Group& group)
{
  group.tick = tick_;
  if (settings_.share_weight > 0)
    group.share_factor = shares_.factor(group.association);
  turns_.splice(turns_.end(), turns_, group.turn);
  if (group.rank && branch(group, 1).priority != (*group.rank)->priority)
    rank(group);
}

void RankedQueue::rank(Group& group)
{
  if (group.rank)
    ranking_.erase(*group.rank);
  group.rank = group.waiting > 0 ? std::optional(ranking_.insert(branch(group, 1)).first) : std::nullopt;
}

RankedQueue::Branch RankedQueue::branch(Group& group, std::size_t index) const
{
  const Summary& summary = group.tree[index];
  return {group.tier, priority_.total(summary.fixed_terms, group.tick - summary.since, group.share_factor),
          summary.arrival, &group, index};
}

RankedQueue::Walk::Walk(RankedQueue& queue) : queue_(queue), to_come_(queue.groups_by_height_)
{
  if (std::exchange(queue.ranked_at_, queue.tick_) != queue.tick_ &&
      queue.settings_.age_weight + queue.settings_.share_weight > 0)
    queue.update_priorities();
  next_group_ = queue.ranking_.begin();
}

void RankedQueue::Walk::push(const Branch& branch)
{
  heap_.push_back(branch);
  std::push_heap(heap_.begin(), heap_.end());
  if (branch.group->height > 0)
    ++to_come_[branch.group->height];
}

std::optional<RankedQueue::Branch> RankedQueue::Walk::pop_by_priority()
{
  if (next_group_ != queue_.ranking_.end() && (heap_.empty() || heap_.front() < *next_group_))
    return *next_group_++;
  if (heap_.empty())
    return std::nullopt;
  std::pop_heap(heap_.begin(), heap_.end());
  const Branch best = heap_.back();
  heap_.pop_back();
  return best;
}

/// Slurm sorts a job behind those that may pre-empt it, whatever their priorities are.
std::optional<RankedQueue::Branch> RankedQueue::Walk::pop()
{
  const auto highest = [&] { return to_come_.empty() ? 0 : to_come_.rbegin()->first; };
  while (true) {
    while (!giving_way_.empty() && giving_way_.rbegin()->first >= highest())
      push(giving_way_.extract(std::prev(giving_way_.end())).mapped());
    const std::optional<Branch> best = pop_by_priority();
    if (!best)
      return std::nullopt;
    const Group& group = *best->group;
    if (group.height > 0)
      count_down(to_come_, group.height);
    if (!group.gives_way || group.height >= highest())
      return best;
    giving_way_.emplace(group.height, *best);
  }
}

std::optional<RankedQueue::Entry> RankedQueue::Walk::next(const Skips& skips)
{
  for (std::optional<Branch> best = pop(); best;) {
    Group& group = *best->group;
    const std::size_t leaves = group.tree.size() / 2;
    // A branch with one side empty has the bound of the other side.
    std::size_t index = best->index;
    while (index < leaves && (is_empty(group.tree[2 * index]) || is_empty(group.tree[2 * index + 1])))
      index = 2 * index + (is_empty(group.tree[2 * index]) ? 1 : 0);
    if (skips(group, group.tree[index], best->priority)) {
      best = pop();
      continue;
    }
    if (index >= leaves)
      return Entry{group.jobs[index - leaves], &group, group.tree[index], best->priority};
    const auto [later, sooner] = std::minmax({queue_.branch(group, 2 * index), queue_.branch(group, 2 * index + 1)});
    push(later);
    if (sooner < *best) {
      push(sooner);
      best = pop();
    } else {
      best = sooner;
    }
  }
  return std::nullopt;
}

std::optional<RankedQueue::Entry> RankedQueue::Walk::next_within_limits(SchedulerView& view, const Skips& skips)
{
  const Skips skips_or_is_held = [&](const Group& group, const Summary& summary, double priority) {
    return (group.limits < at_limit_from_.size() && summary.size >= at_limit_from_[group.limits]) ||
           skips(group, summary, priority);
  };
  while (const auto entry = next(at_limit_from_.empty() ? skips : skips_or_is_held)) {
    const std::size_t limits = entry->group->limits;
    const std::pair kind(limits, entry->summary.size);
    if (limits == 0 || kind == last_within_ || !turn_to(view, *entry))
      return entry;
    if (!view.is_at_limit(entry->job)) {
      last_within_ = kind;
      return entry;
    }
    at_limit_from_.resize(std::max(at_limit_from_.size(), limits + 1), never);
    at_limit_from_[limits] = entry->summary.size;
  }
  return std::nullopt;
}

} // namespace clustersim::schedule::slurm
