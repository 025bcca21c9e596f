#include "base/limits.hpp"
#include "base/node_sets.hpp"
#include "base/text.hpp"
#include "io/node_names.hpp"
#include "io/table.hpp"
#include "workload/trace_builder.hpp"

#include <clustersim/error.hpp>
#include <clustersim/outage.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <list>

namespace clustersim {
namespace {

constexpr std::size_t most_rows = 1'000'000;

enum Column : std::size_t { time_column, event_column, nodes_column, duration_column, end_column, notice_column };

constexpr ColumnSpec event_columns[]{
    {"time", CellKind::time, "timestamp datetime date_time start_time start begin from date"},
    {"event", CellKind::text, "event_type type kind action state"},
    {"nodes", CellKind::text, "node hosts host resources node_list"},
    {"duration", CellKind::duration, "length downtime repair_time"},
    {"end", CellKind::time, "end_time until"},
    {"notice", CellKind::duration}};

struct Row {
  Outage outage;
  bool is_repair;
  std::size_t line;
};

/// The last is a repair.
std::size_t read_event(const Table& table)
{
  static const std::vector<std::vector<std::string_view>> spellings{
      split_words("fail failure failed down crash"), split_words("drain drained draining"),
      split_words("maintenance maint"), split_words("repair repaired resume up")};
  const std::string word = lower_case(trim(table.text(event_column)));
  for (std::size_t event = 0; event < spellings.size(); ++event)
    if (std::ranges::count(spellings[event], word) > 0)
      return event;
  table.fail(event_column, "is no event; choose from fail, repair, drain, maintenance");
}

NodeSet read_nodes(const Table& table, NodeNames& names, Oddity& numbered)
{
  std::string_view text = trim(table.text(nodes_column));
  if (lower_case(text) == "all" || text == "*")
    return NodeSet::range(0, names.count() - 1);
  if (text.starts_with('[') && text.ends_with(']'))
    text = text.substr(1, text.size() - 2);
  if (text.ends_with(".0")) // From a column of floats.
    text.remove_suffix(2);
  if (NodeNames::are_numbers(text))
    workload::add_to(numbered, table.row().line);
  try {
    return names.parse(text);
  } catch (const InputError& error) {
    table.fail(nodes_column,
               fmt::format("is not a list of nodes such as '0-3 8', 'n[1-4]' or 'all': {}", error.what()));
  }
}

Row read_row(Table& table, NodeNames& nodes, Oddity& numbered)
{
  table.check_row();
  const auto value = [&](Column column) {
    const auto found = table.measurement(column);
    if (found && (*found < 0 || *found > limits::time))
      table.fail(column, fmt::format("must be from 0 to {:g} s", limits::time));
    return found;
  };
  const auto time = value(time_column);
  if (!time)
    table.fail(time_column, "is empty; every event needs a time");
  const std::size_t event = read_event(table);
  Row row{{static_cast<Outage::Kind>(event % 3), *time, never, read_nodes(table, nodes, numbered)},
          event == 3,
          table.row().line};
  const auto duration = value(duration_column);
  const auto end = value(end_column);
  if (row.is_repair && (end || duration > 0))
    table.fail(end ? end_column : duration_column, "is given for a repair, which takes no time");
  if (end && (*end < *time || (duration && std::abs(*time + *duration - *end) > 1e-6)))
    table.fail(end_column, "is before the event's time, or is not that plus its duration");
  row.outage.end = end.value_or(*time + duration.value_or(never));
  row.outage.notice = value(notice_column).value_or(never);
  if (row.outage.notice != never && row.outage.notice > 0 && row.outage.kind != Outage::Kind::maintenance)
    table.fail(notice_column, "is given, but only maintenance is announced");
  return row;
}

/// A repair ends the outages of its nodes that are under way. If it mends a failure or a drain within a window of
/// maintenance that has its own end, the window goes on.
void pair_up(std::vector<Row>& rows, const std::string& file, OutageList& list)
{
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return row.outage.begin; });
  std::list<Outage> open;
  Oddity needless_repairs;
  for (Row& row : rows) {
    if (!row.is_repair) {
      open.push_back(std::move(row.outage));
      continue;
    }
    const Seconds now = row.outage.begin;
    NodeSet sound = row.outage.nodes;
    for (const Outage& outage : open)
      if (outage.kind != Outage::Kind::maintenance && outage.end >= now)
        sound.remove(outage.nodes);
    bool has_effect = false;
    for (auto outage = open.begin(); outage != open.end();) {
      const bool is_planned = outage->kind == Outage::Kind::maintenance && outage->end < never;
      if (NodeSet nodes = intersection(outage->nodes, is_planned ? sound : row.outage.nodes);
          !nodes.empty() && outage->end >= now) {
        outage->nodes.remove(nodes);
        list.outages.push_back({outage->kind, outage->begin, now, std::move(nodes), outage->notice});
        has_effect = true;
      } else if (outage->end < now) {
        list.outages.push_back(*outage);
        outage->nodes = {};
      }
      outage = outage->nodes.empty() ? open.erase(outage) : std::next(outage);
    }
    if (!has_effect)
      workload::add_to(needless_repairs, row.line);
  }
  list.outages.insert(list.outages.end(), open.begin(), open.end());
  if (needless_repairs.count > 0)
    list.warnings.push_back(
        Diagnostic("input-ignored", "{what:-}{count:#repair} of nodes that were in service, of which this is the first",
                   "repair", needless_repairs.count)
            .at(fmt::format("{}:{}", file, needless_repairs.first_line)));
}

OutageList read_event_file(const std::filesystem::path& file, NodeNames nodes, const std::string& timezone)
{
  Input input(file);
  const ColumnNames names(event_columns);
  Table table(input, names, {.timezone = timezone});
  for (const Column column : {time_column, event_column, nodes_column})
    table.require(column);
  std::vector<Row> rows;
  Oddity numbered;
  while (table.next()) {
    if (rows.size() == most_rows)
      fail_at(input.name(), table.row().line, "the file is past the limit of " + count_of(most_rows, "event"));
    rows.push_back(read_row(table, nodes, numbered));
  }
  OutageList list;
  list.has_dates = !rows.empty() && rows.front().outage.begin >= earliest_unix_time;
  if (rows.empty())
    list.warnings.push_back(Diagnostic("input-doubtful", "the file has no {what}", "events").at(input.name()));
  if (numbered.count > 0 && nodes.are_from_slurm())
    list.warnings.push_back(Diagnostic("input-doubtful",
                                       "{what:-}these events give nodes by number, which a new import may give to "
                                       "other nodes; give their names",
                                       "node numbers")
                                .at(fmt::format("{}:{}", input.name(), numbered.first_line)));
  pair_up(rows, input.name(), list);
  std::ranges::move(table.side_table_warnings(), std::back_inserter(list.warnings));
  return list;
}

} // namespace

OutageList read_events(const std::filesystem::path& file, int nodes, const std::string& timezone)
{
  return read_event_file(file, NodeNames(nodes), timezone);
}

OutageList read_events(const std::filesystem::path& file, const Platform& platform, const std::string& timezone)
{
  return read_event_file(file, NodeNames(platform), timezone);
}

} // namespace clustersim
