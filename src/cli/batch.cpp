#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "cli/job_arguments.hpp"
#include "collect/batch_files.hpp"
#include "table/output.hpp"

namespace biasgrid {
namespace {

void export_files(const Arguments& arguments, Parallel& parallel) {
  const fs::path folder = arguments["to"];
  if (exists(folder) && !(is_directory(folder) && fs::is_empty(folder)))
    bad_input("{}: is not empty; export to a new folder, so that no file is sent twice", folder.string());
  RunDirectory directory(arguments["out"]);
  const CollectionOptions options = read_collection_options(arguments);
  OpenedRun run(read_job_argument(arguments), directory, options, parallel);
  run.store();
  const Ledger ledger(run.job(), directory.journal());
  const Table files = export_batches(run.job(), directory.journal(), ledger, run.due_passes(ledger),
                                     options.selection, folder);
  if (files.rows() == 0) note("No call is due.");
  print(format_table(files, TextFormat::raw_csv));
}

void import_files(const Arguments& arguments, Parallel& /*parallel*/) {
  RunDirectory directory(arguments["DIR"]);
  static_cast<void>(directory.read_job());
  directory.lock();
  const Job job(directory.read_job());
  std::vector<fs::path> files{arguments["FILE"]};
  if (is_directory(files[0])) files.assign(fs::directory_iterator(arguments["FILE"]), {});
  std::ranges::sort(files);
  for (const auto& file : files) {
    const BatchCounts counts = import_batch(job, directory.journal(), file);
    print(fmt::format("{}: {} answers stored, {} stored as failed, {} stored before, {} to be sent again\n",
                      file.string(), with_commas(counts.stored), with_commas(counts.failed),
                      with_commas(counts.stored_before), with_commas(counts.left)));
  }
}

}  // namespace

Command batch_export_command() {
  return {.name = "batch-export",
          .summary =
              "Write a job's missing calls as OpenAI or vLLM batch files.\nA step that quotes another is "
              "written once that one's answers are imported.",
          .positionals = {"JOB"},
          .options = {{"out", "DIR", "the run directory", Option::Use::required},
                      {"to", "FOLDER", "a new folder for the files", Option::Use::required},
                      model_option,
                      set_option,
                      step_option,
                      pilot_option,
                      retry_option},
          .example =
              "biasgrid batch-export job.toml --out runs/first --to requests --set models.big.dialect=vllm",
          .run = export_files};
}

Command batch_import_command() {
  return {
      .name = "batch-import",
      .summary =
          "Take a batch's result file, or a folder of them, into a run.\n`reduce` then makes the results.",
      .positionals = {"DIR", "FILE"},
      .example = "biasgrid batch-import runs/first results.jsonl",
      .run = import_files};
}

}  // namespace biasgrid
