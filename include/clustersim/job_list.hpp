#pragma once

#include <clustersim/job.hpp>

#include <cstddef>
#include <iterator>
#include <vector>

namespace clustersim {

/// Jobs in order, any of which can leave in constant time, also during a loop over the list.
class JobList {
public:
  class Iterator {
  public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = JobIndex;
    using difference_type = std::ptrdiff_t;
    using pointer = const JobIndex*;
    using reference = JobIndex;

    Iterator() = default;
    JobIndex operator*() const { return job_; }
    Iterator& operator++()
    {
      // A job that has left still points forwards, so the walk finds the list again.
      do
        job_ = list_->links_[job_].next;
      while (job_ != none && !list_->contains(job_));
      return *this;
    }
    Iterator operator++(int)
    {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator&) const = default;

  private:
    friend JobList;
    Iterator(const JobList* list, JobIndex job) : list_(list), job_(job) {}

    const JobList* list_ = nullptr;
    JobIndex job_ = none;
  };

  Iterator begin() const { return {this, first_}; }
  Iterator end() const { return {this, none}; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// Throws Error if the list is empty.
  JobIndex front() const;
  bool contains(JobIndex job) const { return job < links_.size() && links_[job].previous != absent; }

  /// These do nothing if the job is already in, or out.
  void push_back(JobIndex job);
  void insert(Iterator before, JobIndex job);
  void erase(JobIndex job);

private:
  static constexpr JobIndex none = ~JobIndex{0};
  static constexpr JobIndex absent = none - 1;
  struct Links {
    JobIndex previous = absent;
    JobIndex next = none;
  };

  std::vector<Links> links_;
  JobIndex first_ = none;
  JobIndex last_ = none;
  std::size_t size_ = 0;
};

} // namespace clustersim
