// As the compilers of RHEL 7 and old builds of PyTorch have it.
#define _GLIBCXX_USE_CXX11_ABI 0 // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

#include <clustersim/plugin.hpp>

CLUSTERSIM_PLUGIN(registry)
{
  static_cast<void>(registry);
}
