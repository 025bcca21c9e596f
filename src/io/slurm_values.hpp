#pragma once

#include "io/ascii.hpp"

#include <clustersim/units.hpp>

#include <optional>
#include <string_view>

// Single values as Slurm spells them, in sacct's output and in its settings. Each reader gives nothing if the text is
// not spelled that way.
namespace clustersim::inline io::slurm {

inline constexpr Bytes mebibyte = 1 << 20;

/// What a field of sacct can hold.
enum class Kind {
  text, ///< Whatever a user typed, separators and line ends included.
  word, ///< Anything but those.
  list, ///< A word with commas in it.
  blank,
  id,
  time,
  duration,
  limit,
  number,
  raw_limit,
  memory,
  tres,
  state,
  exit_code,
};

/// Whether a field of that kind can have this value.
bool fits(Kind kind, std::string_view text);
/// "a duration such as 1-12:00:00".
std::string_view example_of(Kind kind);

/// Blank, or one of Slurm's words for a time or limit that is not set.
bool is_unset(std::string_view text);
/// A date, or a number that is large enough to be a Unix time.
bool is_moment(std::string_view text);

/// "[DD-]HH:MM:SS" or "MM:SS".
std::optional<Seconds> to_duration(std::string_view text);
/// "M", "M:S", "H:M:S", "D-H", "D-H:M" or "D-H:M:S", as in slurm.conf. `to_count` reads each of the numbers.
std::optional<Seconds> to_time_limit(std::string_view text, std::optional<long long> (*to_count)(std::string_view));
/// "-0:00:16", "00:00:-16" or "-16", as some versions print the elapsed time of a job that ended before its start.
bool is_negative_duration(std::string_view text);
/// "12" or "1.50K", where K is `kilo`.
std::optional<double> to_scaled(std::string_view text, double kilo = 1024);

struct Memory {
  enum Per { job, node, cpu };
  Bytes bytes = 0;
  Per per = job;
};
/// "500G", "2800Mc" or "4Gn".
std::optional<Memory> to_memory(std::string_view text);

/// Trackable resources; 0 for those not listed.
struct Tres {
  double cpus = 0;
  double nodes = 0;
  double gpus = 0;
  Bytes memory = 0;
  double energy_j = 0;
};
/// "cpu=8,gres/gpu=2,mem=4G,node=1".
std::optional<Tres> to_tres(std::string_view text);

/// "a100" of "cpu=8,gres/gpu:a100=1" and of "gpu:a100:2"; nothing if it names several types.
std::string_view gpu_type_in(std::string_view list);

/// The GPUs in a list of generic resources such as "gpu:v100:2,bandwidth:1", times `nodes`. Nothing if it has no entry
/// for them.
std::optional<double> gpus_in_gres(std::string_view text, int nodes);
/// Slurm before 20.11 lists GPUs apart from the trackable resources: in AllocGRES for the whole job, or else in ReqGRES
/// for each of its `nodes`.
std::optional<double> gpus_in_gres(std::string_view allocated, std::string_view requested, int nodes);

/// The number of hosts in "a[01-04,07],b3".
std::optional<double> to_host_count(std::string_view text);

enum class State {
  waiting,
  running,
  withdrawn, ///< Ended in a way that also befalls waiting jobs.
  ended,
};
std::optional<State> to_state(std::string_view text);

} // namespace clustersim::inline io::slurm
