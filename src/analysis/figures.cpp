#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/selection.hpp"
#include "base/strings.hpp"
#include "base/wording.hpp"
#include "table/groups.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {

// From an entry of [[figures]] to points. The report draws them.

namespace {

const Names figure_kinds = words_of("forest bars lines scatter heatmap distribution");
/// More would be a blot in the picture, and a burden in the page.
constexpr size_t most_points = 50'000;
constexpr size_t most_panels = 60;
/// A distribution with more distinct numbers than this is cut into about as many bins.
constexpr size_t most_bins = 12;

struct Point {
  std::string label;
  std::string series;
  double x = missing;
  double estimate = missing;
  double low = missing;
  double high = missing;
};

double number_at(const Column& column, size_t row) {
  return column.type == Column::Type::text ? parse_table_number(column.text(row)).value_or(missing)
                                           : column.numbers[row];
}

bool holds_numbers(const Column& column) {
  return std::ranges::all_of(column.texts.texts(), [](const auto& text) {
    return is_missing_number(text) || parse_table_number(text);
  });
}

/// Which columns give what, from the entry's keys and the table's shape.
struct Roles {
  Roles(const Setting& entry, const std::string& kind, const Table& rows) {
    const auto stated = [&](const char* key) {
      Names names;
      for (const auto& name : entry.section(key).list()) names.push_back(require_column(rows, name).name);
      return names;
    };
    series = stated("series");
    panel = stated("panel");
    label = stated("label");
    Names across = stated("x");
    Names up = stated("y");
    Names values = stated("value");
    const auto is_text = [&](const Names& names) {
      return names.size() > 1 || (names.size() == 1 && rows[names[0]].type == Column::Type::text);
    };
    if (kind == "heatmap") {
      if (values.empty() && !series.empty() && !is_text(series)) values = series;
      if (!across.empty()) series = across;
      label = label + up;
    } else if (kind == "lines" || kind == "scatter") {
      x = entry.require("x").text();
      values = values + up;
    } else if (kind == "distribution") {
      values = values + across + up;
      if (values.empty()) static_cast<void>(entry.require("x"));
    } else {
      // Either axis may be given as the one with the numbers.
      if (kind == "bars") std::swap(across, up);
      if (is_text(across) && !is_text(up)) std::swap(across, up);
      if (across.empty() && !is_text(up) && rows.find("estimate") == nullptr) std::swap(across, up);
      values = values + across;
      label = label + up;
    }
    if (values.empty() && rows.find("estimate") == nullptr && (rows.rows() > 0 || label.empty()))
      entry.reject("the table has no column `estimate`, so name the numbers to draw with `value`");
    value = values.empty() ? "estimate" : values[0];
    find_limits(stated("low") + stated("high"), rows);
    fill_gaps(kind, rows);
  }

  void find_limits(const Names& stated, const Table& rows) {
    limits = stated;
    const bool is_main = value == "estimate" || value == "ratio";
    for (const auto& prefix : is_main ? Names{"boot", "ci"} : Names{value}) {
      const Column* low = rows.find(prefix + "_low");
      if (limits.size() == 2 || low == nullptr || rows.find(prefix + "_high") == nullptr) continue;
      if (!rows_with(rows, all_rows(rows), {low->name}).empty()) limits = {prefix + "_low", prefix + "_high"};
    }
  }

  /// Models are never drawn over one another, and rows are told apart by the columns that are left.
  void fill_gaps(const std::string& kind, const Table& rows) {
    const Column* models = rows.find("model");
    if (models != nullptr && !position_of(series + panel + label + Names{x}, "model")) {
      if (series.empty()) {
        series = {"model"};
      } else if (models->texts.size() > 1) {
        panel.emplace_back("model");
      }
    }
    if (!label.empty() || (kind != "forest" && kind != "bars" && kind != "heatmap")) return;
    const Column* term = rows.find("term");
    for (const auto& column : rows.columns) {
      const bool is_plain_mean = &column == term && term->texts.texts() == Names{"mean"} && !label.empty();
      if (column.type == Column::Type::text && column.name != "flag" && !is_plain_mean &&
          !position_of(series + panel, column.name))
        label.push_back(column.name);
      if (&column == term) break;
    }
  }

  std::string value;
  Names limits;
  std::string x;
  Names label;
  Names series;
  Names panel;
};

/// Bins of a round width, or the values themselves if they are few or not numbers.
std::pair<Names, std::function<size_t(size_t)>> bins_of(const Column& column, const Rows& rows) {
  std::set<double> distinct;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const uint32_t row : holds_numbers(column) ? rows : Rows()) {
    if (distinct.size() <= most_bins) distinct.insert(number_at(column, row));
    least = std::min(least, number_at(column, row));
    most = std::max(most, number_at(column, row));
  }
  if (distinct.size() <= most_bins || !std::isfinite(most - least)) {
    const Levels levels(column, rows);
    return {levels.names(), [levels](size_t row) { return levels.of(row); }};
  }
  const double rough = (most - least) / most_bins;
  const double unit = std::pow(10, std::floor(std::log10(rough)));
  double width = 10 * unit;
  for (const double digit : {5, 2, 1}) width = rough <= digit * unit ? digit * unit : width;
  const double first = std::floor(least / width);
  const auto count =
      static_cast<size_t>(std::clamp<double>(std::floor(most / width) - first + 1, 1, most_bins + 2));
  Names names;
  for (size_t i = 0; i < count; ++i) {
    const double start = first + static_cast<double>(i);
    names.push_back(fmt::format("{:.10g} to under {:.10g}", start * width, (start + 1) * width));
  }
  return {names, [=, &column](size_t row) {
            return std::min(count - 1, static_cast<size_t>(std::max(
                                           0.0, std::floor(number_at(column, row) / width) - first)));
          }};
}

class Plotter {
 public:
  Plotter(const Setting& entry, const Subject& subject, const Table& rows, const Roles& roles)
      : entry_(entry), subject_(subject), rows_(rows), roles_(roles) {}

  [[nodiscard]] std::string label(size_t row, const Names& columns) const {
    return label_of(rows_, row, columns, entry_, subject_);
  }

  [[nodiscard]] std::vector<Point> points(const Rows& some) const {
    std::vector<Point> all;
    for (const uint32_t row : std::span(some).first(std::min(some.size(), most_points))) {
      Point& point = all.emplace_back(label(row, roles_.label), label(row, roles_.series));
      if (!roles_.x.empty()) point.x = number_at(rows_[roles_.x], row);
      point.estimate = number_at(rows_[roles_.value], row);
      if (roles_.limits.size() != 2) continue;
      point.low = number_at(rows_[roles_.limits[0]], row);
      point.high = number_at(rows_[roles_.limits[1]], row);
    }
    return all;
  }

  /// Each series' share of its values in each bin.
  [[nodiscard]] std::vector<Point> distribution(Rows some) const {
    const Column& values = rows_[roles_.value];
    some = rows_with(rows_, std::move(some), {roles_.value});
    if (holds_numbers(values))
      std::erase_if(some, [&](uint32_t row) { return std::isnan(number_at(values, row)); });
    const auto [names, bin_of] = bins_of(values, some);
    std::vector<Point> all;
    for (const auto& [key, own] : group_rows(rows_, some, roles_.series)) {
      std::vector<double> counts(names.size());
      for (const uint32_t row : own) ++counts[bin_of(row)];
      for (size_t bin = 0; bin < names.size() && all.size() < most_points; ++bin)
        all.push_back({names[bin], label(own[0], roles_.series), missing,
                       counts[bin] / static_cast<double>(own.size())});
    }
    return all;
  }

 private:
  const Setting& entry_;
  const Subject& subject_;
  const Table& rows_;
  const Roles& roles_;
};

/// The value of no effect in an estimate's table, which its figures mark.
double null_of(const std::string& table, const Setting& recipe) {
  for (const auto& entry : recipe.section("estimates").list()) {
    if (entry.text_or("name", "") != table) continue;
    const std::string kind = entry.text_or("kind", "");
    if (kind == "ratio") return 1;
    return kind == "difference" || kind == "fit" ? 0
                                                 : entry.number_or("against", missing, -HUGE_VAL, HUGE_VAL);
  }
  return missing;
}

/// `labels` names values and columns, or has the titles of the axes as `x` and `y` or as a list of two.
std::string axis_title(const Setting& entry, const std::string& axis, const std::string& column) {
  const Setting& labels = entry.section("labels");
  if (labels.kind == Setting::Kind::table) return labels.text_or(axis, labels.text_or(column, column));
  const Names titles = labels.texts();
  const size_t place = axis == "x" ? 0 : 1;
  return place < titles.size() ? titles[place] : column;
}

}  // namespace

void add_figure(const Setting& entry, const Subject& subject, Presentation& shown) {
  entry.allow(selection_keys +
              words_of("kind x y value low high label series panel log reference title caption"));
  const std::string kind =
      entry.find("kind") != nullptr ? figure_kinds[entry.require("kind").choice(figure_kinds)] : "forest";
  const std::string table = entry.text_or("table", "figure");
  Names wanted{"model"};
  for (const auto& key : words_of("x y value low high label series panel")) {
    for (const auto& name : entry.section(key).list())
      wanted.push_back(subject.catalog.is_view(table) && entry.find("sql") == nullptr
                           ? require_column(subject.catalog[table], name).name
                           : name.text());
  }
  const Table rows = select_rows(entry, subject.catalog, wanted);
  const Roles roles(entry, kind, rows);
  const auto sentence = [&](const char* key, const std::string& usual) {
    return Sentence(entry.find(key) != nullptr
                        ? entry.require(key)
                        : Setting{.kind = Setting::Kind::text, .value = as_plain(usual)},
                    rows, subject, entry);
  };
  const Sentence title = sentence("title", table);
  const Sentence caption =
      sentence("caption", entry.find("table") != nullptr ? fmt::format("From the table {}.", table) : "");
  const double usual_reference = roles.value == "estimate" ? null_of(table, subject.recipe) : missing;
  const double reference = entry.number_or(
      "reference", kind == "bars" || kind == "distribution" ? 0 : usual_reference, -HUGE_VAL, HUGE_VAL);
  const bool is_log = entry.flag("log");
  if (rows.rows() == 0) return;
  for (const auto& name : {kind == "distribution" ? "" : roles.value, roles.x}) {
    if (!name.empty() && !holds_numbers(rows[name]))
      entry.reject("{} holds text, but this figure needs numbers there", name);
  }

  const Plotter plotter(entry, subject, rows, roles);
  const auto panels = group_rows(rows, rows_with(rows, all_rows(rows), roles.panel), roles.panel);
  if (panels.size() > most_panels)
    entry.reject("has {} panels, and the limit is {}", panels.size(), most_panels);
  for (const auto& panel : panels) {
    std::string name = entry.text_or("name", table);
    for (size_t i = 0; i < roles.panel.size(); ++i) name += "_" + panel.value(i);
    auto points = kind == "distribution" ? plotter.distribution(panel.rows) : plotter.points(panel.rows);
    if (kind == "lines")
      std::ranges::stable_sort(points, {},
                               [](const Point& point) { return std::isnan(point.x) ? HUGE_VAL : point.x; });
    const bool is_across = kind == "forest" && !position_of(entry.section("y").texts(), roles.value);
    const std::string axis = kind == "distribution" ? "Share of the values of " + roles.value
                                                    : axis_title(entry, is_across ? "x" : "y", roles.value);
    const size_t first = panel.rows[0];
    shown.figures.add_row(
        {{"name", name},
         {"kind", kind == "distribution" ? "bars" : kind},
         {"title", title.fill(first) + (roles.panel.empty() ? "" : ": " + plotter.label(first, roles.panel))},
         {"caption", caption.fill(first)},
         {"axis", axis},
         {"x_axis", axis_title(entry, "x", roles.x)},
         {"reference", reference},
         {"log", is_log}});
    for (const auto& [label, series, x, estimate, low, high] : points)
      shown.points.add_row({{"figure", shown.figures.rows() - 1},
                            {"label", label},
                            {"series", series},
                            {"x", x},
                            {"estimate", estimate},
                            {"low", low},
                            {"high", high}});
  }
}

}  // namespace biasgrid
