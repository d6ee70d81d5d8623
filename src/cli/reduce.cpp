#include "cli/job_arguments.hpp"

namespace biasgrid {

Command reduce_command() {
  return {.name = "reduce",
          .summary =
              "Remake results.h5 from the journal, also of an unfinished run.\n"
              "It needs no server. --analysis and --set hold for these results only, and the stored job "
              "stays as it is.",
          .positionals = {"DIR"},
          .options = {analysis_option, set_option},
          .example = "mpirun -n 4 biasgrid reduce runs/first --set names.race=florida.csv",
          .uses_ranks = true,
          .run = [](const Arguments& arguments, Parallel& parallel) {
            reduce_and_print(RunDirectory(arguments["DIR"]), read_changes(arguments), parallel);
          }};
}

}  // namespace biasgrid
