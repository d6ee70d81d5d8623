#include "stats/analysis.hpp"

#include <algorithm>
#include <numeric>

#include "base/unicode.hpp"

namespace biasgrid {

void append_tables(Tables& all, const Row& key, const Tables& part) {
  const auto rows_before = static_cast<double>(all.empty() ? 0 : all[0].rows());
  for (const Table& table : part) {
    auto target = std::ranges::find(all, table.name, &Table::name);
    if (target == all.end()) target = all.insert(target, {.name = table.name});
    const bool points_at_rows = table.name == "replicates";
    target->append(points_at_rows ? Row() : key, table);
    for (size_t row = target->rows() - table.rows(); points_at_rows && row < target->rows(); ++row)
      target->columns[0].numbers[row] += rows_before;
  }
}

Tables analyze_groups(const std::vector<RowGroup>& groups, Parallel& parallel,
                      const std::function<Tables(const RowGroup&, Parallel&)>& analyze) {
  const auto named = [&](const RowGroup& group, Parallel& ranks) {
    try {
      return analyze(group, ranks);
    } catch (const Error& error) {
      throw SharedError(error.status(), group.prefix() + error.what());
    }
  };
  std::vector<Tables> parts;
  if (groups.size() >= parallel.size()) {
    parts = parallel.share_out(groups.size(), [&](size_t group) {
      Serial alone;
      return named(groups[group], alone);
    });
  } else {
    for (const auto& group : groups) parts.push_back(named(group, parallel));
  }
  Tables all;
  parallel.together([&] {
    for (size_t group = 0; group < groups.size() && parallel.is_root(); ++group)
      append_tables(all, groups[group].key, parts[group]);
  });
  return all;
}

Table replicate_table(const std::vector<BootstrapSummary>& summaries) {
  Table table{"replicates", {integer_column("row"), integer_column("replicate"), number_column("value")}};
  for (size_t row = 0; row < summaries.size(); ++row) {
    for (size_t replicate = 0; replicate < summaries[row].replicates.size(); ++replicate) {
      table.columns[0].numbers.push_back(static_cast<double>(row + 1));
      table.columns[1].numbers.push_back(static_cast<double>(replicate + 1));
      table.columns[2].numbers.push_back(summaries[row].replicates[replicate]);
    }
  }
  return table;
}

Clustering::Clustering(std::vector<uint32_t> clusters) : of_row(std::move(clusters)) {
  for (uint32_t cluster = 0, last = std::ranges::max(of_row); cluster <= last; ++cluster) units.add(0);
}

Clustering::Clustering(const Data& data, const Rows& rows, const std::optional<std::string>& cluster,
                       const std::optional<std::string>& strata)
    : of_row(rows.size()) {
  constexpr uint32_t unset = UINT32_MAX;
  const auto clusters = cluster ? std::optional(Levels(data.table[*cluster], rows)) : std::nullopt;
  const auto layers = strata ? std::optional(Levels(data.table[*strata], rows)) : std::nullopt;
  std::vector<uint32_t> stratum_of(clusters ? clusters->names().size() : rows.size(), unset);
  for (uint32_t i = 0; i < rows.size(); ++i) {
    of_row[i] = clusters ? clusters->of(rows[i]) : i;
    const uint32_t stratum = layers ? layers->of(rows[i]) : 0;
    const uint32_t before = std::exchange(stratum_of[of_row[i]], stratum);
    if (before == unset || before == stratum) continue;
    bad_input("the cluster '{}' lies in two strata, at {}; each cluster must be in one",
              excerpt(clusters->names()[of_row[i]]), data.describe_rows({&rows[i], 1}));
  }
  std::vector<uint32_t> order(stratum_of.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t unit) { return stratum_of[unit]; });
  std::vector<uint32_t> places(order.size());
  for (const uint32_t unit : order) {
    places[unit] = narrow<uint32_t>(units.size());
    units.add(stratum_of[unit]);
  }
  for (uint32_t& unit : of_row) unit = places[unit];
  if (units.degrees_of_freedom() >= 1) return;
  bad_input("there is only one {}{}, and an interval needs at least two",
            cluster ? "cluster of " + *cluster : "row", strata ? " in each stratum" : "");
}

}  // namespace biasgrid
