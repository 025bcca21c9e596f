// Schedulers, power policies and predictors that are written in Python.
#include "view_handle.hpp"

namespace clustersim::python {
namespace {

/// The object of the user's class.
class PythonPolicy : public NamedPolicy {
public:
  PythonPolicy(std::string_view option, const nb::object& object, const char* method)
  {
    const std::string start = std::string(option) + ": ";
    if (object.is_type())
      throw InputError(start + "expected an object, not a class; write " + name_of(object) + "()");
    name_ = name_of(object.type());
    if (!nb::hasattr(object, method))
      throw InputError(start + "an object of the class '" + name_ + "' has no method '" + method + "'");
    method_ = object.attr(method);
  }
  ~PythonPolicy() override
  {
    const PyGILState_STATE gil = PyGILState_Ensure();
    method_.reset();
    PyGILState_Release(gil);
  }

  std::string name() const override { return name_; }

protected:
  template <class Target>
  nb::object call(Target& target) const
  {
    struct Lent {
      ViewHandle<Target> handle;
      ~Lent() { handle.end(); }
    };
    const Lent lent{ViewHandle(target)};
    const UnwindBarrier barrier;
    nb::object answer = method_(ViewHandle(lent.handle));
    poll_interrupter(); // The policy may have caught an interruption that left a decision half applied.
    return answer;
  }

  /// An attribute, or a method as in C++.
  static bool trait(const nb::object& object, const char* name, bool otherwise)
  {
    const nb::object value = nb::getattr(object, name, nb::bool_(otherwise));
    return static_cast<bool>(nb::bool_(PyCallable_Check(value.ptr()) != 0 ? value() : value));
  }

  /// A generator or a list of decisions would be dropped in silence.
  void expect_nothing(const nb::object& answer) const
  {
    if (!answer.is_none())
      throw PolicyError("'" + name_ + "' returned a " + name_of(answer.type()) +
                        "; a policy decides by calling its view, and returns nothing");
  }

  static std::string name_of(const nb::handle& type) { return nb::cast<std::string>(type.attr("__name__")); }

private:
  std::string name_;
  nb::object method_;
};

class PythonScheduler : public Scheduler, public PythonPolicy {
public:
  PythonScheduler(const nb::object& object, const Options& options)
      : PythonPolicy("scheduler", object, "schedule"), delegates_(options)
  {
  }

  void schedule(SchedulerView& view) override
  {
    const nb::gil_scoped_acquire gil;
    Decision decision{view, delegates_};
    expect_nothing(call(decision));
  }

private:
  Delegates delegates_;
};

class PythonPowerPolicy : public PowerPolicy, public PythonPolicy {
public:
  explicit PythonPowerPolicy(const nb::object& object)
      : PythonPolicy("power_policy", object, "control"), guarantees_cap_(trait(object, "guarantees_cap", true))
  {
  }

  void control(PowerView& view) override
  {
    const nb::gil_scoped_acquire gil;
    expect_nothing(call(view));
  }
  bool guarantees_cap() const override { return guarantees_cap_; }

private:
  bool guarantees_cap_;
};

class PythonPredictor : public Predictor, public PythonPolicy {
public:
  explicit PythonPredictor(const nb::object& object)
      : PythonPolicy("predictor", object, "predict"), watches_ports_(trait(object, "watches_ports", false))
  {
  }

  Prediction predict(const Query& query) override
  {
    const nb::gil_scoped_acquire gil;
    const nb::object answer = call(query);
    if (!nb::hasattr(answer, "__float__"))
      throw PolicyError("predictor '" + name() + "' returned a " + name_of(answer.type()) +
                        ", not a number of seconds");
    return {static_cast<double>(nb::float_(answer))};
  }
  bool watches_ports() const override { return watches_ports_; }

private:
  bool watches_ports_;
};

} // namespace

void choose_policy(std::string_view option, const nb::object& value, Options& options)
{
  if (option == "scheduler")
    options.scheduler = std::make_shared<PythonScheduler>(value, options);
  else if (option == "power-policy")
    options.power_policy = std::make_shared<PythonPowerPolicy>(value);
  else
    options.predictor = std::make_shared<PythonPredictor>(value);
}

} // namespace clustersim::python
