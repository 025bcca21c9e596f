#include "calibrate/site_folder.hpp"

#include "io/digest.hpp"
#include "io/output.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

namespace clustersim::calibrate {
namespace {

/// The first line is a comment with a checksum of the rest, which tells whether a copy has been edited.
struct CheckedFile {
  std::filesystem::path path;
  std::string comment_mark;

  std::string opening() const { return comment_mark + " From clustersim calibrate"; }

  std::string text_for(std::string_view body) const
  {
    return fmt::format("{}, which replaces this file only while it is unchanged: {}\n{}", opening(), digest_of(body),
                       body);
  }

  bool is_intact() const
  {
    const std::string old = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    return old == text_for(std::string_view(old).substr(old.find('\n') + 1));
  }

  FileKind kind() const
  {
    return {.writer = "clustersim calibrate", .looks_right = begins_with({opening()}), .is_intact = [*this] {
              return is_intact();
            }};
  }
};

CheckedFile site_file(const SiteFolder& folder)
{
  return {folder.site(), "//"};
}

CheckedFile events_file(const SiteFolder& folder)
{
  return {folder.events(), "#"};
}

} // namespace

void SiteFolder::check() const
{
  std::error_code ignored;
  if (!std::filesystem::exists(folder, ignored))
    return;
  make_folder(folder); // It refuses a plain file.
  for (const CheckedFile& file : {site_file(*this), events_file(*this)})
    check_output(file.path, file.kind());
}

void SiteFolder::write(const Calibration& calibration) const
{
  const CheckedFile site = site_file(*this);
  const CheckedFile events = events_file(*this);
  make_folder(folder);
  Output site_output(site.path, site.kind());
  site_output.write(site.text_for(calibration.site_text));
  if (calibration.events_text.empty()) {
    std::vector<std::filesystem::path> obsolete;
    if (is_removable(events.path, events.kind()))
      obsolete.push_back(events.path);
    Output::publish_together({&site_output}, obsolete);
    return;
  }
  Output events_output(events.path, events.kind());
  events_output.write(events.text_for(calibration.events_text));
  Output::publish_together({&events_output, &site_output});
}

} // namespace clustersim::calibrate
