#pragma once

#include "calibrate/record.hpp"

#include <span>

// How far simulated waits lie from recorded ones. `waits` has one value for each job of `record`, and some job of
// `record` must have waited.
//
// A misfit puts the jobs in groups, adds up the absolute errors of the groups' total waits, and divides by the recorded
// total. Errors of different groups therefore cannot cancel.
namespace clustersim::calibrate {

struct Score {
  Seconds mean_wait = 0;
  double error = 0; ///< Of the mean wait, as a share of the recorded one.
  double misfit_by_size = 0;
  double misfit_by_week = 0;
};

/// 0 for up to 1 node, 1 for up to 4, 2 for up to 16, and so on.
int size_class(double nodes);

Score score_of(const Record& record, std::span<const Seconds> waits);

/// What the search minimises: the misfit by size and that by size and walltime, averaged over the four quarters of the
/// jobs. A site cannot then make up for too little waiting in one period with too much in another. The quarters
/// weigh 1, 2, 3 and 4, because centres change and a replay begins on an empty machine.
double objective_of(const Record& record, std::span<const Seconds> waits);

} // namespace clustersim::calibrate
