#pragma once

#include "workload/apps/script.hpp"
#include "workload/batsim/work.hpp"

// Parallel tasks as applications with one rank to a node, which computes while its messages travel.
namespace clustersim::batsim {

/// A task whose amounts are listed one by one, gathered by node.
struct Matrix {
  /// `cpu` has one number for each executor and `com` one row for each sender; either may be empty.
  Matrix(Executors size, std::span<const double> cpu, std::span<const Bytes> com);

  int executors;
  Demand demand;
  std::vector<double> flops;              ///< By node, of its busiest executor.
  std::vector<RankMessage> by_sender;     ///< Between different nodes, and not empty.
  std::vector<std::uint32_t> by_receiver; ///< Positions in `by_sender`.
};

std::shared_ptr<const Application> matrix_task(std::shared_ptr<const Matrix> matrix, double flops_per_second);
std::shared_ptr<const Application> homogeneous_task(Executors executors, Seconds compute, Bytes bytes_per_pair);

} // namespace clustersim::batsim
