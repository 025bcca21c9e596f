#pragma once

#include "platform/xml_element.hpp"

#include <string_view>
#include <vector>

namespace clustersim::platform {

/// The first and last number of one piece of a radical, such as "7" or "0-63"; nothing if it is malformed.
std::optional<std::pair<long long, long long>> parse_range(std::string_view text);

/// The names of a valid host or cluster as Slurm would list them; empty if they have letters that such a list cannot
/// hold.
std::string host_list_of(const XmlElement& element);

/// Names that must differ from one another. Those of a cluster's hosts are never all spelled out at once.
/// It refers to the text of the document.
class Names {
public:
  /// The `id` of the element.
  void add_id(const XmlElement& element);
  /// The hosts that `prefix`, `radical` and `suffix` name; returns how many.
  int add_hosts(const XmlElement& cluster);
  /// The `id` of a single host.
  void add_host(const XmlElement& host);

  /// Throws InputError for the first name that was used before.
  void check_unique(const XmlFile& file) const;

private:
  static constexpr int no_number = -1;

  /// The names prefix + number + suffix, for the numbers from `first` to `last`.
  struct Series {
    std::string_view prefix;
    std::string_view suffix;
    int line = 0;
    int first = no_number;
    int last = no_number;

    void spell(int number, std::string& name) const;
  };

  void count_hosts(const XmlElement& element, long long count);

  std::vector<Series> series_;
  int hosts_ = 0;
};

} // namespace clustersim::platform
