// Arguments that may be given in more forms than nanobind takes by itself.
#pragma once

#include "core.hpp"

#include <concepts>

namespace clustersim::python {

// Each returns whether `source` is of a form that it takes. What Python raises while it iterates is thrown.

/// Text as UTF-8, or bytes as they are: file names and fields of a trace need not be UTF-8.
bool convert(nb::handle source, std::string& text);
/// Also None and whatever has `__bool__`, since a comparison of NumPy's numbers gives no `bool`.
bool convert(nb::handle source, bool& flag);

/// Any number that is not a `float`.
template <std::integral Integer>
bool convert(nb::handle source, Integer& number)
{
  if (nb::try_cast(source, number))
    return true;
  if (PyFloat_Check(source.ptr()) || PyNumber_Check(source.ptr()) == 0)
    return false;
  const nb::object whole = nb::steal(PyNumber_Long(source.ptr()));
  PyErr_Clear();
  return whole.is_valid() && nb::try_cast(whole, number);
}

/// A sequence that is not text, a set, a view of a dict, a generator, a `map` or a `zip`.
bool is_collection(nb::handle source);

template <class Item>
bool convert(nb::handle source, std::vector<Item>& items)
{
  if (!is_collection(source))
    return false;
  for (const nb::handle item : source)
    if (!convert(item, items.emplace_back()))
      return false;
  return true;
}

template <class Value>
bool convert(nb::handle source, std::optional<Value>& value)
{
  return source.is_none() || convert(source, value.emplace());
}

/// For what is not a parameter, and so has no signature to show in a TypeError.
template <class Value>
Value converted(nb::handle source)
{
  Value value{};
  if (!convert(source, value))
    throw std::runtime_error(std::string("cannot convert an object of the class '") + nb::inst_name(source).c_str() +
                             "'");
  return value;
}

/// A parameter that is read by `convert`.
template <class Value>
struct Loose {
  Value value{};

  operator const Value&() const { return value; }
};

using Text = Loose<std::string>;

/// nanobind adds the `| None` itself to a parameter that is declared to take it.
template <class Value>
struct InSignature {
  using Type = Value;
};
template <class Value>
struct InSignature<std::optional<Value>> : InSignature<Value> {};

} // namespace clustersim::python

template <class Inner>
struct nanobind::detail::type_caster<clustersim::python::Loose<Inner>> {
  using Value = clustersim::python::Loose<Inner>;
  template <class>
  using Cast = Value;
  // NOLINTNEXTLINE(readability-identifier-naming): nanobind's name.
  static constexpr auto Name = make_caster<typename clustersim::python::InSignature<Inner>::Type>::Name;

  bool from_python(handle given, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept
  {
    source = given;
    return true;
  }

  /// The work is done here because `from_python` may not throw, and would lose what a generator raises.
  explicit operator Value() const
  {
    using clustersim::python::convert;
    Value loose;
    if (!convert(source, loose.value))
      throw next_overload();
    return loose;
  }

  handle source;
};
