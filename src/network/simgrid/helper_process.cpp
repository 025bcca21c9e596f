#include "network/simgrid/helper_process.hpp"

#include "base/text.hpp"
#include "io/installation.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

namespace clustersim::network {
namespace {

/// Starts the program with the socket as its input, and returns 0 or an error number. It gets a process group of its
/// own, so that a Ctrl-C which the caller survives does not end it.
int spawn(pid_t& pid, std::string program, std::string service, int socket, int log)
{
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::string parent = std::to_string(getpid());
  const std::array<char*, 4> arguments{program.data(), service.data(), parent.data(), nullptr};
  const int error = posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

} // namespace

HelperProcess::HelperProcess(const char* service, std::string failure) : failure_(std::move(failure)), owner_(getpid())
{
  const std::string program = simgrid_helper_file();
  std::array<int, 2> ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0)
    log_ = memfd_create("SimGrid's log", MFD_CLOEXEC);
  const int error = log_ < 0 ? errno : spawn(pid_, program, service, ends[1], log_);
  socket_ = ends[0];
  close(ends[1]);
  if (error != 0) {
    close(socket_);
    close(log_);
    throw Error(fmt::format("cannot start the helper program {}: {}", program, std::strerror(error)));
  }
}

HelperProcess::~HelperProcess()
{
  // After a fork, the program still serves the parent.
  if (getpid() == owner_ && waitpid(pid_, nullptr, WNOHANG) == 0) {
    kill(pid_, SIGKILL);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  close(socket_);
  close(log_);
}

Message HelperProcess::ask(const Message& request)
{
  if (getpid() != owner_)
    throw Error("a simulation that uses SimGrid's routes or network cannot go on in a forked process; start it there");
  if (request.send(socket_))
    if (std::optional<Message> answer = Message::receive(socket_))
      return std::move(*answer);
  throw InputError(failure_ + ": " + abort_message());
}

/// SimGrid logs "[time] file:line: [root/CRITICAL] message", and then a backtrace.
std::string HelperProcess::abort_message() const
{
  std::string text(std::size_t{1} << 20, '\0');
  text.resize(std::max<ssize_t>(pread(log_, text.data(), text.size(), 0), 0));
  std::string_view log = text;
  constexpr std::string_view mark = "CRITICAL] ";
  if (const std::size_t at = log.find(mark); at != std::string_view::npos)
    log.remove_prefix(at + mark.size());
  const std::string_view line = trim(log.substr(0, log.find('\n')));
  return std::string(line.empty() ? "it crashes, or was killed" : line);
}

} // namespace clustersim::network
