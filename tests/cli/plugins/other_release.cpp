#include <clustersim/plugin.hpp>

namespace clustersim {
void only_in_another_release(Registry&);
}

CLUSTERSIM_PLUGIN(registry)
{
  only_in_another_release(registry);
}
