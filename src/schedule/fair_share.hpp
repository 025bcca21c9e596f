#pragma once

#include "schedule/queue_order.hpp"

#include <limits>
#include <unordered_map>

namespace clustersim::schedule {

/// The user who has used the fewest node-seconds goes first. Running jobs count as they run, and usage fades.
class FairShare : public QueueOrder {
public:
  explicit FairShare(Seconds half_life) : half_life_(half_life) {}

  Lane admit(const JobRequest& request, QueuedJob& job) override;
  double current_key(const SchedulerView& view, const QueuedJob& job) override;
  Keys keys() const override { return Keys::rise; }
  void account(const JobRequest& request, Seconds time, double nodes) override;

private:
  struct Usage {
    double node_seconds = 0; ///< At `since`.
    Seconds since = 0;
    double nodes = 0; ///< In use since then.
    int jobs = 0;
    double key = std::numeric_limits<double>::lowest(); ///< At `since`.
  };

  std::size_t number_of(Label user);
  double node_seconds_at(const Usage& usage, Seconds time) const;
  /// Usage with its fading undone, so that time alone changes no key, and as a logarithm, so that it cannot overflow.
  double key_at(const Usage& usage, Seconds time) const;

  Seconds half_life_;
  std::unordered_map<Label, std::size_t> numbers_;
  std::vector<Usage> usages_;
};

} // namespace clustersim::schedule
