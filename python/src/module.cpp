// The module, its exceptions, and the way from Python's arguments to a run.
#include "arguments.hpp"
#include "base/text.hpp"
#include "io/installation.hpp"
#include "io/utf8.hpp"
#include "run/config_file.hpp"
#include "run/run_options.hpp"
#include "run/trace_options.hpp"

#include <clustersim/error.hpp>

#include <set>
#include <thread>

namespace clustersim::python {
namespace {

std::vector<void (*)(nb::module_&)>& further_bindings()
{
  static std::vector<void (*)(nb::module_&)> all;
  return all;
}

// Python ends a daemon thread by force when it next wants the GIL, which the library would not survive. So at exit the
// work of other threads is stopped first. Both are guarded by the GIL.
int interruptibles = 0;
std::optional<std::thread::id> exiting_thread;

void stop_if_exiting()
{
  if (!exiting_thread || exiting_thread == std::this_thread::get_id())
    return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void stop_other_threads()
{
  exiting_thread = std::this_thread::get_id();
  // Not for ever: a Python policy may be blocked.
  for (int round = 0; interruptibles > 0 && round < 500; ++round) {
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

/// The library wraps what a policy throws. If that came from Python, it goes back as itself.
bool restore_python_cause(const std::exception& error)
{
  try {
    std::rethrow_if_nested(error);
  } catch (nb::python_error& cause) {
    cause.restore();
    return true;
  } catch (const std::exception& cause) {
    return restore_python_cause(cause);
  } catch (...) {
    return false;
  }
  return false;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/)
{
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* type = dynamic_cast<const InputError*>(&error) != nullptr    ? "InputError"
                       : dynamic_cast<const PolicyError*>(&error) != nullptr ? "PolicyError"
                                                                             : "Error";
    if (!restore_python_cause(error))
      PyErr_SetObject(nb::module_::import_("clustersim._errors").attr(type).ptr(),
                      python_text(valid_utf8(error.what())).ptr());
  }
}

bool is_text(const nb::handle& value)
{
  return nb::isinstance<nb::str>(value) || nb::hasattr(value, "__fspath__");
}

/// Messages name an option as the command line does.
void set(Settings& settings, const Option& option, const nb::handle& value)
{
  const std::string origin = option.is(Option::positional) ? option.name : "--" + option.name;
  const nb::object texts =
      call("clustersim._inputs", "option_texts", origin, value, option.is(Option::flag), option.is(Option::repeated));
  settings.set(option.name, converted<std::vector<std::string>>(texts), origin);
}

/// Returns those that name a policy and are not text.
nb::dict set_all(Settings& settings, const nb::dict& options)
{
  nb::dict objects;
  std::set<std::string> seen;
  for (const auto& [key, value] : options) {
    auto name = converted<std::string>(key);
    if (name == "from_") // `from` is a keyword of Python.
      name.pop_back();
    const Option& option = settings.option(name);
    if (value.is_none())
      continue;
    if (!seen.insert(option.name).second)
      throw InputError("--" + option.name + ": given twice");
    if (option.name == "predictor" && is_text(value))
      throw InputError("predictor: expected an object; choose a built-in one as in network='hybrid:predictor=last'");
    if (option.name == "predictor" ||
        ((option.name == "scheduler" || option.name == "power-policy") && !is_text(value)))
      objects[option.name.c_str()] = value;
    else
      set(settings, option, value);
  }
  return objects;
}

template <class Work>
auto without_gil(Work work)
{
  Interruptible interruptible;
  const nb::gil_scoped_release released;
  return work();
}

Platform load_platform(const nb::object& platform, const nb::object& prop)
{
  Settings settings(run::run_options());
  const nb::dict options;
  options["platform"] = platform;
  options["prop"] = prop;
  set_all(settings, options);
  return without_gil([&] { return run::platform_of(settings); });
}

/// A table goes through the reader of CSV traces, so that it takes the same column names and gets the same checks.
Workload read_table(const nb::object& table, const Settings& settings)
{
  const auto text = converted<std::string>(call("clustersim._inputs", "table_as_csv", table));
  return without_gil([&] {
    Input input("table", text);
    return run::load_trace(input, settings);
  });
}

Workload workload_of(const nb::object& trace, const Settings& settings)
{
  if (!nb::isinstance<Workload>(trace))
    return read_table(trace, settings);
  Workload workload = nb::cast<const Workload&>(trace);
  run::select_from_loaded(workload, settings);
  return workload;
}

Workload load_workload(const nb::object& trace, const nb::dict& options)
{
  std::vector<Option> declared = run::trace_options();
  declared.push_back({"trace", "TRACE", "The jobs to replay", "", Option::positional});
  Settings settings(std::move(declared));
  set_all(settings, options);
  if (!is_text(trace))
    return workload_of(trace, settings);
  set(settings, settings.option("trace"), trace);
  return without_gil([&] { return run::load_trace(settings); });
}

/// Gives the warnings of a long run while it goes on, at moments when the run may be stopped.
class Warnings : public Observer {
public:
  void observe(Seconds /*now*/, JobIndex /*job*/, const JobResult& /*status*/) override {}
  void diagnose(const Diagnostic& warning) override { pending_.push_back(warning); }
  void give() { std::ranges::for_each(std::exchange(pending_, {}), python::warn); }

private:
  std::vector<Diagnostic> pending_;
};

class Attended : public Interruptible {
public:
  const std::shared_ptr<Warnings> warnings = std::make_shared<Warnings>();

private:
  void attend() override { warnings->give(); }
};

nb::object simulate_run(const nb::object& platform, const nb::object& trace, const nb::dict& options)
{
  run::Run run = run_of(platform, trace, options);
  const std::vector<Diagnostic> early = run.warnings();
  std::ranges::for_each(early, warn);
  Attended attended;
  run.options().observers.push_back(attended.warnings);
  Results results;
  try {
    const nb::gil_scoped_release released;
    results = std::move(run).execute();
  } catch (const InputError&) {
    attended.warnings->give(); // They often tell the cause.
    throw;
  }
  attended.warnings->give();
  results.diagnostics.insert(results.diagnostics.begin(), early.begin(), early.end());
  return python_results(results);
}

void bind_inputs(nb::module_& module)
{
  nb::class_<Platform>(module, "Platform", nb::is_final(), nb::is_weak_referenceable(),
                       "A machine, from `load_platform`.")
      .def_prop_ro("name", [](const Platform& platform) { return python_text(platform.name); })
      .def_prop_ro("node_count", &Platform::node_count)
      .def("__repr__", [](const Platform& platform) {
        return python_text("<Platform " + quote(platform.name) + ": " + count_of(platform.node_count(), "node") + ">");
      });
  nb::class_<Workload>(module, "Workload", nb::is_final(), nb::is_weak_referenceable(),
                       "The jobs of a trace, from `load_trace`.")
      .def_prop_ro("name", [](const Workload& workload) { return python_text(workload.name); })
      .def("__len__", [](const Workload& workload) { return workload.jobs.size(); })
      .def("__repr__", [](const Workload& workload) {
        return python_text("<Workload " + quote(workload.name) + ": " + count_of(workload.jobs.size(), "job") + ">");
      });
  module.def("load_platform", load_platform, nb::arg("platform").none(), nb::arg("prop").none());
  module.def("load_trace", load_workload, nb::arg("trace").none(), nb::arg("options"));
  module.def("simulate", simulate_run, nb::arg("platform").none(), nb::arg("trace").none(), nb::arg("options"));
}

/// A property without a docstring inherits its getter's signature, which here would mostly say `-> object`.
void drop_signatures_of_properties(const nb::module_& module)
{
  for (const auto& [name, type] : nb::borrow<nb::dict>(module.attr("__dict__")))
    if (type.is_type())
      for (const nb::handle member : type.attr("__dict__").attr("values")())
        if (Py_IS_TYPE(member.ptr(), &PyProperty_Type) &&
            nb::cast<std::string>(member.attr("__doc__")).starts_with("(self)"))
          member.attr("__doc__") = "";
}

} // namespace

Bindings::Bindings(void (*bind)(nb::module_&)) noexcept
{
  further_bindings().push_back(bind);
}

run::Run run_of(const nb::object& platform, const nb::object& trace, const nb::dict& options)
{
  std::vector<Option> declared = run::run_options();
  declared.push_back({"predictor", "OBJECT", "For the hybrid network", "", Option::unsaved});
  declared.push_back(
      {"reveal-runtimes", "", "Lets a scheduler ask for true runtimes", "", Option::flag | Option::unsaved});
  Settings settings(std::move(declared));
  const nb::dict objects = set_all(settings, options);
  const bool has_platform = nb::isinstance<Platform>(platform);
  const bool has_jobs = !trace.is_none() && !is_text(trace);
  if (!has_platform && !platform.is_none())
    set(settings, settings.option("platform"), platform);
  if (!has_jobs && !trace.is_none())
    set(settings, settings.option("trace"), trace);
  if (settings.has("config"))
    run::load_config(settings.text("config"), settings);
  if (settings.given("quiet") && !settings.flag("quiet") && !settings.has("config"))
    warn({"no-effect", "{setting} has no effect: simulate() prints nothing", "quiet=False"});

  run::Run::InMemory given{.has_policies = !objects.empty()};
  if (has_platform && settings.has("prop"))
    throw InputError("--prop cannot change a platform that is already loaded; give it to load_platform");
  if (has_platform)
    given.platform = nb::cast<const Platform&>(platform);
  if (has_jobs)
    given.workload = workload_of(trace, settings);
  run::Run run = without_gil([&] { return run::Run(settings, std::move(given)); });
  run.options().reveal_runtimes = settings.flag("reveal-runtimes");
  for (const auto& [option, object] : objects)
    choose_policy(converted<std::string>(option), nb::borrow(object), run.options());
  return run;
}

nb::object python_diagnostic(const Diagnostic& diagnostic)
{
  nb::dict arguments;
  for (const auto& [name, value] : diagnostic.arguments()) {
    const auto* text = std::get_if<std::string>(&value);
    arguments[name.c_str()] =
        text != nullptr ? nb::object(python_text(*text)) : nb::object(nb::float_(std::get<double>(value)));
  }
  return call("clustersim._errors", "Diagnostic", diagnostic.code(), arguments,
              python_text(valid_utf8(diagnostic.text())));
}

void warn(const Diagnostic& warning)
{
  call("clustersim._errors", "warn", python_diagnostic(warning));
}

nb::str python_text(std::string_view text)
{
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  if (decoded == nullptr)
    throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

UnwindBarrier::~UnwindBarrier()
{
  while (Py_IsInitialized() == 0 && exiting_thread && exiting_thread != std::this_thread::get_id())
    std::this_thread::sleep_for(std::chrono::hours(1));
}

Interruptible::Interruptible()
{
  stop_if_exiting();
  ++interruptibles;
}

Interruptible::~Interruptible()
{
  --interruptibles;
}

void Interruptible::poll()
{
  // Taking the GIL from a busy thread takes 5 ms.
  constexpr std::chrono::milliseconds interval{100};
  const auto now = std::chrono::steady_clock::now();
  if (!thrown_ && now - last_ < interval)
    return;
  last_ = now;
  const nb::gil_scoped_acquire gil;
  try {
    if (thrown_)
      PyErr_SetObject(thrown_->type().ptr(), thrown_->value().ptr());
    if (thrown_ || PyErr_CheckSignals() != 0)
      throw nb::python_error();
    stop_if_exiting();
    attend();
  } catch (const nb::python_error& error) {
    thrown_.emplace(error);
    throw;
  }
}

} // namespace clustersim::python

NB_MODULE(_core, module)
{
  using namespace clustersim::python;
  module.attr("version") = clustersim::version();
  // Python never frees what a daemon thread holds at exit, which is no fault to report to the user.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(stop_other_threads));
  bind_inputs(module);
  for (const auto bind : further_bindings())
    bind(module);
  drop_signatures_of_properties(module);
}
