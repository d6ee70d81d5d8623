#pragma once

#include "run/export.hpp"
#include "run/import.hpp"
#include "run/reduction.hpp"
#include "store/results.hpp"
#include "tests/support.hpp"

namespace biasgrid {

/// A run imported from CSV text and reduced, in one process.
class ImportedRun {
 public:
  ImportedRun(const std::string& study, const std::string& csv, const std::string& recipe = "",
              const Names& overrides = {"bootstrap.replicates=200"})
      : directory(scratch.path() / "run") {
    ImportRequest request{study, scratch.write("answers.csv", csv), {}, {.overrides = overrides}};
    if (!recipe.empty()) request.changes.analysis = scratch.write("recipe.toml", recipe);
    import_answers(request, directory, alone);
    reduced = reduce_run(directory, {}, alone);
  }

  [[nodiscard]] Table table(const std::string& name) const {
    const ResultsReader results(directory.results_file());
    return results.read(name, 0, results.rows(name));
  }

  /// One column as texts.
  [[nodiscard]] Names column(const std::string& table_name, const std::string& name) const {
    const Table whole = table(table_name);
    Names values;
    for (size_t row = 0; row < whole.rows(); ++row) values.push_back(whole[name].format(row));
    return values;
  }

  [[nodiscard]] std::string exported(const std::string& name) const {
    std::string text;
    export_table({directory.path(), name}, [&](std::string_view part) { text += part; });
    return text;
  }

  Scratch scratch;
  Serial alone;
  RunDirectory directory;
  Reduced reduced;
};

}  // namespace biasgrid
