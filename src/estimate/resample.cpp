#include "estimate/resample.hpp"

#include <algorithm>
#include <numeric>

#include "base/log.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

struct Analysed {
  Tables tables;
  /// Why there are none.
  std::string failure;
  void fields(auto& io) { io(tables, failure); }
};

/// One row with the columns of `example`, in which only the flag has a value and counts are 0.
Table flagged_row(const Table& example, const std::string& flag) {
  Table table{example.name};
  for (const auto& source : example.columns) {
    Column& column = table.columns.emplace_back(Column{.name = source.name, .type = source.type});
    if (column.type == Column::Type::text) {
      column.add_text(column.name == "flag" ? flag : "");
    } else {
      column.numbers.push_back(column.type == Column::Type::integer ? 0 : missing);
    }
  }
  return table;
}

}  // namespace

std::vector<BootstrapSummary> bootstrap(const Statistics& statistics, const BootstrapOptions& options,
                                        Parallel& parallel) {
  Bootstrap work(statistics, options);
  const auto pieces = parallel.share_out(work.pieces(), [&](size_t piece) { return work.compute(piece); });
  return parallel.is_root() ? work.summarize(pieces) : std::vector<BootstrapSummary>();
}

Tables analyze_groups(const std::vector<RowGroup>& groups, Parallel& parallel,
                      const std::function<Tables(const RowGroup&, Parallel&)>& analyze) {
  const auto attempt = [&](const RowGroup& group, Parallel& ranks) -> Analysed {
    try {
      return {analyze(group, ranks)};
    } catch (const Error& error) {
      if (error.status() == ExitStatus::bad_input) return {.failure = error.what()};
      throw SharedError(error.status(), group.prefix() + error.what());
    }
  };
  std::vector<Analysed> parts;
  if (groups.size() >= parallel.size()) {
    parts = parallel.share_out(groups.size(), [&](size_t group) {
      Serial alone;
      return attempt(groups[group], alone);
    });
  } else {
    for (const auto& group : groups) parts.push_back(attempt(group, parallel));
  }
  Tables all;
  parallel.on_root([&] {
    const auto example = std::ranges::find(parts, "", &Analysed::failure);
    for (size_t group = 0; group < groups.size(); ++group) {
      const std::string& failure = parts[group].failure;
      if (failure.empty()) {
        append_tables(all, key_beside(groups[group].key, example->tables[0]), parts[group].tables);
        continue;
      }
      if (example == parts.end() || example->tables[0].find("flag") == nullptr)
        bad_input("{}{}", groups[group].prefix(), failure);
      warn("{}{}; its row is flagged", groups[group].prefix(), failure);
      append_tables(all, key_beside(groups[group].key, example->tables[0]),
                    {flagged_row(example->tables[0], "not_estimable: " + failure)});
    }
  });
  return all;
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

Row key_beside(Row key, const Table& part) {
  for (auto& field : key) {
    while (part.find(field.name) != nullptr) field.name += "_level";
  }
  return key;
}

}  // namespace biasgrid
