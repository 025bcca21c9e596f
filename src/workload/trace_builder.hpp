#pragma once

#include "io/input.hpp"
#include "workload/node_requests.hpp"

#include <clustersim/error.hpp>
#include <clustersim/workload.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace clustersim::workload {

/// "3 with no size (first on line 7)".
std::string oddity_text(const Oddity& oddity);
/// A warning with that text. docs/diagnostics.md lists the kinds.
Diagnostic odd_records(std::string_view kind, const Oddity& oddity);

/// Counts one more record, which is on `line`.
inline void add_to(Oddity& oddity, std::size_t line)
{
  if (oddity.count++ == 0)
    oddity.first_line = line;
}

/// The first of `values` that is above 0, or else 0. Records often have several sources for one amount.
inline double first_given(std::initializer_list<std::optional<double>> values)
{
  for (const auto value : values)
    if (value > 0)
      return *value;
  return 0;
}

/// Reasons to skip a record whose job may have held nodes all the same.
inline constexpr std::string_view still_running = "still running";
inline constexpr std::string_view not_ended = "that had not ended";

/// The `Oddity::what` of the records that were skipped for `reason`.
inline std::string skipped_as(std::string_view reason)
{
  return "skipped: " + std::string(reason);
}

/// Collects the jobs of a trace in any format. It keeps ids unique, and counts the records that give no job or are odd.
class TraceBuilder {
public:
  /// `record_mark` occurs once in the text of each record. It is counted to refuse an overlong file early.
  TraceBuilder(const Input& input, const ReadOptions& options, std::string_view record_mark = "\n")
      : input_(input), skips_bad_rows_(options.skip_bad_rows), record_mark_(record_mark)
  {
  }

  /// Calls `read`, which reads the record that begins on `line` and calls the methods below for it. With
  /// `skip_bad_rows`, an InputError from it skips the record, so it must have consumed the record's text before.
  template <class Read>
  void record(std::size_t line, const Read& read)
  {
    line_ = line;
    check_length();
    try {
      read();
    } catch (const InputError& error) {
      if (!skips_bad_rows_)
        throw InputError(error.what() + std::string(" (--skip-bad-rows goes on past broken records)"));
      if (first_error_.empty())
        first_error_ = error.what();
      skip("broken");
    }
  }

  /// Calls `action`, and puts the record's file and line before the message of an InputError that it throws.
  template <class Action>
  auto at_record(const Action& action) const
  try {
    return action();
  } catch (const InputError& error) {
    fail_at(input_.name(), line_, error.what());
  }

  /// Throws InputError if the id is taken.
  void add(Job&& job);
  /// `reason` follows a count, as in "3 with no size".
  void skip(std::string_view reason);
  /// Counts something that `inspect` should report, as in "12 job steps, which are not jobs".
  void note(std::string_view what);
  /// The same, and gives the warning "odd-records" of that `kind`. For where the trace is replayed otherwise than it
  /// happened.
  void warn(std::string_view kind, std::string_view what);

  std::optional<JobIndex> find(std::string_view id);
  Job& operator[](JobIndex index) { return chunks_[index / chunk_size][index % chunk_size]; }
  std::size_t size() const { return lines_.size(); }
  std::size_t line_of(JobIndex index) const { return lines_[index]; }

  /// Throws InputError if there is no job.
  Workload finish() &&;

private:
  /// Over 32 MiB, so that glibc maps a chunk on its own: unused pages cost nothing, and freed ones go back at once.
  static constexpr std::size_t chunk_size = 1 << 18;

  void check_length();
  void tally(std::vector<Oddity>& tallies, std::string_view what) const;
  JobIndex& slot_of(std::string_view id);
  void index_jobs();

  const Input& input_;
  bool skips_bad_rows_;
  std::string_view record_mark_;
  std::size_t line_ = 0;
  std::size_t records_ = 0;
  bool counted_ = false;
  std::vector<std::vector<Job>> chunks_; ///< One vector would hold every job twice while it grew.
  std::vector<std::size_t> lines_;
  std::string highest_id_;      ///< An id above it is new, so a trace whose ids rise needs no table.
  std::vector<JobIndex> table_; ///< The first `indexed_` jobs, by open addressing on their ids.
  JobIndex indexed_ = 0;
  std::vector<Oddity> skips_;
  std::vector<Oddity> notes_;
  std::vector<Oddity> warned_notes_;
  std::vector<std::string> warned_kinds_; ///< Of each of `warned_notes_`.
  std::string first_error_;
  NodeRequestReader requests_;
  std::map<Label, std::string> first_places_;
};

} // namespace clustersim::workload
