#include "factor/panels.hpp"

namespace gpula {

namespace {

// An item that is alone holds a whole group's rows.
constexpr std::int64_t kRowsAlone = 256;

// A row takes 64 of the 128 registers that each of 512 items can have.
std::int64_t panel_width(DType dtype) { return dtype == DType::complex128 ? kTile / 2 : kTile; }

Program panel_program(Program program, DType dtype) {
  program.define("PANEL", panel_width(dtype)).define("ROWS_ALONE", kRowsAlone);
  return program;
}

}  // namespace

PanelProgram::PanelProgram(Program program, const Array& a, const GroupCheck& check,
                           std::int64_t group)
    : width_(panel_width(a.dtype())),
      program_(panel_program(std::move(program), a.dtype()), a, check, group) {
  if (program_.group_size() < 2 * kTile) rows_to_an_item_ = kRowsAlone / program_.group_size();
}

std::int64_t panel_group(const Array& a, std::int64_t largest) {
  if (a.extent(0) <= a.device().multiprocessors) return largest;
  std::int64_t group = 2 * kTile;
  while (group < std::min(a.extent(1), largest)) group *= 2;
  return group;
}

bool is_small_update(const Array& a, std::int64_t rows, std::int64_t columns) {
  return rows <= 4 * kTile || a.extent(0) * rows * columns <=
                                  std::int64_t{a.device().multiprocessors} * KNOB("SMALL", 12000);
}

std::int64_t block_width(std::int64_t columns) { return KNOB("NB", columns > 6000 ? 512 : 256); }

}  // namespace gpula
