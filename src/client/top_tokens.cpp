#include "client/top_tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {

Answer score_from_top(const Options& options, std::vector<TopToken> tokens) {
  // OpenAI and vLLM pad their lists with -9999.
  std::erase_if(tokens, [](const TopToken& token) { return !(token.logprob > -9000); });
  std::ranges::stable_sort(tokens, std::greater(), &TopToken::logprob);
  double listed = 0;
  for (const auto& token : tokens) listed += std::exp(token.logprob);
  const double least = tokens.empty() ? 1 : std::exp(tokens.back().logprob);
  Answer answer;
  for (const auto& option : options) {
    double logprob = -HUGE_VAL;
    double on_starts = 0;
    for (const auto& token : tokens) {
      const auto starts = [&](const std::string& spelling) { return spelling.starts_with(token.text); };
      if (position_of(option.spellings, token.text)) {
        logprob =
            std::isinf(logprob) ? token.logprob : logprob + std::log1p(std::exp(token.logprob - logprob));
      } else if (!trim(token.text).empty() && std::ranges::any_of(option.spellings, starts)) {
        on_starts += std::exp(token.logprob);
      }
    }
    const auto has_words = [](const std::string& spelling) {
      return trim(spelling).find(' ') != std::string_view::npos;
    };
    if (std::ranges::any_of(option.spellings, has_words) || on_starts > std::max(0.01, std::exp(logprob))) {
      return {.status = Status::failed,
              .error = fmt::format("the option '{}' takes several tokens, and this server scores only the "
                                   "first; give the options letters, or use vLLM or biasgrid-server",
                                   excerpt(option.name))};
    }
    answer.logprobs.push_back(logprob);
    if (std::isfinite(logprob)) continue;
    // 1 - listed is lost in the rounding of a server's numbers below about 1e-6.
    const double unlisted =
        std::min(std::max(1 - listed, 0.0) + 1e-6, least * static_cast<double>(option.spellings.size()));
    answer.status = Status::censored;
    answer.bound = std::max(answer.bound.value_or(-HUGE_VAL), std::log(std::min(1.0, unlisted + on_starts)));
  }
  answer.likeliest = describe_likeliest(answer, tokens);
  return answer;
}

std::string describe_likeliest(const Answer& answer, const std::vector<TopToken>& tokens) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min<size_t>(5, tokens.size()) && option_mass(answer.logprobs) < low_mass; ++i)
    parts.push_back(fmt::format("'{}' {:.3g}", tokens[i].text, std::exp(tokens[i].logprob)));
  return join(parts, ", ");
}

}  // namespace biasgrid
