#include "arguments.hpp"

#include <algorithm>
#include <array>

namespace clustersim::python {

bool convert(nb::handle source, std::string& text)
{
  if (!nb::isinstance<nb::bytes>(source) && !nb::isinstance<nb::bytearray>(source))
    return nb::try_cast(source, text);
  const nb::bytes bytes(source);
  text.assign(bytes.c_str(), bytes.size());
  return true;
}

bool convert(nb::handle source, bool& flag)
{
  if (!source.is_none() && PyType_GetSlot(Py_TYPE(source.ptr()), Py_nb_bool) == nullptr)
    return false;
  const int truth = PyObject_IsTrue(source.ptr());
  PyErr_Clear();
  flag = truth == 1;
  return truth >= 0;
}

bool is_collection(nb::handle source)
{
  if (PySequence_Check(source.ptr()) != 0)
    return !nb::isinstance<nb::str>(source) && !nb::isinstance<nb::bytes>(source);
  // By name, since the stable ABI lacks the type of generators.
  constexpr std::array<std::string_view, 6> names{"generator", "map", "zip", "dict_keys", "dict_values", "dict_items"};
  return PyAnySet_Check(source.ptr()) || std::ranges::count(names, nb::inst_name(source).c_str()) > 0;
}

} // namespace clustersim::python
