#include "console.hpp"

#include "io/output.hpp"
#include "io/utf8.hpp"

#include <fcntl.h>
#include <fmt/color.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>

namespace clustersim {
namespace {

bool shows_colours()
{
  const char* const terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && terminal != nullptr && std::string_view(terminal) != "dumb" &&
         std::getenv("NO_COLOR") == nullptr;
}

void print_labelled(std::string_view label, fmt::terminal_color colour, std::string_view message)
{
  const fmt::text_style style = shows_colours() ? fg(colour) : fmt::text_style();
  const std::string line = fmt::format("{} {}\n", fmt::styled(label, style), valid_utf8(message));
  std::fwrite(line.data(), 1, line.size(), stderr);
}

/// Any other broken pipe ends the process as usual.
void on_broken_pipe(int signal)
{
  const int before = errno;
  if (pollfd stream{STDERR_FILENO, 0, 0}; poll(&stream, 1, 0) > 0) {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  } else {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  errno = before;
}

} // namespace

void guard_standard_streams()
{
  // The next file to be opened would take a closed stream's number. Using standard input or output must still fail.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  struct sigaction action{};
  if (sigaction(SIGPIPE, nullptr, &action) != 0 || action.sa_handler == SIG_IGN)
    return;
  action.sa_handler = on_broken_pipe;
  action.sa_flags = SA_RESTART;
  sigaction(SIGPIPE, &action, nullptr);
}

void print(std::string_view text)
{
  std::fflush(stdout); // A plug-in may have printed.
  write_file("-", text);
}

void print_warnings(const std::vector<Diagnostic>& warnings)
{
  for (const std::string& warning : warnings)
    print_labelled("warning:", fmt::terminal_color::yellow, warning);
}

void print_error(std::string_view message)
{
  print_labelled("error:", fmt::terminal_color::red, message);
}

} // namespace clustersim
