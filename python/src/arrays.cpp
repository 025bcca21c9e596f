#include "arrays.hpp"

#include <algorithm>
#include <cstddef>

namespace clustersim::python {
namespace {

// Kept, since an import costs as much as a step of an episode. Never released, since this outlives the interpreter.
nb::handle numpy_empty;

const Bindings bindings([](nb::module_& /*module*/) {
  numpy_empty = nb::getattr(nb::module_::import_("numpy"), "empty").release();
});

struct Field {
  const char* name;
  const char* format;
  std::size_t offset;
};

nb::object record_type(std::size_t size, std::initializer_list<Field> fields)
{
  nb::list names, formats, offsets;
  for (const Field& field : fields) {
    names.append(field.name);
    formats.append(field.format);
    offsets.append(field.offset);
  }
  nb::dict type;
  type["names"] = names;
  type["formats"] = formats;
  type["offsets"] = offsets;
  type["itemsize"] = size;
  return type;
}

} // namespace

template <>
nb::object numpy_type<PortCounters>()
{
  using Port = PortCounters;
  return record_type(sizeof(Port), {{"kind", "i4", offsetof(Port, kind)},
                                    {"from", "i4", offsetof(Port, from)},
                                    {"port", "i4", offsetof(Port, port)},
                                    {"to", "i4", offsetof(Port, to)},
                                    {"sent", "f8", offsetof(Port, sent)},
                                    {"waiting", "f8", offsetof(Port, waiting)},
                                    {"occupancy", "f8", offsetof(Port, occupancy)},
                                    {"stalled", "f8", offsetof(Port, stalled)}});
}

template <>
nb::object numpy_type<PortActivity>()
{
  using Port = PortActivity;
  return record_type(sizeof(Port), {{"sent", "f8", offsetof(Port, sent)},
                                    {"stalled", "f8", offsetof(Port, stalled)},
                                    {"mean_waiting", "f8", offsetof(Port, mean_waiting)},
                                    {"mean_occupancy", "f8", offsetof(Port, mean_occupancy)},
                                    {"occupancy", "(5,)f8", offsetof(Port, occupancy)}});
}

nb::object array_of_bytes(std::span<const std::byte> bytes, std::size_t count, nb::handle type)
{
  nb::object array = numpy_empty(count, type);
  std::ranges::copy(bytes, Buffer(array, PyBUF_WRITABLE).items<std::byte>().begin());
  return array;
}

nb::object as_array(nb::handle source, nb::handle type)
{
  try {
    return call("numpy", "require", source, type, nb::make_tuple("C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception))
      throw;
    throw nb::type_error("expected an array of numbers");
  }
}

Buffer::Buffer(nb::handle array, int flags)
{
  if (PyObject_GetBuffer(array.ptr(), &view_, flags) != 0)
    throw nb::python_error();
}

} // namespace clustersim::python
