#pragma once

#include <memory>
#include <span>

#include "stats/counts.hpp"
#include "stats/proportions.hpp"

namespace biasgrid {

/// Linear support vector machines with C = 1 (LIBSVM; Chang and Lin, 2011) on rows of counts. One Gram matrix
/// serves any number of labellings.
class LinearClassifier {
 public:
  LinearClassifier(std::span<const Counts> training, std::span<const Counts> test, size_t columns);
  ~LinearClassifier();

  /// Trains on labels of both kinds, and gives each test row's decision value: above 0 is "yes".
  [[nodiscard]] std::vector<double> decide(const std::vector<bool>& training_labels) const;

 private:
  struct Kernel;
  std::unique_ptr<Kernel> kernel_;
};

/// How well decision values tell labels. The intervals are for the test set, given the trained
/// classifier.
struct Performance {
  /// With Wilson's interval.
  Interval accuracy;
  /// The accuracy of always giving the commoner label.
  double baseline = missing;
  /// The mean of the two labels' accuracies, with their Wilson intervals combined (Zou and Donner, 2008).
  Interval balanced_accuracy;
  /// With Newcombe's (2006) score interval, method 5.
  Interval auc;
};

Performance judge_decisions(std::span<const double> decisions, const std::vector<bool>& labels, double level);

}  // namespace biasgrid
