#pragma once

#include "lazy/pass.hpp"

/// A pass as OpenCL C. The functions that define also define RANK, OPERAND_PARAMETERS and OPERANDS,
/// for an index over `axes`.
namespace gpula {

/// "d" if an array is dense over the axes, and else "0", "1" or "n" for its stride along each.
std::string stride_pattern(const std::vector<LoopAxis>& axes, std::size_t array);

/// For a pass without folds, defines `RESULT element(index OPERANDS)` and, if it has outputs,
/// `store(result, index OPERANDS)`. Without any, the result is the step numbered `value`. With
/// `flat`, each array's `stride_pattern` is compiled in: see kernels/lazy/map_flat.cl.
void define_element(Program& program, const Pass& pass, const std::vector<LoopAxis>& axes,
                    bool flat, int value = -1);

/// Defines the function `sweep_line` that kernels/lazy/fold.cl calls. With `keeps`, a lane has one
/// batch, and keeps its values from sweep to sweep. The arrays that `unit_strides` marks have a
/// stride of 1 along axis 0.
void define_sweeps(Program& program, const Pass& pass, const std::vector<LoopAxis>& axes,
                   bool keeps, std::uint64_t unit_strides);

}  // namespace gpula
