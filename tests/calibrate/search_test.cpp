#include "calibrate/search.hpp"
#include "support/catch.hpp"

using namespace clustersim;
using namespace clustersim::calibrate;

TEST_CASE("the search sets the unknowns that gain more than their charge")
{
  const auto objective = [](const Candidate& at) {
    return std::abs(at[0] - 2) + std::abs(at[1] - 3) - charge_per_unknown / 2 * at[2];
  };
  CHECK(search({4, 4, 2}, objective, 1000, Random(1, "")).best == Candidate{2, 3, 0});
}

TEST_CASE("the search finds two values that only help together")
{
  const auto objective = [](const Candidate& at) { return at == Candidate{1, 2} ? 0.0 : 1.0; };
  const Found found = search({3, 3}, objective, 1000, Random(1, ""));
  CHECK(found.best == Candidate{1, 2});
  CHECK(found.evaluations == 9);
}

TEST_CASE("the search keeps to its number of evaluations")
{
  const std::size_t most = GENERATE(1, 5, 40);
  std::size_t calls = 0;
  const auto objective = [&](const Candidate&) { return 1.0 / static_cast<double>(++calls); };
  CHECK(search({5, 5, 5, 5}, objective, most, Random(1, "")).evaluations == most);
  CHECK(calls == most);
  CHECK(search({}, objective, most, Random(1, "")).evaluations == 1);
}
