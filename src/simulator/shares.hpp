#pragma once

#include <string>
#include <vector>

#include "base/random.hpp"
#include "design/setting.hpp"

namespace biasgrid {

/// Texts with planted shares: a table of weights, or a list whose items are equally likely.
class Shares {
 public:
  explicit Shares(const Setting& setting);
  [[nodiscard]] const std::string& draw(RandomStream& random) const;
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::vector<std::string> texts_;
  std::vector<double> cumulative_;
};

}  // namespace biasgrid
