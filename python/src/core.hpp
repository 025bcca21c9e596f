// What the files of the extension `clustersim._core` share. Everything here is called with the GIL held.
#pragma once

#include "base/interruption.hpp"
#include "run/run.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <chrono>

namespace clustersim::python {

namespace nb = nanobind;

/// Defined at namespace scope, adds a file's bindings to the module, after Platform, Workload and the exceptions.
struct Bindings {
  explicit Bindings(void (*bind)(nb::module_& module)) noexcept;
};

/// Reads and checks the arguments of `clustersim.simulate`. Python policies among `options` are in `Run::options()`.
/// `Run::warnings()` are for the caller to give.
run::Run run_of(const nb::object& platform, const nb::object& trace, const nb::dict& options);

/// Makes `value`, a policy written in Python, the choice for `option`: scheduler, power-policy or predictor.
/// Such objects may be called, and destroyed, without the GIL.
void choose_policy(std::string_view option, const nb::object& value, Options& options);

/// A `clustersim.Results`.
nb::object python_results(const Results& results);

/// As a `clustersim.SimulationWarning` at the line that called the package. Throws if warnings are errors.
void warn(const Diagnostic& warning);
/// As a `clustersim.Diagnostic`.
nb::object python_diagnostic(const Diagnostic& diagnostic);

/// Users' files may hold bytes that are not UTF-8, which are kept as `os.fsdecode` keeps them, so that a policy can
/// tell such names apart. Results and messages go through `valid_utf8` first.
nb::str python_text(std::string_view text);

/// Before 3.14, Python ends a daemon thread that wants the GIL after exit by unwinding its stack, and nanobind's
/// `noexcept` frames would abort the process. This stops such a thread for good, as later versions do.
struct UnwindBarrier {
  ~UnwindBarrier();
};

/// Calls a function or class of a Python module.
template <class... Values>
nb::object call(const char* module, const char* name, const Values&... values)
{
  const nb::object function = nb::module_::import_(module).attr(name);
  const UnwindBarrier barrier;
  return function(values...);
}

/// While this lives, the library's work on this thread lets Python handle signals, so that Ctrl-C throws. The GIL may
/// be released meanwhile. Once it has thrown, it throws at each poll.
class Interruptible : public Interrupter {
public:
  Interruptible();
  ~Interruptible() override;

  void poll() override;

private:
  /// Called about ten times a second, with the GIL.
  virtual void attend() {}

  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  std::optional<nb::python_error> thrown_;
};

} // namespace clustersim::python
