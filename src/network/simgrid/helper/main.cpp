// clustersim-simgrid: holds a SimGrid platform for one simulation of the library, which starts it; see HelperProcess.
#include "network/simgrid/helper/services.hpp"

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>
#include <xbt/log.h>
#include <simgrid/s4u/Engine.hpp>

#include <csignal>
#include <filesystem>
#include <iostream>

namespace {

pid_t parent = 0;

/// A busy service would not notice that the library has gone. PR_SET_PDEATHSIG would not do: it fires when the thread
/// that started this program ends, and another thread may go on with the simulation.
void exit_with_parent()
{
  std::signal(SIGALRM, [](int) {
    if (getppid() != parent)
      _exit(1);
  });
  constexpr timeval period{.tv_usec = 250'000};
  const itimerval timer{period, period};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

/// This program must not keep the caller's pipes and locks alive. glibc has `closefrom` only since 2.34.
void close_inherited_files()
{
  std::error_code ignored;
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
  for (const std::filesystem::path& file : files)
    if (const int descriptor = std::stoi(file.filename()); descriptor > STDERR_FILENO)
      close(descriptor);
}

} // namespace

int main(int argc, char** argv)
{
  const std::string_view service = argc == 3 ? argv[1] : "";
  if (service != "routes" && service != "transfers") {
    std::cerr << "This program is a part of clustersim, which starts it when it is needed.\n";
    return 2;
  }
  parent = static_cast<pid_t>(std::strtol(argv[2], nullptr, 10));
  close_inherited_files();
  exit_with_parent();
  // An abort is a mistake in a platform, which the library reports.
  const rlimit no_core_dump{};
  setrlimit(RLIMIT_CORE, &no_core_dump);

  const simgrid::s4u::Engine engine("clustersim");
  // Plain sharing of links, where the default imitates TCP.
  xbt_log_control_set("xbt_cfg.thresh:warning");
  for (const char* setting : {"network/model:CM02", "network/crosstraffic:no", "network/TCP-gamma:0"})
    simgrid::s4u::Engine::set_config(setting);
  if (service == "routes")
    clustersim::network::serve_routes();
  else
    clustersim::network::serve_transfers();
  _exit(0); // Taking a large platform apart is slow.
}
