#include "workload/batsim/tasks.hpp"

#include <algorithm>
#include <numeric>

namespace clustersim::batsim {
namespace {

/// The network models let computing overlap only if it follows a send. An empty message to itself, which is free,
/// makes that hold for a rank that has nothing to send.
void compute_meanwhile(Rank& rank, Seconds time)
{
  rank.send(rank.number(), 0);
  rank.receive(rank.number());
  if (time > 0)
    rank.compute(time);
  rank.wait();
}

class MatrixTask final : public Application {
public:
  MatrixTask(std::shared_ptr<const Matrix> matrix, double speed) : matrix_(std::move(matrix)), speed_(speed) {}

  void iterate(Rank& rank) const override
  {
    const std::vector<RankMessage>& messages = matrix_->by_sender;
    for (const RankMessage& message : std::ranges::equal_range(messages, rank.number(), {}, &RankMessage::from))
      rank.send(message.to, message.bytes);
    const auto receiver = [&](std::uint32_t position) { return messages[position].to; };
    for (const std::uint32_t position : std::ranges::equal_range(matrix_->by_receiver, rank.number(), {}, receiver))
      rank.receive(messages[position].from);
    compute_meanwhile(rank, matrix_->flops[rank.number()] / speed_);
  }

private:
  std::shared_ptr<const Matrix> matrix_;
  double speed_;
};

class HomogeneousTask final : public Application {
public:
  HomogeneousTask(Executors executors, Seconds compute, Bytes bytes)
      : executors_(executors), compute_(compute), bytes_(bytes)
  {
  }

  /// In a large job, one partner takes the bytes for a run of neighbours, so that messages grow only with the nodes.
  void iterate(Rank& rank) const override
  {
    const int self = rank.number();
    const int nodes = rank.count();
    const std::int64_t partners = std::min<std::int64_t>(nodes - 1, most_partners);
    for (std::int64_t partner = 0; partner < partners; ++partner) {
      const int first = static_cast<int>(1 + partner * (nodes - 1) / partners);
      const int run = static_cast<int>(1 + (partner + 1) * (nodes - 1) / partners) - first;
      const int distance = first + run / 2;
      const int to = (self + distance) % nodes;
      rank.send(to, bytes_ * run * executors_.on_node(self) * executors_.on_node(to));
      rank.receive((self + nodes - distance) % nodes);
    }
    compute_meanwhile(rank, compute_);
  }

private:
  Executors executors_;
  Seconds compute_;
  Bytes bytes_;
};

} // namespace

Matrix::Matrix(Executors size, std::span<const double> cpu, std::span<const Bytes> com)
    : executors(size.count), flops(size.nodes())
{
  for (std::size_t executor = 0; executor < cpu.size(); ++executor)
    flops[executor / size.per_node] = std::max(flops[executor / size.per_node], cpu[executor]);
  demand.flops = std::ranges::max(flops);

  std::vector<Bytes> out(flops.size());
  std::vector<Bytes> in(flops.size());
  for (std::size_t cell = 0; cell < com.size(); ++cell) {
    const int from = static_cast<int>(cell / executors) / size.per_node;
    const int to = static_cast<int>(cell % executors) / size.per_node;
    if (from == to || com[cell] == 0)
      continue;
    by_sender.push_back({from, to, com[cell]});
    demand.sent += com[cell];
    demand.busiest = std::max({demand.busiest, out[from] += com[cell], in[to] += com[cell]});
  }
  by_sender.shrink_to_fit();
  by_receiver.resize(by_sender.size());
  std::iota(by_receiver.begin(), by_receiver.end(), 0);
  std::ranges::sort(by_receiver, {},
                    [&](std::uint32_t position) { return std::pair(by_sender[position].to, position); });
}

std::shared_ptr<const Application> matrix_task(std::shared_ptr<const Matrix> matrix, double flops_per_second)
{
  return std::make_shared<MatrixTask>(std::move(matrix), flops_per_second);
}

std::shared_ptr<const Application> homogeneous_task(Executors executors, Seconds compute, Bytes bytes_per_pair)
{
  return std::make_shared<HomogeneousTask>(executors, compute, bytes_per_pair);
}

} // namespace clustersim::batsim
