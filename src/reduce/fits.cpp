#include "reduce/fits.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "studies/analysis_settings.hpp"
#include "studies/answer_data.hpp"

namespace biasgrid {

JobFit::JobFit(const Job& job, const Study* study, const Setting& setting)
    : name_(setting.require("name").text()),
      table_(setting.text_or("table", "answers")),
      step_(job.steps.size() - 1),
      spec_(read_fit(setting, job.seed)) {
  setting.allow({"name", "formula", "table", "step", "where", "reference", "by", "family", "ml", "errors",
                 "cluster", "strata", "adjust", "bootstrap", "method", "level", "seed", "keep_replicates"});
  if (name_.empty() || name_.find_first_of("/.") != std::string::npos || name_ == "answers" ||
      name_ == "completeness" || name_ == "examples") {
    setting.require("name").reject("cannot name a table");
  }
  if (const Setting* step = setting.find("step")) step_ = step->choice(job.step_names());
  for (const auto& entry : setting.section("where").entries()) where_[entry.name] = entry.texts();
  if (setting.find("by") == nullptr && !spec_.formula.columns().contains("model")) spec_.by = {"model"};
  spec_.check();
  for (const auto& [variable, level] : job.baseline) spec_.references.emplace(job.column_of(variable), level);
  for (const auto& [variable, level] : study != nullptr ? study->baseline() : decltype(job.baseline)()) {
    const auto shown = std::ranges::find(job.shown, variable, &ShownVariable::variable);
    if (shown != job.shown.end()) spec_.references.emplace(shown->column, level);
  }
  if (table_ != "answers") {
    if (job.study.empty()) setting.require("table").reject("a job without a study has only `answers`");
    return;
  }
  for (const auto& [column, variable] : job.shown) {
    for (const auto& value : setting.section("where").section(column).list())
      static_cast<void>(value.choice(job.factors.column(variable).texts.texts()));
  }
  const auto known = answer_data_columns(job, step_);
  auto used = names_of(spec_.columns());
  for (const auto& [column, values] : where_) used.push_back(column);
  for (const auto& column : used) {
    if (!position_of(known, column))
      setting.reject("the step '{}' has no column '{}'{}", job.steps[step_].name, column,
                     suggest(column, known));
  }
}

Tables JobFit::run(const StoredRun& run, const Tables& tables) const {
  WantedColumns wanted = spec_.columns();
  for (const auto& [column, values] : where_) wanted.emplace(column, Wanted::text);
  const Table answers = table_ == "answers" ? answer_data(run, step_, names_of(wanted)) : Table();
  const Data data = run.parallel.from_root([&] {
    if (table_ == "answers") return select_data(answers, wanted);
    std::vector<std::string> names{"answers"};
    for (const auto& table : tables) names.push_back(table.name);
    const auto position = position_of(names, table_);
    if (!position) bad_input("there is no table '{}'{}", table_, suggest(table_, names));
    return select_data(tables[*position - 1], wanted);
  });
  Rows rows = data.all_rows();
  for (const auto& [name, values] : where_) {
    const Column& column = data.table[name];
    for (const auto& value : values) {
      if (column.type == Column::Type::text && !column.texts.find(value))
        warn("fits.{}: {} is never '{}'{}", name_, name, value, suggest(value, column.texts.texts()));
    }
    std::erase_if(rows, [&](uint32_t row) { return !position_of(values, column.format(row)); });
  }
  Tables results = fit_table(data, rows, spec_, run.parallel);
  for (auto& table : results) table.name = &table == results.data() ? name_ : name_ + "_" + table.name;
  return results;
}

}  // namespace biasgrid
