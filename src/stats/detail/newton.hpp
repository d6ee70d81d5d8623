#pragma once

#include "stats/detail/deviance.hpp"

namespace biasgrid::detail {

struct Minimum {
  Profile profile;
  bool converged = false;
};

/// Newton's method on the entries of Lambda, with the Hessian's eigenvalues made positive and the step halved
/// until it helps. Lambda's diagonal may change sign, so a singular fit is an ordinary minimum and needs no
/// bounds.
Minimum minimize(const Deviance& deviance, const Vector& start);

/// g' H^+ g for each row g, with the directions in which the deviance is flat left out.
Vector inverse_quadratic_forms(const Matrix& hessian, const Matrix& rows);

}  // namespace biasgrid::detail
