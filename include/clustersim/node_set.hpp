#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clustersim {

/// A set of node numbers, kept as ranges: cost follows the number of ranges, not of nodes.
class NodeSet {
public:
  /// The nodes from `first` to `last`, both included.
  struct Range {
    int first;
    int last;

    int size() const { return last - first + 1; }
    bool operator==(const Range&) const = default;
  };

  NodeSet() = default;
  /// Throws Error unless 0 <= first <= last.
  static NodeSet range(int first, int last);
  /// The nodes may come in any order.
  static NodeSet of(std::vector<int> nodes);
  /// So may these, and they may touch or overlap. Throws Error as `range` does.
  static NodeSet of_ranges(std::vector<Range> ranges);
  /// Reads "0-4 6" or "0-4,6". Throws InputError.
  static NodeSet parse(std::string_view text);

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// In rising order; no two touch.
  std::span<const Range> ranges() const { return ranges_; }
  std::vector<int> nodes() const;
  /// As "0-4 6".
  std::string to_string() const;

  bool contains(int node) const;
  bool contains(const NodeSet& other) const;
  /// The `count` lowest-numbered nodes, or all if there are fewer.
  NodeSet lowest(int count) const;

  void add(const NodeSet& other);
  void remove(const NodeSet& other);

  bool operator==(const NodeSet&) const = default;

private:
  void append(Range range);
  void add(Range range);
  void remove(Range range);

  std::vector<Range> ranges_;
  int size_ = 0;
};

} // namespace clustersim
