#include "calibrate/site_draft.hpp"

#include "base/text.hpp"

#include <clustersim/error.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace clustersim::calibrate {
namespace {

/// A file in memory, for the readers that need a path.
class MemoryFile {
public:
  explicit MemoryFile(std::string_view text) : descriptor_(memfd_create("calibrate", MFD_CLOEXEC))
  {
    if (descriptor_ < 0 || write(descriptor_, text.data(), text.size()) != std::ssize(text)) {
      close(descriptor_);
      throw Error("cannot make a file in memory");
    }
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

private:
  int descriptor_;
};

template <class Reader>
auto read_as_file(const std::string& name, std::string_view text, Reader read)
{
  const MemoryFile file(text);
  try {
    return read(file.path());
  } catch (const InputError& error) {
    const std::string message = error.what();
    throw InputError(message.starts_with(file.path()) ? name + message.substr(file.path().size()) : message);
  }
}

/// The keys of a site file may have any letter case.
Json& member_named(Json& object, const std::string& name)
{
  for (const auto& item : object.items())
    if (lower_case(trim(item.key())) == name)
      return item.value();
  return object[name];
}

} // namespace

void Addition::merge(const Addition& other)
{
  for (const auto& parameter : other.slurm)
    if (std::ranges::none_of(slurm, [&](const auto& own) { return own.first == parameter.first; }))
      slurm.push_back(parameter);
  limits.insert(limits.end(), other.limits.begin(), other.limits.end());
  if (other.outage)
    outage = other.outage;
}

KnownSite::KnownSite(const std::filesystem::path& file, int machine_nodes)
{
  if (file.empty())
    return;
  Input input(file);
  const std::string text = input.read_all(std::size_t{1} << 28); // Once, since it may be a pipe.
  site_ = parse_site(input.name(), text, machine_nodes);
  Input copy(input.name(), text);
  json_ = JsonFile(copy, SIZE_MAX).root;
}

std::optional<std::string> KnownSite::slurm_value(std::string_view name) const
{
  for (const auto& [key, value] : site_.slurm)
    if (lower_case(key) == lower_case(name))
      return value;
  return std::nullopt;
}

std::string KnownSite::text_with(const Addition& addition) const
{
  Json json = json_;
  for (const Json& limit : addition.limits)
    member_named(json, "limits").push_back(limit);
  for (const auto& [name, value] : addition.slurm)
    member_named(json, "slurm")[name] = value;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Site parse_site(const std::string& name, std::string_view text, int machine_nodes)
{
  return read_as_file(name, text, [&](const std::string& path) { return read_site(path, machine_nodes); });
}

OutageList parse_events(const std::string& name, std::string_view text, int machine_nodes)
{
  return read_as_file(name, text, [&](const std::string& path) { return read_events(path, machine_nodes); });
}

} // namespace clustersim::calibrate
