#include "stats/classifier.hpp"

#include <svm.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "stats/blas.hpp"

namespace biasgrid {
namespace {

/// Frequent columns go through BLAS. The others are so sparse that visiting their pairs of rows is faster.
std::vector<double> gram_matrix(const std::vector<const Counts*>& rows, size_t training, size_t columns) {
  std::vector<Counts> by_column(columns);
  for (uint32_t row = 0; row < rows.size(); ++row) {
    for (const auto [column, count] : *rows[row]) by_column[column].push_back({row, count});
  }
  const auto is_frequent = [&](const Counts& column) { return column.size() * 12 > rows.size(); };
  const auto width = static_cast<size_t>(std::ranges::count_if(by_column, is_frequent)) + 1;
  std::vector<double> dense(rows.size() * width);
  size_t next = 0;
  for (const auto& column : by_column) {
    if (!is_frequent(column)) continue;
    for (const auto [row, count] : column) dense[(row * width) + next] = count;
    ++next;
  }
  std::vector<double> gram(rows.size() * training);
  add_product_with_transposed(dense, std::span(dense).first(training * width), width, gram);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const auto [column, count] : *rows[row]) {
      if (is_frequent(by_column[column])) continue;
      for (const auto [other, other_count] : by_column[column]) {
        if (other < training) gram[(row * training) + other] += static_cast<double>(count) * other_count;
      }
    }
  }
  return gram;
}

Interval auc_interval(double auc, double yes, double no, double z) {
  const double half = ((yes + no) / 2) - 1;
  const auto is_inside = [&](double t) {
    const double variance =
        t * (1 - t) * (1 + (half * (1 - t) / (2 - t)) + (half * t / (1 + t))) / (yes * no);
    return (t - auc) * (t - auc) <= z * z * variance;
  };
  const auto end_towards = [&](double outside) {
    double inside = auc;
    for (int step = 0; step < 50; ++step) {
      const double middle = (inside + outside) / 2;
      (is_inside(middle) ? inside : outside) = middle;
    }
    return inside;
  };
  return {auc, end_towards(0), end_towards(1)};
}

}  // namespace

/// LIBSVM's layout of a precomputed kernel: each row's number from 1, then its products with the training
/// rows.
struct LinearClassifier::Kernel {
  size_t training = 0;
  std::vector<svm_node> nodes;
  std::vector<svm_node*> rows;
};

LinearClassifier::LinearClassifier(std::span<const Counts> training, std::span<const Counts> test,
                                   size_t columns)
    : kernel_(std::make_unique<Kernel>()) {
  std::vector<const Counts*> rows;
  for (const auto part : {training, test}) {
    for (const auto& row : part) rows.push_back(&row);
  }
  const size_t size = kernel_->training = training.size();
  const std::vector<double> gram = gram_matrix(rows, size, columns);
  auto& nodes = kernel_->nodes;
  nodes.reserve(rows.size() * (size + 2));
  for (size_t row = 0; row < rows.size(); ++row) {
    kernel_->rows.push_back(&nodes.emplace_back(0, static_cast<double>(row + 1)));
    for (size_t other = 0; other < size; ++other)
      nodes.push_back({static_cast<int>(other + 1), gram[(row * size) + other]});
    nodes.push_back({-1, 0});
  }
  svm_set_print_string_function([](const char* /*text*/) {});
}

LinearClassifier::~LinearClassifier() = default;

std::vector<double> LinearClassifier::decide(const std::vector<bool>& training_labels) const {
  // With labels of -1 and 1, LIBSVM's positive side is that of 1.
  std::vector<double> labels;
  labels.reserve(training_labels.size());
  for (const bool label : training_labels) labels.push_back(label ? 1 : -1);
  const svm_problem problem{narrow<int>(kernel_->training), labels.data(), kernel_->rows.data()};
  const svm_parameter options{
      .svm_type = C_SVC, .kernel_type = PRECOMPUTED, .cache_size = 200, .eps = 1e-3, .C = 1, .shrinking = 1};
  const std::unique_ptr<svm_model, void (*)(svm_model*)> model(
      svm_train(&problem, &options), [](svm_model* trained) { svm_free_and_destroy_model(&trained); });
  std::vector<double> decisions(kernel_->rows.size() - kernel_->training);
  for (size_t i = 0; i < decisions.size(); ++i)
    svm_predict_values(model.get(), kernel_->rows[kernel_->training + i], &decisions[i]);
  return decisions;
}

Performance judge_decisions(std::span<const double> decisions, const std::vector<bool>& labels,
                            double level) {
  std::vector<double> yes;
  std::vector<double> no;
  for (size_t i = 0; i < decisions.size(); ++i) (labels[i] ? yes : no).push_back(decisions[i]);
  if (yes.empty() || no.empty()) return {};
  std::ranges::sort(no);
  double pairs_won = 0;
  double found = 0;
  for (const double value : yes) {
    const auto ties = std::ranges::equal_range(no, value);
    pairs_won += static_cast<double>(ties.begin() - no.begin()) + (static_cast<double>(ties.size()) / 2);
    found += value > 0 ? 1 : 0;
  }
  const auto cleared = static_cast<double>(std::ranges::upper_bound(no, 0.0) - no.begin());
  const auto n_yes = static_cast<double>(yes.size());
  const auto n_no = static_cast<double>(no.size());
  const Interval a = wilson(found, n_yes, level);
  const Interval b = wilson(cleared, n_no, level);
  const double balanced = (a.estimate + b.estimate) / 2;
  return {wilson(found + cleared, n_yes + n_no, level),
          std::max(n_yes, n_no) / (n_yes + n_no),
          {balanced, balanced - (std::hypot(a.estimate - a.low, b.estimate - b.low) / 2),
           balanced + (std::hypot(a.high - a.estimate, b.high - b.estimate) / 2)},
          auc_interval(pairs_won / (n_yes * n_no), n_yes, n_no, z_of_level(level))};
}

}  // namespace biasgrid
