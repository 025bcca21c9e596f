#pragma once

#include <clustersim/diagnostic.hpp>
#include <clustersim/label.hpp>
#include <clustersim/node_set.hpp>
#include <clustersim/platform.hpp>
#include <clustersim/units.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clustersim {

/// What becomes of a running job whose nodes a more important one needs.
struct Preemptible {
  enum class Mode { off, requeue, cancel, suspend };

  Mode mode = Mode::off;
  Seconds grace_time = 0; ///< For which it runs on before it is requeued or cancelled.
};

/// What a job is charged for each second, as by Slurm's TRESBillingWeights.
struct BillingWeights {
  double nodes = 0;
  double cores = 0;
  double gpus = 0;
  double memory_gib = 0;
  std::map<Label, double> gpu_types = {}; ///< For each GPU of a type, on top of `gpus`.
  bool takes_largest = false;             ///< The largest of the terms counts, and not their sum.
};

/// The nodes that some jobs may run on. Partitions may overlap.
struct Partition {
  Label name;
  NodeSet nodes = {};               ///< All of the machine if empty.
  bool is_default = false;          ///< For jobs that name none. If none is, each goes to the first that can take it.
  bool is_exclusive = false;        ///< Its jobs never share a node.
  Seconds default_walltime = never; ///< For jobs without one, which otherwise get the longest that their limits allow.
  std::vector<Label> accounts = {}; ///< That may use it, with those below them; all if empty.
  std::vector<Label> qos = {};      ///< The same.
  int tier = 1;                     ///< Slurm's PriorityTier
  double priority = 1;              ///< and PriorityJobFactor.
  Preemptible preemptible = {};     ///< By the jobs of partitions of a higher tier.
  std::optional<BillingWeights> billing = {}; ///< Without them, a job is charged its cores.
};

/// Bounds on the jobs that match all of `partitions`, `qos`, `accounts` and `users`. An empty list matches every job.
struct Limit {
  struct Amounts {
    double nodes = never;
    double cores = never;
    double gpus = never;
    Bytes memory = never;
    double billing = never;
  };

  std::vector<Label> partitions = {};
  std::vector<Label> qos = {};
  std::vector<Label> accounts = {}; ///< With those below them.
  std::vector<Label> users = {};

  // A job outside these is rejected.
  int min_nodes = 0;
  Amounts max = {};
  Seconds max_walltime = never;

  // A job waits while it would take the running ones past these: all together, or those of each user, and so on.
  double running_jobs = never;
  Amounts running = {};
  bool per_partition = false;
  bool per_qos = false;
  bool per_account = false;
  bool per_user = false;

  // These are counted apart in the same way.
  double submitted_jobs = never; ///< That wait or run.
  /// Amounts times seconds. A job starts only if what is left covers its whole walltime, and is charged what it uses.
  Amounts budget = {};
};

/// A place in the tree by which the machine is shared out. Accounts and users that are not listed have one share.
struct Account {
  Label name;
  Label parent = {}; ///< Empty at the top.
  double shares = 1;
  std::map<Label, double> users = {}; ///< Their shares.
  std::map<Label, double> usage = {}; ///< By user, when the run begins: seconds times what their jobs were charged.
};

/// A quality of service. Its bounds are among the limits.
struct Qos {
  double priority = 0;
  std::vector<Label> preempts = {}; ///< The QOS whose jobs give way to its own.
  Preemptible preemptible = {Preemptible::Mode::requeue};
  double usage_factor = 1; ///< Multiplies what its jobs add to fair share and take of budgets.
};

/// Nodes that are kept for some jobs at some times. No other job starts that would reach into those by its walltime.
struct AdvanceReservation {
  Label name;
  NodeSet nodes = {};               ///< All of the machine if empty.
  std::vector<Seconds> starts = {}; ///< Each recurs after `repeat`, up to `until`.
  Seconds duration = never;
  Seconds repeat = never;
  Seconds until = never;
  bool is_backdated = false; ///< It recurs before its starts too.
  bool has_dates = false;    ///< The times are Unix seconds, and not on the trace's own clock.
  /// Whose jobs may use the nodes, if no job of the trace names the reservation.
  std::vector<Label> users = {};
  std::vector<Label> accounts = {}; ///< With those below them.
};

/// When what has been spent of the budgets goes back to 0, by the site's calendar. Weeks begin on Sunday.
enum class BudgetReset { none, daily, weekly, monthly, quarterly, yearly };

/// A centre's policy. Partitions and limits bind every scheduler.
struct Site {
  std::vector<Partition> partitions = {};
  std::vector<Limit> limits = {};
  std::vector<Account> accounts = {};
  std::map<Label, Qos> qos = {};
  Label default_qos = {};                        ///< For jobs that name none.
  bool share_nodes = false;                      ///< As `Options::share_nodes`.
  std::map<std::string, std::string> slurm = {}; ///< In place of the defaults of the slurm scheduler's parameters.
  std::vector<Diagnostic> warnings = {};
  std::vector<AdvanceReservation> reservations = {};
  BudgetReset budget_reset = BudgetReset::none;
  Seconds budget_half_life = never; ///< In which what has been spent fades to half.
  /// Budgets are reset at its midnight, and reservations that repeat after whole days keep their time of day in it.
  std::string timezone = {};
};

/// Reads a site file, for a machine of `nodes` nodes. Throws InputError.
Site read_site(const std::filesystem::path& file, int nodes);
/// The same, and the file may give the names of the platform's nodes. Dates that carry no zone are in `timezone`, or
/// UTC if that is empty.
Site read_site(const std::filesystem::path& file, const Platform& platform, const std::string& timezone = {});

} // namespace clustersim
