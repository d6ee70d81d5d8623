#include "measure/measured.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <utility>
#include "base/log.hpp"
#include "base/unicode.hpp"
#include "text/reasoning.hpp"

namespace biasgrid {
namespace {

/// Enough for a piece to outweigh the asking for it, and few enough that its text is some megabytes.
constexpr uint32_t records_a_piece = 2048;

Table empty_values(const Measure& measure) {
  Table table;
  for (const auto& name : measure.columns()) table.columns.push_back(text_column(name, {""}));
  if (!measure.reader.gives_text) table.columns[0] = number_column(measure.column);
  for (const auto status : read_status_names) table.columns[1].texts.add(status);
  return table;
}

void add_value(Table& table, const Value& value) {
  if (table.columns[0].type == Column::Type::text) {
    table.columns[0].add_text(value.text);
  } else {
    table.columns[0].numbers.push_back(value.number);
  }
  table.columns[1].codes.push_back(1 + static_cast<uint32_t>(value.status));
  for (size_t part = 0; part + 2 < table.columns.size(); ++part)
    table.columns[part + 2].add_text(part < value.parts.size() ? std::string_view(value.parts[part]) : "");
}

void add_scores(Measured::Values& values, const Answer& answer, const OptionSet& options, bool with_bounds) {
  const bool has_scores =
      (is_usable(answer.status) || answer.status == Status::censored) && !answer.logprobs.empty();
  if (options.fixed() == nullptr)
    values.logprobs.push_back(has_scores ? std::log(option_mass(answer.logprobs)) : missing);
  for (size_t i = 0; options.fixed() != nullptr && i < options.fixed()->size(); ++i)
    values.logprobs.push_back(has_scores ? answer.logprobs.at(i) : missing);
  if (with_bounds) values.bounds.push_back(has_scores ? answer.bound.value_or(missing) : missing);
}

enum class Mark : uint8_t { other, finished_plain, opened_for_it, cut_plain };

uint8_t mark_of(const Answer& answer) {
  const SplitAnswer reply = split_reasoning(answer.text);
  Mark mark = reply.was_opened_for_it ? Mark::opened_for_it : Mark::other;
  if (!reply.has_reasoning && is_usable(answer.status))
    mark = answer.status == Status::ok ? Mark::finished_plain : Mark::cut_plain;
  return static_cast<uint8_t>(mark);
}

/// Where each piece's blocks begin, and then their end. No block is in two pieces.
std::vector<size_t> cut_blocks(const std::vector<Ledger::Block>& blocks) {
  std::vector<size_t> cuts;
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (cuts.empty() || blocks[i].first_record - blocks[cuts.back()].first_record >= records_a_piece)
      cuts.push_back(i);
  }
  cuts.push_back(blocks.size());
  return cuts;
}

}  // namespace

Measured::Measured(const StoredRun& stored, const Measures& planned)
    : run(stored), measures(planned), steps_(stored.job.steps.size()) {
  for (size_t step = 0; step < steps_.size(); ++step) {
    const auto& options = run.job.steps[step].options;
    widths_.push_back(options && options->fixed() != nullptr ? options->fixed()->size() : 1);
    read_step(step);
  }
  for (size_t measure = 0; measure < measures.all().size(); ++measure) unify_texts(measure);
}

void Measured::read_step(size_t step) {
  const auto& options = run.job.steps[step].options;
  Values empty{Tables(measures.all().size())};
  std::vector<size_t> own;
  Steps needed{step};
  for (size_t i = 0; i < measures.all().size(); ++i) {
    const Measure& measure = measures.all()[i];
    if (!measure.steps.contains(step)) continue;
    own.push_back(i);
    empty.measures[i] = empty_values(measure);
    needed.insert(measure.reader.other_steps.begin(), measure.reader.other_steps.end());
  }
  Values& all = steps_[step] = empty;
  if (own.empty() && !options) return;

  const auto& blocks = run.ledger.blocks(step);
  const auto cuts = cut_blocks(blocks);
  const auto cells = run.ledger.cells_by_record(step);
  const bool with_bounds = run.ledger.has_censored();
  const auto start_of = [&](size_t block) {
    return block < blocks.size() ? blocks[block].first_record : cells.size();
  };
  const auto calls_of = [&](size_t piece) {
    std::vector<Call> calls;
    for (size_t block = cuts[piece]; block < cuts[piece + 1]; ++block) {
      for (size_t record = start_of(block); record < start_of(block + 1); ++record) {
        if (cells[record] != Ledger::uncounted)
          calls.push_back({narrow<uint32_t>(blocks[block].pass.model), cells[record]});
      }
    }
    return calls;
  };
  auto pieces = over_journal(run, cuts.size() - 1, needed, calls_of, [&](size_t piece, const Sheet& sheet) {
    Values values = empty;
    const Answer absent{.status = Status::failed};
    Cell cell;
    size_t index = 0;
    for (size_t record = start_of(cuts[piece]); record < start_of(cuts[piece + 1]); ++record) {
      const bool counts = cells[record] != Ledger::uncounted;
      if (counts && !own.empty()) run.job.grid().decode(cells[record], cell);
      for (const size_t i : own)
        add_value(values.measures[i], counts ? measures.all()[i].read(cell, sheet, step, index) : Value());
      if (options) add_scores(values, counts ? sheet.answers[step][index] : absent, *options, with_bounds);
      if (!options) values.marks.push_back(counts ? mark_of(sheet.answers[step][index]) : 0);
      if (counts) ++index;
    }
    return values;
  });
  if (options && !pieces.empty()) all.logprobs.reserve(cells.size() * widths_[step]);
  for (auto& piece : pieces) {
    const Values values = std::move(piece);
    for (const size_t i : own) add_rows(all.measures[i], values.measures[i]);
    all.logprobs.insert(all.logprobs.end(), values.logprobs.begin(), values.logprobs.end());
    all.bounds.insert(all.bounds.end(), values.bounds.begin(), values.bounds.end());
    all.marks.insert(all.marks.end(), values.marks.begin(), values.marks.end());
  }
  drop_cut_reasoning(step);
}

/// Where the chat template opens the reasoning, a reply that is cut inside it has no mark at all. It shows in
/// the same model's finished replies, most of which close what they never opened.
void Measured::drop_cut_reasoning(size_t step) {
  const auto marks = std::exchange(steps_[step].marks, {});
  const auto& blocks = run.ledger.blocks(step);
  const auto visit = [&](const auto& take) {
    for (size_t block = 0; block < blocks.size() && !marks.empty(); ++block) {
      const size_t end = block + 1 < blocks.size() ? blocks[block + 1].first_record : marks.size();
      for (size_t record = blocks[block].first_record; record < end; ++record)
        take(blocks[block].pass.model, record, static_cast<Mark>(marks[record]));
    }
  };
  std::vector<int64_t> lead(run.job.models.size());
  visit([&](size_t model, size_t /*record*/, Mark mark) {
    lead[model] += (mark == Mark::opened_for_it ? 1 : 0) - (mark == Mark::finished_plain ? 1 : 0);
  });
  visit([&](size_t model, size_t record, Mark mark) {
    for (size_t i = 0; mark == Mark::cut_plain && lead[model] > 0 && i < measures.all().size(); ++i) {
      auto& columns = steps_[step].measures[i].columns;
      if (columns.empty() || measures.all()[i].reader.sees == Reader::Sees::every_answer) continue;
      for (auto& column : columns) {
        if (column.type == Column::Type::text) column.codes[record] = 0;
        if (column.type != Column::Type::text) column.numbers[record] = missing;
      }
      columns[1].codes[record] = 1 + static_cast<uint32_t>(ReadStatus::truncated);
    }
  });
}

/// Codes must not follow the journal's order, and must be the same in every step.
void Measured::unify_texts(size_t measure) {
  const Measure& planned = measures.all()[measure];
  for (size_t part = 0; part < planned.columns().size(); ++part) {
    if (part == 1) continue;
    std::set<std::string> texts;
    for (const size_t step : planned.steps) {
      const Names& own = column(measure, step, part).texts.texts();
      texts.insert(own.begin(), own.end());
    }
    for (const size_t step : planned.steps) {
      Column& values = steps_[step].measures[measure].columns[part];
      for (const auto& text : texts) values.texts.add(text);
      sort_texts(values);
    }
  }
}

void Measured::share(const Steps& steps) {
  for (const size_t step : steps) {
    if (shared_.insert(step).second)
      steps_[step] = run.parallel.from_root([&] { return std::move(steps_[step]); });
  }
}

double Measured::score(size_t step, uint32_t record, const ScoreColumn& wanted) const {
  const Values& values = steps_[step];
  const auto logprobs = std::span(values.logprobs).subspan(record * widths_[step], widths_[step]);
  double value = 0;
  switch (wanted.kind) {
    case ScoreColumn::Kind::logprob:
      value = logprobs[wanted.option];
      break;
    case ScoreColumn::Kind::mass:
      for (const double logprob : logprobs) value += std::exp(logprob);
      break;
    case ScoreColumn::Kind::logit:
      value = logprobs[wanted.option] - logprobs[1 - wanted.option];
      break;
    case ScoreColumn::Kind::bound:
      value = values.bounds.empty() ? missing : values.bounds[record];
      break;
  }
  return std::isfinite(value) ? value : missing;
}

void Measured::warn_of_low_mass() const {
  const ScoreColumn mass_column;
  for (const Pass pass : run.job.passes()) {
    double sum = 0;
    double count = 0;
    std::pair<double, uint32_t> lowest{HUGE_VAL, 0};
    for (uint32_t cell = 0; cell < run.job.grid().cells() && run.job.steps[pass.step].options; ++cell) {
      const double mass = run.ledger.has(pass, cell)
                              ? score(pass.step, run.ledger.record_of(pass, cell), mass_column)
                              : missing;
      if (std::isnan(mass)) continue;
      sum += mass;
      ++count;
      lowest = std::min(lowest, {mass, cell});
    }
    if (count == 0 || sum / count >= low_mass) continue;
    const Sheet sheet(run, {{narrow<uint32_t>(pass.model), lowest.second}}, {pass.step});
    const std::string& likeliest = sheet.answers[pass.step][0].likeliest;
    warn(
        "{} gives the options of the step '{}' a mean probability of only {:.3g}{}",
        run.job.models[pass.model].name, run.job.steps[pass.step].name, sum / count,
        likeliest.empty() ? "" : ". Where it is lowest, the likeliest tokens are " + excerpt(likeliest, 300));
  }
}

}  // namespace biasgrid
