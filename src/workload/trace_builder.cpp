#include "workload/trace_builder.hpp"

#include "base/large_array.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <limits>

namespace clustersim::workload {
namespace {

constexpr std::size_t small_trace = 1 << 12; ///< Up to this many jobs, no whole chunk is reserved.
constexpr JobIndex vacant = std::numeric_limits<JobIndex>::max();

/// For ids that are whole numbers, this is their numeric order.
bool is_above(std::string_view id, std::string_view other)
{
  return id.size() != other.size() ? id.size() > other.size() : id > other;
}

} // namespace

std::string oddity_text(const Oddity& oddity)
{
  return fmt::format("{} {} ({}line {})", with_commas(oddity.count), oddity.what, oddity.count == 1 ? "" : "first on ",
                     oddity.first_line);
}

Diagnostic odd_records(std::string_view kind, const Oddity& oddity)
{
  return {"odd-records",      "{kind:-}{count:-}{line:-}{description}", kind, oddity.count, oddity.first_line,
          oddity_text(oddity)};
}

void TraceBuilder::add(Job&& job)
{
  if (const auto earlier = find(job.id))
    fail_at(input_.name(), line_,
            fmt::format("job {} is already on line {}; every job needs an id of its own", quote(job.id),
                        line_of(*earlier)));
  if (is_above(job.id, highest_id_))
    highest_id_ = job.id;
  requests_.read(job);
  for (const Label asked : {job.constraint, job.gpu_type})
    if (!asked.empty() && !first_places_.contains(asked))
      first_places_[asked] = fmt::format("{}:{}", input_.name(), line_);
  if (size() % chunk_size == 0)
    chunks_.emplace_back();
  if (size() >= small_trace && chunks_.back().capacity() < chunk_size)
    reserve_large(chunks_.back(), chunk_size);
  chunks_.back().push_back(std::move(job));
  lines_.push_back(line_);
}

void TraceBuilder::skip(std::string_view reason)
{
  tally(skips_, reason);
}

void TraceBuilder::note(std::string_view what)
{
  tally(notes_, what);
}

void TraceBuilder::warn(std::string_view kind, std::string_view what)
{
  tally(warned_notes_, what);
  if (warned_kinds_.size() < warned_notes_.size())
    warned_kinds_.emplace_back(kind);
}

void TraceBuilder::tally(std::vector<Oddity>& tallies, std::string_view what) const
{
  const auto found = std::ranges::find(tallies, what, &Oddity::what);
  add_to(found != tallies.end() ? *found : tallies.emplace_back(Oddity{std::string(what)}), line_);
}

/// Reading up to the limit takes many seconds and gigabytes. So a file that looks set to pass it is counted first.
void TraceBuilder::check_length()
{
  constexpr std::size_t interval = 1 << 16;
  bool too_long = ++records_ > limits::jobs;
  if (records_ % interval == 0 && !counted_ && records_ > input_.share_read() * limits::jobs / 2) {
    counted_ = true;
    too_long = input_.holds_more_than(limits::jobs, record_mark_);
  }
  if (too_long)
    fail_at(input_.name(), 0,
            "the trace has more than the limit of " + count_of(limits::jobs, record_mark_ == "\n" ? "line" : "job"));
}

std::optional<JobIndex> TraceBuilder::find(std::string_view id)
{
  if (is_above(id, highest_id_))
    return std::nullopt;
  index_jobs();
  const JobIndex found = slot_of(id);
  return found == vacant ? std::nullopt : std::optional(found);
}

JobIndex& TraceBuilder::slot_of(std::string_view id)
{
  for (std::size_t probe = std::hash<std::string_view>()(id);; ++probe) {
    JobIndex& slot = table_[probe & (table_.size() - 1)];
    if (slot == vacant || (*this)[slot].id == id)
      return slot;
  }
}

void TraceBuilder::index_jobs()
{
  if (table_.size() <= 2 * size()) {
    table_.assign(std::bit_ceil(2 * size() + 1), vacant);
    indexed_ = 0;
  }
  for (; indexed_ < size(); ++indexed_)
    slot_of((*this)[indexed_].id) = indexed_;
}

Workload TraceBuilder::finish() &&
{
  Workload workload;
  std::string reasons;
  for (const Oddity& skips : skips_) {
    workload.skipped += skips.count;
    reasons += (reasons.empty() ? "" : ", ") + oddity_text(skips);
  }
  if (!first_error_.empty())
    reasons += "; the first broken one: " + first_error_;
  if (size() == 0)
    fail_at(input_.name(), 0,
            reasons.empty() ? "the file holds no job record" : "no record gives a job that can run: " + reasons);
  if (!reasons.empty())
    workload.warnings.push_back(
        Diagnostic("records-skipped", "skipped {count:#record}: {reasons}", workload.skipped, reasons)
            .at(input_.name()));
  for (std::size_t index = 0; index < warned_notes_.size(); ++index)
    workload.warnings.push_back(odd_records(warned_kinds_[index], warned_notes_[index]).at(input_.name()));
  workload.first_places = std::move(first_places_);
  workload.oddities = std::move(notes_);
  workload.oddities.insert(workload.oddities.end(), warned_notes_.begin(), warned_notes_.end());
  for (const Oddity& skips : skips_)
    workload.oddities.push_back({skipped_as(skips.what), skips.count, skips.first_line});

  if (chunks_.size() == 1) {
    workload.jobs = std::move(chunks_.front());
    return workload;
  }
  reserve_large(workload.jobs, size());
  for (std::vector<Job>& chunk : chunks_) {
    std::ranges::move(chunk, std::back_inserter(workload.jobs));
    chunk = std::vector<Job>();
  }
  return workload;
}

} // namespace clustersim::workload
