#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace biasgrid {

/// Finds items by hash in a list that the caller keeps, so that no key is stored twice. Linear probing.
class HashIndex {
 public:
  /// The position of an item with this hash for which `matches(position)` holds.
  template <typename Matches>
  [[nodiscard]] std::optional<uint32_t> find(uint64_t hash, const Matches& matches) const {
    if (slots_.empty()) return std::nullopt;
    const auto tag = static_cast<uint32_t>(hash);
    for (size_t at = wrap(tag); slots_[at].position != vacant; at = wrap(at + 1)) {
      if (slots_[at].tag == tag && matches(slots_[at].position)) return slots_[at].position;
    }
    return std::nullopt;
  }

  /// Enters the list's next item.
  void add(uint64_t hash) {
    if (size_t{size_} * 4 >= slots_.size() * 3) {
      const auto old = std::exchange(slots_, std::vector<Slot>(std::max<size_t>(8, slots_.size() * 2)));
      for (const Slot slot : old) {
        if (slot.position != vacant) place(slot);
      }
    }
    place({static_cast<uint32_t>(hash), size_++});
  }

  [[nodiscard]] size_t size() const { return size_; }

 private:
  static constexpr uint32_t vacant = UINT32_MAX;
  struct Slot {
    uint32_t tag = 0;
    uint32_t position = vacant;
  };

  [[nodiscard]] size_t wrap(size_t at) const { return at & (slots_.size() - 1); }

  void place(Slot slot) {
    size_t at = wrap(slot.tag);
    while (slots_[at].position != vacant) at = wrap(at + 1);
    slots_[at] = slot;
  }

  std::vector<Slot> slots_;
  uint32_t size_ = 0;
};

}  // namespace biasgrid
