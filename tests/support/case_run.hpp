#pragma once

#include "support/catch.hpp"
#include "support/program.hpp"

namespace clustersim::test {

/// One run of the program, with its files in results/. $D is the folder `cases` of tests/cases.
class CaseRun {
public:
  /// The shell command `before` prepares its inputs. $D is a link, since the checkout's path may have blanks.
  CaseRun(const std::string& cases, const std::string& arguments, const std::string& before)
      : outcome_(shell(folder_, "D=$STREAMS/cases; ln -s \"$CASES\"/" + cases + " $D; " + before +
                                    " && clustersim run " + arguments + " --out results"))
  {
  }

  const Outcome& outcome() const { return outcome_; }
  std::string file(const std::string& name) const { return read_file(folder_ / ("results/" + name)); }

protected:
  /// Requires that the run has succeeded.
  const Scratch& finished() const
  {
    INFO(outcome_.err);
    REQUIRE(outcome_.status == 0);
    return folder_;
  }

private:
  Scratch folder_;
  Outcome outcome_;
};

} // namespace clustersim::test
