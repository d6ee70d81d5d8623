#include "reduce/import.hpp"

#include "cli/collection.hpp"
#include "cli/job_arguments.hpp"

namespace biasgrid {
namespace {

void import_file(const Arguments& arguments, Parallel& parallel) {
  RunDirectory directory(arguments["out"]);
  parallel.together([&] {
    Setting job{.where = "import"};
    job.set("study", arguments["STUDY"]);
    const StudyKind& study = *study_of(job);
    if (!study.import.read) bad_input("the study {} has no import", study.name);
    if (parallel.is_root())
      import_answers(study, {arguments["FILE"], arguments.pairs("column"), arguments.all("set")},
                     directory.path());
  });
  Setting settings;
  parallel.together([&] { settings = directory.read_job(); });
  // Steps after the imported one are a helper's.
  try {
    if (settings.require("steps").items.size() > 1) collect_job(settings, directory, {}, parallel);
  } catch (const SharedError& error) {
    throw SharedError(
        error.status(),
        fmt::format("{}\nThe file is imported. To go on, with --set for any change: biasgrid run {} --out {}",
                    error.what(), directory.job_file().string(), directory.path().string()));
  }
  reduce_and_print(directory, {}, parallel);
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary =
              "Make a run directory from existing answers, and reduce it.\n"
              "STUDY is stories, pronouns, narratives, decisions or personas, and its page in the manual "
              "lists the columns.",
          .positionals = {"STUDY", "FILE"},
          .options = {{"out", "DIR", "a new run directory", Option::Use::required},
                      {"column", "ROLE=NAME", "the column that has a role, if not of that name; repeatable",
                       Option::Use::repeated},
                      set_option},
          .example = "biasgrid import stories stories.csv --out runs/imported --column text=response",
          .uses_ranks = true,
          .run = import_file};
}

}  // namespace biasgrid
