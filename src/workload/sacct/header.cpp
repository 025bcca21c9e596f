#include "workload/sacct/header.hpp"

#include "base/text.hpp"
#include "workload/csv/columns.hpp"
#include "workload/formats.hpp"

#include <clustersim/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace clustersim::workload::sacct {
namespace {

constexpr std::size_t most_title_lines = 50;
constexpr std::size_t most_columns = 1000;
constexpr std::string_view separators = "|;\t,^~!@#$&*:\x1f";

/// docs/sacct.md gives the same command.
constexpr std::string_view export_advice =
    "export with: TZ=UTC sacct --allusers --allocations --duplicates --parsable2 --noconvert --starttime 2024-01-01 "
    "--endtime now --format JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,"
    "NCPUS,AllocTRES,Priority,ConsumedEnergyRaw,NodeList,JobName,State,ReqTRES,Constraints,Reservation";

/// Slurm's fields by their lower-case names, after sacct(1), with some that it has since dropped.
const std::map<std::string, Column>& slurm_fields()
{
  static const auto fields = [] {
    std::map<std::string, Column> all;
    const auto add = [&](Kind kind, std::string_view at_submission, std::string_view later) {
      for (const bool hindsight : {false, true})
        for (const std::string_view name : split_words(hindsight ? later : at_submission))
          all[lower_case(name)] = {std::string(name), kind, hindsight};
    };
    add(Kind::text, "JobName Comment Constraints Container Extra StdErr StdIn StdOut SubmitLine WCKey WorkDir",
        "AdminComment SystemComment");
    add(Kind::word,
        "Account Cluster Group McsLabel Partition QOS Reservation ReservationId User ReqCPUFreq ReqCPUFreqGov "
        "ReqCPUFreqMax ReqCPUFreqMin SegmentSize",
        "BlockID FailedNode Layout Reason SLUID OriginalSLUID AveCPUFreq AveCPU MinCPU MinCPUNode MinCPUTask");
    add(Kind::list, "Licenses QOSREQ ReqGRES ReqReservation", "AllocGRES Flags NodeList");
    add(Kind::id, "JobID JobIDRaw", "");
    add(Kind::time, "Submit", "Eligible Start End");
    add(Kind::duration, "", "Elapsed Suspended CPUTime Planned PlannedCPU Reserved ResvCPU SystemCPU TotalCPU UserCPU");
    add(Kind::limit, "Timelimit", "");
    add(Kind::raw_limit, "TimelimitRaw", "");
    add(Kind::number, "AssocID GID UID QOSRAW ReqCPUS ReqNodes WCKeyID",
        "AllocCPUS AllocNodes NCPUS NNodes NTasks ElapsedRaw Priority ConsumedEnergy ConsumedEnergyRaw CPUTimeRAW "
        "DBIndex PlannedCPURAW ResvCPURAW Restarts");
    add(Kind::memory, "ReqMem", "");
    add(Kind::tres, "ReqTRES", "AllocTRES");
    add(Kind::state, "", "State");
    add(Kind::exit_code, "", "ExitCode DerivedExitCode");
    for (const char* usage : {"DiskRead", "DiskWrite", "Pages", "RSS", "VMSize"})
      add(Kind::word, "", fmt::format("Ave{0} Max{0} Max{0}Node Max{0}Task", usage));
    for (const char* figure : {"Ave", "Max", "MaxNode", "MaxTask", "Min", "MinNode", "MinTask", "Tot"})
      add(Kind::list, "", fmt::format("TRESUsageIn{0} TRESUsageOut{0}", figure));
    return all;
  }();
  return fields;
}

/// A width, as in "JobName%30", is left over from --format.
const Column* slurm_field(std::string_view name)
{
  std::string key = lower_case(name.substr(0, name.find('%')));
  std::erase(key, ' ');
  const auto found = slurm_fields().find(key);
  return found == slurm_fields().end() ? nullptr : &found->second;
}

/// Names that tables from anywhere have too.
bool is_common(const Column& field)
{
  constexpr std::string_view common =
      " Account Cluster Comment Elapsed End GID Group JobID JobName NCPUS NNodes "
      "Partition Priority QOS Start State Submit Timelimit UID User ";
  return common.find(' ' + field.name + ' ') != std::string_view::npos;
}

/// From a file's own names, in lower case, to Slurm's.
using Renames = std::map<std::string, std::string_view>;

/// A line, taken as a header.
struct Names {
  std::string separator;
  std::vector<std::string_view> names;
  std::size_t known = 0;
};

Names names_in(std::string_view line, const Renames& renames = {})
{
  Names best;
  for (const char letter : separators) {
    const std::size_t at = line.find(letter);
    if (at == std::string_view::npos)
      continue;
    // --delimiter takes several characters, such as "^|^" or "||".
    const std::size_t run = std::min(line.find_first_not_of(separators, at), line.size()) - at;
    for (const std::size_t length : {std::size_t(1), run}) {
      Names reading{std::string(line.substr(at, length)), {}};
      split_cells(line, reading.separator, true, reading.names);
      for (std::string_view& name : reading.names) {
        if (const auto renamed = renames.find(lower_case(name)); renamed != renames.end())
          name = renamed->second;
        reading.known += slurm_field(name) != nullptr ? 1 : 0;
      }
      if (reading.known > best.known || (reading.known == best.known && reading.names.size() < best.names.size()))
        best = std::move(reading);
    }
  }
  return best;
}

/// Whether a column that is not Slurm's, such as `Walltime`, gives a job what no field of Slurm's in that line does.
bool needs_other_columns(const Names& line)
{
  std::set<std::size_t> by_slurm;
  std::set<std::size_t> by_others;
  for (const std::string_view name : line.names)
    if (const auto match = csv::columns().match(name))
      (slurm_field(name) != nullptr ? by_slurm : by_others).insert(match->column);
  if (by_slurm.contains(csv::start) && by_slurm.contains(csv::end))
    by_slurm.insert(csv::runtime);
  if (by_slurm.contains(csv::tres))
    by_slurm.insert({csv::nodes, csv::cores, csv::gpus, csv::memory});
  return std::ranges::any_of(
      by_others, [&](std::size_t column) { return column < csv::recorded_wait && !by_slurm.contains(column); });
}

/// Whether `record` has a submit time that counts from the start of a trace, which sacct never prints.
bool counts_from_start(const Names& line, std::string_view record)
{
  std::vector<std::string_view> cells;
  split_cells(record, line.separator, true, cells);
  const std::size_t submit =
      std::ranges::find_if(line.names, [](auto name) { return is_word(name, "submit"); }) - line.names.begin();
  return cells.size() == line.names.size() && submit < cells.size() && to_number(cells[submit]) &&
         !is_moment(cells[submit]);
}

/// `record` is the line below, if there is one.
bool is_clearly_slurm(const Names& line, std::string_view record)
{
  std::size_t named = 0;
  bool has_id = false;
  bool has_state = false;
  bool has_rare = false;
  for (const std::string_view name : line.names) {
    named += name.empty() ? 0 : 1;
    if (const Column* field = slurm_field(name)) {
      has_id |= field->kind == Kind::id && name.find(' ') == std::string_view::npos; // Any table has a "Job ID".
      has_state |= field->kind == Kind::state;
      has_rare |= !is_common(*field);
    }
  }
  if (line.known < 2)
    return false;
  const bool may_be_csv = line.separator.size() == 1 && line.separator.find_first_of("|;\t,") == 0;
  if (may_be_csv && (needs_other_columns(line) || counts_from_start(line, record)))
    return false;
  if (line.separator == "|" && (line.known == named || (has_rare && 2 * line.known > named)))
    return true;
  return has_id && (has_state || has_rare) && 4 * line.known > 3 * named;
}

/// sacct's default layout has a row of dashes below its names.
bool is_fixed_width(std::string_view line, std::string_view next)
{
  return next.starts_with("--") && next.find_first_not_of("- ") == std::string_view::npos &&
         std::ranges::count_if(split_words(line), slurm_field) >= 2;
}

std::vector<std::string_view> first_lines(std::string_view text)
{
  std::vector<std::string_view> lines = split_words(text, "\r\n");
  lines.resize(std::min(lines.size(), most_title_lines));
  return lines;
}

bool has_fixed_width(const std::vector<std::string_view>& lines)
{
  return std::ranges::adjacent_find(lines, is_fixed_width) != lines.end();
}

Renames renames_in(std::string_view columns)
{
  Renames renames;
  for (const std::string_view pair : split_words(columns, ",")) {
    const auto sides = split(pair, '=');
    if (sides.size() != 2)
      throw InputError(fmt::format("--columns: {} is not a pair such as Elapsed=runtime", quote(pair)));
    const Column* field = slurm_field(sides[0]);
    if (field == nullptr)
      throw InputError(
          fmt::format("--columns: {} is not a field of sacct; name one such as JobID, Submit, Start, End, "
                      "Elapsed, Timelimit, NNodes, NCPUS or State",
                      quote(sides[0])));
    renames[lower_case(sides[1])] = field->name;
  }
  return renames;
}

Names find_names(Input& input, std::string_view columns, Header& header)
{
  const Renames renames = renames_in(columns);
  std::string above; // The last line that is not empty.
  for (std::size_t titles = 0; titles < most_title_lines;) {
    const auto line = input.read_line();
    if (!line || holds_record(*line, "|"))
      break;
    if (trim(*line).empty())
      continue;
    ++titles;
    const std::string before = std::exchange(above, *line);
    Names found = names_in(*line, renames);
    const std::size_t blanks = std::ranges::count(found.names, "");
    if (found.known < 2 || 2 * found.known < found.names.size() - blanks)
      continue;
    // A title may quote the command, whose --format lists the same names.
    if (found.names.front().find("sacct ") != std::string_view::npos)
      continue;
    std::vector<std::string_view> written;
    split_cells(before, found.separator, true, written);
    if (written.size() == found.names.size() && holds_record(before, found.separator) &&
        std::ranges::any_of(written, [](auto cell) { return fits(Kind::id, cell); }))
      input.fail("a record stands above this header, as after sorting the file; move the header to the top");
    header.line = lower_case(trim(*line));
    split_cells(header.line, found.separator, true, written);
    for (const auto& [column, field] : renames)
      if (std::ranges::find(written, column) == written.end())
        input.fail(
            fmt::format("--columns names {}, but the header has only {}", quote(column), fmt::join(written, ", ")));
    return found;
  }
  fail_at(input.name(), 0,
          fmt::format("there is no header with sacct's field names; name the fields in order, as in --columns "
                      "JobID,Submit,Elapsed,NNodes, or {}",
                      export_advice));
}

Names given_names(std::string_view columns, const std::vector<std::string_view>& lines, Header& header)
{
  Names given{"|", split(columns, columns.find('|') != std::string_view::npos ? '|' : ',')};
  const auto pieces = [](std::string_view line, char letter) -> std::size_t {
    return std::ranges::count(line, letter) + 1;
  };
  const auto separator = std::ranges::find_if(separators, [&](char letter) {
    return std::ranges::any_of(lines, [&](auto line) { return pieces(line, letter) >= given.names.size(); });
  });
  if (separator != separators.end() && *separator != ':')
    given.separator = *separator;
  // -p ends each row with a separator. The last of the lines may be only part of one.
  const char letter = given.separator.front();
  const auto is_closed = [&](auto line) { return line.ends_with(letter) && pieces(line, letter) > given.names.size(); };
  if (2 * static_cast<std::size_t>(std::ranges::count_if(lines, is_closed)) > lines.size())
    given.names.emplace_back();
  header.line = lower_case(fmt::format("{}", fmt::join(given.names, given.separator)));
  return given;
}

void check_needs(const Header& header, const Input& input)
{
  std::vector<std::string_view> lacking;
  if (!header.find({"JobID", "JobIDRaw"}))
    lacking.emplace_back("JobID");
  if (!header.find({"Submit", "Eligible"}))
    lacking.emplace_back("Submit");
  if (!header.find({"Elapsed", "ElapsedRaw"}) && !(header.find({"Start"}) && header.find({"End"})))
    lacking.emplace_back("Elapsed (or Start and End)");
  if (!header.find(
          {"NNodes", "AllocNodes", "ReqNodes", "NodeList", "NCPUS", "AllocCPUS", "ReqCPUS", "AllocTRES", "ReqTRES"}))
    lacking.emplace_back("NNodes (or NCPUS or AllocTRES)");
  if (!lacking.empty())
    input.fail(fmt::format("the sacct output lacks {}; {}", fmt::join(lacking, " and "), export_advice));
}

} // namespace

std::optional<std::size_t> Header::find(std::initializer_list<std::string_view> names) const
{
  for (const std::string_view name : names)
    if (const auto found = std::ranges::find(columns, name, &Column::name); found != columns.end())
      return found - columns.begin();
  return std::nullopt;
}

Header read_header(Input& input, std::string_view columns)
{
  const auto lines = first_lines(input.peek(1 << 16));
  if (has_fixed_width(lines))
    fail_at(input.name(), 0,
            fmt::format("this is sacct's fixed-width layout, which cuts values short; add -P, or {}", export_advice));
  Header header;
  const bool is_list = !columns.empty() && columns.find('=') == std::string_view::npos;
  const Names found = is_list ? given_names(columns, lines, header) : find_names(input, columns, header);
  if (found.names.size() > most_columns)
    input.fail("the header has more than the limit of " + count_of(most_columns, "field"));
  header.separator = found.separator;
  for (const std::string_view name : found.names) {
    const Column* field = slurm_field(name);
    header.columns.push_back(field != nullptr ? *field
                                              : Column{std::string(name), name.empty() ? Kind::blank : Kind::text});
  }
  check_needs(header, input);
  header.id = *header.find({"JobID", "JobIDRaw"});
  return header;
}

bool holds_record(std::string_view text, std::string_view separator)
{
  std::vector<std::string_view> cells;
  split_cells(text, separator, false, cells);
  return std::ranges::count_if(cells, [](auto cell) { return is_moment(cell) || to_state(cell); }) >= 2;
}

void split_cells(std::string_view text, std::string_view separator, bool quotes, std::vector<std::string_view>& cells)
{
  cells.clear();
  for (;;) {
    std::size_t close = 0;
    if (quotes && text.starts_with('"')) {
      close = text.find('"', 1);
      while (close != std::string_view::npos && text.substr(close).starts_with("\"\""))
        close = text.find('"', close + 2);
      quotes = close != std::string_view::npos;
      close = quotes ? close : 0;
    }
    const std::size_t end = separator.size() == 1 ? text.find(separator.front(), close) : text.find(separator, close);
    const std::string_view cell = trim(text.substr(0, end));
    cells.push_back(close > 0 && cell.size() == close + 1 ? trim(cell.substr(1, close - 1)) : cell);
    if (end == std::string_view::npos)
      return;
    text.remove_prefix(end + separator.size());
  }
}

} // namespace clustersim::workload::sacct

bool clustersim::workload::looks_like_sacct(std::string_view start)
{
  using namespace sacct;
  const auto lines = first_lines(start);
  if (lines.empty())
    return false;
  // Without a header, so that the error can say how to name the fields.
  const auto first = split(lines.front(), '|');
  if (holds_record(lines.front(), "|") && std::ranges::any_of(first, [](auto cell) { return fits(Kind::state, cell); }))
    return true;
  for (std::size_t line = 0; line < lines.size(); ++line)
    if (is_clearly_slurm(names_in(lines[line]), line + 1 < lines.size() ? lines[line + 1] : ""))
      return true;
  return has_fixed_width(lines);
}
