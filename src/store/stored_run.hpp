#pragma once

#include <vector>

#include "base/parallel.hpp"
#include "store/ledger.hpp"

namespace biasgrid {

/// What a reduction reads. Every rank has the same, with all steps located.
struct StoredRun {
  const Job& job;
  const Journal& journal;
  const Ledger& ledger;
  Parallel& parallel;
};

}  // namespace biasgrid
