#include <clustersim/node_set.hpp>

#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>

namespace clustersim {
namespace {

using Range = NodeSet::Range;

/// Up to this many ranges are added or removed in place; more are merged in one pass.
constexpr std::size_t few_ranges = 8;

template <class Ranges>
auto first_reaching(Ranges& ranges, int node)
{
  return std::partition_point(ranges.begin(), ranges.end(), [node](Range range) { return range.last < node; });
}

bool starts_before(Range a, Range b)
{
  return a.first < b.first;
}

bool is_valid(long long first, long long last)
{
  return 0 <= first && first <= last && last < INT_MAX;
}

void check_range(int first, int last)
{
  if (!is_valid(first, last))
    throw Error("there is no range of nodes from " + std::to_string(first) + " to " + std::to_string(last));
}

} // namespace

NodeSet NodeSet::range(int first, int last)
{
  check_range(first, last);
  NodeSet set;
  set.append({first, last});
  return set;
}

NodeSet NodeSet::of(std::vector<int> nodes)
{
  std::sort(nodes.begin(), nodes.end());
  NodeSet set;
  for (const int node : nodes) {
    if (!is_valid(node, node))
      throw Error("there is no node " + std::to_string(node));
    set.append({node, node});
  }
  return set;
}

NodeSet NodeSet::of_ranges(std::vector<Range> ranges)
{
  if (!std::ranges::is_sorted(ranges, starts_before))
    std::ranges::sort(ranges, starts_before);
  NodeSet set;
  set.ranges_.reserve(ranges.size());
  for (const Range range : ranges) {
    check_range(range.first, range.last);
    set.append(range);
  }
  return set;
}

NodeSet NodeSet::parse(std::string_view text)
{
  std::vector<Range> ranges;
  for (const std::string_view part : split_words(text, " \t,")) {
    const std::size_t dash = part.find('-');
    const auto first = to_integer(part.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : to_integer(part.substr(dash + 1));
    if (!first || !last || !is_valid(*first, *last))
      throw InputError(quote(text) + " is not a set of nodes such as '0-4 6'");
    ranges.push_back({static_cast<int>(*first), static_cast<int>(*last)});
  }
  return of_ranges(std::move(ranges));
}

std::vector<int> NodeSet::nodes() const
{
  std::vector<int> all;
  all.reserve(size_);
  for (const Range range : ranges_)
    for (int node = range.first; node <= range.last; ++node)
      all.push_back(node);
  return all;
}

std::string NodeSet::to_string() const
{
  std::string text;
  for (const Range range : ranges_) {
    std::array<char, 32> piece{' '};
    char* end = std::to_chars(&piece[1], &piece[15], range.first).ptr;
    if (range.last != range.first) {
      *end = '-';
      end = std::to_chars(end + 1, &piece[31], range.last).ptr;
    }
    text.append(&piece[text.empty() ? 1 : 0], end);
  }
  return text;
}

bool NodeSet::contains(int node) const
{
  const auto found = first_reaching(ranges_, node);
  return found != ranges_.end() && found->first <= node;
}

bool NodeSet::contains(const NodeSet& other) const
{
  return std::all_of(other.ranges_.begin(), other.ranges_.end(), [this](Range range) {
    const auto found = first_reaching(ranges_, range.last);
    return found != ranges_.end() && found->first <= range.first;
  });
}

NodeSet NodeSet::lowest(int count) const
{
  std::size_t needed = 0;
  for (int left = count; left > 0 && needed < ranges_.size(); ++needed)
    left -= ranges_[needed].size();
  NodeSet set;
  set.ranges_.reserve(needed);
  for (const Range range : ranges().first(needed))
    set.append({range.first, range.first + std::min(range.size(), count - set.size_) - 1});
  return set;
}

void NodeSet::add(const NodeSet& other)
{
  if (&other == this)
    return;
  if (other.ranges_.size() <= few_ranges) {
    for (const Range range : other.ranges_)
      add(range);
    return;
  }
  std::vector<Range> all(ranges_.size() + other.ranges_.size());
  std::merge(ranges_.begin(), ranges_.end(), other.ranges_.begin(), other.ranges_.end(), all.begin(), starts_before);
  ranges_.clear();
  size_ = 0;
  for (const Range range : all)
    append(range);
}

void NodeSet::remove(const NodeSet& other)
{
  if (&other != this && other.ranges_.size() <= few_ranges) {
    for (const Range range : other.ranges_)
      remove(range);
    return;
  }
  // What is left of ranges that did not touch does not touch either.
  std::vector<Range> rest;
  rest.reserve(ranges_.size() + std::min<std::size_t>(other.ranges_.size(), size_));
  int size = 0;
  const auto keep = [&](Range range) {
    rest.push_back(range);
    size += range.size();
  };
  const bool skips = ranges_.size() * few_ranges < other.ranges_.size();
  std::span<const Range> cuts = other.ranges_;
  for (Range range : ranges_) {
    if (skips)
      cuts = {first_reaching(cuts, range.first), cuts.end()};
    for (; !cuts.empty() && cuts.front().first <= range.last; cuts = cuts.subspan(1)) {
      const Range cut = cuts.front();
      if (cut.first > range.first)
        keep({range.first, cut.first - 1});
      range.first = std::max(range.first, cut.last + 1);
      if (cut.last > range.last)
        break; // It may reach into the next range too.
    }
    if (range.first <= range.last)
      keep(range);
  }
  ranges_ = std::move(rest);
  size_ = size;
}

/// `range` must not begin before the last range does.
void NodeSet::append(Range range)
{
  if (ranges_.empty() || range.first > ranges_.back().last + 1) {
    ranges_.push_back(range);
    size_ += range.size();
  } else if (range.last > ranges_.back().last) {
    size_ += range.last - ranges_.back().last;
    ranges_.back().last = range.last;
  }
}

void NodeSet::add(Range range)
{
  const auto begin = first_reaching(ranges_, range.first - 1);
  auto end = begin;
  for (; end != ranges_.end() && end->first <= range.last + 1; ++end) {
    size_ -= end->size();
    range = {std::min(range.first, end->first), std::max(range.last, end->last)};
  }
  size_ += range.size();
  if (begin == end) {
    ranges_.insert(begin, range);
  } else {
    *begin = range;
    ranges_.erase(begin + 1, end);
  }
}

void NodeSet::remove(Range range)
{
  auto begin = first_reaching(ranges_, range.first);
  if (begin != ranges_.end() && begin->first < range.first) {
    const int last = begin->last;
    begin->last = range.first - 1;
    size_ -= std::min(last, range.last) - begin->last;
    ++begin;
    if (last > range.last) {
      ranges_.insert(begin, {range.last + 1, last});
      return;
    }
  }
  auto end = begin;
  for (; end != ranges_.end() && end->last <= range.last; ++end)
    size_ -= end->size();
  if (end != ranges_.end() && end->first <= range.last) {
    size_ -= range.last + 1 - end->first;
    end->first = range.last + 1;
  }
  ranges_.erase(begin, end);
}

} // namespace clustersim
