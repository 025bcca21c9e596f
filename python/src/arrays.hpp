// Copies to and from NumPy's arrays. nanobind's `ndarray` has no records, takes no lists, and gives arrays that do not
// own their memory, so NumPy is asked through Python.
#pragma once

#include "core.hpp"

#include <clustersim/port_counters.hpp>

#include <array>
#include <ranges>
#include <span>

namespace clustersim::python {

/// What NumPy takes for the `dtype` of an `Item`.
template <class Item>
nb::object numpy_type()
{
  static_assert(std::is_floating_point_v<Item> || std::is_signed_v<Item>);
  constexpr std::array<char, 2> code{std::is_floating_point_v<Item> ? 'f' : 'i', '0' + sizeof(Item)};
  return nb::str(code.data(), code.size());
}
template <>
nb::object numpy_type<PortCounters>();
template <>
nb::object numpy_type<PortActivity>();

nb::object array_of_bytes(std::span<const std::byte> bytes, std::size_t count, nb::handle type);

/// A new array of one dimension.
template <std::ranges::contiguous_range Items>
nb::object array_of(const Items& items)
{
  return array_of_bytes(std::as_bytes(std::span(items)), std::size(items),
                        numpy_type<std::ranges::range_value_t<Items>>());
}

/// What NumPy makes of `source` as a contiguous array of `type`. Throws TypeError if it cannot.
nb::object as_array(nb::handle source, nb::handle type);

/// A contiguous array's memory, while this lives.
class Buffer {
public:
  Buffer(nb::handle array, int flags);
  ~Buffer() { PyBuffer_Release(&view_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  template <class Item>
  std::span<Item> items() const
  {
    return {static_cast<Item*>(view_.buf), view_.len / sizeof(Item)};
  }
  int dimensions() const { return view_.ndim; }

private:
  Py_buffer view_{};
};

/// An array or nested lists, of any type of number, read as `Number`.
template <class Number>
class Numbers {
public:
  explicit Numbers(nb::handle source) : buffer_(as_array(source, numpy_type<Number>()), PyBUF_ND) {}

  std::span<const Number> flat() const { return buffer_.items<const Number>(); }
  Number at(std::size_t index) const
  {
    if (buffer_.dimensions() != 1 || index >= flat().size())
      throw nb::index_error("the array is too short, or has not one dimension");
    return flat()[index];
  }

private:
  Buffer buffer_;
};

} // namespace clustersim::python
