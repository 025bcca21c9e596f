#pragma once

#include "io/time_text.hpp"
#include "manager/admission.hpp"

#include <queue>

namespace clustersim::manager {

/// Takes the site's budgets through time. It renews them, or rejects the waiting jobs for which too little is left.
class Budgets final : public kernel::Subsystem, public kernel::StateListener {
public:
  Budgets(const kernel::JobTable& jobs, site::SiteRules& rules, Quotas& quotas, Admission& admission,
          Seconds unix_origin)
      : jobs_(jobs),
        rules_(rules),
        quotas_(quotas),
        admission_(admission),
        unix_origin_(unix_origin),
        zone_(rules.site().timezone)
  {
  }

  static bool any(const Site& site);

private:
  void begin_at(Seconds time) override;
  Seconds next_event() override { return quotas_.any_spent() ? jobs_.now() : never; }
  Seconds next_timer() const override;
  void pass_time(Seconds elapsed) override;
  bool apply_events() override;
  void on_state(JobIndex job, JobState state) override;

  Seconds reset_after(Seconds time) const;
  /// Keeps this part of all that was spent.
  void renew(double kept);

  const kernel::JobTable& jobs_;
  site::SiteRules& rules_;
  Quotas& quotas_;
  Admission& admission_;
  Seconds unix_origin_;
  Timezone zone_;
  Seconds next_reset_ = never;
  Seconds faded_at_ = 0;
  bool has_eased_ = false;
  /// The jobs that have waited, by what they need of each budget of each quota.
  std::map<std::pair<std::size_t, std::size_t>, std::priority_queue<std::pair<double, JobIndex>>> needs_;
};

} // namespace clustersim::manager
