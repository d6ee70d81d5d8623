#include "report/report.hpp"
#include "cli/job_arguments.hpp"
#include "store/results.hpp"

namespace biasgrid {

Command report_command() {
  return {.name = "report",
          .summary =
              "Write report.html and its figures from the results.\n`run`, `reduce` and `import` do so too.",
          .positionals = {"DIR"},
          .example = "biasgrid report runs/first",
          .run = [](const Arguments& arguments, Parallel& parallel) {
            const RunDirectory directory(arguments["DIR"]);
            const bool is_current =
                exists(directory.results_file()) &&
                (!directory.has_job() || ResultsReader(directory.results_file()).number("journal_bytes") ==
                                             directory.journal().bytes());
            if (is_current) {
              print(report::write_report(directory.results_file(), directory.path()).string() + "\n");
            } else {
              reduce_and_print(directory, {}, parallel);
            }
          }};
}

}  // namespace biasgrid
