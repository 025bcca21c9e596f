#pragma once

#include "manager/advance_reservations.hpp"
#include "manager/reservation_rule.hpp"

namespace clustersim::manager {

/// Tells schedulers what waiting jobs have in common, and what follows for others when one does not fit.
class JobClasses {
public:
  JobClasses(const Site& site, const kernel::JobTable& jobs, const Allocator& allocator, const Quotas& quotas,
             const PartitionChoices& choices, const AdvanceReservations& advance, const StartRules& rules,
             const ReservationRule& reservations)
      : site_(site),
        jobs_(jobs),
        allocator_(allocator),
        quotas_(quotas),
        choices_(choices),
        advance_(advance),
        rules_(rules),
        reservations_(reservations)
  {
  }

  // These are as in SchedulerView.
  JobClass classify(JobIndex job) const;
  Misfit misfit(JobIndex job, const MachineState& present) const;
  std::optional<std::size_t> reached_limit(JobIndex job) const;

  std::size_t queue_of(JobIndex job) const;

private:
  /// Stands for the job's partitions, or for the one that it is held to.
  Label partitions_of(JobIndex job) const;
  std::size_t limits_of(JobIndex job) const;

  const Site& site_;
  const kernel::JobTable& jobs_;
  const Allocator& allocator_;
  const Quotas& quotas_;
  const PartitionChoices& choices_;
  const AdvanceReservations& advance_;
  const StartRules& rules_;
  const ReservationRule& reservations_;

  mutable std::unordered_map<Label, std::size_t> queues_;      ///< By `partitions_of`.
  mutable std::map<std::string, std::size_t> queues_by_nodes_; ///< And by the names of reservations.
  /// By nodes or pin, partitions, constraint, type of GPU, reservation, membership, application, claim of power, and
  /// nodes, cores and GPUs unless the first says all that matters of them.
  using Shape =
      std::tuple<const void*, JobIndex, Label, Label, Label, Label, std::size_t, Label, double, int, int, int>;
  mutable std::unordered_map<Shape, std::size_t, TupleHash> shapes_;
  mutable std::map<std::vector<double>, std::size_t>
      limits_; ///< By the numbers of quotas, and the amounts for each node.
};

} // namespace clustersim::manager
