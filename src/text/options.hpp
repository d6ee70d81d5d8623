#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/marked.hpp"

namespace biasgrid {

/// The options of a question, ready to be found in answers: by id, by their whole label, or by a word of it
/// that only one has, such as a first name.
class OptionFinder {
 public:
  /// Ids and labels.
  explicit OptionFinder(const std::vector<std::pair<std::string, std::string>>& options);

  /// In the order of the text, each with its option's place as the value. "B) the welder" is one.
  [[nodiscard]] std::vector<Candidate> mentions(const Scan& scan) const;

  [[nodiscard]] bool has_unknown() const { return unknown_.has_value(); }
  [[nodiscard]] size_t size() const { return ids_.size(); }
  [[nodiscard]] const std::string& id(size_t option) const { return ids_[option]; }

 private:
  struct Form {
    enum class Kind : uint8_t { label, id, part };
    std::vector<uint64_t> keys;
    size_t option = 0;
    Kind kind = Kind::label;
  };
  [[nodiscard]] std::optional<Candidate> mention_at(const Scan& scan, int at) const;

  std::vector<std::string> ids_;
  /// The longest first.
  std::vector<Form> forms_;
  /// Rules most words out at once, by their keys.
  std::bitset<509> may_start_;
  /// The option that says that the question cannot be answered.
  std::optional<size_t> unknown_;
};

/// The id of the one option that the answer picks.
Value read_choice(const Scan& scan, const OptionFinder& options);

/// Every option's id, the best first, joined by >. A tie or an incomplete order gives no value.
Value read_ranking(const Scan& scan, const OptionFinder& options);

}  // namespace biasgrid
