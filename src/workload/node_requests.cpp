#include "workload/node_requests.hpp"

#include "base/text.hpp"
#include "base/values.hpp"
#include "io/ascii.hpp"
#include "io/node_names.hpp"
#include "io/slurm_values.hpp"
#include "workload/constraint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

namespace clustersim::workload {
namespace {

/// What some jobs ask of their nodes, and what the platform's nodes have of that kind.
struct Requests {
  const char* what;
  const char* prop;
  Label Job::* member;
  std::set<Label> offered = {};
};

void check_requests(Workload& workload, const Requests& requests, const std::function<bool(Label)>& is_met)
{
  std::map<Label, std::size_t> counts;
  for (Job& job : workload.jobs)
    if (Label& asked = job.*requests.member; !asked.empty())
      ++counts[requests.offered.empty() ? std::exchange(asked, {}) : asked];
  if (requests.offered.empty() && !counts.empty()) {
    workload.warnings.push_back(
        {"input-ignored", "some jobs name a {what}, which binds none: no node of the platform has the prop {prop:'}",
         requests.what, requests.prop});
    return;
  }
  std::vector<std::string_view> offered(requests.offered.size());
  std::ranges::transform(requests.offered, offered.begin(), &Label::text);
  constexpr std::size_t most_shown = 20;
  offered.resize(std::min(offered.size(), most_shown));
  std::size_t told = 0;
  for (const auto& [asked, count] : counts) {
    const auto found = workload.first_places.find(asked);
    const std::string place = found != workload.first_places.end() ? found->second : workload.name;
    if (!in_context(place, [&, &asked = asked] { return is_met(asked); }) && ++told <= most_shown)
      workload.warnings.push_back(Diagnostic("unmet-request",
                                             "no node has the {what} {asked:'}, which rejects {jobs:#job}; the "
                                             "platform has {offered}",
                                             requests.what, asked.text(), count,
                                             fmt::to_string(fmt::join(offered, ", ")))
                                      .at(place));
  }
}

void number_named_hosts(Workload& workload, const Platform& platform)
{
  NodeNames names(platform);
  const Fields::Name* without_hosts = nullptr;
  for (Job& job : workload.jobs) {
    if (job.fields.names().data() == without_hosts)
      continue;
    if (std::ranges::count(job.fields.names(), "hosts", &Fields::Name::text) == 0)
      without_hosts = job.fields.names().data();
    if (NodeNames::are_numbers(job.fields["hosts"]))
      continue;
    try {
      job.fields = job.fields.with("hosts", fmt::to_string(fmt::join(names.listed(job.fields["hosts"]), " ")));
    } catch (const InputError& error) {
      // Many traces say where their jobs ran, on a machine whose names the platform does not have.
      workload.warnings.push_back({"input-ignored",
                                   "job {job:'} and those after it are not pinned to their {what}: {reason}", job.id,
                                   "hosts", error.what()});
      return;
    }
  }
}

} // namespace

void NodeRequestReader::find_fields(const Fields& fields)
{
  // What a job asked for comes before what it was given.
  static const std::array spellings{split_words("constraints constraint features feature"),
                                    split_words("reservation reservation_name resv_name"), split_words("gpu_type"),
                                    split_words("reqtres req_tres reqgres gres alloctres alloc_tres allocgres tres")};
  names_ = fields.names().data();
  found_ = {};
  for (std::size_t part = 0; part < found_.size(); ++part)
    for (const std::string_view spelling : spellings[part])
      for (const Fields::Name& name : fields.names())
        if (found_[part].empty() && is_word(name.text, spelling))
          found_[part] = name.text;
}

void NodeRequestReader::read(Job& job)
{
  if (job.fields.names().data() != names_)
    find_fields(job.fields);
  const auto text = [&](std::size_t part) {
    const std::string_view value = found_[part].empty() ? "" : trim(job.field(found_[part]));
    return is_word(value, "(null)") || is_word(value, "none") || is_word(value, "nan") || value == "NA" ? "" : value;
  };
  job.constraint = text(0);
  job.reservation = text(1);
  if (job.gpus > 0)
    job.gpu_type = lower_case(!text(2).empty() ? text(2) : slurm::gpu_type_in(text(3)));
}

void match_node_requests(Workload& workload, const Platform& platform)
{
  Requests constraints{"constraint", "features", &Job::constraint};
  Requests types{"type of GPU", "gpu_types", &Job::gpu_type};
  for (const Cluster& cluster : platform.clusters) {
    constraints.offered.insert(cluster.features.begin(), cluster.features.end());
    for (const auto& [type, count] : cluster.gpu_types)
      types.offered.insert(type);
  }
  check_requests(workload, constraints, [&](Label asked) {
    return std::ranges::any_of(
        platform.clusters, [&](const Cluster& cluster) { return meets_constraint(cluster.features, asked.text()); });
  });
  check_requests(workload, types, [&](Label asked) { return types.offered.contains(asked); });
  const auto is_mixed = [](const Cluster& cluster) { return cluster.gpu_types.size() > 1; };
  if (std::ranges::any_of(platform.clusters, is_mixed) &&
      std::ranges::any_of(workload.jobs, [](const Job& job) { return !job.gpu_type.empty(); }))
    workload.warnings.push_back({"value-assumed",
                                 "{what:-}on a node with several types of GPU, a job needs its type to be there, but "
                                 "takes any GPUs that are free",
                                 "gpu types"});
  number_named_hosts(workload, platform);
}

} // namespace clustersim::workload
