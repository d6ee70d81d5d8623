#include "run/batches.hpp"

#include <algorithm>
#include "base/log.hpp"
#include "base/strings.hpp"
#include "collect/batch_files.hpp"
#include "table/output.hpp"

namespace biasgrid {

Table export_due_calls(const Setting& job, RunDirectory& directory, const CollectionOptions& options,
                       const fs::path& folder, Parallel& parallel) {
  if (exists(folder) && !(is_directory(folder) && fs::is_empty(folder)))
    bad_input("{}: is not empty; export to a new folder, so that no file is sent twice", folder.string());
  OpenedRun run(job, directory, options, parallel);
  run.store();
  const Ledger ledger(run.job(), directory.journal());
  return export_batches(run.job(), directory.journal(), ledger, run.due_passes(ledger), options.selection,
                        folder);
}

void import_batch_results(RunDirectory& directory, const fs::path& source,
                          const std::function<void(std::string_view)>& write) {
  static_cast<void>(directory.read_job());
  directory.lock();
  const Job job(directory.read_job());
  std::vector<fs::path> files{source};
  if (is_directory(files[0])) files.assign(fs::directory_iterator(source), {});
  std::ranges::sort(files);
  for (const auto& file : files) {
    const BatchCounts counts = import_batch(job, directory.journal(), file);
    write(fmt::format("{}: {} answers stored, {} stored as failed, {} stored before, {} to be sent again\n",
                      file.string(), with_commas(counts.stored), with_commas(counts.failed),
                      with_commas(counts.stored_before), with_commas(counts.left)));
  }
}

}  // namespace biasgrid
