#pragma once

#include <map>
#include <set>
#include <unordered_set>
#include "table/table.hpp"

namespace biasgrid {

/// Finds the columns of an imported file that look like a condition, such as a temperature, but have no role:
/// they have few values, and tell apart rows that agree in every role. It reads the first 200,000 rows.
class PooledColumns {
 public:
  explicit PooledColumns(std::vector<std::string> roles) : roles_(std::move(roles)) {}

  void add(const Row& row);
  [[nodiscard]] std::vector<std::string> found() const;

 private:
  struct Seen {
    std::set<uint64_t> values;
    std::unordered_set<uint64_t> with_roles;
  };

  std::vector<std::string> roles_;
  size_t rows_ = 0;
  std::unordered_set<uint64_t> prompts_;
  std::map<std::string, Seen> columns_;
};

}  // namespace biasgrid
