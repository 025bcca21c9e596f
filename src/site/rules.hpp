#pragma once

#include "base/tuple_hash.hpp"
#include "site/usage.hpp"

#include <clustersim/diagnostic.hpp>
#include <clustersim/job.hpp>
#include <clustersim/site.hpp>

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

namespace clustersim::site {

/// Says what a site's policy means for each job. The reasons that it gives last as long as it does.
class SiteRules {
public:
  /// Throws InputError.
  SiteRules(Site site, int machine_nodes);
  SiteRules(const SiteRules&) = delete;
  SiteRules& operator=(const SiteRules&) = delete;

  const Site& site() const { return site_; }
  /// Whether there are partitions, limits or a default QOS at all, and whether a limit can make a job wait.
  bool any() const { return !site_.partitions.empty() || !site_.limits.empty() || !site_.default_qos.empty(); }
  bool have_quotas() const { return have_quotas_; }

  /// The partitions to try, in turn, for a job that names these: none, one, or several between commas.
  std::vector<Label> partitions_for(Label named) const;
  /// Why there is none to try; and why those that were tried, each for its reason, cannot take the job.
  const Diagnostic* unknown(Label named);
  const Diagnostic* none_of(std::span<const std::pair<Label, const Diagnostic*>> tried);
  /// That its partition has too few nodes for it.
  const Diagnostic* too_small(const JobRequest& job);

  // The rest are about a job that has its partition.
  /// For a job that has none.
  Seconds default_walltime(const JobRequest& job);
  /// Why it could never start with that `amount` and `walltime`, or null.
  const Diagnostic* obstacle(const JobRequest& job, const Use& amount, Seconds walltime);
  std::span<Quota* const> quotas(const JobRequest& job) { return terms(job).quotas; }
  /// The least of its `max_nodes`.
  double most_nodes(const JobRequest& job);
  /// What it is charged for each second with so many nodes and cores, and with GPUs of that type.
  double billing(const JobRequest& job, double nodes, double cores, Label gpu_type) const;
  double usage_factor(Label qos) const;

  /// Those that some job has fallen under, by their numbers.
  std::deque<Quota>& all_quotas() { return quotas_; }
  /// The account and those above it.
  std::vector<Label> lineage(Label account) const;
  /// Keeps a reason for as long as its own.
  const Diagnostic* reason(const Diagnostic& given);

  /// All that it has given, by their texts.
  const std::map<std::string, Diagnostic>& reasons() const { return reasons_; }
  /// About rules that the jobs gave no means to apply.
  std::vector<Diagnostic> warnings() const;

private:
  /// A partition, a QOS, an account and a user.
  using Owner = std::array<Label, 4>;
  /// What holds for the jobs of one owner.
  struct Terms {
    const Partition* partition = nullptr;
    const Diagnostic* barred = nullptr;
    std::vector<const Limit*> limits;
    std::vector<Quota*> quotas;
  };

  const Terms& terms(const JobRequest& job);
  /// Of the names in a limit that binds the job, those by which it does.
  Limit narrowed(const Limit& limit, const JobRequest& job) const;
  const Diagnostic* bar(const Partition& partition, const JobRequest& job);
  void add_limit(Terms& terms, const Limit& limit, const Owner& owner);

  Site site_;
  bool have_quotas_ = false;
  std::unordered_map<Label, const Partition*> partitions_;
  std::unordered_map<Label, Label> parents_;
  /// By each user that they name, or else each account, or else the empty label.
  std::unordered_map<Label, std::vector<const Limit*>> limits_;
  std::unordered_map<Owner, Terms, TupleHash> terms_;
  std::map<std::pair<const Limit*, Owner>, std::size_t> quota_numbers_;
  std::deque<Quota> quotas_;
  std::set<const Limit*> matched_;
  std::set<std::string_view> unnamed_; ///< Such as "user", if a rule needed it of a job that has none.
  bool any_gpus_ = false;              ///< Whether some job has asked for these.
  bool any_memory_ = false;
  std::map<std::string, Diagnostic> reasons_;
};

} // namespace clustersim::site
