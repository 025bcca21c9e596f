#pragma once

#include <clustersim/label.hpp>
#include <clustersim/units.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clustersim {

/// A job's position in `Workload::jobs` and `Results::jobs`. Jobs that a scheduler submits follow those of the trace.
using JobIndex = std::uint32_t;

/// The columns of a job's record that clustersim has no use for, as text.
class Fields {
public:
  struct Name {
    std::string text;
    bool hindsight = false; ///< Not known at submission, as an exit status is not. Policies see it as blank.
  };
  using Names = std::shared_ptr<const std::vector<Name>>;

  Fields() = default;
  /// One value per name. The jobs of a trace share `names`.
  Fields(Names names, std::span<const std::string_view> values);

  std::span<const Name> names() const;
  /// Empty if the record has no such field or left it blank.
  std::string_view operator[](std::string_view name) const { return find(name, false); }
  /// A copy in which a field that the record has holds another value.
  Fields with(std::string_view name, std::string_view value) const;

private:
  friend struct Job;
  std::string_view find(std::string_view name, bool with_hindsight) const;

  Names names_;
  std::string values_; ///< Each followed by a NUL; trailing blanks are left out.
};

/// What a job holds of a node that it shares with others.
struct NodePart {
  int cores = 0;
  int gpus = 0;
  Bytes memory = 0; ///< In whole bytes.

  bool operator==(const NodePart&) const = default;
};

/// What is known of a job when it is submitted: all that a policy may see.
struct JobRequest {
  std::string id;
  Seconds submit = 0;       ///< From when it may run, which Slurm calls its eligible time.
  Seconds walltime = never; ///< The time limit that the user asked for.
  int nodes = 0;            ///< If 0, as many as hold `cores` and `gpus` on the platform.
  int cores = 0;            ///< For the whole job; 0 if not known.
  int gpus = 0;             ///< For the whole job.
  /// Without a walltime: whether the user asked for the longest there is, and not for the partition's default.
  bool asks_longest_walltime = false;
  /// Whether its record counts its GPUs, so that a `gpus` of 0 means none.
  bool gpus_known = false;
  /// Set by a run for a job that gave no `nodes`. It takes any that hold its cores, and `nodes` is the fewest that do.
  bool is_sized_in_cores = false;
  Bytes memory = 0;    ///< For the whole job; 0 if not known.
  double priority = 0; ///< Higher goes first under `order=priority`.
  Label user;
  Label account;
  Label partition;
  Label qos;
  Label app;
  Fields fields;
  Seconds held = 0;       ///< For how long before `submit` it was in the real queue, held or deferred. This is no wait.
  Label constraint = {};  ///< The features that its nodes must have, as for sbatch: "a100&(intel|amd)".
  Label gpu_type = {};    ///< Any if empty.
  Label reservation = {}; ///< The advance reservation in which it runs.
};

/// A request, and what only became known once it had run.
struct Job : JobRequest {
  Seconds runtime = 0;                  ///< When nothing slows it down.
  std::optional<Seconds> recorded_wait; ///< On the real machine.
  bool has_runtime = true;              ///< If not, a table of its application has to supply it.
  /// Its metered mean draw per node, or 0. If it is 0, a run takes it from the field `power_w` or `energy_j`.
  Watts recorded_power = 0;

  /// As `fields[name]`, also for a field that is only known with hindsight.
  std::string_view field(std::string_view name) const { return fields.find(name, true); }
};

} // namespace clustersim
