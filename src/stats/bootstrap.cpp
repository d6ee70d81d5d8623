#include "stats/bootstrap.hpp"

#include <algorithm>
#include <cmath>

#include <boost/sort/pdqsort/pdqsort.hpp>
#include "base/error.hpp"
#include "stats/distributions.hpp"
#include "stats/means.hpp"

namespace biasgrid {
namespace {

/// A piece has at most this many replicates, and its weights stay within the CPU's cache.
constexpr size_t most_replicates_a_piece = 32;
constexpr size_t most_weights_a_piece = size_t{1} << 20;

/// Twice the smaller share of the sorted values that lie on one side of `point`.
double two_tails(const std::vector<double>& sorted, double point) {
  if (std::isnan(point)) return missing;
  const auto [first, last] = std::ranges::equal_range(sorted, point);
  return std::min(1.0, 2 * static_cast<double>(std::min(last - sorted.begin(), sorted.end() - first)) /
                           static_cast<double>(sorted.size()));
}

/// One statistic's replicates, turned into an interval.
class IntervalMaker {
 public:
  IntervalMaker(const Units& units, Evaluation estimate, bool on_log_scale, const BootstrapOptions& options)
      : units_(units),
        estimate_(estimate),
        on_log_scale_(on_log_scale),
        tail_((1 - options.level) / 2),
        null_(options.null_value),
        centre_(scaled(estimate.value)) {}

  void add(Evaluation replicate) {
    const double value = scaled(replicate.value);
    if (!std::isfinite(value)) {
      ++summary_.undefined;
      return;
    }
    values_.push_back(replicate.value);
    on_scale_.push_back(value);
    const double t = (value - centre_) / replicate.error;
    if (std::isfinite(t)) pivots_.push_back(t);
  }

  BootstrapSummary summarize(IntervalMethod method, double acceleration) {
    summary_.estimate = estimate_.value;
    summary_.method = method;
    if (std::isnan(estimate_.value) || values_.size() < 2 || units_.degrees_of_freedom() < 1) return summary_;
    const auto [least, most] = std::ranges::minmax(values_);
    if (most - least <= 1e-13 * std::abs(most)) return summary_;
    summary_.std_error = standard_deviation(on_scale_);
    if (method == IntervalMethod::studentized && try_studentized()) return summary_;
    boost::sort::pdqsort(values_.begin(), values_.end());
    summary_.p_value = two_tails(values_, null_);
    if (method == IntervalMethod::percentile) {
      read_endpoints(values_, tail_, 1 - tail_);
    } else if (method != IntervalMethod::bca || !try_bca(acceleration)) {
      const double df = units_.degrees_of_freedom();
      const double tail = normal_cdf(std::sqrt(units_.count() / df) * t_quantile(tail_, df));
      summary_.method = IntervalMethod::expanded;
      if (summary_.p_value > 0)
        summary_.p_value =
            two_sided_p(normal_quantile(summary_.p_value / 2) * std::sqrt(df / units_.count()), df);
      read_endpoints(values_, tail, 1 - tail);
    }
    return summary_;
  }

 private:
  [[nodiscard]] double scaled(double value) const { return on_log_scale_ ? std::log(value) : value; }

  /// The rank of a sample quantile is binomial, so one standard deviation of it either way brackets its
  /// error.
  template <typename Transform = std::identity>
  void read_endpoints(std::span<const double> sorted, double low, double high, Transform transform = {}) {
    const auto at = [&](double probability) {
      return static_cast<double>(transform(quantile_of_sorted(sorted, probability)));
    };
    const auto error = [&](double probability) {
      const double spread = std::sqrt(probability * (1 - probability) / static_cast<double>(sorted.size()));
      return std::abs(at(probability + (2 * spread)) - at(probability - (2 * spread))) / 4;
    };
    summary_.low = at(low);
    summary_.high = at(high);
    summary_.low_error = error(low);
    summary_.high_error = error(high);
  }

  bool try_bca(double acceleration) {
    const auto [first, last] = std::ranges::equal_range(values_, estimate_.value);
    const double below = static_cast<double>((first - values_.begin()) + (last - values_.begin())) / 2;
    const double bias = normal_quantile(below / static_cast<double>(values_.size()));
    const auto moved = [&](double probability) {
      const double z = bias + normal_quantile(probability);
      return acceleration * z < 1 ? normal_cdf(bias + (z / (1 - (acceleration * z)))) : missing;
    };
    if (std::isnan(moved(tail_) + moved(1 - tail_))) return false;
    read_endpoints(values_, moved(tail_), moved(1 - tail_));
    if (summary_.p_value > 0) {
      const double z =
          std::copysign(normal_quantile(summary_.p_value / 2), null_ - quantile_of_sorted(values_, 0.5)) -
          bias;
      summary_.p_value = 2 * normal_cdf(-std::abs((z / (1 + (acceleration * z))) - bias));
    }
    return true;
  }

  bool try_studentized() {
    // A replicate without an error is infinitely far out, so more than a few would decide an endpoint.
    const auto all = static_cast<double>(values_.size() + summary_.undefined);
    if (!(estimate_.error > 0) || static_cast<double>(pivots_.size()) < all * (1 - (tail_ / 5))) return false;
    boost::sort::pdqsort(pivots_.begin(), pivots_.end());
    summary_.p_value = two_tails(pivots_, (scaled(estimate_.value) - scaled(null_)) / estimate_.error);
    read_endpoints(pivots_, 1 - tail_, tail_, [&](double t) {
      const double endpoint = scaled(estimate_.value) - (t * estimate_.error);
      return on_log_scale_ ? std::exp(endpoint) : endpoint;
    });
    return true;
  }

  const Units& units_;
  Evaluation estimate_;
  bool on_log_scale_;
  double tail_;
  double null_;
  double centre_;
  std::vector<double> values_;
  std::vector<double> on_scale_;
  std::vector<double> pivots_;
  BootstrapSummary summary_;
};

/// The skewness of the jackknife's influence values over 6, as for several samples in Efron and Tibshirani
/// (1993).
double acceleration_of(const Units& units, std::span<const Evaluation> jackknife, size_t statistic) {
  const size_t count = jackknife.size() / units.size();
  double squares = 0;
  double cubes = 0;
  size_t begin = 0;
  for (const size_t end : units.stratum_ends()) {
    double n = 0;
    double sum = 0;
    for (size_t unit = begin; unit < end; ++unit) {
      n += units.copies()[unit];
      sum += units.copies()[unit] * jackknife[(unit * count) + statistic].value;
    }
    for (size_t unit = begin; unit < end && n > 1; ++unit) {
      const double influence = (n - 1) / n * ((sum / n) - jackknife[(unit * count) + statistic].value);
      squares += units.copies()[unit] * influence * influence;
      cubes += units.copies()[unit] * influence * influence * influence;
    }
    begin = end;
  }
  return squares == 0 ? 0 : cubes / (6 * std::pow(squares, 1.5));
}

}  // namespace

std::vector<Evaluation> Statistics::jackknife() const {
  std::vector<Evaluation> results(units().size() * count());
  std::vector<double> weights = units().copies();
  for (size_t unit = 0; unit < weights.size(); ++unit) {
    --weights[unit];
    evaluate(weights, false, std::span(results).subspan(unit * count(), count()));
    ++weights[unit];
  }
  return results;
}

Bootstrap::Bootstrap(const Statistics& statistics, const BootstrapOptions& options)
    : statistics_(statistics),
      options_(options),
      resampler_(statistics.units(), options.seed),
      piece_size_(std::clamp<size_t>(most_weights_a_piece / std::max<size_t>(1, statistics.units().size()), 1,
                                     most_replicates_a_piece)) {}

size_t Bootstrap::pieces() const {
  return statistics_.units().size() == 0 ? 0 : (options_.replicates + piece_size_ - 1) / piece_size_;
}

Bootstrap::Piece Bootstrap::compute(size_t piece) {
  const size_t units = statistics_.units().size();
  const size_t count = statistics_.count();
  const size_t first = piece * piece_size_;
  const size_t rows = std::min(piece_size_, options_.replicates - first);
  weights_.resize(rows * units);
  for (size_t row = 0; row < rows; ++row)
    resampler_.draw(first + row, std::span(weights_).subspan(row * units, units));
  by_replicate_.assign(rows * count, {});
  statistics_.evaluate(weights_, options_.method == IntervalMethod::studentized, by_replicate_);
  Piece by_statistic;
  by_statistic.reserve(by_replicate_.size());
  for (size_t statistic = 0; statistic < count; ++statistic) {
    for (size_t row = 0; row < rows; ++row) by_statistic.push_back(by_replicate_[(row * count) + statistic]);
  }
  return by_statistic;
}

std::vector<BootstrapSummary> Bootstrap::summarize(std::span<const Piece> pieces) const {
  const Units& units = statistics_.units();
  const size_t count = statistics_.count();
  if (units.size() == 0) return std::vector<BootstrapSummary>(count, {.method = options_.method});
  std::vector<Evaluation> estimates(count);
  statistics_.evaluate(units.copies(), options_.method == IntervalMethod::studentized, estimates);
  const auto jackknife =
      options_.method == IntervalMethod::bca ? statistics_.jackknife() : std::vector<Evaluation>();
  std::vector<BootstrapSummary> summaries;
  for (size_t statistic = 0; statistic < count; ++statistic) {
    IntervalMaker maker(units, estimates[statistic], statistics_.on_log_scale(statistic), options_);
    std::vector<double> kept;
    for (const auto& piece : pieces) {
      const size_t rows = piece.size() / count;
      for (const Evaluation replicate : std::span(piece).subspan(statistic * rows, rows)) {
        maker.add(replicate);
        if (options_.keep_replicates) kept.push_back(replicate.value);
      }
    }
    summaries.push_back(maker.summarize(
        options_.method, jackknife.empty() ? 0 : acceleration_of(units, jackknife, statistic)));
    summaries.back().replicates = std::move(kept);
  }
  return summaries;
}

std::vector<BootstrapSummary> bootstrap(const Statistics& statistics, const BootstrapOptions& options) {
  Bootstrap work(statistics, options);
  std::vector<Bootstrap::Piece> pieces;
  pieces.reserve(work.pieces());
  for (size_t piece = 0; piece < work.pieces(); ++piece) pieces.push_back(work.compute(piece));
  return work.summarize(pieces);
}

double guarded_p_value(const BootstrapSummary& summary, double distance, double units, double df) {
  const double error = summary.std_error * std::sqrt(units / df);
  return std::max(two_sided_p(distance / error, df), summary.p_value);
}

}  // namespace biasgrid
