#include "cli/job_arguments.hpp"
#include "run/reduction.hpp"

namespace biasgrid {

Command report_command() {
  return {.name = "report",
          .summary =
              "Write report.html and its figures from the results.\n`run`, `reduce` and `import` do so too.",
          .positionals = {"DIR"},
          .example = "biasgrid report runs/first",
          .run = [](const Arguments& arguments, Parallel& parallel) {
            const RunDirectory directory(arguments["DIR"]);
            if (const auto page = report_current_results(directory)) {
              print(page->string() + "\n");
            } else {
              reduce_and_print(directory, {}, parallel);
            }
          }};
}

}  // namespace biasgrid
