#include "stats/sum_statistics.hpp"

#include <cmath>

#include "base/error.hpp"
#include "stats/blas.hpp"
#include "stats/proportions.hpp"

namespace biasgrid {

SumStatistics::SumStatistics(Units units, size_t columns) : units_(std::move(units)), columns_(columns) {
  constexpr size_t largest_dense = size_t{1} << 22;
  if (columns <= 8 || units_.size() * columns <= largest_dense) dense_.resize(units_.size() * columns);
}

void SumStatistics::add(size_t unit, size_t column, double value) {
  if (!dense_.empty()) {
    dense_[(column * units_.size()) + unit] += value;
  } else if (value != 0) {
    sparse_.push_back({narrow<uint32_t>(unit), narrow<uint32_t>(column), value});
  }
}

void SumStatistics::add_ratio(size_t top, size_t bottom, double scale) {
  statistics_.push_back(
      {[=](Totals t) { return t[bottom] != 0 ? scale * t[top] / t[bottom] : missing; },
       [=](Totals t) {
         return Gradient{{{top, scale / t[bottom]}, {bottom, -scale * t[top] / (t[bottom] * t[bottom])}}};
       }});
}

// The jackknife divides by one unit too many, which changes no skewness.
void SumStatistics::add_mean(size_t column) {
  const double count = units_.count();
  statistics_.push_back(
      {[=](Totals t) { return t[column] / count; }, [=](Totals) { return Gradient{{{column, 1 / count}}}; }});
}

void SumStatistics::add_ratio_of_shares(size_t a, size_t n_a, size_t b, size_t n_b) {
  const auto shares = [=](Totals t) { return TwoShares{t[a], t[n_a], t[b], t[n_b]}; };
  statistics_.push_back({[=](Totals t) { return shares(t).ratio(); },
                         [=](Totals t) {
                           const TwoShares s = shares(t).smoothed();
                           return Gradient{
                               {{a, 1 / s.a}, {n_a, -1 / s.n_a}, {b, -1 / s.b}, {n_b, 1 / s.n_b}}};
                         },
                         true});
}

void SumStatistics::add_ratio_of_means(size_t a, size_t n_a, size_t b, size_t n_b) {
  statistics_.push_back({[=](Totals t) { return (t[a] / t[n_a]) / (t[b] / t[n_b]); },
                         [=](Totals t) {
                           return Gradient{
                               {{a, 1 / t[a]}, {n_a, -1 / t[n_a]}, {b, -1 / t[b]}, {n_b, 1 / t[n_b]}}};
                         },
                         true});
}

void SumStatistics::add_function(std::function<double(Totals)> function) {
  statistics_.push_back({std::move(function)});
}

std::vector<double> SumStatistics::multiply(std::span<const double> weights) const {
  const size_t units = units_.size();
  const size_t rows = units == 0 ? 1 : weights.size() / units;
  std::vector<double> totals(rows * columns_);
  if (!dense_.empty()) {
    add_product_with_transposed(weights, dense_, units, totals);
    return totals;
  }
  // With samples innermost, each entry is one short vector operation.
  std::vector<double> by_unit(weights.size());
  std::vector<double> by_column(totals.size());
  for (size_t i = 0; i < weights.size(); ++i) by_unit[(i % units * rows) + (i / units)] = weights[i];
  for (const auto& [unit, column, value] : sparse_) {
    for (size_t row = 0; row < rows; ++row)
      by_column[(column * rows) + row] += value * by_unit[(unit * rows) + row];
  }
  for (size_t i = 0; i < totals.size(); ++i) totals[i] = by_column[(i % columns_ * rows) + (i / columns_)];
  return totals;
}

// The delta method with strata: the sum over them of n / (n - 1) times the squared deviations of the
// units' linearised values.
double SumStatistics::linearized_error(std::span<const double> weights, const Gradient& gradient) const {
  std::array<const double*, std::tuple_size_v<Gradient>> sums{};
  for (size_t i = 0; i < sums.size(); ++i) sums[i] = &dense_[gradient[i].column * units_.size()];
  double variance = 0;
  double magnitude = 0;
  size_t unit = 0;
  for (const size_t end : units_.stratum_ends()) {
    double n = 0;
    double sum = 0;
    double squares = 0;
    for (; unit < end; ++unit) {
      const double first = gradient[0].value * sums[0][unit];
      const double value = first + (gradient[1].value * sums[1][unit]) + (gradient[2].value * sums[2][unit]) +
                           (gradient[3].value * sums[3][unit]);
      n += weights[unit];
      sum += weights[unit] * value;
      squares += weights[unit] * value * value;
      magnitude += weights[unit] * first * first;
    }
    const double deviations = squares - (sum * sum / n);
    if (n > 1 && deviations > 1e-13 * squares) variance += n / (n - 1) * deviations;
  }
  // Below this it is rounding error, as when one cluster is drawn every time.
  return variance > 1e-28 * magnitude ? std::sqrt(variance) : 0;
}

void SumStatistics::evaluate(std::span<const double> weights, bool with_errors,
                             std::span<Evaluation> results) const {
  const std::vector<double> all_totals = multiply(weights);
  for (size_t row = 0; row * count() < results.size(); ++row) {
    const Totals totals = Totals(all_totals).subspan(row * columns_, columns_);
    for (size_t i = 0; i < count(); ++i) {
      Evaluation& result = results[(row * count()) + i];
      result = {statistics_[i].value(totals)};
      if (!with_errors || !statistics_[i].gradient || dense_.empty() || std::isnan(result.value)) continue;
      result.error = linearized_error(weights.subspan(row * units_.size(), units_.size()),
                                      statistics_[i].gradient(totals));
    }
  }
}

std::vector<Evaluation> SumStatistics::jackknife() const {
  std::vector<Evaluation> results;
  const std::vector<double> all = totals();
  std::vector<Entry> entries = sparse_;
  std::ranges::stable_sort(entries, {}, &Entry::unit);
  auto entry = entries.begin();
  std::vector<double> others;
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    others = all;
    for (size_t column = 0; column < columns_ && !dense_.empty(); ++column)
      others[column] -= dense_[(column * units_.size()) + unit];
    for (; entry != entries.end() && entry->unit == unit; ++entry) others[entry->column] -= entry->value;
    for (const auto& statistic : statistics_) results.push_back({statistic.value(others)});
  }
  return results;
}

}  // namespace biasgrid
