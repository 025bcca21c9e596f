#include "import/billing.hpp"

#include <algorithm>
#include <cmath>

namespace clustersim::import::conf {
namespace {

/// Returns the weight of one unit. Of "0.25G" that is 0.25 for each 2^30 units, which for memory are bytes; without a
/// letter, memory counts in MiB.
double unit_weight(std::string_view text, bool is_memory)
{
  const std::size_t letter = text.empty() ? text.npos : std::string_view("kmgtp").find(text.back());
  const auto weight = to_number(letter == text.npos ? text : text.substr(0, text.size() - 1));
  if (!weight)
    throw InputError("expected a weight such as 2, 0.5 or 0.25G, not " + quote(text));
  return std::ldexp(*weight, letter != text.npos ? -10 * static_cast<int>(letter + 1) : is_memory ? -20 : 0);
}

} // namespace

std::optional<BillingWeights> billing_of(const ConfFile& conf, const Record& partition, Findings& findings)
{
  const Names items = items_of(partition.word("TRESBillingWeights"));
  if (items.empty())
    return std::nullopt;
  const Setting& setting = *partition.find("TRESBillingWeights");
  BillingWeights weights{.takes_largest =
                             std::ranges::count(items_of(conf.global.word("PriorityFlags")), "max_tres") > 0};
  for (const std::string& item : items) {
    const auto sides = split(item, '=');
    const std::string_view resource = sides.front();
    const double weight = parsed(setting, [&](std::string_view list) {
      if (sides.size() != 2)
        throw InputError("expected a list such as CPU=1,Mem=0.25G,GRES/gpu=2, not " + quote(list));
      parse_choice(resource.substr(0, resource.find('/')),
                   {"CPU", "Mem", "Node", "GRES", "License", "BB", "Energy", "FS", "IC", "Pages", "VMem", "Billing"});
      return unit_weight(sides.back(), resource == "mem");
    });
    constexpr std::string_view typed = "gres/gpu:";
    if (weight < 0)
      findings.lost.add(setting, "the negative weight of " + quote(resource) + " is left out");
    else if (resource == "cpu")
      weights.cores = weight;
    else if (resource == "node")
      weights.nodes = weight;
    else if (resource == "mem")
      weights.memory_gib = weight * 0x1p30;
    else if (resource == "gres/gpu")
      weights.gpus = weight;
    else if (resource.starts_with(typed))
      weights.gpu_types[resource.substr(typed.size())] = weight;
    else if (weight > 0)
      findings.lost.add(setting, "no job is charged for " + quote(resource));
  }
  return weights;
}

} // namespace clustersim::import::conf
