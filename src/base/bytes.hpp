#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.hpp"

// Packs values for another rank of the same program. Nothing packed here is stored.
// A struct that is not trivially copyable lists its members in `void fields(auto& io) { io(a, b); }`.
namespace biasgrid {

class Packer {
 public:
  template <typename... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  std::string bytes;

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { typename T::value_type; }) {
      using Element = T::value_type;
      put(value.size());
      if constexpr (std::is_trivially_copyable_v<Element>) {
        bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(Element));
      } else {
        for (const auto& element : value) put(element);
      }
    } else {
      const_cast<T&>(value).fields(*this);
    }
  }
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}
  template <typename... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  void copy_to(void* target, size_t size) {
    if (size > rest_.size()) fail("a message between ranks is cut short");
    if (size > 0) std::memcpy(target, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      copy_to(&value, sizeof value);
    } else if constexpr (requires { typename T::value_type; }) {
      using Element = T::value_type;
      size_t size = 0;
      get(size);
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<Element>) {
        copy_to(value.data(), size * sizeof(Element));
      } else {
        for (auto& element : value) get(element);
      }
    } else {
      value.fields(*this);
    }
  }

  std::string_view rest_;
};

template <typename T>
std::string pack(const T& value) {
  Packer packer;
  packer(value);
  return std::move(packer.bytes);
}

template <typename T>
T unpack(std::string_view bytes) {
  T value{};
  Unpacker unpacker(bytes);
  unpacker(value);
  return value;
}

}  // namespace biasgrid
