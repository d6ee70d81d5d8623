#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/eval_logs.hpp"
#include "table/formats.hpp"
#include "table/line_reader.hpp"

namespace biasgrid {
namespace {

using Json = nlohmann::ordered_json;
constexpr size_t deepest_nesting = 64;

std::string as_field(const Json& value) {
  if (value.is_string()) return std::string(trim(value.get_ref<const std::string&>()));
  return value.is_null() ? "" : value.dump();
}

/// The objects of JSON Lines or of one array, each parsed on its own so that memory stays small.
class ObjectScanner {
 public:
  explicit ObjectScanner(const std::filesystem::path& path) : path_(path.string()), lines_(path) {}

  /// The next record, which in a log of Inspect is the next sample.
  bool next(Json& object) {
    while (next_sample_ == samples_.size()) {
      if (!next_object(object)) return false;
      if (!is_inspect_log(object)) break;
      samples_ = std::move(object["samples"]);
      next_sample_ = 0;
    }
    if (next_sample_ < samples_.size()) object = std::move(samples_[next_sample_++]);
    flatten_sample(object);
    return true;
  }

  [[nodiscard]] size_t first_line() const { return first_line_; }

 private:
  bool next_object(Json& object) {
    if (!find_start()) return false;
    first_line_ = lines_.line_number();
    try {
      object = Json::parse(cut_object());
    } catch (const Json::exception& error) {
      const std::string_view cause = error.what();
      bad_input("{}:{}: not valid JSON: {}", path_, first_line_,
                excerpt(cause.substr(cause.find(": ") + 2), 160));
    }
    return true;
  }

  bool next_line() {
    at_ = 0;
    return lines_.next(line_);
  }

  bool find_start() {
    while ((at_ = line_.find_first_not_of(" \t,[]", at_)) == std::string::npos) {
      if (!next_line()) return false;
    }
    if (line_[at_] != '{') {
      bad_input("{}:{}: expected a JSON object, found: {}", path_, lines_.line_number(),
                excerpt(line_.substr(at_)));
    }
    return true;
  }

  std::string cut_object() {
    std::string text;
    size_t depth = 0;
    do {
      size_t start = at_;
      for (bool quoted = false; at_ < line_.size(); ++at_) {
        const char c = line_[at_];
        if (c == '"') quoted = !quoted;
        if (quoted && c == '\\') ++at_;
        if (quoted) continue;
        // Python writes NaN and Infinity, which JSON lacks.
        const std::string_view rest =
            c == 'N' || c == 'I' || c == '-' ? std::string_view(line_).substr(at_) : "";
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
          if (!rest.starts_with(word)) continue;
          text.append(line_, start, at_ - start).append(c == 'N' ? "null" : fmt::format("\"{}\"", word));
          start = at_ + word.size();
          at_ = start - 1;
        }
        if ((c == '{' || c == '[') && ++depth > deepest_nesting) {
          bad_input("{}:{}: JSON nested more than {} deep", path_, first_line_, deepest_nesting);
        }
        if ((c == '}' || c == ']') && --depth == 0) return text.append(line_, start, ++at_ - start);
      }
      text.append(line_, start).push_back('\n');
    } while (text.size() < LineReader::longest_line && next_line());
    bad_input("{}:{}: the JSON object that opens here is never closed", path_, first_line_);
  }

  std::string path_;
  LineReader lines_;
  std::string line_;
  size_t at_ = 0;
  size_t first_line_ = 0;
  Json samples_ = Json::array();
  size_t next_sample_ = 0;
};

class JsonReader final : public RecordReader {
 public:
  explicit JsonReader(const std::filesystem::path& path) : scanner_(path) {
    path_ = path.string();
    // A first pass finds the columns, since any record may leave some out.
    ObjectScanner first_pass(path);
    for (Json object; first_pass.next(object);) {
      for (const auto& item : object.items()) {
        if (!position_of(columns_, trim(item.key()))) columns_.emplace_back(trim(item.key()));
      }
    }
    if (columns_.empty()) bad_input("{}: the file has no records", path_);
  }

  bool read(std::vector<std::string>& fields) override {
    Json object;
    if (!scanner_.next(object)) return false;
    line_ = scanner_.first_line();
    fields.assign(columns_.size(), "");
    for (const auto& item : object.items()) {
      const auto column = position_of(columns_, trim(item.key()));
      if (!column) bad_input("{}: the file changed while it was read", where());
      fields[*column] = as_field(item.value());
    }
    return true;
  }

 private:
  ObjectScanner scanner_;
};

}  // namespace

std::unique_ptr<RecordReader> open_json(const std::filesystem::path& path) {
  return std::make_unique<JsonReader>(path);
}

std::optional<std::string> json_member(const std::string& text, const std::string& path) {
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
    return std::cmp_less_equal(depth, deepest_nesting);
  };
  const Json whole = Json::parse(text, is_shallow, false);
  const Json* value = &whole;
  for (const auto& part : split(path, '.')) {
    const auto index = parse_number(part);
    if (value->is_object() && value->contains(part)) {
      value = &(*value)[part];
    } else if (value->is_array() && index && *index >= 0 && *index < static_cast<double>(value->size())) {
      value = &(*value)[static_cast<size_t>(*index)];
    } else {
      return std::nullopt;
    }
  }
  return as_field(*value);
}

}  // namespace biasgrid
