#include "import/listing.hpp"

#include <fmt/core.h>

namespace clustersim::import::conf {
namespace {

Input& parsable(Input& input, std::string_view command)
{
  if (input.peek(4096).find("--------- ---") != std::string_view::npos)
    fail_at(input.name(), 0, fmt::format("this layout cuts values short; export with '{}'", command));
  return input;
}

} // namespace

Listing::Listing(Input& input, std::string_view command, std::vector<ColumnSpec> specs,
                 std::initializer_list<std::string_view> needed)
    : input_(input), specs_(std::move(specs)), names_(specs_), table_(parsable(input_, command), names_)
{
  for (std::size_t column = 0; column < specs_.size(); ++column)
    if (table_.has(column))
      columns_[specs_[column].name] = column;
  for (std::size_t index = 0; index < table_.header().size(); ++index)
    if (!names_.match(column_key(table_.header()[index])))
      others_.push_back(index);
  for (const std::string_view name : needed)
    if (!has(name))
      table_.fail_for_lack_of(name, fmt::format("; is this the output of '{}'?", command));
}

bool Listing::next(std::size_t most)
{
  if (!table_.next())
    return false;
  table_.check_row();
  if (++rows_ > most)
    fail("more than the limit of " + count_of(most, "row"));
  return true;
}

std::vector<Setting> Listing::other_cells() const
{
  std::vector<Setting> cells;
  for (const std::size_t index : others_)
    if (const std::string_view value = trim(table_.row()[index]); !value.empty())
      cells.push_back({table_.header()[index], std::string(value), place()});
  return cells;
}

std::string Listing::place() const
{
  return fmt::format("{}:{}", input_.name(), table_.row().line);
}

bool ClusterFilter::keeps(const Listing& rows, Findings& findings)
{
  const std::string& where = *seen_.insert(lower_case(rows.text("Cluster"))).first;
  if (cluster_.empty() && seen_.size() > 1)
    rows.fail("the file has several clusters, and slurm.conf has no ClusterName to choose one");
  if (cluster_.empty() || where.empty() || where == cluster_)
    return true;
  findings.assumed.add(rows.cell("Cluster"), "left out, since ClusterName is not " + quote(where));
  return false;
}

void ClusterFilter::check_found(const std::filesystem::path& file) const
{
  if (!cluster_.empty() && !seen_.empty() && !seen_.contains(cluster_) && !seen_.contains(""))
    fail_at(file.string(), 0, unknown_name("ClusterName", cluster_, {seen_.begin(), seen_.end()}));
}

} // namespace clustersim::import::conf
