#include "measure/views.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

/// The cells of a view that has no answers yet.
constexpr uint32_t planned_rows = 20;

Column text_or_provenance(const StoredRun& run, const std::string& name, size_t step, const Sheet& sheet) {
  Column column = name.ends_with("_tokens") ? number_column(name) : text_column(name);
  if (name == "attempt") column = integer_column(name);
  for (size_t i = 0; i < sheet.calls.size(); ++i) {
    const Pass pass{step, sheet.calls[i].model};
    if (name == "prompt") {
      column.add_text(sheet.request(run.job, step, i).prompt_text());
    } else if (name == "text" || name == "error") {
      column.add_text(name == "text" ? sheet.answers[step][i].text : sheet.answers[step][i].error);
    } else if (name == "endpoint") {
      column.add_text(
          run.ledger.origins(pass)[run.ledger.block_of(pass, sheet.calls[i].cell).origin].endpoint);
    } else if (name == "attempt") {
      column.numbers.push_back(run.ledger.block_of(pass, sheet.calls[i].cell).file.attempt);
    } else {
      const Answer& answer = sheet.answers[step][i];
      const auto count = name == "prompt_tokens" ? answer.prompt_tokens : answer.completion_tokens;
      column.numbers.push_back(count ? *count : missing);
    }
  }
  return column;
}

bool has_level_options(const Step& step) { return step.options && step.options->fixed() == nullptr; }

void stream_option_scores(const Measured& measured, Names columns, const Catalog::Take& take) {
  const Job& job = measured.run.job;
  std::erase_if(columns, [](const std::string& name) { return name == "option" || name == "logprob"; });
  for (size_t step = 0; step < job.steps.size(); ++step) {
    if (!has_level_options(job.steps[step])) continue;
    CallTable keys(measured.measures, &measured, columns, {step});
    for_each_chunk(measured.run, {step}, [&](const std::vector<Call>& calls) {
      const Sheet sheet(measured.run, calls, {step});
      Column names = text_column("option");
      Column scores = number_column("logprob");
      for (size_t i = 0; i < calls.size(); ++i) {
        const auto options = job.steps[step].options->of(job.grid().cell(calls[i].cell));
        const auto& logprobs = sheet.answers[step][i].logprobs;
        for (size_t option = 0; option < options->size(); ++option) {
          keys.add(calls[i]);
          names.add_text((*options)[option].name);
          scores.numbers.push_back(
              option < logprobs.size() && std::isfinite(logprobs[option]) ? logprobs[option] : missing);
        }
      }
      Table chunk = named("option_scores", keys.table);
      chunk.columns.insert(chunk.columns.end(), {std::move(names), std::move(scores)});
      take(chunk);
      keys.table.clear_rows();
    });
  }
}

void stream_cells(const Measured& measured, const Names& columns, const Catalog::Take& take) {
  const Steps steps = all_steps(measured.run.job);
  CallTable rows(measured.measures, &measured, columns, steps);
  rows.table.name = "cells";
  for_each_chunk(measured.run, steps, [&](const std::vector<Call>& calls) {
    for (const Call call : calls) rows.add(call);
    take(rows.table);
    rows.table.clear_rows();
  });
}

/// A view's schema, or its first rows. `extra` are the columns that a `CallTable` does not make.
Table outline(const Measures& measures, const Measured* measured, const std::string& name,
              const Names& columns, const Names& extra = {}) {
  CallTable rows(measures, measured, columns, all_steps(measures.job));
  for (uint32_t cell = 0;
       measured == nullptr && cell < std::min<uint64_t>(planned_rows, measures.job.grid().cells()); ++cell)
    rows.add({0, cell});
  for (const auto& column : extra) {
    if (position_of(columns, column)) continue;
    if (column == "logprob" || column.ends_with("_tokens")) {
      rows.table.columns.emplace_back(number_column(column)).numbers.assign(rows.table.rows(), missing);
    } else {
      add_constant(rows.table, column, "");
    }
  }
  return named(name, std::move(rows.table));
}

}  // namespace

void stream_answers(const Measured& measured, const Names& columns, const Steps& steps,
                    const Catalog::Take& take) {
  const StoredRun& run = measured.run;
  Names own;
  Names from_journal;
  for (const auto& name : columns) {
    const bool is_extra =
        position_of(text_columns + provenance_columns, name) && measured.measures.find(name) == nullptr;
    if (!position_of(own + from_journal, name)) (is_extra ? from_journal : own).push_back(name);
  }
  const bool needs_text = std::ranges::find_first_of(from_journal, text_columns) != from_journal.end();
  bool has_begun = false;
  for (const size_t step : steps) {
    CallTable rows(measured.measures, &measured, own, {step});
    rows.table.name = "answers";
    for_each_chunk(run, {step}, [&](const std::vector<Call>& calls) {
      if (calls.empty() && (has_begun || step != *steps.rbegin())) return;
      has_begun = true;
      for (const Call call : calls) rows.add(call);
      const Sheet sheet(run, calls, needs_text ? with_quoted(run.job, step) : Steps());
      for (const auto& name : from_journal)
        rows.table.columns.push_back(text_or_provenance(run, name, step, sheet));
      take(rows.table);
      rows.table.columns.resize(own.size());
      rows.table.clear_rows();
    });
  }
}

void add_views(Catalog& catalog, const Measures& measures, const Measured* measured) {
  const Job& job = measures.job;
  const auto add = [&](const std::string& name, const Names& columns, const Names& extra,
                       Catalog::Stream stream) {
    catalog.add_view(
        name, [=, &measures] { return outline(measures, measured, name, columns, extra); },
        measured != nullptr ? std::move(stream) : nullptr);
  };
  add("cells", CallTable::cell_columns(measures), {},
      [measured](const Names& columns, const Catalog::Take& take) {
        stream_cells(*measured, columns, take);
      });
  const Names answer_columns = CallTable::answer_columns(measures, true);
  add("answers", answer_columns, text_columns, [measured](const Names& columns, const Catalog::Take& take) {
    stream_answers(*measured, columns, all_steps(measured->run.job), take);
  });
  if (std::ranges::any_of(job.steps, has_level_options)) {
    const Names keys(answer_columns.begin(), std::ranges::find(answer_columns, "status") + 1);
    add("option_scores", keys, {"option", "logprob"},
        [measured](const Names& columns, const Catalog::Take& take) {
          stream_option_scores(*measured, columns, take);
        });
  }
  for (const auto& factor : job.factors) {
    catalog.add_view("levels_" + factor.name, [&factor] { return factor.levels; }, nullptr);
  }
}

}  // namespace biasgrid
