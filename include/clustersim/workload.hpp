#pragma once

#include <clustersim/diagnostic.hpp>
#include <clustersim/job.hpp>

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace clustersim {

enum class TraceFormat { automatic, swf, csv, sacct, batsim, pbs, sacct_json, alcf, slurm_db };
/// Which comes first in a date such as 01/02/2024. `automatic` refuses a file whose dates do not tell.
enum class DateOrder { automatic, day_first, month_first };

/// How many records of a trace share something that a user may want to know of.
struct Oddity {
  std::string what; ///< Follows the count: "12 job steps, which are not jobs".
  std::size_t count = 0;
  std::size_t first_line = 0;
};

class JobPrograms;

struct Workload {
  std::string name;
  std::vector<Job> jobs;                       ///< In any order; jobs submitted at one time queue in this order.
  std::size_t skipped = 0;                     ///< Records of the trace that gave no job.
  std::size_t unselected = 0;                  ///< Jobs that `select_jobs` left out.
  int machine_nodes = 0;                       ///< The size of the machine that the trace says it comes from, or 0.
  int cores_per_node = 0;                      ///< By which sizes in cores were rounded up to nodes, or 0.
  Seconds unix_origin = 0;                     ///< The Unix time at which the trace's clock shows 0.
  TraceFormat format = TraceFormat::automatic; ///< What it was read as.
  std::vector<Oddity> oddities;
  std::vector<Diagnostic> warnings;
  /// Opaque. Set if a Batsim workload has parallel tasks or storage transfers. How long their jobs run depends on the
  /// platform, so their `runtime` is 0 here, and a simulation replaces it.
  std::shared_ptr<const JobPrograms> programs = {};
  /// Set by `select_jobs` if a job of the whole trace has GPUs. A job that names none is then taken to use none.
  bool has_gpu_jobs = false;
  /// Where the trace first names each constraint and type of GPU, as in "jobs.txt:12".
  std::map<Label, std::string> first_places = {};
};

struct ReadOptions {
  int procs_per_node = 0; ///< How many of the trace's processors make one node; 0 leaves it to trace and platform.
  TraceFormat format = TraceFormat::automatic;
  std::string timezone = {}; ///< Of dates that carry none, such as "Europe/Paris"; UTC if empty.
  DateOrder date_order = DateOrder::automatic;
  /// "runtime=Elapsed,nodes=NNodes" says which columns of a table are ours. "job_id,submit,runtime" names the columns
  /// of a file without a header.
  std::string columns = {};
  bool skip_bad_rows = false; ///< Skips and counts the records that would be errors.
};

/// Reads a trace, which may be compressed. Throws InputError.
Workload read_workload(const std::filesystem::path& file, const ReadOptions& options = {});

/// Which jobs to replay, and at what pace. The steps apply in the order of the members.
struct Selection {
  Seconds from = -never;              ///< Submitted at or after this time, on the trace's clock,
  Seconds until = never;              ///< and before this one.
  std::vector<Label> partitions = {}; ///< All if empty.
  std::size_t first = SIZE_MAX;       ///< At most this many, by submission.
  double load_factor = 1;             ///< Submissions come this many times as fast.
};

/// Throws InputError if no job is left.
void select_jobs(Workload& workload, const Selection& selection);

} // namespace clustersim
