#pragma once

#include "manager/lifecycle.hpp"

namespace clustersim::manager {

/// Takes the machine's power through time. It rejects or kills the jobs for which no cap to come leaves room.
class PowerHandler final : public kernel::Subsystem {
public:
  /// The executor must have power.
  PowerHandler(kernel::JobTable& jobs, const Allocator& allocator, Admission& admission, Lifecycle& lifecycle,
               execution::JobExecutor& executor)
      : jobs_(jobs),
        allocator_(allocator),
        admission_(admission),
        lifecycle_(lifecycle),
        executor_(executor),
        power_(*executor.power())
  {
  }

  std::size_t jobs_killed() const { return jobs_killed_; }

private:
  void begin_at(Seconds time) override { power_.begin_at(time); }
  Seconds next_event() override
  {
    power_.control();
    return never;
  }
  Seconds next_timer() const override { return power_.next_time(); }
  void pass_time(Seconds /*elapsed*/) override { power_.advance(jobs_.now()); }

  bool apply_events() override
  {
    const power::MachinePower::Reaction reaction = power_.react();
    executor_.begin_awake();
    const std::size_t waiting = jobs_.queue().size();
    if (reaction.ceiling_fell)
      admission_.refuse_hopeless();
    power_.react();
    for (const JobIndex job : power_.stranded()) {
      ++jobs_killed_;
      lifecycle_.cancel(job, obstacles::power);
      power_.react();
    }
    const bool may_fit = (reaction.spare_grew && allocator_.power().has_lacked()) || jobs_.queue().size() < waiting;
    return !jobs_.ended().empty() || (may_fit && !jobs_.queue().empty());
  }

  kernel::JobTable& jobs_;
  const Allocator& allocator_;
  Admission& admission_;
  Lifecycle& lifecycle_;
  execution::JobExecutor& executor_;
  power::MachinePower& power_;
  std::size_t jobs_killed_ = 0;
};

} // namespace clustersim::manager
