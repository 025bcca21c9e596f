#pragma once

#include "base/json.hpp"
#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <fmt/core.h>

namespace clustersim {

/// Throws InputError if the file has a "format_version" that is not from 1 to `newest`.
inline void check_format_version(const JsonFile& file, int newest)
{
  const auto version = file.root.find("format_version");
  if (version != file.root.end() && (!version->is_number_integer() || *version < 1 || *version > newest))
    throw InputError(fmt::format("{}: format_version is {}, and this clustersim reads up to {}",
                                 file.place_of("format_version"), quote(version->dump()), newest));
}

} // namespace clustersim
