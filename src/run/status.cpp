#include "run/status.hpp"

#include <nlohmann/json.hpp>
#include "base/log.hpp"
#include "run/results_file.hpp"
#include "table/groups.hpp"
#include "table/output.hpp"

namespace biasgrid {

std::string status_of_run(const RunDirectory& directory, bool as_json) {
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
  if (as_json) {
    return nlohmann::ordered_json{{"planned", planned},         {"done", total.stored - total.failed},
                                  {"failed", total.failed},     {"missing", planned - total.stored},
                                  {"repeated", total.repeated}, {"simulated", ledger.simulated()}}
               .dump() +
           "\n";
  }
  table.add_row(Row{{"model", pooled}, {"step", pooled}} + columns(planned, total));
  return (ledger.simulated() ? fmt::format("{}\n", simulated_notice) : "") + format_aligned(table);
}

}  // namespace biasgrid
