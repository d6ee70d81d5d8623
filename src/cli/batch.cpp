#include "base/log.hpp"
#include "cli/job_arguments.hpp"
#include "run/batches.hpp"
#include "table/output.hpp"

namespace biasgrid {
namespace {

void export_files(const Arguments& arguments, Parallel& parallel) {
  RunDirectory directory(arguments["out"]);
  const Table files = export_due_calls(read_job_argument(arguments), directory,
                                       read_collection_options(arguments), arguments["to"], parallel);
  if (files.rows() == 0) note("No call is due.");
  print(format_table(files, TextFormat::raw_csv));
}

void import_files(const Arguments& arguments, Parallel& /*parallel*/) {
  RunDirectory directory(arguments["DIR"]);
  import_batch_results(directory, arguments["FILE"], print);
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
