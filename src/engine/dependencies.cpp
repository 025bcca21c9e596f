#include "engine/dependencies.hpp"

#include "base/instant.hpp"
#include "base/limits.hpp"
#include "base/missing.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

#include <map>

namespace clustersim {

/// Looks predecessors up by their ids.
class Dependencies::Linker {
public:
  Linker(Dependencies& owner, Workload& workload) : owner_(owner), workload_(workload), jobs_(owner.jobs_.trace()) {}

  /// The cell is one id, or several as in "3 4", "3;4", "[3, 4]" or Slurm's "afterok:3:4".
  void link_after(JobIndex job, std::string_view cell)
  {
    const bool is_one_id = !cell.empty() && find(job, cell);
    if (!is_one_id && (is_missing(cell) || cell == "-1" || lower_case(cell) == "(null)"))
      return;
    for (const std::string_view id : is_one_id ? std::vector{cell} : split_words(cell, " \t,;:|[]()'\"")) {
      const std::string kind = lower_case(id);
      if (const auto predecessor = find(job, id))
        link(job, *predecessor);
      else if (kind == "afterok" || kind == "unfulfilled" || kind == "failed") // As squeue writes them.
        continue;
      else if (kind.starts_with("after") || kind == "singleton" || id.find_first_of("?+") != id.npos)
        fail(job, "follows " + quote(cell) + ", but of Slurm's dependencies only a plain afterok is modelled");
      else if (workload_.unselected > 0)
        leave_out(id);
      else
        owner_.held_[job].fault = dependency_faults::unknown;
    }
  }

  void link_preceding(JobIndex job, std::string_view id)
  {
    if (to_number(id).value_or(0) <= 0)
      return;
    const auto predecessor = find(job, id);
    if (!predecessor)
      return leave_out(id);
    link(job, *predecessor);
    const Seconds think_time = to_number(jobs_[job].fields["think_time"]).value_or(0);
    if (think_time > limits::time)
      fail(job, fmt::format("has a think time past the limit of {:g} s", limits::time));
    owner_.held_[job].think_time = std::max(think_time, 0.0);
  }

  void warn() const
  {
    if (left_out_ > 0)
      workload_.warnings.push_back(count_of(left_out_, "predecessor") +
                                   " not among the jobs that are replayed, and taken as completed; the first is " +
                                   quote(first_left_out_));
  }

private:
  static constexpr JobIndex ambiguous = ~JobIndex{0};

  std::optional<JobIndex> find(JobIndex follower, std::string_view id)
  {
    if (by_id_.empty())
      for (JobIndex job = 0; job < jobs_.size(); ++job)
        if (const auto [entry, is_new] = by_id_.emplace(jobs_[job].id, job); !is_new)
          entry->second = ambiguous;
    auto found = by_id_.find(id);
    if (found == by_id_.end() && id.ends_with(".0")) // A column with gaps becomes one of floats.
      found = by_id_.find(id.substr(0, id.size() - 2));
    if (found == by_id_.end())
      return std::nullopt;
    if (found->second == ambiguous)
      fail(follower, "follows " + quote(id) + ", and several jobs have that id");
    return found->second;
  }

  void leave_out(std::string_view id)
  {
    if (left_out_++ == 0)
      first_left_out_ = id;
  }

  void link(JobIndex job, JobIndex predecessor)
  {
    ++owner_.held_[job].awaited;
    owner_.followers_[predecessor].push_back(job);
  }

  [[noreturn]] void fail(JobIndex job, const std::string& problem) const
  {
    throw InputError(fmt::format("{}: job {} {}", workload_.name, quote(jobs_[job].id), problem));
  }

  Dependencies& owner_;
  Workload& workload_;
  std::span<const Job> jobs_;
  std::unordered_map<std::string_view, JobIndex> by_id_;
  std::size_t left_out_ = 0;
  std::string first_left_out_;
};

Dependencies::Dependencies(Arrivals& jobs, Workload& workload, bool think_times) : jobs_(jobs)
{
  Linker linker(*this, workload);
  const Fields::Name* names_without_after = nullptr; // The last that were found to be so.
  bool any_think_time = false;
  for (JobIndex job = 0; job < jobs.size(); ++job) {
    const Fields& fields = jobs[job].fields;
    if (think_times) {
      linker.link_preceding(job, fields["preceding_job"]);
      any_think_time |= held_.contains(job);
    }
    if (fields.names().data() == names_without_after)
      continue;
    if (std::ranges::count(fields.names(), "after", &Fields::Name::text) == 0)
      names_without_after = fields.names().data();
    else
      linker.link_after(job, trim(fields["after"]));
  }
  linker.warn();
  if (think_times && !any_think_time)
    workload.warnings.emplace_back("--think-times has no effect: no job has a preceding job in the trace");
  if (!any())
    return;
  refuse_cycles(workload.name);
  jobs.hold([&](JobIndex job) { return held_.contains(job) && held_[job].fault == nullptr; });
}

/// Peels off the jobs that follow none that is left. Each of the rest follows another, so a walk among them closes.
void Dependencies::refuse_cycles(const std::string& trace) const
{
  std::map<JobIndex, std::size_t> left;
  for (const auto& [job, held] : held_)
    if (held.awaited > 0)
      left.emplace(job, held.awaited);
  std::vector<JobIndex> peeled;
  for (const auto& [job, followers] : followers_)
    if (!left.contains(job))
      peeled.push_back(job);
  while (!peeled.empty()) {
    const auto followers = followers_.find(peeled.back());
    peeled.pop_back();
    if (followers != followers_.end())
      for (const JobIndex follower : followers->second)
        if (--left[follower] == 0)
          left.erase(peeled.emplace_back(follower));
  }
  if (left.empty())
    return;

  std::map<JobIndex, JobIndex> predecessors;
  for (const auto& [job, count] : left)
    if (const auto followers = followers_.find(job); followers != followers_.end())
      for (const JobIndex follower : followers->second)
        predecessors.emplace(follower, job);
  JobIndex first = left.begin()->first;
  while (left.erase(first) > 0)
    first = predecessors.at(first);
  constexpr std::size_t most_shown = 10;
  std::string cycle = quote(jobs_[first].id);
  JobIndex job = first;
  for (std::size_t shown = 0; shown < most_shown && (shown == 0 || job != first); ++shown)
    cycle += " after " + quote(jobs_[job = predecessors.at(job)].id);
  throw InputError(
      fmt::format("{}: jobs wait for each other in a cycle: {}{}", trace, cycle, job == first ? "" : " ..."));
}

void Dependencies::settle(JobIndex job, JobState outcome, Seconds now)
{
  const auto followers = followers_.extract(job);
  if (!followers)
    return;
  for (const JobIndex follower : followers.mapped()) {
    Held& held = held_.at(follower);
    if (held.fault != nullptr)
      continue;
    if (held.think_time ? outcome == JobState::rejected : outcome != JobState::completed)
      held.fault = dependency_faults::failed;
    else if (--held.awaited > 0)
      continue;
    else if (held.think_time)
      jobs_[follower].submit = instant_after(now, *held.think_time);
    jobs_.release(follower, std::max(jobs_[follower].submit, now));
  }
}

} // namespace clustersim
