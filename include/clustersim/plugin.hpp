#pragma once

#include <clustersim/congestion_control.hpp>
#include <clustersim/rank_mapping.hpp>
#include <clustersim/registry.hpp>

namespace clustersim {

/// Rises whenever a plug-in must be compiled again.
inline constexpr int plugin_api_version = 3;

/// The library and a plug-in must agree on this, since they share strings and containers. The compiler's version does
/// not matter.
constexpr const char* standard_library =
#if defined(_LIBCPP_VERSION)
    "libc++";
#elif defined(_GLIBCXX_DEBUG)
    "libstdc++ and -D_GLIBCXX_DEBUG";
#elif !_GLIBCXX_USE_CXX11_ABI
    "libstdc++ and -D_GLIBCXX_USE_CXX11_ABI=0";
#else
    "libstdc++";
#endif

/// What a plug-in exports under the name `clustersim_plugin`. The version always comes first.
struct PluginEntry {
  int api_version;
  void (*add_policies)(Registry&);
  const char* built_with = standard_library;
};

} // namespace clustersim

/// Begins the function in which a shared library adds its policies:
///
///     CLUSTERSIM_PLUGIN(registry) { registry.schedulers.add<MyScheduler>({"mine", "What it does"}); }
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLUSTERSIM_PLUGIN(registry)                                                                             \
  static void clustersim_add_policies(::clustersim::Registry&);                                                 \
  extern "C" __attribute__((visibility("default")))                                                             \
  const ::clustersim::PluginEntry clustersim_plugin{::clustersim::plugin_api_version, clustersim_add_policies}; \
  static void clustersim_add_policies(::clustersim::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
