#pragma once

#include "lazy/expression.hpp"

namespace gpula {

/// Bounds how many programs a stream of ever new expressions builds. Each build costs far more time
/// than fusion saves once, and some drivers never free one.
///
/// Once a process has fused 1024 forms of tree, a new form is fused only if it recurs. Otherwise
/// this computes its operands one operation at a time, which gives the same bits. Hold the graph's
/// lock. Returns whether it did.
bool unfuse_if_one_off(const Storage& result);

}  // namespace gpula
