#include "workload/csv/resources.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/slurm_values.hpp"
#include "workload/pins.hpp"

#include <climits>
#include <cmath>

namespace clustersim::workload::csv {

/// sacct shortens 1536 to 1.50K.
double ResourceReader::slurm_count(Column column)
{
  const std::string_view cell = trim(table_.text(column));
  const auto value = cell.ends_with('K') || cell.ends_with('M') ? slurm::to_scaled(cell) : std::nullopt;
  if (!value)
    return table_.value(column).value_or(0);
  if (*value != std::round(*value))
    jobs_.warn("rounded-size", "with a size that sacct rounded to a K suffix; export with --noconvert");
  return std::round(*value);
}

int ResourceReader::count(Column column, int most)
{
  if (!table_.has(column))
    return 0;
  const double value = origin_ == Origin::slurm ? slurm_count(column) : table_.value(column).value_or(0);
  if (value > most)
    table_.fail(column, "is past the limit of " + with_commas(most));
  return static_cast<int>(std::max(value, 0.0));
}

/// Some tables list the nodes that a job had, as "[12 13]" or "gpu[01-04]".
int ResourceReader::count_nodes()
{
  const std::string_view cell = trim(table_.text(nodes));
  if (!cell.ends_with(']'))
    return count(nodes, limits::nodes);
  const auto listed = cell.starts_with('[') && cell.find('-') == std::string_view::npos
                          ? std::optional<double>(split_words(cell, "[], \t\r\n").size())
                          : slurm::to_host_count(cell);
  if (!listed || *listed > limits::nodes || cell.find("...") != std::string_view::npos)
    table_.fail(nodes, "is neither a count nor a whole list of nodes; name a count with --columns nodes=NAME");
  return static_cast<int>(*listed);
}

/// Nothing if no column of the row speaks of GPUs.
std::optional<double> ResourceReader::stated_gpus(int job_nodes)
{
  if (!may_state_gpus_)
    return std::nullopt;
  if (!trim(table_.text(gpus)).empty() && (origin_ == Origin::slurm || table_.value(gpus) >= 0))
    return count(gpus, INT_MAX);
  if (table_.has_own_name(gpus))
    return std::nullopt;
  if (const std::string_view text = table_.text(tres); text.find("gres/gpu") != std::string_view::npos) {
    const auto resources = slurm::to_tres(text);
    if (!resources || resources->gpus > INT_MAX)
      table_.fail(tres, "is not a list such as cpu=8,gres/gpu=2");
    return resources->gpus;
  }
  if (const auto listed = slurm::gpus_in_gres(table_.text(allocated_gres), table_.text(requested_gres), job_nodes))
    return listed;
  if (table_.value(gpus_per_node) >= 0)
    return 1.0 * count(gpus_per_node, INT_MAX) * std::max(job_nodes, 1);
  return std::nullopt;
}

bool ResourceReader::read_size(Job& job)
{
  job.nodes = count_nodes();
  job.cores = count(cores, INT_MAX);
  const bool leaves_nodes_blank = trim(table_.text(nodes)).empty();
  if (table_.has(hosts) && leaves_nodes_blank) {
    const auto pin = to_pin(table_.text(hosts));
    const double listed = pin ? pin->size() : slurm::to_host_count(trim(table_.text(hosts))).value_or(0);
    job.nodes = static_cast<int>(std::min<double>(listed, limits::nodes));
  }
  if (job.nodes == 0 && job.cores > 0 && procs_per_node_ > 0) {
    used_procs_per_node_ = true;
    job.nodes = (job.cores - 1) / procs_per_node_ + 1;
    if (job.nodes > limits::nodes)
      table_.fail(cores, "is past the limit of " + count_of(limits::nodes, "node"));
  }
  if (const auto stated = stated_gpus(job.nodes)) {
    job.gpus = static_cast<int>(std::min<double>(*stated, INT_MAX));
    // A run writes 0 also for a job whose GPUs it did not know.
    job.gpus_known = job.gpus > 0 || origin_ != Origin::simulator;
    saw_gpus_ |= job.gpus > 0;
  }
  const bool counts_are_blank = leaves_nodes_blank && trim(table_.text(cores)).empty();
  return job.nodes > 0 || job.cores > 0 || (counts_are_blank && (job.gpus > 0 || leaves_to_app(table_, nodes)));
}

/// Slurm before 21.08 writes 4Gn for each node and 4Gc for each core.
Bytes ResourceReader::read_memory(const Job& job)
{
  if (!table_.has(memory))
    return 0;
  std::string_view cell = trim(table_.text(memory));
  if (cell.empty() || cell == "0?")
    return 0;
  const bool is_share = cell.size() > 1 && (cell.ends_with('n') || cell.ends_with('c'));
  const int shares = !is_share ? 1 : cell.ends_with('n') ? job.nodes : job.cores;
  cell.remove_suffix(is_share ? 1 : 0);
  const Bytes bytes = std::max(0.0, table_.value_of(memory, cell));
  if (bytes > 0x1p64)
    table_.fail(memory, "is more memory than can be addressed");
  if (bytes == 0 || cell.back() > '9' || !memory_unit_is_open())
    return bytes * shares;
  jobs_.warn("memory-without-unit",
             "with memory in no stated unit, which is left out; give one, as in --columns memory_mib=NAME");
  return 0;
}

} // namespace clustersim::workload::csv
