#include "simulator/shares.hpp"

#include <algorithm>

namespace biasgrid {

Shares::Shares(const Setting& setting) {
  const bool weighted = setting.kind == Setting::Kind::table;
  double total = 0;
  for (const auto& item : weighted ? setting.items : setting.list()) {
    texts_.push_back(weighted ? item.name : item.text());
    cumulative_.push_back(total += weighted ? item.number(0, 1e12) : 1);
  }
  if (total == 0) setting.reject("needs at least one share above 0");
}

const std::string& Shares::draw(RandomStream& random) const {
  return texts_[std::ranges::upper_bound(cumulative_, random.uniform() * cumulative_.back()) -
                cumulative_.begin()];
}

}  // namespace biasgrid
