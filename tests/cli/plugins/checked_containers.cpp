#define _GLIBCXX_DEBUG // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

#include <clustersim/plugin.hpp>

CLUSTERSIM_PLUGIN(registry)
{
  static_cast<void>(registry);
}
