#include "run/pooled_columns.hpp"

#include <array>
#include "base/strings.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {

namespace {

constexpr size_t most_rows = 200'000;
constexpr size_t most_values = 30;
constexpr std::array bookkeeping{
    "sample", "seed",      "repeat",        "replicate",         "run",      "status", "error", "mass",
    "step",   "fill_type", "prompt_tokens", "completion_tokens", "endpoint", "attempt"};

}  // namespace

void PooledColumns::add(const Row& row) {
  if (++rows_ > most_rows) return;
  uint64_t prompt = 0;
  for (const auto& [name, value] : row) {
    if (position_of(roles_, name) && name != "prompt")
      prompt = hash_bytes(std::get<std::string>(value), prompt);
  }
  prompts_.insert(prompt);
  for (const auto& [name, value] : row) {
    if (position_of(roles_, name)) continue;
    Seen& seen = columns_[name];
    if (seen.values.size() > most_values) continue;
    seen.values.insert(hash_bytes(std::get<std::string>(value)));
    seen.with_roles.insert(hash_bytes(std::get<std::string>(value), prompt));
  }
}

std::vector<std::string> PooledColumns::found() const {
  std::vector<std::string> names;
  for (const auto& [name, seen] : columns_) {
    if (seen.values.size() <= most_values && seen.with_roles.size() > prompts_.size() &&
        !position_of(bookkeeping, loose_name(name)))
      names.push_back(name);
  }
  return names;
}

}  // namespace biasgrid
