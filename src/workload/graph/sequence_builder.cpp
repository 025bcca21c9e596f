#include "workload/graph/sequence_builder.hpp"

#include "base/mix_bits.hpp"

#include <algorithm>

namespace clustersim::workload {

SequenceBuilder::Index SequenceBuilder::add(const Operation& operation)
{
  const bool blocks = operation.kind == Operation::Kind::compute || operation.kind == Operation::Kind::join;
  // A request from after the gate requires the gate itself.
  if (gate_ && std::ranges::none_of(awaited_, [&](Index request) { return request > *gate_; }))
    awaited_.push_back(*gate_);
  if (!blocks && awaited_.size() > 1) {
    gate_.reset();
    awaited_.assign(1, add({Operation::Kind::join}));
  }
  const Index index = graph_.add(operation);
  for (const Index request : awaited_)
    graph_.require(index, request);
  if (blocks)
    gate_ = index;
  else if (!awaited_.empty())
    gate_ = awaited_.front();
  awaited_.clear();
  if (!blocks)
    open_.push_back(index);
  return index;
}

SequenceBuilder::Index SequenceBuilder::start(int subprogram, std::uint64_t communicator)
{
  const auto tag = static_cast<int>(mix_bits(communicator, starts_[communicator]++) >> 33);
  return add({Operation::Kind::start, subprogram, 0, tag});
}

void SequenceBuilder::wait(Index request)
{
  awaited_.push_back(request);
}

void SequenceBuilder::wait_for_all()
{
  awaited_.insert(awaited_.end(), open_.begin(), open_.end());
  open_.clear();
}

void SequenceBuilder::finish(OperationGraph& graph)
{
  graph_.finish(graph);
  gate_.reset();
  awaited_.clear();
  open_.clear();
  starts_.clear();
}

} // namespace clustersim::workload
