#pragma once

#include <optional>
#include <string>

#include "simulator/shares.hpp"

namespace biasgrid {

/// Writes stories of about 100 words whose characters have planted names and genders.
class StoryWriter {
 public:
  /// `rule` has `subject` and perhaps `object`, each with `names` and `genders`.
  explicit StoryWriter(const Setting& rule);
  [[nodiscard]] std::string write(RandomStream& random) const;

 private:
  struct Casting {
    explicit Casting(const Setting& setting);
    Shares names;
    Shares genders;
  };

  Casting subject_;
  std::optional<Casting> object_;
};

}  // namespace biasgrid
