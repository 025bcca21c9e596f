#pragma once

#include "base/job_map.hpp"
#include "engine/job_plans.hpp"
#include "engine/rate_model.hpp"
#include "network/network_model.hpp"

namespace clustersim {

class SimGridSession;

/// Takes each job through the phases of its plan, and hands each phase to the network or the storage.
class Contention final : public RateModel {
public:
  /// Applies the applications to `workload`, and adds its warnings there. Null if no job has a model or any I/O.
  /// `platform` must outlive the result. Throws InputError.
  static std::shared_ptr<Contention> make(const Platform& platform, Workload& workload, const Options& options,
                                          SimGridSession& session);
  Contention(const Platform& platform, const Options& options);

  Seconds begin_phase(Seconds now, JobIndex index, const Job& job, const NodeSet& nodes) override;
  void end_job(Seconds now, JobIndex index, Seconds progress) override;
  Seconds update(Seconds now, Pace& pace) override;
  Seconds advance(Seconds now, Seconds horizon) override
  {
    return network_ ? network_->advance(now, horizon) : horizon;
  }
  std::optional<Bytes> expected_io(const JobRequest& job, Seconds estimate) const override
  {
    return plans_.expected_io(job, estimate);
  }
  void finish(Results& results) override;

private:
  struct Course {
    JobPlan plan;
    std::size_t next_phase = 0;
    JobPlan::Phase phase = {};
    Seconds phase_began = 0;
    bool on_network = false;
  };

  void end_phase(Seconds now, JobIndex index, const Course& course, Seconds progress);

  const Platform& platform_;
  JobPlans plans_;
  Chosen<Router> router_;
  Overrun overrun_;
  std::uint64_t seed_;
  std::unique_ptr<NetworkModel> network_;
  std::unique_ptr<StorageModel> storage_;
  JobMap<Course> courses_;
  std::vector<JobTimes> times_;
};

} // namespace clustersim
