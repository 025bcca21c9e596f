#include "network/hybrid/iteration_export.hpp"

#include "base/csv_writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace clustersim {
namespace {

/// Buffers are read this often in the time of the job's previous iteration, and at most `most_samples` times.
constexpr double samples_per_iteration = 8;
constexpr std::size_t most_samples = 64;

class IterationExport final : public NetworkModel {
public:
  IterationExport(std::unique_ptr<PacketLevel> packets, const std::filesystem::path& folder)
      : packets_(std::move(packets)),
        ports_(folder / "ports.csv"),
        iterations_(folder / "iterations.csv"),
        counters_(folder / "counters.csv"),
        version_(folder / "export.json")
  {
    packets_->watch_iterations();
    version_.write("{\n  \"format_version\": 1\n}\n");
    iteration_rows_.row({"job", "app", "iteration", "start", "time", "ideal_time", "nodes"});
    counter_rows_.row({"job", "iteration", "port_id", "sent_bytes", "stalled_time", "mean_waiting", "mean_occupancy",
                       "min_occupancy", "q1_occupancy", "median_occupancy", "q3_occupancy", "max_occupancy"});
    constexpr std::array kinds{"injection", "local", "global", "ejection"};
    CsvWriter rows(ports_);
    rows.row({"port_id", "kind", "from", "port", "to"});
    int number = 0;
    for (const PortCounters& port : packets_->counters())
      rows.number(number++)
          .plain(kinds[static_cast<int>(port.kind)])
          .number(port.from)
          .number(port.port)
          .number(port.to)
          .end_row();
  }

  void begin(Seconds now, const Communicating& phase) override
  {
    packets_->begin(now, phase);
    Window& window = windows_[phase.job] = {phase.app.name, phase.nodes.to_string(), phase.ideal.total};
    open(window, now, phase.ideal.total, packets_->counters());
  }

  NetworkReport end(Seconds now, JobIndex job) override
  {
    windows_.erase(job);
    return packets_->end(now, job);
  }

  Seconds advance(Seconds now, Seconds horizon) override
  {
    while (now < horizon && !windows_.empty() && !packets_->any_completed()) {
      Seconds until = horizon;
      for (const auto& [job, window] : windows_)
        until = std::min(until, window.next_sample());
      now = packets_->advance(now, std::max(until, now));
      const std::vector<PortCounters> ports = packets_->counters();
      for (auto& [job, window] : windows_)
        if (window.next_sample() <= now)
          sample(window, ports);
      for (const JobIndex job : packets_->take_iterated())
        close(job, now, ports);
    }
    return windows_.empty() ? horizon : now;
  }

  void finish(Results& /*results*/) override
  {
    const std::array files{&ports_, &iterations_, &counters_, &version_};
    for (Output* file : files)
      file->close();
    for (Output* file : files)
      file->publish();
  }

  void set_speed(Seconds now, JobIndex job, double speed) override { packets_->set_speed(now, job, speed); }
  void update(Seconds now, Pace& pace) override { packets_->update(now, pace); }
  std::vector<std::pair<JobIndex, Seconds>> take_computing() override { return packets_->take_computing(); }
  LinkBytes link_bytes() const override { return packets_->link_bytes(); }

private:
  /// A job's iteration that is under way.
  struct Window {
    Label app;
    std::string nodes;
    Seconds ideal;
    Seconds start = 0;
    Seconds interval = 0;
    std::vector<PortCounters> at_start = {};
    std::vector<std::vector<float>> occupancies = {}; ///< By sample, then by port.
    std::vector<Bytes> waiting = {};                  ///< Summed over the samples.

    Seconds next_sample() const
    {
      return occupancies.size() < most_samples ? start + interval * (static_cast<double>(occupancies.size()) + 0.5)
                                               : never;
    }
  };

  static void open(Window& window, Seconds now, Seconds expected, std::vector<PortCounters> ports)
  {
    window.start = now;
    window.interval = expected / samples_per_iteration;
    window.occupancies.clear();
    window.waiting.assign(ports.size(), 0);
    window.at_start = std::move(ports);
  }

  static void sample(Window& window, const std::vector<PortCounters>& ports)
  {
    std::vector<float>& occupancies = window.occupancies.emplace_back(ports.size());
    for (std::size_t port = 0; port < ports.size(); ++port) {
      occupancies[port] = static_cast<float>(ports[port].occupancy);
      window.waiting[port] += ports[port].waiting;
    }
  }

  void close(JobIndex job, Seconds now, const std::vector<PortCounters>& ports)
  {
    Window& window = windows_.at(job);
    const double iteration = iterations_done_[job]++;
    iteration_rows_.number(job).text(window.app.text()).number(iteration).number(window.start);
    iteration_rows_.number(now - window.start).number(window.ideal).plain(window.nodes).end_row();
    if (window.occupancies.empty())
      sample(window, ports);
    std::vector<double> values(window.occupancies.size());
    const auto count = static_cast<double>(values.size());
    for (std::size_t port = 0; port < ports.size(); ++port) {
      std::ranges::transform(window.occupancies, values.begin(), [&](const auto& all) { return all[port]; });
      std::ranges::sort(values);
      const Bytes sent = ports[port].sent - window.at_start[port].sent;
      const Seconds stalled = ports[port].stalled - window.at_start[port].stalled;
      if (sent == 0 && stalled == 0 && values.back() == 0 && window.waiting[port] == 0)
        continue;
      counter_rows_.number(job).number(iteration).number(static_cast<double>(port)).number(sent);
      counter_rows_.number(std::round(stalled * 1e12) / 1e12).number(std::round(window.waiting[port] / count));
      counter_rows_.number(std::round(std::reduce(values.begin(), values.end()) / count));
      for (std::size_t quarter = 0; quarter <= 4; ++quarter)
        counter_rows_.number(values[(quarter * (values.size() - 1) + 2) / 4]);
      counter_rows_.end_row();
    }
    open(window, now, std::max(now - window.start, window.ideal), ports);
  }

  std::unique_ptr<PacketLevel> packets_;
  Output ports_;
  Output iterations_;
  Output counters_;
  Output version_;
  CsvWriter iteration_rows_{iterations_};
  CsvWriter counter_rows_{counters_};
  std::map<JobIndex, Window> windows_;
  std::map<JobIndex, double> iterations_done_;
};

} // namespace

std::unique_ptr<NetworkModel> with_iteration_export(std::unique_ptr<PacketLevel> packets,
                                                    const std::filesystem::path& folder)
{
  make_folder(folder);
  return std::make_unique<IterationExport>(std::move(packets), folder);
}

} // namespace clustersim
