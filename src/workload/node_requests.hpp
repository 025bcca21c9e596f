#pragma once

#include <clustersim/platform.hpp>
#include <clustersim/workload.hpp>

#include <array>

namespace clustersim::workload {

/// Fills a job's constraint, type of GPU and reservation from its fields, whatever format they came in.
class NodeRequestReader {
public:
  void read(Job& job);

private:
  void find_fields(const Fields& fields);

  const Fields::Name* names_ = nullptr;
  std::array<std::string_view, 4>
      found_; ///< The names of the constraint, the reservation, the type and a list with it.
};

/// Drops the constraints and types of GPU of which the platform says nothing, gives numbers to the nodes that jobs are
/// pinned to by name, and warns of what no node meets, with its line. Throws InputError.
void match_node_requests(Workload& workload, const Platform& platform);

} // namespace clustersim::workload
