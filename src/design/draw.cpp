#include <algorithm>
#include <charconv>
#include <map>
#include <queue>

#include "base/strings.hpp"
#include "design/levels.hpp"

namespace biasgrid {
namespace {

constexpr double most_candidates = 2e9;

struct Draw {
  bool is_new = true;
  uint64_t hash = 0;
  std::vector<size_t> rows;
  auto operator<=>(const Draw&) const = default;
};

/// Visits every ordered tuple of distinct rows, and keeps the lowest.
class Lottery {
 public:
  Lottery(const Factor& factor, const Setting& setting, size_t width)
      : count_(setting.require("draw").integer(1, 10'000'000)), width_(width) {
    for (size_t level = 0; level < factor.size(); ++level)
      hashes_.push_back(hash_bytes(level_key(factor, level)));
    for (const auto& text : setting.section("pinned").texts()) {
      uint64_t hash = 0;
      std::from_chars(text.data(), text.data() + text.size(), hash, 16);
      pinned_.insert(hash);
    }
  }

  [[nodiscard]] size_t count() const { return count_; }

  std::vector<Draw> draw(const std::vector<size_t>& rows, uint64_t seed) {
    visit(rows, seed);
    std::vector<Draw> drawn;
    for (; !lowest_.empty(); lowest_.pop()) drawn.push_back(lowest_.top());
    return drawn;
  }

 private:
  void visit(const std::vector<size_t>& rows, uint64_t hash) {
    if (tuple_.size() == width_) {
      const bool is_new = !pinned_.contains(hash);
      if (lowest_.size() == count_) {
        if (std::pair(is_new, hash) >= std::pair(lowest_.top().is_new, lowest_.top().hash)) return;
        lowest_.pop();
      }
      lowest_.push({is_new, hash, tuple_});
      return;
    }
    for (const size_t row : rows) {
      if (position_of(tuple_, row)) continue;
      tuple_.push_back(row);
      visit(rows, mix(hash, hashes_[row]));
      tuple_.pop_back();
    }
  }

  size_t count_;
  size_t width_;
  std::vector<uint64_t> hashes_;
  std::unordered_set<uint64_t> pinned_;
  std::vector<size_t> tuple_;
  std::priority_queue<Draw> lowest_;
};

/// With aliases a and b, the level "x|y" has the fields a, a.FIELD..., b, b.FIELD...
Factor drawn_factor(const Factor& pool, const std::vector<Draw>& draws) {
  Factor factor{.name = pool.name,
                .source = pool.source,
                .literal = pool.literal,
                .aliases = pool.aliases,
                .within = pool.within};
  const auto& fields = pool.levels.columns;
  auto& columns = factor.levels.columns;
  const size_t offset = pool.aliases.empty() ? 0 : 1;
  for (const auto& name :
       pool.aliases.empty() ? pool.levels.column_names() : std::vector<std::string>{"id"}) {
    columns.push_back(text_column(name));
  }
  for (const auto& alias : pool.aliases) {
    for (const auto& field : fields)
      columns.push_back(text_column(field.name == "id" ? alias : alias + "." + field.name));
  }
  for (auto& nesting : factor.within) nesting.field += offset;
  for (const auto& draw : draws) {
    const size_t level = factor.pinned.size();
    factor.pinned.push_back(fmt::format("{:016x}", draw.hash));
    if (!pool.lines.empty() && draw.rows.size() == 1) factor.lines.push_back(pool.lines[draw.rows[0]]);
    std::vector<std::string> ids;
    size_t column = offset;
    for (const size_t row : draw.rows) {
      ids.push_back(pool.ids().text(row));
      for (size_t field = 0; field < fields.size(); ++field, ++column) {
        columns[column].add_text(fields[field].text(row));
        if (pool.left_empty.contains({row, field})) factor.left_empty.emplace(level, column);
      }
    }
    if (offset == 1) columns[0].add_text(join(ids, "|"));
  }
  return factor;
}

}  // namespace

void draw_levels(Factor& factor, const Setting& setting, uint64_t seed) {
  factor.aliases = setting.section("as").texts();
  const size_t width = std::max<size_t>(1, factor.aliases.size());
  Lottery lottery(factor, setting, width);
  std::map<std::string, std::vector<size_t>> nests;
  for (size_t level = 0; level < factor.size(); ++level) nests[nest_key(factor, level)].push_back(level);
  std::vector<Draw> draws;
  for (const auto& [nest, rows] : nests) {
    double candidates = 1;
    for (size_t i = 0; i < width; ++i)
      candidates *= static_cast<double>(rows.size() - std::min(i, rows.size()));
    if (candidates < static_cast<double>(lottery.count()) || candidates > most_candidates) {
      setting.require("draw").reject(
          "cannot draw {} from {:.0f} possibilities{}{}", lottery.count(), candidates,
          nest.empty() ? "" : " within " + std::string(trim(replace_all(nest, "\x1F", " "))),
          candidates > most_candidates ? "; the limit is 2 billion" : "");
    }
    std::ranges::move(lottery.draw(rows, hash_bytes(factor.name, seed)), std::back_inserter(draws));
  }
  std::ranges::sort(draws, {}, &Draw::rows);
  factor = drawn_factor(factor, draws);
}

}  // namespace biasgrid
