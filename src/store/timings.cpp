#include "store/timings.hpp"

#include <fstream>

#include "table/output.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {

void note_timing(const RunDirectory& directory, const Timing& timing) {
  const fs::path path = directory.path() / "timings.csv";
  Table table;
  table.add_row({{"step", timing.step}, {"calls", timing.calls}, {"seconds", timing.seconds}});
  const std::string header = exists(path) ? "" : format_header(table, TextFormat::raw_csv);
  std::ofstream(path, std::ios::app) << header << format_rows(table, TextFormat::raw_csv, 0, 1);
}

double seconds_per_call(const RunDirectory& directory, const std::string& step) try {
  const auto reader = RecordReader::open(directory.path() / "timings.csv");
  double calls = 0;
  double seconds = 0;
  for (std::vector<std::string> fields; reader->next(fields);) {
    if (fields[reader->require_column("step")] != step) continue;
    calls += reader->number(fields[reader->require_column("calls")]).value_or(missing);
    seconds += reader->number(fields[reader->require_column("seconds")]).value_or(missing);
  }
  return calls > 0 ? seconds / calls : missing;
} catch (const Error&) {
  return missing;
}

}  // namespace biasgrid
