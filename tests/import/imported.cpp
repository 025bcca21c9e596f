#include "imported.hpp"

#include "base/text.hpp"

namespace clustersim::test {

std::map<std::string, std::string> Imported::replay(const std::string& jobs, const std::string& options,
                                                    std::string_view column) const
{
  folder.write("jobs.txt", jobs);
  const Outcome outcome =
      shell(folder, "clustersim run out/platform.xml jobs.txt --site out/site.json --out replay " + options);
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  const std::string table = read_file(folder / "replay/jobs.csv");
  const auto rows = split_words(table, "\n");
  const auto header = split(rows.at(0), ',');
  std::map<std::string, std::string> cells;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const auto cell = [&](std::string_view name) {
      return std::string(split(rows[row], ',').at(std::ranges::find(header, name) - header.begin()));
    };
    cells[cell("job_id")] = cell(column);
  }
  return cells;
}

} // namespace clustersim::test
