#include "engine/simgrid/rehearsal.hpp"

#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace clustersim {
namespace {

/// These end the child's output. Its exit status would be lost in a program that ignores SIGCHLD.
constexpr char succeeded = '\1';
constexpr char threw = '\2';

[[noreturn]] void act_as_child(const std::function<void()>& work, int output)
{
  dup2(output, STDERR_FILENO);
  // Neither the parent's handlers nor a core dump.
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE})
    std::signal(signal, [](int) { _exit(1); });
  try {
    work();
    dprintf(output, "%c", succeeded);
  } catch (const std::exception& error) {
    dprintf(output, "%c%s", threw, error.what());
  }
  _exit(0);
}

std::string read_to_end(int input)
{
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(input, buffer.data(), buffer.size())) != 0;)
    if (size > 0)
      text.append(buffer.data(), size);
    else if (errno != EINTR)
      break;
  return text;
}

/// SimGrid logs "[time] file:line: [root/CRITICAL] message", and then a backtrace.
std::string last_words(std::string_view log)
{
  constexpr std::string_view mark = "CRITICAL] ";
  const std::size_t at = log.find(mark);
  if (at == std::string_view::npos)
    return "it crashes";
  log.remove_prefix(at + mark.size());
  return std::string(trim(log.substr(0, log.find('\n'))));
}

} // namespace

void rehearse(const std::function<void()>& work, const std::string& crash_prefix)
{
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error(std::string("cannot open a pipe: ") + std::strerror(errno));
  const pid_t child = fork();
  const int failure = errno;
  if (child == 0)
    act_as_child(work, ends[1]);
  close(ends[1]);
  const std::string output = read_to_end(ends[0]);
  close(ends[0]);
  if (child < 0)
    throw Error(std::string("cannot start a process: ") + std::strerror(failure));
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (output.ends_with(succeeded))
    return;
  const std::size_t at = output.find(threw);
  throw InputError(at != std::string::npos ? output.substr(at + 1) : crash_prefix + last_words(output));
}

} // namespace clustersim
