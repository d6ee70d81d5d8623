#include "client/api_key.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {

std::string api_key(const Model& model) {
  if (model.api_key_env.empty()) return "";
  const char* value = std::getenv(model.api_key_env.c_str());
  const std::string_view key = trim(value != nullptr ? value : "");
  if (key.empty())
    bad_input("the environment variable that `api_key_env` of {} names is not set", model.name);
  if (std::ranges::any_of(key, [](char c) { return c <= ' ' || c > '~'; }))
    bad_input("the key of {} holds a space or another character that no key has", model.name);
  return std::string(key);
}

std::string safe_words(std::string words, const std::string& key) {
  return excerpt(key.empty() ? words : replace_all(std::move(words), key, "[key]"), 400);
}

}  // namespace biasgrid
