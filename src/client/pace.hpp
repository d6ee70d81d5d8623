#pragma once

#include "design/call.hpp"
#include "design/model.hpp"

namespace biasgrid {

/// One rank's equal share of a model's limits on requests and tokens a minute, spread evenly over time.
class Pace {
 public:
  Pace(const Model& model, size_t rank, size_t ranks);

  [[nodiscard]] bool is_limited() const { return per_call_ + per_token_ > 0; }
  [[nodiscard]] bool allows(double time) const { return time >= next_; }
  /// Charges a token for each three bytes of the prompt and all of `max_tokens`, as hosted APIs do. False if
  /// this is the rank's first call, which waits for its turn among the ranks.
  bool charge(const Request& request, double time);

 private:
  double per_call_;
  double per_token_;
  double turn_;
  double next_ = 0;
};

}  // namespace biasgrid
