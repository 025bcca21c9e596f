#pragma once

#include <clustersim/node_set.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

namespace clustersim::schedule::slurm {

/// The node numbers from `first` that a NodeMask has bits for.
struct Region {
  int first = 0;
  int count = 0;

  std::size_t words() const { return (count + 63) / 64; }
};

/// Nodes of a Region as bits. Where nodes are shared, the sets of a backfill pass are too scattered for ranges.
class NodeMask {
public:
  using Word = std::uint64_t;

  NodeMask() = default;
  explicit NodeMask(Region region) : region_(region), words_(region.words()) {}

  std::span<Word> words() { return words_; }
  std::span<const Word> words() const { return words_; }

  /// These two ignore the nodes outside the region.
  void add(const NodeSet& nodes)
  {
    for (const NodeSet::Range range : nodes.ranges())
      for_each_word(range, [&](std::size_t word, Word bits) { words_[word] |= bits; });
  }
  void remove(const NodeSet& nodes)
  {
    for (const NodeSet::Range range : nodes.ranges())
      for_each_word(range, [&](std::size_t word, Word bits) { words_[word] &= ~bits; });
  }
  /// `others` begin at the word `first`. Returns whether it had any of them.
  bool remove(std::span<const Word> others, std::size_t first = 0)
  {
    Word removed = 0;
    for (std::size_t word = 0; word < others.size(); ++word) {
      removed |= words_[first + word] & others[word];
      words_[first + word] &= ~others[word];
    }
    return removed != 0;
  }

  bool has_at_least(int count) const
  {
    for (auto word = words_.begin(); count > 0 && word != words_.end(); ++word)
      if (*word != 0)
        count -= count == 1 ? 1 : std::popcount(*word);
    return count <= 0;
  }

  /// Calls `visit(word, bits)` for the words that have bits of the range.
  void for_each_word(NodeSet::Range range, const auto& visit) const
  {
    const int first = std::max(range.first - region_.first, 0);
    const int last = std::min(range.last - region_.first, region_.count - 1);
    for (int word = first / 64; first <= last && word <= last / 64; ++word)
      visit(word, (~Word{0} << std::max(first - 64 * word, 0)) & (~Word{0} >> std::max(64 * word + 63 - last, 0)));
  }

  /// The lowest node that it has without either neighbour.
  std::optional<int> first_alone() const
  {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      const Word below = words_[word] << 1 | (word > 0 ? words_[word - 1] >> 63 : 0);
      const Word above = words_[word] >> 1 | (word + 1 < words_.size() ? words_[word + 1] << 63 : 0);
      if (const Word alone = words_[word] & ~below & ~above; alone != 0)
        return region_.first + 64 * static_cast<int>(word) + std::countr_zero(alone);
    }
    return std::nullopt;
  }

  /// In rising order.
  std::vector<NodeSet::Range> runs() const
  {
    std::vector<NodeSet::Range> found;
    found.reserve(2 * words_.size());
    for (int base = region_.first; Word bits : words_) {
      while (bits != 0) {
        const int first = std::countr_zero(bits);
        const int length = std::countr_one(bits >> first);
        if (found.empty() || found.back().last + 1 != base + first)
          found.push_back({base + first, 0});
        found.back().last = base + first + length - 1;
        bits = first + length < 64 ? bits & (~Word{0} << (first + length)) : 0;
      }
      base += 64;
    }
    return found;
  }
  NodeSet nodes() const { return NodeSet::of_ranges(runs()); }

private:
  Region region_;
  std::vector<Word> words_;
};

} // namespace clustersim::schedule::slurm
