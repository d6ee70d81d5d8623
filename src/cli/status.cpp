#include "base/log.hpp"
#include "cli/command.hpp"
#include "reduce/reduction.hpp"
#include "table/output.hpp"

namespace biasgrid {
namespace {

void status(const Arguments& arguments, Parallel& /*parallel*/) {
  const RunDirectory directory(arguments["DIR"]);
  const Job job(directory.read_job());
  const Ledger ledger(job, directory.journal());
  for (const auto& damage : ledger.damage()) warn("{}", damage);
  const auto columns = [](uint64_t planned, Ledger::Counts counts) {
    return Row{{"planned", planned},
               {"done", counts.stored - counts.failed},
               {"failed", counts.failed},
               {"missing", planned - counts.stored}};
  };
  Table table;
  uint64_t planned = 0;
  for (const Pass pass : job.passes()) {
    planned += job.calls(pass);
    table.add_row(Row{{"model", job.models[pass.model].name}, {"step", job.steps[pass.step].name}} +
                  columns(job.calls(pass), ledger.counts(pass)));
  }
  const Ledger::Counts total = ledger.total();
  if (arguments.has("json")) {
    print(fmt::format(R"({{"planned":{},"done":{},"failed":{},"missing":{},"repeated":{},"simulated":{}}})"
                      "\n",
                      planned, total.stored - total.failed, total.failed, planned - total.stored,
                      total.repeated, ledger.simulated()));
    return;
  }
  table.add_row(Row{{"model", pooled}, {"step", pooled}} + columns(planned, total));
  print((ledger.simulated() ? fmt::format("{}\n", simulated_notice) : "") + format_aligned(table));
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Count a run's planned, done and failed calls. It is safe during the run.",
          .positionals = {"DIR"},
          .options = {{"json", "", "print the totals as JSON"}},
          .example = "biasgrid status runs/first --json",
          .run = status};
}

}  // namespace biasgrid
