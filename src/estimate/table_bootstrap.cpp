#include "estimate/table_bootstrap.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "estimate/columns.hpp"
#include "stats/sum_statistics.hpp"

namespace biasgrid {
namespace {

/// One row, or one of several identical rows, and the unit that it belongs to.
struct Item {
  uint32_t unit = 0;
  double value = 0;
  double denominator = 1;
  auto operator<=>(const Item&) const = default;
};

class Median final : public Statistics {
 public:
  Median(Units units, std::vector<Item> items) : units_(std::move(units)), items_(std::move(items)) {
    std::ranges::sort(items_, {}, &Item::value);
  }

  [[nodiscard]] const Units& units() const override { return units_; }
  [[nodiscard]] size_t count() const override { return 1; }

  void evaluate(std::span<const double> weights, bool /*with_errors*/,
                std::span<Evaluation> results) const override {
    for (size_t row = 0; row < results.size(); ++row) {
      const auto own = weights.subspan(row * units_.size(), units_.size());
      double total = 0;
      for (const Item& item : items_) total += own[item.unit];
      results[row] = {total > 0 ? middle(own, total) : missing};
    }
  }

  /// Leaving out any one row far below the middle has the same effect, and so has any far above.
  [[nodiscard]] std::vector<Evaluation> jackknife() const override {
    if (items_.size() != units_.size()) return Statistics::jackknife();
    std::vector<Evaluation> results(units_.size());
    std::vector<double> weights = units_.copies();
    double below = 0;
    std::optional<int> last_side;
    Evaluation last;
    for (const Item& item : items_) {
      const double half = units_.count() / 2;
      const int side = below + weights[item.unit] < half - 2 ? -1 : below > half + 2 ? 1 : 0;
      below += weights[item.unit]--;
      if (side == 0 || side != last_side) last = {middle(weights, units_.count() - 1)};
      ++weights[item.unit];
      last_side = side;
      results[item.unit] = last;
    }
    return results;
  }

 private:
  [[nodiscard]] double middle(std::span<const double> weights, double total) const {
    auto item = items_.begin();
    double seen = weights[item->unit];
    while (2 * seen < total) seen += weights[(++item)->unit];
    const double lower = item->value;
    while (2 * seen <= total) seen += weights[(++item)->unit];
    return (lower + item->value) / 2;
  }

  Units units_;
  std::vector<Item> items_;
};

/// Makes identical rows of a stratum one unit with copies.
Units merge_rows(const Units& rows, std::vector<Item>& items) {
  for (auto& item : items) {
    item.unit = narrow<uint32_t>(std::ranges::upper_bound(rows.stratum_ends(), item.unit) -
                                 rows.stratum_ends().begin());
  }
  std::ranges::sort(items);
  Units units;
  for (size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && items[end] == items[begin]) ++end;
    const uint32_t stratum = items[begin].unit;
    items[units.size()] = {narrow<uint32_t>(units.size()), items[begin].value, items[begin].denominator};
    units.add(stratum, end - begin);
  }
  items.resize(units.size());
  return units;
}

std::unique_ptr<Statistics> make_statistics(const Data& data, const Rows& rows, const BootstrapSpec& spec) {
  Clustering clustering(data, rows, spec.cluster, spec.strata);
  const auto& values = data.table[spec.column].numbers;
  const auto* denominators =
      spec.statistic == BootstrapSpec::Statistic::ratio ? &data.table[spec.denominator].numbers : nullptr;
  std::vector<Item> items;
  items.reserve(rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    items.push_back(
        {clustering.of_row[i], values[rows[i]], denominators != nullptr ? (*denominators)[rows[i]] : 1});
  // Sorting also makes the result independent of the order of the rows.
  if (spec.cluster) std::ranges::sort(items);
  Units units = spec.cluster ? std::move(clustering.units) : merge_rows(clustering.units, items);
  if (spec.statistic == BootstrapSpec::Statistic::median)
    return std::make_unique<Median>(std::move(units), std::move(items));
  // Every resample of rows has as many rows, so their mean needs no column of ones.
  const bool is_plain_mean = denominators == nullptr && !spec.cluster;
  auto sums = std::make_unique<SumStatistics>(std::move(units), is_plain_mean ? 1 : 2);
  for (const Item& item : items) {
    sums->add(item.unit, 0, item.value);
    if (!is_plain_mean) sums->add(item.unit, 1, item.denominator);
  }
  is_plain_mean ? sums->add_mean(0) : sums->add_ratio(0, 1);
  return sums;
}

}  // namespace

WantedColumns BootstrapSpec::columns() const {
  WantedColumns wanted;
  for (const auto& name : by) wanted[name] = Wanted::text;
  for (const auto& name : {cluster, strata}) {
    if (name) wanted[*name] = Wanted::text;
  }
  wanted[column] = Wanted::number;
  if (statistic == Statistic::ratio) wanted[denominator] = Wanted::number;
  return wanted;
}

Tables bootstrap_table(const Data& data, const Rows& rows, const BootstrapSpec& spec, Parallel& parallel) {
  std::vector<RowGroup> groups;
  parallel.together([&] {
    complete_rows(data, rows, names_of(spec.columns()));
    groups = group_rows(data.table, rows_with(data.table, rows, spec.by), spec.by);
  });
  return analyze_groups(groups, parallel, [&](const RowGroup& group, Parallel& ranks) -> Tables {
    std::unique_ptr<Statistics> statistics;
    Rows own;
    ranks.together([&] {
      own = complete_rows(data, group.rows, names_of(spec.columns()), false);
      statistics = make_statistics(data, own, spec);
    });
    const auto summaries = bootstrap(*statistics, spec.options, ranks);
    if (!ranks.is_root()) return {};
    const BootstrapSummary& summary = summaries[0];
    std::string flag;
    if (std::isnan(summary.low)) flag = std::isnan(summary.estimate) ? "zero_denominator" : "no_variation";
    Tables tables{{.name = "bootstrap"}};
    tables[0].add_row({{"estimate", summary.estimate},
                       {"std_error", summary.std_error},
                       {"ci_low", summary.low},
                       {"ci_high", summary.high},
                       {"n", own.size()},
                       {"units", static_cast<int64_t>(statistics->units().count())},
                       {"method", interval_method_names[static_cast<size_t>(summary.method)]},
                       {"mc_error_low", summary.low_error},
                       {"mc_error_high", summary.high_error},
                       {"undefined", summary.undefined},
                       {"flag", flag}});
    if (spec.options.keep_replicates) tables.push_back(replicate_table(summaries));
    return tables;
  });
}

}  // namespace biasgrid
