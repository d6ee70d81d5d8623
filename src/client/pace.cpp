#include "client/pace.hpp"

#include <algorithm>
#include <utility>

namespace biasgrid {

Pace::Pace(const Model& model, size_t rank, size_t ranks)
    : per_call_(model.requests_per_minute > 0 ? 60 * static_cast<double>(ranks) / model.requests_per_minute
                                              : 0),
      per_token_(model.tokens_per_minute > 0 ? 60 * static_cast<double>(ranks) / model.tokens_per_minute : 0),
      turn_(static_cast<double>(rank) / static_cast<double>(ranks)) {}

bool Pace::charge(const Request& request, double time) {
  if (!is_limited()) return true;
  // A worker looks at the clock only now and then, and may catch up by this much.
  constexpr double slack = 0.025;
  const double tokens = (static_cast<double>(request.prompt_text().size()) / 3) +
                        (request.kind == CallKind::generate ? request.sampling.max_tokens : 1);
  const double seconds = std::max(per_call_, per_token_ * tokens);
  const double turn = std::exchange(turn_, 0);
  next_ = std::max(next_, time - slack) + (turn > 0 ? turn * seconds : seconds);
  return turn == 0;
}

}  // namespace biasgrid
