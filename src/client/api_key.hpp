#pragma once

#include "design/model.hpp"

namespace biasgrid {

/// The model's key from the environment; empty if it has none. Throws if its variable is unset or unusable.
std::string api_key(const Model& model);

/// A server's words, short and on one line, with the key blanked: some servers quote what they were sent.
std::string safe_words(std::string words, const std::string& key);

}  // namespace biasgrid
