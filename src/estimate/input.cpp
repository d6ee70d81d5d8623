#include "estimate/input.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "estimate/resample.hpp"
#include "measure/views.hpp"
#include "table/query.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

std::vector<RowGroup> groups_of(const Data& data, const Names& by, const Pooling& pooling) {
  Names unpooled = by;
  std::erase_if(unpooled,
                [&](const std::string& name) { return position_of(pooling.columns, name).has_value(); });
  return group_rows(data.table, rows_with(data.table, data.all_rows(), unpooled), by, pooling);
}

}  // namespace

bool is_same_level(const std::string& first, const std::string& second) {
  return first == second ||
         (parse_table_number(first) && parse_table_number(first) == parse_table_number(second));
}

Input::Input(const Setting& entry, Plan& plan)
    : measures_(&plan.measures),
      entry_key_(entry.key),
      table_(entry.text_or("table", is_older_fit(entry) ? "answers" : "cells")),
      is_older_fit_(is_older_fit(entry)),
      is_optional_(entry.flag("optional")) {
  const Setting* stated = entry.find("table");
  schema_ = (stated != nullptr ? *stated : entry).blame([&] { return plan.catalog[table_].column_names(); });
  const Setting* step = entry.find("step");
  if (plan.catalog.is_view(table_) && (table_ == "cells" || table_ == "answers")) {
    steps_ = table_ == "cells" ? all_steps(plan.job) : Steps{plan.job.steps.size() - 1};
    if (step != nullptr) steps_ = Steps{step->choice(plan.job.step_names())};
  } else if (step != nullptr && !is_older_fit_) {
    step->reject("is for the tables `cells` and `answers`");
  }
  const Setting& where = entry.section("where");
  if (where.kind == Setting::Kind::table) {
    read_where(where, "");
    return;
  }
  condition_ = where.text();
  const Query query = where.blame([&] { return Query(condition_query(table_, condition_), plan.catalog); });
  for (const auto& [table, columns] : query.reads()) {
    if (table != table_) where.reject("can only name the columns of {}; join in [[tables]]", table_);
    for (const auto& name : columns) sources_[name] = name;
  }
}

void Input::read_where(const Setting& where, const std::string& prefix) {
  for (const auto& entry : where.entries()) {
    const std::string name = prefix + entry.name;
    // The bare key row.race is a nested table in TOML.
    if (entry.kind == Setting::Kind::table) {
      read_where(entry, name + ".");
      continue;
    }
    const bool was_wanted = wanted_.contains(name);
    need(name, Wanted::text, entry);
    if (!was_wanted) wanted_.erase(name);
    values_[name] = entry.texts();
    const Names known = levels(name);
    for (const auto& value : known.empty() ? std::vector<Setting>() : entry.list()) {
      const auto matches = [&](const std::string& level) { return is_same_level(level, value.text()); };
      if (std::ranges::none_of(known, matches)) static_cast<void>(value.choice(known));
    }
  }
}

std::string Input::source_of(const std::string& name) const {
  if (!steps_) return name;
  const auto& shown = measures_->job.shown;
  if (std::ranges::count(shown, name, &ShownVariable::column) > 0) return name;
  if (const Measure* measure = measures_->find(name)) return measure->column;
  const bool is_renamed = std::ranges::count(shown, name + "_level", &ShownVariable::column) > 0;
  return is_renamed && name != "model" && !is_older_fit_ ? name + "_level" : name;
}

bool Input::has(const std::string& name) const {
  return steps_ ? CallTable::knows(*measures_, source_of(name)) : position_of(schema_, name).has_value();
}

void Input::need(const std::string& name, Wanted type, const Setting& where) {
  where.blame([&] {
    if (has(name)) return;
    Names known = schema_;
    if (steps_)
      known =
          CallTable::cell_columns(*measures_) + words_of("words number yes prompt_tokens completion_tokens");
    throw UnknownName(name, fmt::format("{} has no column '{}'{}", table_, name, suggest(name, known)));
  });
  if (const Measure* measure = steps_ ? measures_->find(name) : nullptr) {
    if (std::ranges::find_first_of(measure->steps, *steps_) == measure->steps.end())
      where.reject("the step '{}' has no column '{}'", measures_->job.steps[*steps_->begin()].name, name);
  }
  sources_[name] = source_of(name);
  if (wanted_.emplace(name, type).first->second != Wanted::number) wanted_[name] = type;
}

std::string Input::column(const Setting& name, Wanted type) {
  const std::string& written = name.text();
  const Job& job = measures_->job;
  const auto variable = written.find('.') == std::string::npos ? std::nullopt : job.factors.find(written);
  if (!variable || position_of(schema_, written)) {
    need(written, type, name);
    return written;
  }
  const auto shown = std::ranges::find(job.shown, *variable, &ShownVariable::variable);
  std::string own = shown != job.shown.end() ? shown->column : written;
  std::string field = written.substr(written.rfind('.') + 1);
  if (shown == job.shown.end() && !position_of(schema_, field) && !sources_.contains(field) && steps_) {
    sources_[field] = written;
    wanted_[field] = type;
    return field;
  }
  need(own, type, name);
  return own;
}

Names Input::columns(const Setting& list, Wanted type) {
  Names names;
  for (Setting name : list.list()) {
    if (name.text().ends_with('?')) {
      name.value.pop_back();
      if (!has(name.value)) continue;
    }
    const std::string own = column(name, type);
    if (!position_of(names, own)) names.push_back(own);
  }
  return names;
}

Names Input::by(const Setting& entry) {
  Names names = columns(entry.section("by"), Wanted::text);
  if (!has("model")) return names;
  need("model", Wanted::text, entry);
  std::erase(names, "model");
  return Names{"model"} + names;
}

std::optional<std::string> Input::cluster(const Setting& entry, Plan& plan) {
  if (const Setting* own = entry.find("cluster")) {
    if (own->text().empty() || (own->kind == Setting::Kind::boolean && own->text() == "false"))
      return std::nullopt;
    return column(*own, Wanted::text);
  }
  if (!plan.job.cluster) return std::nullopt;
  const std::string& name = plan.job.column_of(*plan.job.cluster);
  if (has(name)) {
    need(name, wanted_.contains(name) ? wanted_[name] : Wanted::text, entry);
    return name;
  }
  if (!is_older_fit_)
    plan.warnings.push_back(
        fmt::format("{}: the table {} lacks the design's cluster {}, so its rows count as independent. Add "
                    "that column, or "
                    "write cluster = false",
                    entry.key, table_, name));
  return std::nullopt;
}

Names Input::levels(const std::string& name) const {
  if (!steps_) return {};
  if (const Measure* measure = measures_->find(name)) return measure->reader.levels;
  const std::string source = sources_.contains(name) ? sources_.at(name) : source_of(name);
  // Models come and go with --model.
  if (source == "model") return {};
  Names known = CallTable(*measures_, nullptr, {source}, *steps_).table.columns[0].texts.texts();
  std::erase(known, "");
  return known;
}

std::optional<std::string> Input::baseline(const std::string& name, const Setting& entry,
                                           const Plan& plan) const {
  const Setting& own = entry.section("reference");
  const Setting* stated = own.kind == Setting::Kind::table ? own.find(name) : &own;
  if (stated != nullptr) {
    const Names known = levels(name);
    const auto same =
        std::ranges::find_if(known, [&](const auto& level) { return is_same_level(level, stated->text()); });
    if (same != known.end()) return *same;
    if (const auto place = find_loosely(known, stated->text())) return known[*place];
    return known.empty() ? stated->text() : known[stated->choice(known)];
  }
  for (const auto& [variable, level] : plan.job.baseline) {
    if (plan.job.column_of(variable) == source_of(name)) return level;
  }
  if (plan.baselines.contains(name)) return plan.baselines.at(name);
  if (!is_older_fit_ && plan.usual_references.contains(name)) return plan.usual_references.at(name);
  return std::nullopt;
}

Rows Input::rows_wanted(const Table& table, Inputs& inputs) const {
  if (!condition_.empty()) return rows_where(table, condition_);
  Rows rows = all_rows(table);
  for (const auto& [name, values] : values_) {
    const Column& column = table[name];
    std::vector<bool> occurs(values.size());
    std::erase_if(rows, [&](uint32_t row) {
      const std::string own = column.format(row);
      const auto found =
          std::ranges::find_if(values, [&](const auto& value) { return is_same_level(value, own); });
      if (found != values.end()) occurs[found - values.begin()] = true;
      return found == values.end();
    });
    for (size_t i = 0; i < values.size() && !is_optional_; ++i) {
      if (!occurs[i])
        inputs.warnings.push_back(fmt::format("{}: {} is never '{}'{}", entry_key_, name, values[i],
                                              suggest(values[i], column.texts.texts())));
    }
  }
  return rows;
}

Data Input::load(Inputs& inputs) const {
  Names sources;
  for (const auto& [name, source] : sources_) sources.push_back(source);
  Table table{table_};
  if (!steps_) {
    const Table read = inputs.catalog.read(table_, sources);
    table.columns = take_columns(read, sources).columns;
  } else if (std::ranges::all_of(sources,
                                 [&](const auto& source) { return CallTable::knows(*measures_, source); })) {
    // A censored answer's other scores are known, but only because they were high enough to be listed.
    const bool drops_censored = is_older_fit_ && inputs.run.ledger.has_censored();
    table.columns =
        CallTable(*measures_, &inputs.measured, sources + Names(drops_censored ? 1 : 0, "status"), *steps_)
            .with_all_rows()
            .columns;
    for (size_t row = 0; drops_censored && row < table.rows(); ++row) {
      for (auto& column : table.columns) {
        if (column.type == Column::Type::number && table.columns.back().text(row) == "censored")
          column.numbers[row] = missing;
      }
    }
    table.columns.resize(sources.size());
  } else {
    Table whole;
    stream_answers(inputs.measured, sources, *steps_, [&](const Table& chunk) { add_rows(whole, chunk); });
    table.columns = take_columns(whole, sources).columns;
  }
  auto column = table.columns.begin();
  for (const auto& [name, source] : sources_) (column++)->name = name;
  if (!condition_.empty() || !values_.empty()) table = take_rows(table, rows_wanted(table, inputs));
  if (table.rows() == 0 && !is_optional_) bad_input("no row of {} is left to estimate from", table_);
  return select_data(table, wanted_);
}

Tables over_groups(Inputs& inputs, const Input& input, const Names& by, const Pooling& pooling,
                   const std::function<Table(const Data&, const RowGroup&)>& estimate) {
  Tables tables;
  inputs.run.parallel.on_root([&] {
    const Data data = input.load(inputs);
    for (const auto& group : groups_of(data, by, pooling)) {
      const Table part = estimate(data, group);
      append_tables(tables, key_beside(group.key, part), {part});
    }
  });
  return tables;
}

Tables share_groups(Inputs& inputs, const Input& input, const Names& by, const Pooling& pooling,
                    const std::function<Table(const Data&, const RowGroup&, Parallel&)>& estimate) {
  Parallel& parallel = inputs.run.parallel;
  const Data data = parallel.from_root([&] { return input.load(inputs); });
  std::vector<RowGroup> groups;
  parallel.together([&] { groups = groups_of(data, by, pooling); });
  return analyze_groups(groups, parallel, [&](const RowGroup& group, Parallel& ranks) {
    return Tables{estimate(data, group, ranks)};
  });
}

}  // namespace biasgrid
