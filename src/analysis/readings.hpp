#pragma once

#include "measure/measured.hpp"
#include "store/presentation.hpp"

namespace biasgrid {

/// For each measure: how its values are distributed, and a few answers beside what was read from them. For
/// the root.
void describe_readings(const Measured& measured, Presentation& shown);

}  // namespace biasgrid
