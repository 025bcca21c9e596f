#pragma once

#include "support/catch.hpp"

#include <rapidcheck.h>

namespace clustersim::test {

/// Checks a property with rapidcheck, in a section of its own. rapidcheck prints the smallest case that fails.
template <class Property>
void property(const std::string& description, const Property& holds)
{
  SECTION(description)
  {
    REQUIRE(rc::check(description, holds));
  }
}

} // namespace clustersim::test
