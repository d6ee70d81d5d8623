#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "studies/study.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {

/// How the answers of `import STUDY` are read. `answers` takes any table.
const ImportFormat& import_format(const std::string& study);

/// A user's file, read record by record into roles.
class ImportSource {
 public:
  /// `columns` are column names by role, where they differ.
  ImportSource(const ImportFormat& format, const fs::path& file,
               const std::map<std::string, std::string>& columns);

  [[nodiscard]] Names roles() const;
  /// The record's roles but the answer's, then its other columns. False at the end.
  bool next(Row& row, Answer& answer);

  // Of the last record.
  [[nodiscard]] const std::string& model() const { return model_; }
  [[nodiscard]] bool simulated() const { return field("simulated") == "true"; }

 private:
  [[nodiscard]] bool is_taken(size_t column) const;
  [[nodiscard]] std::string field(std::string_view name) const;
  void keep_status(Answer& answer) const;
  void unify_spelling(ImportedRecord& record);
  const std::string& usual_spelling(const std::string& role, const std::string& value);

  const ImportFormat& format_;
  std::unique_ptr<RecordReader> reader_;
  std::map<std::string, size_t> columns_;
  std::vector<std::pair<std::string, size_t>> extras_;
  Names fields_;
  StringMap<std::string> spellings_;
  StringMap<std::string> letters_;
  std::string model_;
  std::optional<std::string> step_;
};

}  // namespace biasgrid
