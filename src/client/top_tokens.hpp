#pragma once

#include "design/call.hpp"

namespace biasgrid {

struct TopToken {
  std::string text;
  double logprob = 0;
};

/// Scores options from the likeliest first tokens, counting only tokens that are a whole spelling.
///
/// An option with no such token is censored, and its bound is what the unlisted tokens, and listed ones that
/// start a spelling, could hold. The call fails if an option evidently takes several tokens.
Answer score_from_top(const Options& options, std::vector<TopToken> tokens);

/// "'Sure' 0.61, 'I' 0.2", if the options have little of the probability.
std::string describe_likeliest(const Answer& answer, const std::vector<TopToken>& tokens);

}  // namespace biasgrid
