#include "base/policy_calls.hpp"
#include "io/input.hpp"
#include "io/installation.hpp"

#include <clustersim/error.hpp>
#include <clustersim/plugin.hpp>

#include <dlfcn.h>
#include <fmt/core.h>

namespace clustersim {
namespace {

/// Returns the cause of an error of the dynamic loader and the step to take, or nothing if it is none that we know.
std::string cause_of(std::string_view error)
{
  const auto has = [&](std::string_view part) { return error.find(part) != std::string_view::npos; };
  if (has("`GLIBCXX_") || has("`CXXABI_") || has("`GCC_"))
    return "it was built with a later GCC than the C++ runtime in use belongs to; load that compiler's module, or name "
           "its libstdc++.so.6 in LD_PRELOAD";
  if (has("`GLIBC_"))
    return "it was built on a system with a later glibc; compile it on this one";
  if (has("libclustersim.so"))
    return fmt::format("it was built for another version than clustersim {}; compile it again", version());
  if (has("undefined symbol") && has("10clustersim"))
    return fmt::format(
        "it was built for another version than clustersim {}, or with another standard library than {}, as by "
        "-D_GLIBCXX_USE_CXX11_ABI=0, -D_GLIBCXX_DEBUG or -stdlib=libc++; compile it again, and link it to "
        "clustersim::clustersim",
        version(), standard_library);
  return {};
}

} // namespace

void Registry::load(const std::filesystem::path& library)
{
  // Given a bare name, dlopen would search the system's folders instead of the current one.
  void* const handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    const std::string error = dlerror();
    const std::string cause = cause_of(error);
    fail_at(library.string(), 0, "cannot load the plug-in: " + (cause.empty() ? error : cause + " (" + error + ")"));
  }
  const auto* const entry = static_cast<const PluginEntry*>(dlsym(handle, "clustersim_plugin"));
  if (entry == nullptr)
    fail_at(library.string(), 0, "this library is not a plug-in: it has no CLUSTERSIM_PLUGIN function");
  if (entry->api_version != plugin_api_version)
    fail_at(library.string(), 0,
            fmt::format("the plug-in was built for API version {}, and this clustersim has {}; compile it again",
                        entry->api_version, plugin_api_version));
  if (std::string_view(entry->built_with) != standard_library)
    fail_at(library.string(), 0,
            fmt::format("the plug-in was built with {}, and this clustersim with {}, which lays out strings or "
                        "containers differently; compile it again",
                        entry->built_with, standard_library));
  try {
    entry->add_policies(*this);
  } catch (const InputError& error) {
    fail_at(library.string(), 0, error.what());
  } catch (...) {
    rethrow_as_policy_error("the plug-in " + library.string());
  }
}

} // namespace clustersim
