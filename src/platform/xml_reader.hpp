#pragma once

#include <clustersim/platform.hpp>

#include <functional>

namespace clustersim {

class Input;
struct XmlElement;

/// Reads SimGrid XML, and of the files that it names only hosts' state profiles. The result passes `validate`. Throws
/// InputError.
Platform read_platform(Input& input);
/// Reads `text` likewise, and hands over its `<platform>` element together with the result.
void visit_platform(const std::string& name, const std::string& text,
                    const std::function<void(const XmlElement&, Platform)>& visit);

} // namespace clustersim
