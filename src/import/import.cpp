#include "import/import.hpp"

#include "import/keys.hpp"
#include "import/node_events.hpp"
#include "import/platform_text.hpp"
#include "import/report.hpp"
#include "io/digest.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "io/utf8.hpp"
#include "platform/limits.hpp"
#include "platform/xml_reader.hpp"

#include <clustersim/site.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace clustersim::import {
namespace {

namespace fs = std::filesystem;
using namespace conf;

/// Slurm 23.11 changed these two defaults, and slurm.conf does not say which version reads it.
void note_defaults(const ConfFile& conf, const std::vector<Setting>& slurm, Findings& findings)
{
  const auto is_weight = [](const Setting& setting) {
    return setting.key.starts_with("PriorityWeight") && to_number(setting.value) != 0;
  };
  if (const auto weight = std::ranges::find_if(slurm, is_weight);
      weight != slurm.end() && conf.global.find("PriorityType") == nullptr)
    findings.assumed.add(*weight, "without PriorityType the weights count, as they do since Slurm 23.11");
  if (conf.global.find("SelectType") == nullptr)
    findings.assumed.add({"SelectType", "", conf.files.front()}, "not set, so jobs share nodes, as since Slurm 23.11");
}

/// The last line of each file is a comment with a checksum of the rest, which tells whether it has been edited.
struct GeneratedFile {
  fs::path file;
  std::string_view opening;
  std::string_view closing;
  std::string body;

  std::string sealed(std::string_view text) const
  {
    return fmt::format("{}{} A new import replaces this file only while it is unchanged: {}{}\n", text, opening,
                       digest_of(text), closing);
  }

  bool is_intact() const
  {
    if (fs::file_size(file) > 2 * limits::platform_bytes)
      return false;
    const std::string old = (std::ostringstream() << std::ifstream(file).rdbuf()).str();
    return old == sealed(std::string_view(old).substr(0, old.rfind(opening)));
  }

  FileKind kind() const
  {
    return {.writer = "clustersim import",
            .looks_right = [](std::string_view head) { return head.find(" From slurm.conf") != head.npos; },
            .is_intact = [this] { return is_intact(); }};
  }
};

void check_readable(const GeneratedFile& platform, const GeneratedFile& site)
{
  Input xml(platform.file.string(), platform.body);
  const Platform machine = platform::parse_platform(xml);
  const int memory = memfd_create("site", MFD_CLOEXEC); // The reader needs a file, and this one cannot be left behind.
  const std::string draft = fmt::format("/proc/self/fd/{}", memory);
  write_file(draft, site.body);
  try {
    read_site(draft, machine);
  } catch (const InputError& error) {
    close(memory);
    const std::string_view message = error.what();
    throw InputError("the configuration gives no usable site: " +
                     std::string(message.substr(message.find(": ", draft.size()) + 2)));
  }
  close(memory);
}

} // namespace

std::string import_slurm(const SlurmFiles& files, const fs::path& folder)
{
  Findings findings;
  const ConfFile conf(files.conf);
  const std::vector<Setting> slurm = review_keys(conf, findings);
  const Machine machine(conf, files, findings);
  note_defaults(conf, slurm, findings);
  Centre centre{conf, machine, slurm, accounting_of(conf, files, findings)};
  centre.rules = rules_of(machine, centre.accounting, findings);
  centre.preemption = preemption_of(conf, machine, centre.accounting, findings);
  centre.budgets = budget_renewal_of(conf, centre.accounting, findings);
  if (!files.shares.empty())
    read_shares(files.shares, conf, centre.accounting, findings);
  if (!files.reservations.empty())
    centre.reservations = read_reservations(files.reservations, machine, findings);
  NodeEvents outages;
  if (!files.events.empty())
    outages = read_node_events(files.events, conf.global.word("ClusterName"), machine, findings);

  const GeneratedFile platform{folder / "platform.xml", "<!--", " -->", platform_text(machine)};
  const GeneratedFile site{
      folder / "site.json", "//", "",
      "// From slurm.conf. Dates are in the run's --timezone. See docs/site.md.\n" + site_text(centre, findings)};
  const GeneratedFile events{
      folder / "events.csv", "#", "",
      "# From slurm.conf and sacctmgr's events. Dates are in the run's --timezone. See docs/failures.md.\n" +
          outages.table};
  make_folder(folder);
  Output platform_output(platform.file, platform.kind());
  Output site_output(site.file, site.kind());
  check_readable(platform, site);
  platform_output.write(platform.sealed(valid_utf8(platform.body)));
  site_output.write(site.sealed(valid_utf8(site.body)));
  std::vector<Output*> outputs{&site_output, &platform_output};
  std::optional<Output> events_output;
  if (!files.events.empty()) {
    outputs.push_back(&events_output.emplace(events.file, events.kind()));
    events_output->write(events.sealed(valid_utf8(events.body)));
  }
  Output::publish_together(outputs);

  ImportedFiles imported{conf.files, platform.file, site.file, events_output ? events.file : "", outages.rows};
  imported.read.insert(imported.read.end(), machine.side_files.begin(), machine.side_files.end());
  for (const fs::path& file : {files.qos, files.associations, files.shares, files.reservations, files.events})
    if (!file.empty())
      imported.read.push_back(file.string());
  return report_text(centre, imported, findings);
}

} // namespace clustersim::import
