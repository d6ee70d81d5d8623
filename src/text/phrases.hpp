#pragma once

#include <bitset>

#include <algorithm>
#include <span>
#include <vector>

#include <optional>
#include "text/scan.hpp"

namespace biasgrid {

/// A set of words or marks, written with spaces between them.
class Words {
 public:
  explicit Words(std::string_view list);
  [[nodiscard]] bool has(uint64_t key) const { return maybe_[bit_of(key)] && place_of(key) < keys_.size(); }
  [[nodiscard]] bool has(const Term& term) const { return has(term.key); }
  /// Below `size()` and different for each word, or `size()` for any other.
  [[nodiscard]] size_t place_of(uint64_t key) const {
    size_t place = bit_of(key) & (keys_.size() - 1);
    while (keys_[place] != key && keys_[place] != 0) place = (place + 1) & (keys_.size() - 1);
    return keys_[place] != 0 ? place : keys_.size();
  }
  [[nodiscard]] size_t size() const { return keys_.size(); }

 private:
  static constexpr int filter_bits = 11;
  static size_t bit_of(uint64_t key) { return (key * 0x9E3779B97F4A7C15) >> (64 - filter_bits); }

  /// Rules most other words out at once.
  std::bitset<size_t{1} << filter_bits> maybe_;
  /// An open hash table, in which 0 is free.
  std::vector<uint64_t> keys_;
};

/// Sequences of terms within one sentence, with | between them. In a sequence, a/b is either term, a final ?
/// makes a term optional, and ... stands for up to four terms. The first term is never optional.
class Phrases {
 public:
  explicit Phrases(std::string_view list);

  /// The place after the longest that starts at `at`, or 0 if none does.
  [[nodiscard]] int end_from(const Scan& scan, int at) const {
    return firsts_.has(scan[at]) ? longest_from(scan, at) : 0;
  }
  [[nodiscard]] bool starts_at(const Scan& scan, int at) const { return end_from(scan, at) > 0; }
  /// One starts in [begin, end).
  [[nodiscard]] bool occurs(const Scan& scan, int begin, int end) const;
  /// One lies in [begin, at), with at most `gap` words or numbers between it and `at`.
  [[nodiscard]] bool precedes(const Scan& scan, int begin, int at, int gap) const;

 private:
  struct Element {
    /// None for a gap.
    std::optional<Words> words;
    bool is_optional = false;
  };
  using Sequence = std::vector<Element>;

  [[nodiscard]] int longest_from(const Scan& scan, int at) const;
  static int match(const Scan& scan, int at, int sentence, std::span<const Element> rest);

  std::vector<Sequence> sequences_;
  Words firsts_;
  /// By the place of a first term, the sequences that it starts.
  std::vector<std::vector<size_t>> started_;
};

}  // namespace biasgrid
