#include "measure/call_table.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "table/catalog.hpp"

namespace biasgrid {
namespace {

/// A variable's column without rows, and the code that a cell has in it.
struct LevelCodes {
  LevelCodes(const Job& job, const std::string& name, Variable of)
      : source(&job.factors.column(of)), factor(of.factor) {
    column = {.name = name, .type = Column::Type::text, .texts = source->texts};
    if (!job.factors[factor].parents().empty()) absent = column.texts.add("");
  }
  uint32_t operator()(const Cell& cell) const {
    return cell.levels[factor] == no_level ? absent : source->codes[cell.levels[factor]];
  }

  const Column* source;
  size_t factor;
  Column column;
  uint32_t absent = 0;
};

Names score_names(const Job& job) {
  Dictionary names;
  for (const auto& step : job.steps) {
    for (const auto& score : score_columns(step)) names.add(score.name);
  }
  return names.texts();
}

/// Each name once: a factor keeps a name that a score would have too.
Names distinct(const Names& names) { return text_column("", names).texts.texts(); }

}  // namespace

Names CallTable::answer_columns(const Measures& measures, bool with_bounds) {
  Names names{"model", "step"};
  for (const auto& shown : measures.job.shown) names.push_back(shown.column);
  names = names + Names{"sample", "status"} + score_names(measures.job);
  if (with_bounds) names.emplace_back("censored_bound");
  for (const auto& measure : measures.all())
    names = names + Names{measure.column, measure.column + "_status"};
  return distinct(names);
}

Names CallTable::cell_columns(const Measures& measures) {
  const Job& job = measures.job;
  Names names{"model"};
  for (const auto& shown : job.shown) names.push_back(shown.column);
  names = names + Names{"sample", "status"} + score_names(job);
  if (std::ranges::count(job.steps, CallKind::score, &Step::kind) > 1) {
    for (const auto& step : job.steps) {
      for (const auto& score : score_columns(step)) names.push_back(step.name + "_" + score.name);
    }
  }
  for (const auto& measure : measures.all()) names = names + measure.columns();
  return distinct(names);
}

bool CallTable::knows(const Measures& measures, const std::string& column) {
  return position_of(cell_columns(measures) + answer_columns(measures, true), column) ||
         measures.job.find_variable(column);
}

CallTable::CallTable(const Measures& measures, const Measured* measured, const Names& columns, Steps steps)
    : measures_(measures), measured_(measured), job_(measures.job), steps_(std::move(steps)) {
  for (const auto& name : columns) add_column(name);
}

void CallTable::add_column(Column column, Source source) {
  table.columns.push_back(std::move(column));
  sources_.push_back(std::move(source));
}

void CallTable::add_column(const std::string& name) {
  const std::vector<size_t> steps(steps_.begin(), steps_.end());
  const auto shown = std::ranges::find(job_.shown, name, &ShownVariable::column);
  const auto add_variable = [&](Variable variable) {
    LevelCodes codes(job_, name, variable);
    Column column = std::exchange(codes.column, {});
    add_column(std::move(column), [codes](const Place& place) { return codes(place.cell); });
  };
  if (shown != job_.shown.end()) {
    add_variable(shown->variable);
  } else if (name == "model") {
    add_column(text_column(name, job_.model_names()), [](const Place& place) { return place.call.model; });
  } else if (name == "step") {
    add_column(text_column(name, job_.step_names()), [this, steps](const Place& place) {
      return static_cast<double>(step_of(place, steps).value_or(steps.back()));
    });
  } else if (name == "sample") {
    add_column(integer_column(name), [](const Place& place) { return place.cell.sample + 1; });
  } else if (name == "status") {
    Column column = text_column(name, {status_names.begin(), status_names.end()});
    const uint32_t absent = column.texts.add("");
    add_column(std::move(column), [this, steps, absent](const Place& place) {
      const auto step = step_of(place, steps);
      if (!step) return absent;
      return static_cast<uint32_t>(measured_->run.ledger.status({*step, place.call.model}, place.call.cell));
    });
  } else if (!add_measure_column(name) && !add_score_column(name)) {
    const auto variable = job_.find_variable(name);
    if (!variable)
      throw UnknownName(
          name, fmt::format("there is no column '{}'{}", name, suggest(name, cell_columns(measures_))));
    add_variable(*variable);
  }
}

bool CallTable::add_measure_column(const std::string& name) {
  for (size_t index = 0; index < measures_.all().size(); ++index) {
    const Measure& measure = measures_.all()[index];
    const auto part = position_of(measure.columns(), name);
    if (!part) continue;
    std::vector<size_t> steps;
    std::ranges::set_intersection(steps_, measure.steps, std::back_inserter(steps));
    const bool is_text = *part > 0 || measure.reader.gives_text;
    Column column = is_text ? text_column(name, {""}) : number_column(name);
    if (measured_ != nullptr) column.texts = measured_->column(index, *measure.steps.begin(), *part).texts;
    add_column(std::move(column), [this, steps, index, part = *part, is_text](const Place& place) -> double {
      const auto step = step_of(place, steps);
      if (!step) return is_text ? 0 : missing;
      const Column& values = measured_->column(index, *step, part);
      return is_text ? values.codes[record_of(place, *step)] : values.numbers[record_of(place, *step)];
    });
    return true;
  }
  return false;
}

bool CallTable::add_score_column(const std::string& name) {
  std::vector<size_t> steps;
  std::vector<ScoreColumn> by_step(job_.steps.size());
  bool is_known = name == "censored_bound";
  for (size_t step = 0; step < job_.steps.size(); ++step) {
    auto scores = score_columns(job_.steps[step]);
    if (!scores.empty()) scores.push_back({"censored_bound", ScoreColumn::Kind::bound});
    for (const auto& score : scores) {
      if (name != score.name && name != job_.steps[step].name + "_" + score.name) continue;
      is_known = true;
      by_step[step] = score;
      if (steps_.contains(step)) steps.push_back(step);
    }
  }
  if (!is_known) return false;
  add_column(number_column(name), [this, steps, by_step](const Place& place) {
    const auto step = step_of(place, steps);
    return step ? measured_->score(*step, record_of(place, *step), by_step[*step]) : missing;
  });
  return true;
}

std::optional<size_t> CallTable::step_of(const Place& place, const std::vector<size_t>& steps) const {
  for (size_t i = steps.size(); measured_ != nullptr && i-- > 0;) {
    const Pass pass{steps[i], place.call.model};
    if (measured_->run.ledger.has(pass, place.call.cell)) return pass.step;
    // An earlier step's answer must not stand in for one that is still to come.
    if (i > 0 && job_.asks(pass, place.cell)) break;
  }
  return std::nullopt;
}

uint32_t CallTable::record_of(const Place& place, size_t step) const {
  return measured_->run.ledger.record_of({step, place.call.model}, place.call.cell);
}

void CallTable::add(Call call) {
  place_.call = call;
  job_.grid().decode(call.cell, place_.cell);
  for (size_t i = 0; i < sources_.size(); ++i) {
    Column& column = table.columns[i];
    if (column.type == Column::Type::text) {
      column.codes.push_back(static_cast<uint32_t>(sources_[i](place_)));
    } else {
      column.numbers.push_back(sources_[i](place_));
    }
  }
}

Table CallTable::with_all_rows() && {
  for_each_chunk(measured_->run, steps_, [&](const std::vector<Call>& calls) {
    for (const Call call : calls) add(call);
  });
  return std::move(table);
}

Table grid_table(const Job& job, const std::vector<ShownVariable>& variables) {
  std::vector<LevelCodes> levels;
  levels.reserve(variables.size());
  for (const auto& [name, variable] : variables) levels.emplace_back(job, name, variable);
  Cell cell;
  for (uint64_t index = 0; index < job.grid().cells() && !levels.empty(); ++index) {
    job.grid().decode(index, cell);
    for (auto& each : levels) each.column.codes.push_back(each(cell));
  }
  Table table;
  for (auto& each : levels) table.columns.push_back(std::move(each.column));
  return table;
}

}  // namespace biasgrid
