#pragma once

#include "import/conf_file.hpp"

// Pieces of a JSON file that people are meant to read and edit.
namespace clustersim::import::conf {

/// A string, in quotes.
std::string json(std::string_view text);
/// `value` is JSON already.
std::string member(std::string_view key, std::string_view value);
/// Between `brackets`, on lines of about 100 columns.
std::string flowing(const Names& items, std::string_view brackets);
/// Adds a member with a list of strings, unless that is empty.
void add_names(Names& members, std::string_view key, Names names);
/// Adds a member with an entry on each line, unless there are none.
void add_section(Names& sections, std::string_view key, const Names& entries, std::string_view brackets = "{}");
/// A member with a time, in the largest unit that keeps it whole.
std::string time_member(std::string_view key, Seconds time);
/// A member with a count, or with a time or a size if `name` says so.
std::string bound(std::string_view name, double value);

} // namespace clustersim::import::conf
