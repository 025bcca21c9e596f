#include <clustersim/error.hpp>
#include <clustersim/job.hpp>

#include <algorithm>

namespace clustersim {

Fields::Fields(Names names, std::span<const std::string_view> values) : names_(std::move(names))
{
  if (values.size() != this->names().size())
    throw Error("a job's fields need one value for each name");
  while (!values.empty() && values.back().empty())
    values = values.first(values.size() - 1);
  std::size_t size = 0;
  for (const std::string_view value : values)
    size += value.size() + 1;
  values_.resize(size);
  auto end = values_.begin();
  for (const std::string_view value : values)
    end = std::copy(value.begin(), std::ranges::find(value, '\0'), end) + 1;
}

std::span<const Fields::Name> Fields::names() const
{
  return names_ ? std::span(*names_) : std::span<const Name>();
}

Fields Fields::with(std::string_view name, std::string_view value) const
{
  std::vector<std::string_view> values;
  for (const Name& present : names())
    values.push_back(present.text == name ? value : find(present.text, true));
  return {names_, values};
}

std::string_view Fields::find(std::string_view name, bool with_hindsight) const
{
  std::string_view rest = values_;
  for (const Name& candidate : names()) {
    if (rest.empty())
      break;
    const std::string_view value = rest.substr(0, rest.find('\0'));
    if (candidate.text == name)
      return with_hindsight || !candidate.hindsight ? value : std::string_view();
    rest.remove_prefix(value.size() + 1);
  }
  return {};
}

} // namespace clustersim
