#include "network/network_spec.hpp"

#include "base/text.hpp"
#include "network/hybrid/hybrid_model.hpp"
#include "network/surrogate/surrogate_model.hpp"

#include <algorithm>

namespace clustersim {
namespace {

struct NetworkNames : PolicyNames {
  NetworkNames() : PolicyNames("network")
  {
    declare({"flow", "Reduces each iteration to bytes per link; for long traces"});
    declare({"ideal", "No contention"});
    declare({"packet", "Every packet on a Dragonfly; the reference"});
    declare({"simgrid", "Every message as a SimGrid communication; for small runs on any topology"});
    declare({"hybrid", "Packets until iterations are predicted well, then skips ahead", hybrid_parameters()});
    declare(
        {"surrogate", "The flow model, corrected by what it learned from packet-level runs", surrogate_parameters()});
  }
};

/// Moves the keys that the chosen predictor declares to `predictor`, and returns the rest.
std::string split_off_predictor(std::string_view text, const Registry& registry, std::string& predictor)
{
  const std::size_t colon = std::min(text.find(':'), text.size());
  if (lower_case(trim(text.substr(0, colon))) != "hybrid")
    return std::string(text);
  const auto pairs = split_words(text.substr(std::min(colon + 1, text.size())), ",");
  const auto key_of = [](std::string_view pair) { return lower_case(trim(pair.substr(0, pair.find('=')))); };
  const auto named = std::ranges::find(pairs, "predictor", key_of);
  const Arguments own = network_names().parse("hybrid:" + std::string(named != pairs.end() ? *named : ""));
  const Arguments chosen = registry.predictors.parse(own.text("predictor"));
  std::string rest = "hybrid:";
  predictor = chosen.policy() + ":";
  for (const std::string_view pair : pairs)
    (chosen.has(key_of(pair)) && !own.has(key_of(pair)) ? predictor : rest).append(pair) += ',';
  return rest;
}

} // namespace

const PolicyNames& network_names()
{
  static const NetworkNames names;
  return names;
}

NetworkSpec::NetworkSpec(std::string_view text, const Registry& registry)
    : arguments(network_names().parse(split_off_predictor(text, registry, predictor)))
{
  if (is("hybrid"))
    hybrid_settings(arguments);
  if (is("surrogate") && arguments.text("model").empty())
    throw InputError("surrogate needs a model, as in surrogate:model=FILE; 'clustersim fit runtime' writes one");
}

} // namespace clustersim
