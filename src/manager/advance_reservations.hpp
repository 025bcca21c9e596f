#pragma once

#include "io/time_text.hpp"
#include "kernel/event_loop.hpp"
#include "kernel/job_table.hpp"
#include "manager/start_rule.hpp"
#include "site/rules.hpp"

namespace clustersim::manager {

namespace obstacles {
inline const Diagnostic reserved{"nodes-reserved", "needs nodes that reservations never leave free for its walltime"};
inline const Diagnostic reservation_size{"reservation-too-small", "needs more or other nodes than its reservation has"};
} // namespace obstacles

/// Keeps the nodes of the site's reservations for their own jobs, and those jobs within them. A job whose reservation
/// is over for good runs as any other does.
class AdvanceReservations final : public StartRule, public kernel::Subsystem, public kernel::StateListener {
public:
  /// `unix_origin` is as in Workload. Throws InputError.
  AdvanceReservations(const site::SiteRules& rules, const kernel::JobTable& jobs, const Allocator& allocator,
                      Seconds unix_origin, Alignment align);

  bool any() const { return !all_.empty(); }
  bool are_shifted() const { return are_shifted_; }
  /// Is called once a reservation has begun that recurs or never ends, and so may leave a waiting job no chance.
  void set_on_lasting(std::function<void()> on_lasting) { on_lasting_ = std::move(on_lasting); }

  NodeSet closed_to(const Job& job, Seconds from, Seconds until) const;
  Seconds next_opening(Seconds after) const override;
  /// As `SchedulerView::reserved_periods`.
  std::span<const Outage> periods() const;
  /// The reservation that the job names, if the site has it.
  const AdvanceReservation* named_by(const Job& job) const;
  /// Jobs with the same number may use the same reservations without naming them.
  std::size_t membership(const Job& job) const;
  const Diagnostic* obstacle(const Demand& demand) const;
  std::vector<Diagnostic> warnings() const;

private:
  /// One start of a reservation with its repetitions, on the trace's clock.
  struct Series {
    const AdvanceReservation* reservation;
    Seconds start;
    Seconds until;
    const Timezone* zone; ///< Null unless it follows the clocks there.
    Seconds unix_origin;

    /// When its first occurrence begins that is not over at `time`, or `never`.
    Seconds begin_from(Seconds time) const;
    bool is_lasting() const
    {
      return std::max(reservation->duration, reservation->repeat < never ? until : 0) == never;
    }
    Seconds earliest() const { return reservation->is_backdated ? -never : start; }
  };

  NodeSet barred(const Candidate& candidate, const MachineState& state) const override;
  bool follows_classes() const override { return true; }
  std::string_view objection() const override { return "an advance reservation keeps it off"; }
  void declare(Constraints& constraints) const override { constraints.suitability = constraints.outages = true; }
  void begin_at(Seconds /*time*/) override { next_change_ = -never; }
  Seconds next_timer() const override { return jobs_.queue().empty() ? never : std::max(next_change_, jobs_.now()); }
  bool apply_events() override;
  void on_state(JobIndex job, JobState state) override;

  bool is_member(const Job& job, const AdvanceReservation& reservation) const;
  /// When the job's own reservation is next under way, from `time` on; `never` if it has none or that is over.
  Seconds own_begin(const Job& job, Seconds time) const;

  const site::SiteRules& rules_;
  const kernel::JobTable& jobs_;
  const Allocator& allocator_;
  Timezone zone_;
  NodeSet machine_;
  std::vector<AdvanceReservation> all_; ///< With their nodes spelled out, and no members if a job names them.
  std::unordered_map<Label, const AdvanceReservation*> by_name_;
  std::unordered_multimap<Label, Series> by_reservation_;
  std::vector<Series> series_; ///< Those that are not over, by their earliest time.
  NodeSet ever_reserved_;
  bool are_shifted_ = false;
  Seconds next_change_ = -never;
  std::size_t lasting_begun_ = 0;
  std::size_t series_left_ = 0; ///< Both at the last change.
  std::function<void()> on_lasting_;
  mutable std::optional<std::vector<Outage>> periods_;
  mutable std::map<std::vector<bool>, std::size_t> memberships_;
  bool any_begun_ = false;
  std::size_t jobs_too_late_ = 0;
  Label unknown_; ///< The first that a job names and the site lacks.
};

} // namespace clustersim::manager
