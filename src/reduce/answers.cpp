#include "reduce/answers.hpp"

#include "base/strings.hpp"
#include "store/call_columns.hpp"

namespace biasgrid {
namespace {

const std::vector<std::string> text_columns{"prompt", "text", "error"};

class AnswerChunks {
 public:
  AnswerChunks(const StoredRun& run, const Scores& scores, AnswerColumns wanted)
      : run_(run),
        scores_(scores),
        job_(run.job),
        wanted_(wanted),
        calls_(run),
        chunk_(calls_.table),
        fixed_columns_(chunk_.columns.size()) {}

  /// Fills and hands on a chunk of these calls, which are of one step.
  void emit(const std::vector<std::pair<Pass, uint64_t>>& calls, const std::function<void(Table&)>& take) {
    for (const auto& [pass, cell] : calls) calls_.add(pass, cell);
    std::ranges::move(scores_.columns(calls), std::back_inserter(chunk_.columns));
    if (wanted_.text) add_text(calls);
    if (wanted_.provenance) add_provenance(calls);
    if (run_.ledger.simulated()) label_simulated(chunk_);
    take(chunk_);
    chunk_.columns.resize(fixed_columns_);
    chunk_.clear_rows();
  }

 private:
  using Calls = std::vector<std::pair<Pass, uint64_t>>;

  [[nodiscard]] std::vector<Answer> read(const Calls& calls, size_t step) const {
    std::vector<std::pair<Pass, uint64_t>> of_step = calls;
    for (auto& call : of_step) call.first.step = step;
    return run_.answers_of(of_step);
  }

  void add_text(const Calls& calls) {
    Table texts{.columns = {text_column("prompt"), text_column("text"), text_column("error"),
                            number_column("prompt_tokens"), number_column("completion_tokens")}};
    const size_t step = calls.empty() ? 0 : calls[0].first.step;
    std::vector<std::vector<Answer>> quoted(job_.steps.size());
    for (const size_t earlier : job_.steps[step].uses.steps) quoted[earlier] = read(calls, earlier);
    std::vector<Answer> answers = read(calls, step);
    Quotes quotes(job_.steps.size());
    const auto number = [](std::optional<uint32_t> count) { return count ? *count : missing; };
    for (size_t i = 0; i < calls.size(); ++i) {
      for (const size_t earlier : job_.steps[step].uses.steps)
        quotes[earlier] = std::move(quoted[earlier][i].text);
      texts.columns[0].add_text(
          job_.steps[step].render(job_.grid().cell(calls[i].second), &quotes).prompt_text());
      texts.columns[1].add_text(std::exchange(answers[i].text, {}));
      texts.columns[2].add_text(answers[i].error);
      texts.columns[3].numbers.push_back(number(answers[i].prompt_tokens));
      texts.columns[4].numbers.push_back(number(answers[i].completion_tokens));
    }
    std::ranges::move(texts.columns, std::back_inserter(chunk_.columns));
  }

  void add_provenance(const Calls& calls) {
    Column endpoints = text_column("endpoint");
    Column attempts = integer_column("attempt");
    for (const auto& [pass, cell] : calls) {
      const Ledger::Block& block = run_.ledger.block_of(pass, cell);
      endpoints.add_text(run_.ledger.origins(pass)[block.origin].endpoint);
      attempts.numbers.push_back(block.file.attempt);
    }
    chunk_.columns.push_back(std::move(endpoints));
    chunk_.columns.push_back(std::move(attempts));
  }

  const StoredRun& run_;
  const Scores& scores_;
  const Job& job_;
  AnswerColumns wanted_;
  CallColumns calls_;
  Table& chunk_;
  size_t fixed_columns_;
};

}  // namespace

void for_each_chunk(const StoredRun& run, size_t step,
                    const std::function<void(const std::vector<std::pair<Pass, uint64_t>>&)>& take) {
  constexpr size_t chunk_rows = 65536;
  std::vector<std::pair<Pass, uint64_t>> calls;
  run.job.in_row_order(step, [&](Pass pass, uint64_t cell) {
    if (run.ledger.has(pass, cell)) calls.emplace_back(pass, cell);
    if (calls.size() == chunk_rows) take(std::exchange(calls, {}));
  });
  if (!calls.empty()) take(calls);
}

void stream_answers(const StoredRun& run, const Scores& scores, AnswerColumns columns,
                    const std::function<void(Table&)>& take) {
  AnswerChunks chunks(run, scores, columns);
  if (run.ledger.total().stored == 0) chunks.emit({}, take);
  for (size_t step = 0; step < run.job.steps.size(); ++step) {
    if (columns.step.value_or(step) == step)
      for_each_chunk(run, step, [&](const auto& calls) { chunks.emit(calls, take); });
  }
}

void write_answers(const StoredRun& run, const Scores& scores, bool with_text, ResultsWriter& results) {
  stream_answers(run, scores, {.text = with_text}, [&](const Table& chunk) {
    ResultsWriter::Storage storage{.variable = text_columns};
    for (const auto& column : chunk.columns) {
      if (column.type == Column::Type::text && !position_of(text_columns, column.name))
        storage.coded.push_back(column.name);
    }
    results.append(chunk, storage);
  });
}

void label_simulated(Table& table) { add_constant(table, "simulated", "true"); }

}  // namespace biasgrid
