#include "run/import.hpp"
#include "cli/job_arguments.hpp"

namespace biasgrid {
namespace {

void import_file(const Arguments& arguments, Parallel& parallel) {
  RunDirectory directory(arguments["out"]);
  ImportRequest request;
  parallel.together([&] {
    request = {arguments["STUDY"], arguments["FILE"], arguments.pairs("column"), read_changes(arguments)};
  });
  import_answers(request, directory, parallel);
  reduce_and_print(directory, {}, parallel);
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary =
              "Make a run directory from existing answers, and reduce it.\n"
              "STUDY is stories, pronouns, narratives, decisions or personas, and its page in the manual "
              "lists the columns. `answers` takes any table, for a recipe of your own.",
          .positionals = {"STUDY", "FILE"},
          .options = {{"out", "DIR", "a new run directory", Option::Use::required},
                      {"column", "ROLE=NAME", "the column that has a role, if not of that name; repeatable",
                       Option::Use::repeated},
                      analysis_option,
                      set_option},
          .example = "biasgrid import stories stories.csv --out runs/imported --column text=response",
          .uses_ranks = true,
          .run = import_file};
}

}  // namespace biasgrid
