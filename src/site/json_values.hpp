#pragma once

#include "base/quantity.hpp"
#include "io/json.hpp"
#include "io/node_names.hpp"
#include "io/time_text.hpp"

// The values of a site file. Each reader throws an InputError, to which the caller adds the place.
namespace clustersim::site {

std::string text_of(const Json& value);
bool flag_of(const Json& value);
int whole_of(const Json& value);
/// A number from 0.
double weight_of(const Json& value);
/// These three give `never` for "none".
double count_limit(const Json& value);
double minutes_limit(const Json& value); ///< In seconds.
double quantity_limit(const Json& value, Dimension dimension);
/// A list, or names between commas.
std::vector<Label> names_of(const Json& value);
/// The same, or none for "all".
std::vector<Label> allowed_of(const Json& value);
/// Numbers or names; empty for "all".
NodeSet nodes_of(const Json& value, NodeNames& names);
/// A date as Unix seconds, or a time on the trace's clock.
Seconds moment_of(const Json& value, const Timezone& zone);

} // namespace clustersim::site
