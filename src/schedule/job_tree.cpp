#include "schedule/job_tree.hpp"

#include <utility>

namespace clustersim::schedule {
namespace {

constexpr std::size_t jobs_per_leaf = 48;
constexpr std::size_t children_per_node = 12;

template <class T>
std::vector<T> take_lower_part(std::vector<T>& items, bool all_but_one)
{
  const auto cut = all_but_one && !items.empty() ? items.end() - 1 : items.begin() + items.size() / 2;
  std::vector<T> lower(std::move_iterator(items.begin()), std::move_iterator(cut));
  items.erase(items.begin(), cut);
  return lower;
}

} // namespace

void JobTree::insert(const QueuedJob& job)
{
  // Jobs that come in order leave full nodes behind, which keeps the tree low.
  const bool is_last = highest_ < job;
  if (is_last)
    highest_ = job;
  root_.insert(job, is_last);
  if (root_.overfull()) {
    Node upper = std::exchange(root_, {});
    root_.children.push_back(upper.split_off_lower_part(is_last));
    root_.children.push_back(std::move(upper));
    root_.rebuild_shapes();
  }
}

bool JobTree::erase(const QueuedJob& job)
{
  const bool erased = root_.erase(job);
  while (root_.children.size() == 1)
    root_ = Node(std::move(root_.children.front()));
  return erased;
}

const QueuedJob& JobTree::front() const
{
  const Node* node = &root_;
  while (!node->children.empty())
    node = &node->children.front();
  return node->jobs.front();
}

const QueuedJob& JobTree::smallest()
{
  while (true) {
    const double least = root_.shapes.front().nodes;
    if (const QueuedJob* const job = find({0, never, least, least}, [](const QueuedJob& /*job*/) { return true; }))
      return *job;
  }
}

void JobTree::copy_first(std::size_t count, std::vector<QueuedJob>& out) const
{
  root_.copy_until(out.size() + std::min(count, SIZE_MAX - out.size()), out);
}

bool JobTree::Node::overfull() const
{
  return jobs.size() > jobs_per_leaf || children.size() > children_per_node;
}

std::vector<JobTree::Node>::iterator JobTree::Node::child_for(const QueuedJob& job)
{
  return std::partition_point(children.begin(), children.end() - 1, [&](const Node& node) { return node.bound < job; });
}

void JobTree::Node::insert(const QueuedJob& job, bool is_last)
{
  add_shape({job.nodes, job.estimate});
  if (children.empty()) {
    jobs.insert(std::upper_bound(jobs.begin(), jobs.end(), job), job);
    return;
  }
  const auto child = child_for(job);
  child->insert(job, is_last);
  if (child->overfull())
    children.insert(child, child->split_off_lower_part(is_last));
}

bool JobTree::Node::erase(const QueuedJob& job)
{
  has_lost_jobs = true;
  if (children.empty()) {
    const auto found = std::lower_bound(jobs.begin(), jobs.end(), job);
    if (found == jobs.end() || found->job != job.job)
      return false;
    jobs.erase(found);
    return true;
  }
  const auto child = child_for(job);
  const bool erased = child->erase(job);
  if (child->jobs.empty() && child->children.empty())
    children.erase(child);
  return erased;
}

JobTree::Node JobTree::Node::split_off_lower_part(bool all_but_one)
{
  Node lower{take_lower_part(jobs, all_but_one), take_lower_part(children, all_but_one), {}, {}};
  lower.bound = lower.children.empty() ? lower.jobs.back() : lower.children.back().bound;
  lower.rebuild_shapes();
  rebuild_shapes();
  return lower;
}

void JobTree::Node::add_shape(Shape shape)
{
  auto begin = std::ranges::upper_bound(shapes, shape.nodes, {}, &Shape::nodes);
  if (begin != shapes.begin()) {
    if (begin[-1].estimate <= shape.estimate)
      return;
    if (begin[-1].nodes == shape.nodes)
      --begin;
  }
  const auto end = std::find_if(begin, shapes.end(), [&](Shape other) { return other.estimate < shape.estimate; });
  shapes.insert(shapes.erase(begin, end), shape);
}

void JobTree::Node::rebuild_shapes()
{
  has_lost_jobs = std::ranges::any_of(children, &Node::has_lost_jobs);
  shapes.clear();
  for (const QueuedJob& job : jobs)
    add_shape({job.nodes, job.estimate});
  std::vector<Shape> both;
  for (const Node& child : children) {
    both.resize(shapes.size() + child.shapes.size());
    std::ranges::merge(shapes, child.shapes, both.begin(), [](Shape a, Shape b) {
      return a.nodes != b.nodes ? a.nodes < b.nodes : a.estimate < b.estimate;
    });
    shapes.clear();
    for (const Shape shape : both)
      if (shapes.empty() || shape.estimate < shapes.back().estimate)
        shapes.push_back(shape);
  }
}

bool JobTree::Node::may_have_job_for(const Hole& hole) const
{
  if (hole.misfits != nullptr && !hole.misfits->empty())
    return std::ranges::any_of(shapes, [&](Shape shape) { return hole.holds(shape.nodes, shape.estimate); });
  // Only the smallest, and the shortest of those that are small enough, need a look.
  const auto end = std::ranges::upper_bound(shapes, hole.nodes, {}, &Shape::nodes);
  return end != shapes.begin() && (shapes.front().nodes <= hole.extra_nodes || hole.ends_in_time(end[-1].estimate));
}

const QueuedJob* JobTree::Node::find(const Hole& hole, const Accepts& accepts)
{
  if (!may_have_job_for(hole))
    return nullptr;
  for (const QueuedJob& job : jobs)
    if (hole.holds(job.nodes, job.estimate) && accepts(job))
      return &job;
  for (Node& child : children)
    if (const QueuedJob* job = child.find(hole, accepts))
      return job;
  if (has_lost_jobs)
    rebuild_shapes();
  return nullptr;
}

void JobTree::Node::copy_until(std::size_t size, std::vector<QueuedJob>& out) const
{
  out.insert(out.end(), jobs.begin(), jobs.begin() + std::min(jobs.size(), size - out.size()));
  for (auto child = children.begin(); child != children.end() && out.size() < size; ++child)
    child->copy_until(size, out);
}

} // namespace clustersim::schedule
