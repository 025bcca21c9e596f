#include <clustersim/error.hpp>
#include <clustersim/job_list.hpp>

namespace clustersim {

JobIndex JobList::front() const
{
  if (empty())
    throw Error("an empty list of jobs has no front");
  return first_;
}

void JobList::push_back(JobIndex job)
{
  insert(end(), job);
}

void JobList::insert(Iterator before, JobIndex job)
{
  if (contains(job))
    return;
  if (job >= links_.size())
    links_.resize(std::size_t{job} + 1);
  JobIndex& previous = *before == none ? last_ : links_[*before].previous;
  links_[job] = {previous, *before};
  (previous == none ? first_ : links_[previous].next) = job;
  previous = job;
  ++size_;
}

void JobList::erase(JobIndex job)
{
  if (!contains(job))
    return;
  const auto [previous, next] = links_[job];
  (previous == none ? first_ : links_[previous].next) = next;
  (next == none ? last_ : links_[next].previous) = previous;
  links_[job].previous = absent;
  --size_;
}

} // namespace clustersim
