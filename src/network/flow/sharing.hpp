#pragma once

#include "network/flow/footprint.hpp"

#include <clustersim/job.hpp>

#include <map>
#include <memory>
#include <optional>

namespace clustersim {

/// How a job runs among the others.
struct Gait {
  Seconds iteration = never;
  double evasion = 0;

  /// The share of the time for which it keeps a link busy.
  double use(Routed<float> load) const { return load.at(evasion) / iteration; }
  bool operator==(const Gait&) const = default;
};

/// Finds the iteration times of jobs that share links; docs/flow.md gives the model.
class Sharing {
public:
  /// `queue_time` is how long a packet waits at a link that other jobs keep full.
  Sharing(int links, Seconds queue_time) : queue_time_(queue_time), use_(links) {}

  /// No iteration takes less than `shortest`. Returns its time on an idle network.
  Seconds add(JobIndex job, std::shared_ptr<const Footprint> footprint, Seconds shortest);
  void remove(JobIndex job);
  /// Its computing takes 1 / `speed` times as long. At 0 it stands still and uses no link.
  void set_speed(JobIndex job, double speed);
  /// Returns the jobs that are new or whose gait has changed.
  std::vector<std::pair<JobIndex, Gait>> settle();

private:
  struct Member;
  struct Rival {
    Member* member;
    std::vector<LinkLoad> loads; ///< Its own, by place in the `watched` of the job that it hinders.
  };
  struct Member {
    std::shared_ptr<const Footprint> footprint;
    Seconds ideal;    ///< At full speed.
    Seconds shortest; ///< On an idle network, at its present speed.
    double speed = 1;
    Gait wanted;                  ///< Given the rivals on its critical links.
    Gait granted;                 ///< The same, unless that would overfill some other link. This is counted in `use_`.
    std::optional<Gait> reported; ///< By `settle`.
    bool stale = true;
    bool retimed = false; ///< Its speed has changed since `shortest` was found.
    std::vector<Rival> rivals;
    std::vector<Member*> hindered; ///< Those that have it as a rival.
  };
  /// What other jobs do to a link.
  struct Crowding {
    double use = 0;
    double squares = 0; ///< Of each one's use.
    double stretch = 1; ///< Of the time that the job's own bytes need.
  };

  static void introduce(Member& member, Member& rival);
  void retime(Member& member);
  void find_crowding(const Member& member);
  Seconds iteration_time(const Member& member, double evasion) const;
  Gait best_gait(const Member& member) const;
  void grant(Member& member, Gait gait);
  void relieve(int link);

  Seconds queue_time_;
  std::map<JobIndex, Member> members_;
  std::vector<double> use_;        ///< By link: the share of the time for which it is busy.
  std::vector<int> overfilled_;    ///< Links whose use has passed 1, and may still.
  std::vector<Crowding> crowding_; ///< By place in the `watched` of the job at hand.
};

} // namespace clustersim
