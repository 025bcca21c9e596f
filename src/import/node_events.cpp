#include "import/node_events.hpp"

#include "import/listing.hpp"
#include "io/slurm_values.hpp"
#include "io/time_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clustersim::import::conf {
namespace {

constexpr std::size_t most_event_rows = 1'000'000;
constexpr std::size_t most_event_bytes = 256 << 20;

/// Slurm's states of a node, long and short, by the event that they become. Of two in one cell, the earlier here holds.
/// Slurm's FAIL lets running jobs go on, and so is a drain. A node in one of the last row's states takes jobs.
constexpr std::pair<std::string_view, std::string_view> node_states[]{
    {"fail", "DOWN"},
    {"drain",
     "DRAIN DRAINED DRAINING DRNG FAIL FAILING FAILG BOOT REBOOT REBOOT_ISSUED REBOOT_REQUESTED FUTURE FUTR "
     "INVAL INVALID_REG ERROR"},
    {"maintenance", "MAINT MAINTENANCE"},
    {"",
     "IDLE ALLOC ALLOCATED MIX MIXED COMP COMPLETING RESV RESERVED PLND PLANNED NPC UNK UNKNOWN CLOUD DYNAMIC "
     "NOT_RESPONDING POW_DN POW_UP POWER_DOWN POWER_UP POWERED_DOWN POWERING_DOWN POWERING_UP"}};

/// Returns the event for a state such as "DOWN*" or "IDLE+DRAIN"; empty if that is no outage.
std::string_view event_of_state(std::string_view text)
{
  static const auto known = [] {
    std::pair<Names, std::vector<std::size_t>> all;
    for (std::size_t row = 0; row < std::size(node_states); ++row)
      for (const std::string_view name : split_words(node_states[row].second)) {
        all.first.emplace_back(name);
        all.second.push_back(row);
      }
    return all;
  }();
  const auto words = split_words(text, "+*~#!%$@^- ");
  if (words.empty())
    throw InputError("expected a state such as DOWN, DRAIN or MAINT, not " + quote(text));
  std::size_t row = std::size(node_states);
  for (const std::string_view word : words)
    row = std::min(row, known.second[parse_choice(word, known.first)]);
  return node_states[row].first;
}

/// Returns the listing with its column Reason emptied. sacctmgr does not escape the quotes and bars in that free text.
std::string without_reasons(Input& input)
{
  std::string text;
  std::size_t columns = 0;
  std::size_t reason = 0;
  while (const auto line = input.read_line()) {
    std::vector<std::string_view> cells = split(*line, '|');
    if (columns == 0) {
      reason = std::ranges::find(cells, "reason", lower_case) - cells.begin();
      columns = reason < cells.size() ? cells.size() : 0;
    } else if (cells.size() >= columns && !is_word(cells[reason], "reason")) {
      const auto first = cells.begin() + static_cast<std::ptrdiff_t>(reason);
      *cells.erase(first, first + static_cast<std::ptrdiff_t>(cells.size() - columns)) = {};
    }
    text += fmt::format("{}\n", fmt::join(cells, "|"));
    if (text.size() > most_event_bytes)
      input.fail("the file is larger than the limit of 256 MiB");
  }
  return text;
}

std::string csv_cell(std::string_view text)
{
  if (text.find_first_of(",\" ") == text.npos)
    return std::string(text);
  std::string cell = "\"";
  for (const char letter : text)
    cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// The nodes of each outage, by its beginning, end and event.
using OutageNodes = std::map<std::tuple<Seconds, Seconds, std::string_view>, NodeSet>;

void add_outage(const Listing& rows, const NodeSet& nodes, OutageNodes& outages, Findings& findings)
{
  const std::string_view event = parsed(rows.cell("State"), event_of_state);
  const Seconds begin = parsed(rows.cell("TimeStart"), parse_local_date);
  const Seconds end = slurm::is_unset(rows.text("TimeEnd")) ? never : parsed(rows.cell("TimeEnd"), parse_local_date);
  if (end < begin - 3600)
    rows.fail(fmt::format("TimeEnd: {} is before the TimeStart {}", quote(rows.text("TimeEnd")),
                          quote(rows.text("TimeStart"))));
  if (end < begin) {
    findings.lost.add(rows.cell("TimeEnd"), "left out: it ends before its start, as when the clocks go back");
  } else if (event.empty()) {
    findings.assumed.add(rows.cell("State"), "left out, since a node in this state takes jobs");
  } else {
    outages[{begin, end, event}].add(nodes);
    if (end == never)
      findings.assumed.add(rows.cell("NodeName"), "its event has no end, so the node does not come back");
  }
}

} // namespace

NodeEvents read_node_events(const std::filesystem::path& file, const std::string& cluster, const Machine& machine,
                            Findings& findings)
{
  Input original(file);
  const std::string content = without_reasons(original);
  Input input(original.name(), content);
  Listing rows(input, "sacctmgr --parsable2 show event",
               {{"Cluster"},
                {"NodeName", CellKind::text, "Node"},
                {"TimeStart", CellKind::text, "Start"},
                {"TimeEnd", CellKind::text, "End"},
                {"State"}},
               {"NodeName", "TimeStart", "TimeEnd", "State"});
  ClusterFilter filter(cluster);
  OutageNodes outages;
  while (rows.next(most_event_rows)) {
    if (!filter.keeps(rows, findings) || rows.text("NodeName").empty()) // Such a row records the cluster's size.
      continue;
    const Machine::Selection selection = machine.select(rows.cell("NodeName"));
    if (!selection.unknown.empty())
      findings.lost.add(rows.cell("NodeName"), "its event is left out, since slurm.conf does not have this node");
    if (!selection.left_out.empty())
      findings.lost.add(rows.cell("NodeName"),
                        "its event is left out, since the platform lacks this node for the whole run");
    if (!selection.nodes.empty())
      add_outage(rows, selection.nodes, outages, findings);
  }
  filter.check_found(file);
  NodeEvents events{"time,event,nodes,end\n", outages.size()};
  for (const auto& [outage, nodes] : outages) {
    const auto& [begin, end, event] = outage;
    events.table += fmt::format("{},{},{},{}\n", format_date(begin), event, csv_cell(machine.names_of(nodes)),
                                end < never ? format_date(end) : "");
  }
  return events;
}

} // namespace clustersim::import::conf
