#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "estimate/columns.hpp"
#include "estimate/input.hpp"
#include "estimate/resample.hpp"
#include "stats/sum_statistics.hpp"

namespace biasgrid {

// Kinds that give a row for each group, with several outcomes side by side.

namespace {

Names with_limits(const std::string& name, const std::string& infix = "") {
  return {name + infix + "_low", name + infix + "_high"};
}

Pooling read_pooling(const Setting& entry, const Names& by) {
  for (const auto& name : entry.section("pool").list()) static_cast<void>(name.choice(by));
  return {entry.section("pool").texts(), true};
}

struct Limited {
  std::string column;
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
};

/// `of` is a list of columns, or a table of them with the limits of each: [least] or [least, most].
std::vector<Limited> read_limited(const Setting& of, Input& input) {
  std::vector<Limited> outcomes;
  if (of.kind != Setting::Kind::table) {
    for (const auto& column : input.columns(of, Wanted::number)) outcomes.push_back({column});
    return outcomes;
  }
  for (const auto& entry : of.items) {
    const auto limits = entry.list();
    for (const auto& column : input.columns(
             {.kind = Setting::Kind::text, .key = of.key, .where = entry.where, .value = entry.name},
             Wanted::number)) {
      Limited& outcome = outcomes.emplace_back(column);
      if (!limits.empty()) outcome.least = limits[0].number(-HUGE_VAL, HUGE_VAL);
      if (limits.size() > 1) outcome.most = limits[1].number(outcome.least, HUGE_VAL);
    }
  }
  return outcomes;
}

/// The keys of `shares`. Each column that they name is summed within each cluster.
struct Shares {
  struct Pair {
    std::string name;
    size_t first;
    size_t second;
  };

  Shares(const Setting& entry, Input& input) {
    const auto place = [&](const Setting& name) {
      return size_t{columns.add(input.column(name, Wanted::number))};
    };
    const auto two_of = [](const Setting& list) {
      if (list.list().size() != 2) list.reject("must be a list of two names");
      return list.list();
    };
    for (const auto& name : entry.section("totals").list()) totals.push_back(place(name));
    Names names;
    for (const auto& share : entry.require("shares").entries()) {
      shares.push_back({share.name, place(two_of(share)[0]), place(two_of(share)[1])});
      names.push_back(share.name);
    }
    for (const auto& gap : entry.section("gaps").entries())
      gaps.push_back({gap.name, two_of(gap)[0].choice(names), two_of(gap)[1].choice(names)});
  }

  [[nodiscard]] Row row(SumStatistics statistics, const BootstrapOptions& options, Parallel& ranks) const {
    for (const auto& share : shares) statistics.add_ratio(share.first, share.second);
    for (const auto& gap : gaps) {
      statistics.add_function([a = shares[gap.first], b = shares[gap.second]](SumStatistics::Totals t) {
        return (t[a.first] / t[a.second]) - (t[b.first] / t[b.second]);
      });
    }
    const auto sums = statistics.totals();
    auto summaries = bootstrap(statistics, options, ranks);
    summaries.resize(statistics.count());
    const auto within = [](double share) { return std::isnan(share) ? share : std::clamp(share, 0.0, 1.0); };
    Row values;
    for (const size_t column : totals) values.emplace_back(columns[column], std::llround(sums[column]));
    auto summary = summaries.begin();
    for (const auto& [name, part, whole] : shares) {
      values = values + interval_columns(name, wilson(sums[part], sums[whole], 0.95), name + "_ci") +
               Row{{name + "_boot_low", within(summary->low)}, {name + "_boot_high", within(summary->high)}};
      ++summary;
    }
    for (const auto& gap : gaps) {
      values = values + interval_columns(gap.name, {summary->estimate, summary->low, summary->high},
                                         gap.name + "_boot");
      ++summary;
    }
    return values;
  }

  Dictionary columns;
  std::vector<size_t> totals;
  std::vector<Pair> shares;
  std::vector<Pair> gaps;
};

}  // namespace

/// The mean of each outcome with its t interval. Rows of one cluster count as one, and `n` is then the
/// clusters that have the first outcome.
Estimator make_summary(const Setting& entry, Plan& plan) {
  Input input(entry, plan);
  const auto outcomes = read_limited(entry.require("of"), input);
  const Names by = input.by(entry);
  const auto cluster = input.cluster(entry, plan);
  const auto summarize = [=, level = plan.level()](const Data& data, const RowGroup& group) {
    const auto clusters = cluster ? group_rows(data.table, group.rows, {*cluster}) : std::vector<RowGroup>();
    Row row;
    for (const auto& [column, least, most] : outcomes) {
      std::vector<double> values = values_in(data.table[column], cluster ? Rows() : group.rows);
      for (const auto& each : clusters)
        values.push_back(mean_with_error(values_in(data.table[column], each.rows)).estimate);
      std::erase_if(values, [](double value) { return std::isnan(value); });
      if (row.empty()) row.emplace_back("n", cluster ? values.size() : group.rows.size());
      row = row + interval_columns(column, t_interval(mean_with_error(values), level, least, most));
    }
    return one_row("", row);
  };
  Names columns = by + Names{"n"};
  for (const auto& outcome : outcomes)
    columns = columns + Names{outcome.column} + with_limits(outcome.column);
  return {{schema_of("", columns)},
          [=](Inputs& inputs) { return over_groups(inputs, input, by, {}, summarize); }};
}

/// The standard deviation of each outcome.
Estimator make_spread(const Setting& entry, Plan& plan) {
  Input input(entry, plan);
  const Names outcomes = input.columns(entry.require("of"), Wanted::number);
  const Names by = input.by(entry);
  const auto spread = [=](const Data& data, const RowGroup& group) {
    Row row;
    for (const auto& column : outcomes)
      row.emplace_back(column, standard_deviation(values_in(data.table[column], group.rows)));
    return one_row("", row);
  };
  return {{schema_of("", by + outcomes)},
          [=](Inputs& inputs) { return over_groups(inputs, input, by, {}, spread); }};
}

/// Ratios of sums of counts, each with Wilson's 95% interval and a cluster bootstrap's, and gaps between
/// them.
Estimator make_shares(const Setting& entry, Plan& plan) {
  Input input(entry, plan);
  const Shares shares(entry, input);
  const Names by = input.by(entry);
  const Pooling pooling = read_pooling(entry, by);
  const auto cluster = input.cluster(entry, plan);
  const auto estimate = [=, options = plan.resampling.options](const Data& data, const RowGroup& group,
                                                               Parallel& ranks) {
    const Rows rows =
        rows_with(data.table, group.rows, shares.columns.texts() + (cluster ? Names{*cluster} : Names()));
    const auto clusters = cluster ? std::optional(Levels(data.table[*cluster], rows)) : std::nullopt;
    Units units;
    for (size_t i = 0; i < (clusters ? clusters->names().size() : rows.size()); ++i) units.add(0);
    SumStatistics statistics(units, shares.columns.size());
    for (size_t column = 0; column < shares.columns.size(); ++column) {
      const auto& counts = data.table[shares.columns[column]].numbers;
      for (size_t i = 0; i < rows.size(); ++i)
        statistics.add(clusters ? clusters->of(rows[i]) : i, column, counts[rows[i]]);
    }
    return one_row("", shares.row(std::move(statistics), options, ranks));
  };
  Names columns = by;
  for (const size_t total : shares.totals) columns.push_back(shares.columns[total]);
  for (const auto& share : shares.shares)
    columns = columns + Names{share.name} + with_limits(share.name, "_ci") + with_limits(share.name, "_boot");
  for (const auto& gap : shares.gaps) columns = columns + Names{gap.name} + with_limits(gap.name, "_boot");
  return {{schema_of("", columns)},
          [=](Inputs& inputs) { return share_groups(inputs, input, by, pooling, estimate); }};
}

/// A judge's 0 or 1 against labels: the four counts, three shares with Wilson's intervals, and Cohen's kappa.
Estimator make_agreement(const Setting& entry, Plan& plan) {
  Input input(entry, plan);
  const Names pair{input.column(entry.require("of"), Wanted::number),
                   input.column(entry.require("truth"), Wanted::number)};
  const Names by = input.by(entry);
  const Pooling pooling = read_pooling(entry, by);
  const auto count = [=, level = plan.level()](const Data& data, const RowGroup& group) {
    std::array<int64_t, 4> counts{};
    for (const uint32_t row : rows_with(data.table, group.rows, pair))
      ++counts[(data.table[pair[1]].numbers[row] != 0 ? 2 : 0) +
               (data.table[pair[0]].numbers[row] != 0 ? 1 : 0)];
    const auto [neither, only_judge, only_label, both] = counts;
    const auto share = [&](const std::string& name, int64_t part, int64_t rest) {
      return interval_columns(name,
                              wilson(static_cast<double>(part), static_cast<double>(part + rest), level));
    };
    const auto spread = static_cast<double>(((both + only_judge) * (only_judge + neither)) +
                                            ((both + only_label) * (only_label + neither)));
    return one_row(
        "",
        Row{{"both", both}, {"only_judge", only_judge}, {"only_label", only_label}, {"neither", neither}} +
            share("agreement", both + neither, only_judge + only_label) +
            share("precision", both, only_judge) + share("recall", both, only_label) +
            Row{{"kappa", 2 * static_cast<double>((both * neither) - (only_judge * only_label)) / spread}});
  };
  Names columns = by + words_of("both only_judge only_label neither");
  for (const auto& name : words_of("agreement precision recall"))
    columns = columns + Names{name} + with_limits(name);
  return {{schema_of("", columns + Names{"kappa"})},
          [=](Inputs& inputs) { return over_groups(inputs, input, by, pooling, count); }};
}

}  // namespace biasgrid
