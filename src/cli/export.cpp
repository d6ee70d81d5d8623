#include "base/log.hpp"
#include "base/strings.hpp"
#include "cli/command.hpp"
#include "reduce/answers.hpp"
#include "reduce/reduction.hpp"
#include "table/output.hpp"

namespace biasgrid {
namespace {

class Printer {
 public:
  explicit Printer(TextFormat format) : format_(format) {}

  void operator()(const Table& chunk) {
    constexpr size_t rows_at_once = 4096;
    if (!std::exchange(started_, true)) print(format_header(chunk, format_));
    for (size_t row = 0; row < chunk.rows(); row += rows_at_once)
      print(format_rows(chunk, format_, row, std::min(chunk.rows(), row + rows_at_once)));
  }

 private:
  TextFormat format_;
  bool started_ = false;
};

void export_table(const Arguments& arguments, Parallel& parallel) {
  const bool json = arguments.setting("format", "csv").choice({"csv", "jsonl"}) == 1;
  Printer printer(json                   ? TextFormat::json_lines
                  : arguments.has("raw") ? TextFormat::raw_csv
                                         : TextFormat::spreadsheet_csv);
  const RunDirectory directory(arguments["DIR"]);
  const std::string name = arguments.get("TABLE", "");
  const bool is_file = is_regular_file(directory.path());
  if (!is_file && (name == "answers" || !directory.has_job())) {
    const Job job(directory.read_job());
    const Journal journal = directory.journal();
    const Ledger ledger(job, journal, Ledger::all_steps(job));
    for (const auto& damage : ledger.damage()) warn("{}", damage);
    if (ledger.simulated()) note("{}", simulated_notice);
    AnswerColumns columns{.text = true, .provenance = arguments.has("provenance")};
    if (arguments.has("step")) columns.step = arguments.setting("step", "").choice(job.step_names());
    const StoredRun run{job, journal, ledger, parallel};
    stream_answers(run, Scores(run), columns, std::ref(printer));
    return;
  }
  const ResultsReader results(is_file ? directory.path() : directory.results_file());
  if (results.number("simulated") == 1) note("{}", simulated_notice);
  if (!is_file && results.number("journal_bytes") != directory.journal().bytes()) {
    warn("the journal has changed since these results were made; `biasgrid reduce` brings them up to date");
  }
  if (name.empty()) {
    print(join(results.tables(), "\n") + "\n");
    return;
  }
  if (!position_of(results.tables(), name))
    bad_input("{}: no table '{}'{}", arguments["DIR"], name, suggest(name, results.tables()));
  constexpr size_t chunk_rows = 262144;
  const size_t rows = results.rows(name);
  for (size_t row = 0; row == 0 || row < rows; row += chunk_rows)
    printer(results.read(name, row, std::min(rows, row + chunk_rows)));
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary =
              "Print a table at full precision, or list the tables.\n"
              "DIR may also be a results file. `answers` is read from the journal, so it needs no reduction.",
          .positionals = {"DIR", "[TABLE]"},
          .options = {{"format", "csv|jsonl", "default csv"},
                      {"raw", "", "in CSV, put no ' before text that a spreadsheet would run as a formula"},
                      {"step", "NAME", "only this step of `answers`"},
                      {"provenance", "", "add each answer's endpoint and attempt to `answers`"}},
          .example = "biasgrid export runs/first representation > representation.csv",
          .run = export_table};
}

}  // namespace biasgrid
