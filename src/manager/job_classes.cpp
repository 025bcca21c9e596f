#include "manager/job_classes.hpp"

#include <cmath>

namespace clustersim::manager {

Label JobClasses::partitions_of(JobIndex job) const
{
  if (site_.partitions.empty())
    return {};
  if (choices_.open(job).empty())
    return jobs_[job].partition;
  std::string names;
  for (const Label partition : choices_.open(job))
    names.append(partition.text()) += ',';
  return names;
}

std::size_t JobClasses::queue_of(JobIndex job) const
{
  const auto number_of = [&](std::string key) {
    return queues_by_nodes_.try_emplace(std::move(key), queues_by_nodes_.size() + 1).first->second;
  };
  if (const AdvanceReservation* const reservation = advance_.named_by(jobs_[job]))
    return number_of("in " + std::string(reservation->name.text()));
  if (site_.partitions.empty())
    return 0;
  const auto [entry, is_new] = queues_.try_emplace(partitions_of(job));
  if (is_new) {
    const NodeSet machine = NodeSet::range(0, allocator_.node_count() - 1);
    NodeSet nodes;
    for (const Partition& partition : site_.partitions)
      if (partition.name == jobs_[job].partition || std::ranges::count(choices_.open(job), partition.name) > 0)
        nodes.add(partition.nodes.empty() ? machine : partition.nodes);
    entry->second = nodes == machine ? 0 : number_of(nodes.to_string());
  }
  return entry->second;
}

std::size_t JobClasses::limits_of(JobIndex job) const
{
  if (!quotas_.any())
    return 0;
  std::vector<double> key;
  const double size = jobs_.status(job).size();
  choices_.any(job, [&](const Candidate& candidate) {
    for (const site::Quota* quota : candidate.charge.quotas)
      for (const std::size_t kind : quota->bounded)
        key.insert(key.end(),
                   {static_cast<double>(quota->number), candidate.charge.amount[kind] / (kind == 0 ? 1 : size)});
    key.push_back(-1); // Between partitions.
    return false;
  });
  return key.size() > 1 ? limits_.try_emplace(std::move(key), limits_.size() + 1).first->second : 0;
}

JobClass JobClasses::classify(JobIndex index) const
{
  const Job& job = jobs_[index];
  JobClass found{queue_of(index), 0, 1.0 * job.nodes, limits_of(index)};
  if (allocator_.is_simple() && !advance_.any())
    return found;
  const Demand demand = allocator_.demand(index, job);
  const auto has_part = [&](const NodeKind* kind) { return allocator_.kinds().takes_part(job, *kind); };
  found.is_flexible = demand.partly != nullptr;
  found.mixes_kinds = found.is_flexible && demand.partly->nodes != demand.suited.nodes;
  found.counts_nodes =
      !found.is_flexible && choices_.open(index).empty() && std::ranges::none_of(demand.suited.kinds, has_part);
  const bool is_plain = found.counts_nodes;
  found.amount = is_plain ? job.nodes : job.memory;
  const auto most_nodes = [&] {
    return site_.limits.empty() ? 0 : static_cast<int>(std::min<double>(quotas_.most_nodes(job), job.cores));
  };
  const Shape shape{is_plain ? &demand.suited : nullptr,
                    demand.pin != nullptr ? index : ~JobIndex{0},
                    partitions_of(index),
                    job.constraint,
                    job.gpu_type,
                    job.reservation,
                    advance_.any() ? advance_.membership(job) : 0,
                    allocator_.counts_power() ? job.app : Label(),
                    std::round(allocator_.claim_per_node(demand) * 1e6),
                    is_plain                ? 0
                    : job.is_sized_in_cores ? -most_nodes()
                                            : job.nodes,
                    is_plain ? 0 : job.cores,
                    is_plain ? 0 : job.gpus};
  found.shape = shapes_.try_emplace(shape, shapes_.size()).first->second;
  return found;
}

std::optional<std::size_t> JobClasses::reached_limit(JobIndex job) const
{
  if (!quotas_.any())
    return std::nullopt;
  std::optional<std::size_t> reached;
  choices_.any(job, [&](const Candidate& candidate) { return !(reached = quotas_.reached_limit(candidate.charge)); });
  return reached && !choices_.open(job).empty() ? Quotas::any_limit : reached;
}

/// What fits changes with a job's length where it would end just after a reservation begins.
Misfit JobClasses::misfit(JobIndex job, const MachineState& present) const
{
  if (reached_limit(job))
    return {0, true};
  if (!rules_.follow_classes())
    return {};
  constexpr Seconds moment = 1e-3;
  const Seconds own = reservations_.expected_length(job);
  std::vector<Seconds> lengths{0, own};
  for (const Seconds time : reservations_.times())
    if (time - present.time + moment < own)
      lengths.push_back(time - present.time + moment);
  std::ranges::sort(lengths);
  for (const bool is_by_limits : {false, true})
    for (const Seconds length : lengths) {
      const auto fits = [&](const Candidate& candidate) {
        return rules_.find({job, candidate.job, is_by_limits ? candidate.charge : site::QuotaUsage(), length}, present)
            .has_value();
      };
      if ((!is_by_limits || quotas_.any()) && !choices_.any(job, fits))
        return {length, is_by_limits};
    }
  return {};
}

} // namespace clustersim::manager
