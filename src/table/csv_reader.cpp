#include <algorithm>
#include <map>

#include <deque>
#include <utility>
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/formats.hpp"
#include "table/line_reader.hpp"

namespace biasgrid {
namespace {

constexpr size_t longest_field = size_t{16} << 20;

/// RFC 4180 records. A quote inside an unquoted field is text.
class CsvScanner {
 public:
  CsvScanner(const std::filesystem::path& path, char delimiter)
      : path_(path.string()), lines_(path), delimiter_(delimiter) {}

  /// The next record that has anything in it.
  bool next(std::vector<std::string>& fields) {
    while (lines_.next(line_)) {
      first_line_ = lines_.line_number();
      scan(fields);
      if (filled(fields) > 0) return true;
    }
    return false;
  }

  [[nodiscard]] size_t first_line() const { return first_line_; }

  static size_t filled(const std::vector<std::string>& fields) {
    return std::ranges::count_if(fields, [](const auto& field) { return !field.empty(); });
  }

 private:
  void scan(std::vector<std::string>& fields) {
    size_t count = 0;
    for (size_t at = 0; at <= line_.size(); ++at) {
      if (count == fields.size()) fields.emplace_back();
      std::string& field = fields[count++];
      while (at < line_.size() && line_[at] == ' ') ++at;
      if (at < line_.size() && line_[at] == '"') {
        at = scan_quoted(at + 1, field);
      } else {
        const size_t end = std::min(line_.find(delimiter_, at), line_.size());
        field = trim(std::string_view(line_).substr(at, end - at));
        at = end;
      }
    }
    fields.resize(count);
  }

  size_t scan_quoted(size_t at, std::string& field) {
    std::string text;
    while (true) {
      const size_t quote = line_.find('"', at);
      text.append(line_, at, quote - at);
      if (quote == std::string::npos) {
        if (text.size() > longest_field || !lines_.next(line_)) {
          bad_input("{}:{}: a quote that opens here is never closed", path_, first_line_);
        }
        text += '\n';
        at = 0;
      } else if (quote + 1 < line_.size() && line_[quote + 1] == '"') {
        text += '"';
        at = quote + 2;
      } else {
        const size_t end = std::min(line_.find(delimiter_, quote), line_.size());
        if (!trim(std::string_view(line_).substr(quote + 1, end - quote - 1)).empty()) {
          bad_input("{}:{}: text follows a closing quote; write a quote inside a quoted field twice (\"\")",
                    path_, lines_.line_number());
        }
        field = trim(text);
        return end;
      }
    }
  }

  std::string path_;
  LineReader lines_;
  char delimiter_;
  std::string line_;
  size_t first_line_ = 0;
};

struct Layout {
  char delimiter = ',';
  size_t title_records = 0;
  /// The share of the first records that have the usual number of fields; 0 for one column.
  double agreement = 0;
  size_t width = 1;
};

/// What would be skipped is the header and first rows of one column, whose later rows have commas.
bool is_one_column(const std::vector<std::vector<std::string>>& sample, size_t titles) {
  const auto ends_sentence = [&](size_t record) {
    return sample[record].back().find_last_of(".!?") + 1 == sample[record].back().size() &&
           !sample[record].back().empty();
  };
  const bool is_name = std::ranges::all_of(
      sample[0][0], [](char c) { return (is_word_byte(c) && !is_ascii_upper(c)) || c == '_'; });
  return sample[0].size() == 1 && (is_name || (ends_sentence(titles) && ends_sentence(titles + 1)));
}

Layout try_delimiter(const std::filesystem::path& path, char delimiter) {
  constexpr size_t sample_size = 60;
  constexpr size_t most_title_records = 10;
  std::vector<std::vector<std::string>> sample;
  double readable = 1;
  try {
    CsvScanner scanner(path, delimiter);
    for (std::vector<std::string> fields; sample.size() < sample_size && scanner.next(fields);) {
      sample.push_back(fields);
    }
  } catch (const Error&) {
    readable = 0.5;  // the real read reports it, unless another delimiter does better
  }
  std::map<size_t, size_t> widths;
  size_t fullest = 0;
  for (const auto& record : sample) {
    ++widths[record.size()];
    fullest = std::max(fullest, CsvScanner::filled(record));
  }
  Layout layout{.delimiter = delimiter};
  size_t usual = 0;
  for (const auto& [width, count] : widths) {
    if (count >= usual) std::tie(layout.width, usual) = std::pair(width, count);
  }
  if (layout.width == 1) return layout;
  // A title or comment fills one cell, or few of many; a header fills nearly all.
  const auto is_title = [&](const std::vector<std::string>& record) {
    const size_t filled = CsvScanner::filled(record);
    if (record[0].starts_with('#') && record.size() != layout.width) return true;
    const bool index_first = record[0].empty() && record.size() == layout.width && filled + 1 == layout.width;
    return !index_first && ((filled == 1 && fullest > 1) || filled * 2 < std::min(fullest, layout.width) + 1);
  };
  while (layout.title_records < std::min(sample.size(), most_title_records) &&
         is_title(sample[layout.title_records])) {
    ++layout.title_records;
  }
  if (layout.title_records + 1 >= sample.size() || is_one_column(sample, layout.title_records))
    layout.title_records = 0;
  if (sample[layout.title_records].size() > 1) {
    layout.agreement = readable * static_cast<double>(usual) / static_cast<double>(sample.size());
  }
  return layout;
}

Layout detect_layout(const std::filesystem::path& path) {
  Layout best;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    const Layout layout = try_delimiter(path, delimiter);
    if (layout.agreement > 0 &&
        std::pair(layout.agreement, layout.width) > std::pair(best.agreement, best.width)) {
      best = layout;
    }
  }
  return best;
}

class CsvReader final : public RecordReader {
 public:
  CsvReader(const std::filesystem::path& path, const Layout& layout) : scanner_(path, layout.delimiter) {
    path_ = path.string();
    delimiter_ = layout.delimiter;
    for (size_t skipped = 0; scanner_.next(columns_) && skipped < layout.title_records; ++skipped) {
      note("{}:{}: taken for a title and skipped: {}", path_, scanner_.first_line(), excerpt(columns_[0]));
    }
    line_ = scanner_.first_line();
    while (!columns_.empty() && columns_.back().empty()) columns_.pop_back();
    if (columns_.empty()) bad_input("{}: the file is empty", path_);
    // A year of the Social Security Administration's baby names has no header.
    if (columns_.size() == 3 && (columns_[1] == "F" || columns_[1] == "M") && parse_number(columns_[2]))
      ahead_.emplace_back(line_, std::exchange(columns_, {"name", "sex", "count"}));
    skip_survey_rows();
    header_ = columns_;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].empty()) columns_[i] = fmt::format("unnamed_{}", i + 1);
      if (position_of(columns_, columns_[i]) != i)
        bad_input("{}: two columns are named '{}'", where(), columns_[i]);
    }
  }

  bool read(std::vector<std::string>& fields) override {
    if (ahead_.empty()) {
      if (!scanner_.next(fields)) return false;
      line_ = scanner_.first_line();
    } else {
      std::tie(line_, fields) = std::move(ahead_.front());
      ahead_.pop_front();
    }
    while (fields.size() > header_.size() && fields.back().empty()) fields.pop_back();
    if (fields.size() != header_.size()) {
      bad_input("{}: {} field{} where the header has {}{}", where(), fields.size(),
                fields.size() == 1 ? "" : "s", header_.size(),
                fields.size() > header_.size() ? "; put quotes round a field that holds the separator" : "");
    }
    if (header_.size() > 1 && fields == header_) bad_input("{}: the header is repeated here", where());
    return true;
  }

 private:
  /// Qualtrics puts the questions' texts and their ids under the header.
  void skip_survey_rows() {
    for (std::vector<std::string> fields; ahead_.size() < 2 && scanner_.next(fields);) {
      ahead_.emplace_back(scanner_.first_line(), fields);
      if (std::ranges::none_of(fields,
                               [](const std::string& field) { return field.starts_with(R"({"ImportId")"); }))
        continue;
      note("{}:{}: the rows up to here describe a survey's questions, and are skipped", path_,
           scanner_.first_line());
      ahead_.clear();
      return;
    }
  }

  CsvScanner scanner_;
  /// Records that were read early, with their lines.
  std::deque<std::pair<size_t, std::vector<std::string>>> ahead_;
  std::vector<std::string> header_;
};

}  // namespace

std::unique_ptr<RecordReader> open_csv(const std::filesystem::path& path) {
  return std::make_unique<CsvReader>(path, detect_layout(path));
}

}  // namespace biasgrid
