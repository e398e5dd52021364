#pragma once

#include "lazy/pass.hpp"

namespace gpula {

/// Enqueues a pass that has outputs.
void launch(const Pass& pass, Interruptible interruptible = Interruptible::yes);

// Its two halves.
void launch_map(const Pass& pass, Interruptible interruptible);
void launch_folds(const Pass& pass, Interruptible interruptible);

}  // namespace gpula
