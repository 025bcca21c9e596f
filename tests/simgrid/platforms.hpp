#pragma once

#include "support/files.hpp"

#include <clustersim/platform.hpp>

namespace clustersim::test {

/// With a byte-order mark, no DOCTYPE and an obsolete setting, all of which SimGrid's own loader refuses.
inline Platform platform_of(const std::string& content)
{
  const Scratch scratch;
  return read_platform(scratch.write("p.xml",
                                     "\xEF\xBB\xBF<platform version='4.1'><config><prop id='network/TCP_gamma' "
                                     "value='1'/></config>\n" +
                                         content + "</platform>"));
}

/// Its links carry 1 GB/s and take 1 us.
inline std::string cluster(const std::string& name, int nodes, const std::string& more = "",
                           const std::string& props = "")
{
  return "<cluster id='" + name + "' prefix='" + name + "' suffix='' radical='0-" + std::to_string(nodes - 1) +
         "' speed='1Gf' bw='1GBps' lat='1us' " + more + ">" + props + "</cluster>";
}

} // namespace clustersim::test
