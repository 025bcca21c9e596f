#pragma once

#include <functional>
#include <string>

namespace clustersim {

/// Runs `work` in a forked child, because SimGrid aborts on some mistakes and cannot undo half of a platform. Throws
/// InputError if it throws, with the same message, or if it crashes, with `crash_prefix` and SimGrid's last words.
void rehearse(const std::function<void()>& work, const std::string& crash_prefix);

} // namespace clustersim
