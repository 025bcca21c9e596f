#include "report/report.hpp"

#include "band.hpp"
#include "base/input.hpp"
#include "base/output.hpp"
#include "command.hpp"
#include "console.hpp"

namespace clustersim {
namespace {

namespace fs = std::filesystem;

/// Of what lies in an input folder, only an earlier report may be replaced.
bool would_replace(const fs::path& out, const fs::path& input)
{
  std::error_code error;
  const fs::path target = fs::canonical(out, error);
  if (error || fs::equivalent(target, input, error))
    return !error;
  if (target.extension() == ".html")
    return false;
  for (const fs::directory_entry& entry : fs::directory_iterator(input, error))
    if (fs::equivalent(target, entry, error))
      return true;
  return false;
}

void write_report(Settings& settings)
{
  const std::vector<fs::path> inputs(settings.all("inputs").begin(), settings.all("inputs").end());
  const std::string& out = settings.text("out");
  for (const fs::path& input : inputs)
    if (out != "-" && would_replace(out, input))
      fail_at(out, 0, "--out would replace this input; choose another name");
  const Band band(settings);
  report::Repeater repeat;
  if (band.is_wanted())
    repeat = [&](compare::Waits& waits, const compare::Side& result) { band.add_to(waits, result, inputs.front()); };
  Output output(out);
  const report::Content content = report::read_content(inputs, repeat);
  print_warnings(content.warnings);
  output.write(report::page_of(content));
  output.publish();
  if (out != "-")
    print("Wrote " + out + "\n");
}

} // namespace

Command report_command()
{
  std::vector<Option> options{{"inputs", "INPUT", "Result folders, a sweep's folder, or CSV files from 'traffic'", "",
                               Option::positional | Option::repeated},
                              {"out", "FILE", "Where the page goes; - for standard output", "report.html"}};
  for (Option& option : Band::options())
    options.push_back(std::move(option));
  return {"report", "Draw a run, several runs, a sweep or traffic curves as one HTML file", options, write_report};
}

} // namespace clustersim
