#include "analysis/selection.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/wording.hpp"
#include "table/groups.hpp"
#include "table/query.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

/// A model's or a user's text may be of any length.
constexpr size_t longest_value = 400;

std::string condition_of(const Setting& where) {
  if (where.kind != Setting::Kind::table) return where.text();
  Names conditions;
  for (const auto& entry : where.items) {
    Names values;
    for (const auto& value : entry.texts()) {
      values.push_back("'" + replace_all(value, "'", "''") + "'");
      if (const auto number = parse_table_number(value)) values.push_back(format_number(*number));
    }
    const std::string or_empty =
        position_of(entry.texts(), "") ? fmt::format(" OR {} IS NULL", sql_name(entry.name)) : "";
    conditions.push_back(fmt::format("({} IN ({}){})", sql_name(entry.name), join(values, ", "), or_empty));
  }
  return join(conditions, " AND ");
}

/// A fact, `level`, or a key of the job. A list gives its items.
std::optional<Names> constant_of(const std::string& name, const Subject& subject) {
  if (name == "level") return Names{percent(level_of(subject))};
  if (!name.starts_with("job.")) {
    const Setting* fact = subject.recipe.section("facts").find(name);
    return fact != nullptr ? std::optional(fact->texts()) : std::nullopt;
  }
  const Setting* found = &subject.job;
  for (const auto& part : split(name.substr(4), '.')) found = found != nullptr ? found->find(part) : nullptr;
  return found != nullptr ? std::optional(found->texts()) : std::nullopt;
}

std::string filtered(Names values, const std::string& filter) {
  if (filter == "file") std::ranges::transform(values, values.begin(), file_name_of);
  std::string text = in_words(values);
  if (!filter.starts_with("if(")) return text;
  const auto choices = split(filter.substr(3, filter.size() - 4), ',');
  return std::string(trim(text == "true" ? choices.front() : choices.back()));
}

}  // namespace

double level_of(const Subject& subject) {
  return subject.job.section("bootstrap").number_or("level", 0.95, 0, 1);
}

Table select_rows(const Setting& entry, const Catalog& catalog, Names wanted) {
  if (const Setting* sql = entry.find("sql"))
    return sql->blame([&] { return Query(sql->text(), catalog).run(catalog); });
  const Setting& name = entry.require("table");
  const Table& schema = *name.blame([&] { return &catalog[name.text()]; });
  if (wanted.empty() || !catalog.is_view(name.text())) wanted = schema.column_names();
  std::erase_if(wanted, [&](const std::string& column) { return schema.find(column) == nullptr; });
  wanted = text_column("", wanted.empty() ? Names{schema.columns.at(0).name} : wanted).texts.texts();
  Table rows = catalog.read(name.text(), wanted);
  Column numbers = integer_column(source_row);
  for (size_t row = 0; row < rows.rows(); ++row) numbers.numbers.push_back(static_cast<double>(row + 1));
  rows.columns.push_back(std::move(numbers));
  const Setting& where = entry.section("where");
  if (where.kind == Setting::Kind::table && where.items.empty()) return rows;
  const Table found = where.blame(
      [&] { return Query(condition_query(name.text(), condition_of(where)), catalog).run(catalog); });
  return take_rows(rows, {found.columns[0].numbers.begin(), found.columns[0].numbers.end()});
}

const Column& require_column(const Table& rows, const Setting& name) {
  if (const Column* column = rows.find(name.text())) return *column;
  throw UnknownName(name.text(), fmt::format("{}: {}: there is no column '{}'{}", name.where, name.key,
                                             name.text(), suggest(name.text(), rows.column_names())));
}

std::string label_of(const Table& rows, size_t row, const Names& columns, const Setting& entry,
                     const Subject& subject) {
  Names parts;
  for (const auto& column : columns) {
    const std::string value = rows[column].format(row);
    if (value.empty() || (value == pooled && columns.size() > 1)) continue;
    const std::string shared =
        column == "model" ? value : subject.recipe.section("labels").text_or(value, value);
    const Setting* own = entry.section("labels").find(value);
    const bool is_axis = value == "x" || value == "y";
    parts.push_back(excerpt(own != nullptr && !is_axis ? own->text() : shared, longest_value));
  }
  return parts.empty() && columns.size() > 1 ? std::string(pooled) : join(parts, ", ");
}

Sentence::Sentence(const Setting& text, const Table& rows, const Subject& subject, const Setting& entry) {
  text.blame([&] {
    for (std::string_view rest = text.text(); !rest.empty();) {
      const size_t open = std::min(rest.find("{{"), rest.size());
      pieces_.emplace_back([plain = std::string(rest.substr(0, open))](size_t) { return plain; });
      if (open == rest.size()) break;
      const size_t close = rest.find("}}", open);
      if (close == std::string_view::npos) bad_input("'{}' is never closed", excerpt(rest.substr(open), 30));
      pieces_.push_back(
          placeholder(std::string(rest.substr(open + 2, close - open - 2)), rows, subject, entry));
      rest.remove_prefix(close + 2);
    }
  });
}

std::function<std::string(size_t)> Sentence::placeholder(const std::string& inside, const Table& rows,
                                                         const Subject& subject, const Setting& entry) const {
  const size_t bar = std::min(inside.find('|'), inside.size());
  const std::string name(trim(inside.substr(0, bar)));
  const std::string filter(trim(inside.substr(std::min(bar + 1, inside.size()))));
  const bool has_fallback = filter.starts_with("or(") && filter.ends_with(')');
  if (!filter.empty() && filter != "percent" && filter != "file" && !has_fallback &&
      !(filter.starts_with("if(") && filter.ends_with(')')))
    bad_input("unknown filter '{}'{}", filter,
              suggest(filter, {"percent", "file", "or(TEXT)", "if(YES, NO)"}));
  if (name == "'{{'") return [](size_t) { return "{{"; };

  if (const Column* column = rows.find(name); column != nullptr && column->type != Column::Type::text)
    return [column, format = filter == "percent" ? percent : rounded](size_t row) {
      return format(column->numbers[row]);
    };
  const Names columns = rows.find(name) != nullptr ? Names{name} : words_of(name);
  if (!columns.empty() &&
      std::ranges::all_of(columns, [&](const auto& column) { return rows.find(column) != nullptr; }))
    return
        [&rows, columns, entry, subject](size_t row) { return label_of(rows, row, columns, entry, subject); };
  const auto values = constant_of(name, subject);
  if (!values && !has_fallback)
    throw UnknownName(name,
                      fmt::format("unknown placeholder '{}'{}", name, suggest(name, rows.column_names())));
  return [text = values ? filtered(*values, filter) : filter.substr(3, filter.size() - 4)](size_t) {
    return text;
  };
}

std::string Sentence::fill(size_t row) const {
  std::string text;
  for (const auto& piece : pieces_) text += piece(row);
  return text;
}

std::string as_plain(const std::string& text) { return replace_all(text, "{{", "{{'{{'}}"); }

}  // namespace biasgrid
