#include "import/gres_conf.hpp"

#include "platform/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim::import::conf {
namespace {

constexpr std::size_t most_device_entries = 20'000'000;

/// As in the manual page: Count, or else the number of files, or else one.
int device_count(const Record& line)
{
  const Setting* files = line.find("File") != nullptr ? line.find("File") : line.find("Files");
  const double count = line.number("Count", files != nullptr ? 1.0 * parsed(*files, expand_hosts).size() : 1);
  if (count > limits::devices_per_node)
    throw InputError(fmt::format("{}: {} GPUs on a node; the limit is {}", line.head->place, count,
                                 with_commas(limits::devices_per_node)));
  return static_cast<int>(count);
}

} // namespace

GresConf::GresConf(const std::filesystem::path& file, const Hosts& hosts, Findings& findings)
{
  if (file.empty())
    return;
  const ConfFile conf(file, "NodeName Name Type Count File Files MultipleFiles Cores CPUs Links Link Flags AutoDetect");
  files = conf.files;
  std::size_t entries = 0;
  for (const Record& line : conf.lines) {
    if (line.find("Name") == nullptr && line.find("AutoDetect") == nullptr)
      throw InputError(line.head->place + ": the line has no Name, as in Name=gpu");
    if (line.word("Name") != "gpu") // The report lists other resources where slurm.conf gives them to nodes.
      continue;
    for (const char* key : {"Cores", "CPUs"})
      if (line.find(key) != nullptr)
        findings.lost.add(*line.find(key), "any core of a node can use any of its GPUs");
    devices_.push_back({*line.head, line.word("Type"), device_count(line)});
    if (line.find("NodeName") == nullptr)
      everywhere_.push_back(devices_.size() - 1);
    const std::vector<int> positions = hosts.known(line.find("NodeName"), findings);
    for (const int position : positions)
      by_host_[position].push_back(devices_.size() - 1);
    entries += line.find("NodeName") != nullptr ? positions.size() : hosts.all.size();
    if (entries > most_device_entries)
      throw InputError(line.head->place + ": the lines apply to more than the limit of " +
                       count_of(most_device_entries, "node") + " in all");
  }
}

GresConf::GpuCounts GresConf::types_of(int position, int gpus, const GpuCounts& declared, Findings& findings) const
{
  const auto own = by_host_.find(position);
  std::vector<std::size_t> lines = gpus > 0 ? everywhere_ : std::vector<std::size_t>();
  if (own != by_host_.end())
    lines.insert(lines.end(), own->second.begin(), own->second.end());
  if (lines.empty())
    return declared;
  GpuCounts listed;
  int counted = 0;
  double total = 0;
  for (const std::size_t line : lines) {
    const auto& [setting, type, count] = devices_[line];
    const int taken = std::min(count, gpus - counted);
    if (!type.empty() && taken > 0)
      listed[type] += taken;
    counted += taken;
    total += count;
  }
  const Setting& first = devices_[lines.front()].line;
  if (total != gpus)
    findings.assumed.add(first, fmt::format("a node has the {} of slurm.conf, not the {} of this file",
                                            count_of(gpus, "GPU"), format_number(total)));
  else if (!declared.empty() && !listed.empty() && listed != declared)
    findings.assumed.add(first, "the types of GPU are those of slurm.conf, which differ");
  return declared.empty() ? listed : declared;
}

} // namespace clustersim::import::conf
