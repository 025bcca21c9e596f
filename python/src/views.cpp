// The views, jobs and queries that policies written in Python are shown.
#include "arguments.hpp"
#include "arrays.hpp"
#include "view_handle.hpp"

namespace clustersim::python {
namespace {

using JobNumber = Loose<JobIndex>;
using Nodes = Loose<std::vector<int>>;

/// Looks its record up at each use, since the simulation's arrays move when a job is submitted.
template <class Record>
struct Lookup {
  std::function<const Record&()> get;
};

// How values are shown to Python. Nothing refers to the library's memory.
template <class Value>
nb::object shown(const Value& value)
{
  return nb::cast(value, nb::rv_policy::copy);
}
template <class Item>
nb::object shown(const std::span<const Item>& items)
{
  return array_of(items);
}
nb::object shown(const NodeSet& nodes)
{
  return array_of(nodes.nodes());
}
nb::object shown(const std::span<const JobIndex>& jobs)
{
  return nb::cast(std::vector(jobs.begin(), jobs.end()));
}
nb::object shown(const JobList& jobs)
{
  return nb::cast(std::vector(jobs.begin(), jobs.end()));
}
nb::object shown(const std::string& text)
{
  return python_text(text);
}
nb::object shown(const Label& label)
{
  return python_text(label.text());
}
nb::object shown(const JobState& state)
{
  constexpr std::array names{"unsubmitted",      "waiting",  "running", "completed",
                             "walltime_reached", "rejected", "killed",  "interrupted"};
  return nb::str(names.at(static_cast<std::size_t>(state)));
}
template <class... Fields>
nb::object record(const char* type, const Fields&... fields)
{
  return call("clustersim._records", type, fields...);
}
nb::object shown(const std::span<const Outage>& outages)
{
  nb::list windows;
  for (const Outage& outage : outages)
    windows.append(record("Window", outage.begin, outage.end, shown(outage.nodes)));
  return windows;
}
nb::object shown(const DeviceWatts& watts)
{
  return record("DeviceWatts", watts.cpu, watts.gpu);
}
nb::object shown(const JobDevices& devices)
{
  return record("JobDevices", devices.cpus, devices.gpus, shown(devices.lowest), shown(devices.highest));
}
nb::object shown(const CapEffect& effect)
{
  return record("CapEffect", effect.speed, shown(effect.draw));
}

SchedulerView& target(const ViewHandle<Decision>& handle)
{
  return handle->view;
}
template <class Target>
Target& target(const ViewHandle<Target>& handle)
{
  return *handle;
}
template <class Record>
const Record& target(const Lookup<Record>& lookup)
{
  return lookup.get();
}

/// Binds members of what `Self` stands for. Going through std::function gives nanobind one signature to compile for
/// all properties of a class, and one for all that take a job.
template <class Self>
struct Class : nb::class_<Self> {
  Class(nb::module_& module, const char* name, const char* doc)
      : nb::class_<Self>(module, name, nb::is_final(), nb::is_weak_referenceable(), doc)
  {
  }

  template <class Member>
  Class& property(const char* name, Member member)
  {
    this->def_prop_ro(name, std::function<nb::object(const Self&)>(
                                [member](const Self& self) { return shown(std::invoke(member, target(self))); }));
    return *this;
  }

  template <class Member>
  Class& of_job(const char* name, Member member)
  {
    this->def(name, std::function<nb::object(const Self&, JobNumber)>([member](const Self& self, JobNumber job) {
                return shown(std::invoke(member, target(self), job.value));
              }),
              nb::arg("job"));
    return *this;
  }
};

void bind_jobs(nb::module_& module)
{
  using Request = JobRequest;
  Class<Lookup<Request>>(module, "Job", "What is known of a job when it is submitted.")
      .property("id", &Request::id)
      .property("submit", &Request::submit)
      .property("walltime", &Request::walltime)
      .property("nodes", &Request::nodes)
      .property("cores", &Request::cores)
      .property("gpus", &Request::gpus)
      .property("memory", &Request::memory)
      .property("priority", &Request::priority)
      .property("user", &Request::user)
      .property("account", &Request::account)
      .property("partition", &Request::partition)
      .property("qos", &Request::qos)
      .property("app", &Request::app)
      .def(
          "field",
          [](const Lookup<Request>& job, const Text& name) { return python_text(job.get().fields[name.value]); },
          nb::arg("name"));
  Class<Lookup<JobResult>>(module, "JobStatus", "What has become of a job so far.")
      .property("state", &JobResult::state)
      .property("nodes", &JobResult::nodes)
      .property("size", &JobResult::size)
      .property("start", &JobResult::start)
      .property("finish", &JobResult::finish)
      .property("allocation", &JobResult::allocation);
}

/// What the views of schedulers and of power policies have in common.
template <class Self, class View>
void bind_common(Class<Self>& bound)
{
  bound.property("now", &View::now)
      .property("node_count", [](const View& view) { return view.platform().node_count(); })
      .property("running", &View::running)
      .def(
          "job",
          [](const Self& self, JobNumber job) {
            target(self).job(job);
            return Lookup<JobRequest>{[self, job]() -> const JobRequest& { return target(self).job(job); }};
          },
          nb::arg("job"))
      .def(
          "set_pstate",
          [](const Self& self, Nodes nodes, Loose<int> state) {
            target(self).set_pstate(NodeSet::of(std::move(nodes.value)), state);
          },
          nb::arg("nodes"), nb::arg("state"))
      .def(
          "wake_at", [](const Self& self, Seconds time) { target(self).wake_at(time); }, nb::arg("time"))
      .def("warn", [](const Self& self, const Text& text) { target(self).warn(text.value); }, nb::arg("text"));
}

void bind_scheduler_view(nb::module_& module)
{
  using Self = ViewHandle<Decision>;
  using View = SchedulerView;
  using AnyNodes = Loose<std::optional<std::vector<int>>>;
  Class<Self> bound(module, "SchedulerView", "The machine and its jobs at one instant.");
  bind_common<Self, View>(bound);
  bound.property("free_nodes", &View::free_nodes)
      .property("free_node_count", [](const View& view) { return view.free_nodes().size(); })
      .property("down_nodes", &View::down_nodes)
      .property("maintenance", &View::maintenance)
      .property("queue", &View::queue)
      .property("submitted", &View::submitted)
      .property("ended", &View::ended)
      .of_job("estimate", &View::estimate)
      .of_job("exact_runtime", &View::exact_runtime)
      .of_job("is_at_limit", &View::is_at_limit)
      .of_job("expected_io", &View::expected_io)
      .of_job("suitable_nodes", &View::suitable_nodes)
      .of_job("reserve", [](View& view, JobIndex job) { return view.reserve(job).until; })
      .def(
          "status",
          [](const Self& self, JobNumber job) {
            self->view.status(job);
            return Lookup<JobResult>{[self, job]() -> const JobResult& { return self->view.status(job); }};
          },
          nb::arg("job"))
      .def(
          "fits",
          [](const Self& self, JobNumber job, const AnyNodes& nodes) {
            return nodes.value ? self->view.fits(job, NodeSet::of(*nodes.value)) : self->view.fits(job);
          },
          nb::arg("job"), nb::arg("nodes") = nb::none())
      .def(
          "start",
          [](const Self& self, JobNumber job, const AnyNodes& nodes) {
            nodes.value ? self->view.start(job, NodeSet::of(*nodes.value)) : self->view.start(job);
          },
          nb::arg("job"), nb::arg("nodes") = nb::none())
      .def(
          "start_within",
          [](const Self& self, JobNumber job, Nodes nodes) {
            return self->view.start_within(job, NodeSet::of(std::move(nodes.value)));
          },
          nb::arg("job"), nb::arg("nodes"))
      .def("cancel_reservation", [](const Self& self) { self->view.cancel_reservation(); })
      .def(
          "expect", [](const Self& self, JobNumber job, Seconds length) { self->view.expect(job, length); },
          nb::arg("job"), nb::arg("length"))
      .def(
          "reject", [](const Self& self, JobNumber job, const Text& reason) { self->view.reject(job, reason.value); },
          nb::arg("job"), nb::arg("reason"))
      .def(
          "preempt",
          [](const Self& self, JobNumber job, Loose<bool> keeps_progress) {
            self->view.preempt(job, keeps_progress ? Keep::progress : Keep::checkpoint);
          },
          nb::arg("job"), nb::kw_only(), nb::arg("keep_progress").none() = false)
      .def(
          "resize", [](const Self& self, JobNumber job, Loose<int> nodes) { return self->view.resize(job, nodes); },
          nb::arg("job"), nb::arg("nodes"))
      .def(
          "carbon_intensity", [](const Self& self, Seconds time) { return self->view.carbon_intensity(time); },
          nb::arg("time"))
      .def(
          "delegate", [](const Self& self, const Text& spec) { self->delegates.schedule(spec, self->view); },
          nb::arg("scheduler"));
}

void bind_power_view(nb::module_& module)
{
  using Self = ViewHandle<PowerView>;
  using View = PowerView;
  using Caps = std::pair<Watts, Watts>;
  Class<Self> bound(module, "PowerView", "The machine's power at one instant.");
  bind_common<Self, View>(bound);
  bound.property("cap", &View::cap)
      .property("draw", [](const View& view) { return view.draw(); })
      .property("budget", &View::budget)
      .property("granted", &View::granted)
      .property("lowest_total", &View::lowest_total)
      .property("highest_total", &View::highest_total)
      .property("started", &View::started)
      .of_job("devices", &View::devices)
      .of_job("caps", &View::caps)
      .of_job("job_draw", [](const View& view, JobIndex job) { return view.draw(job); })
      .def(
          "effect",
          [](const Self& self, JobNumber job, Caps caps) {
            return shown(self->effect(job, {caps.first, caps.second}));
          },
          nb::arg("job"), nb::arg("caps"))
      .def(
          "set_caps",
          [](const Self& self, JobNumber job, Caps caps) { self->set_caps(job, {caps.first, caps.second}); },
          nb::arg("job"), nb::arg("caps"));
}

void bind_query(nb::module_& module)
{
  using Self = ViewHandle<const Query>;
  Class<Self>(module, "Query", "A job that has just ended an iteration.")
      .property("job", &Query::job)
      .property("iteration_ends", &Query::iteration_ends)
      .property("nodes", &Query::nodes)
      .property("ideal_iteration", &Query::ideal_iteration)
      .property("port_activity", &Query::port_activity)
      .def("read_ports", [](const Self& self) { return array_of(self->read_ports()); });
}

const Bindings bindings([](nb::module_& module) {
  bind_jobs(module);
  bind_scheduler_view(module);
  bind_power_view(module);
  bind_query(module);
});

} // namespace
} // namespace clustersim::python
