#pragma once

#include <map>
#include <memory>
#include <typeindex>

namespace biasgrid {

/// Holds one value of each type, so that several parts of a recipe can share what is costly to make.
class Memo {
 public:
  /// Calls `make` the first time only. The value lives as long as the memo.
  template <typename Value, typename Make>
  const Value& get(const Make& make) {
    std::shared_ptr<const void>& held = values_[std::type_index(typeid(Value))];
    if (!held) held = std::shared_ptr<const Value>(new Value(make()));
    return *static_cast<const Value*>(held.get());
  }

 private:
  std::map<std::type_index, std::shared_ptr<const void>> values_;
};

}  // namespace biasgrid
