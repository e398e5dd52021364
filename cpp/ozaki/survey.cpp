#include "ozaki/survey.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "gpula/views.hpp"

namespace gpula::ozaki {
namespace {

constexpr std::int64_t kPartialBytes = 40;

Module survey_module(const Array& values) {
  return {values.device(), program_for("ozaki/survey.cl", values.device(), values.dtype())};
}

void survey_side(Side& side, const Array& shifts, const Array& summaries, int which) {
  const Operand& operand = side.operand;
  const Device& device = side.values.device();
  const std::int64_t count = operand.lines;
  // Short runs fill a GPU, and keep the rounding of sums small.
  const bool by_depth = std::abs(operand.depth_stride) < std::abs(operand.line_stride);
  const int lanes = by_depth && operand.depth >= 1024 && device.type != DeviceType::cpu ? 16 : 1;
  const auto each =
      static_cast<int>(std::clamp<std::int64_t>(count * operand.depth >> 21, 8, 512) * 8);
  int shares = lanes * static_cast<int>(ceil_div(operand.depth, std::int64_t{lanes} * each));
  const Array partials = empty({count * shares * kPartialBytes}, DType::uint8, device);
  side.lines = empty({count, sizeof(Line)}, DType::uint8, device);
  const Module module = survey_module(side.values);
  module.kernel("survey").launch_items(
      count * shares, each,
      Arguments::of(readable(side.values), operand, readable(shifts), lanes, each, shares,
                    writable(partials)));
  if (constexpr int kKept = 32; shares > 2 * kKept) {
    module.kernel("merge").launch_items(
        count * kKept, shares / kKept,
        Arguments::of(writable(partials), operand.lines, shares, kKept));
    shares = kKept;
  }
  module.kernel("describe_lines")
      .launch_items(count, shares,
                    Arguments::of(readable(partials), operand.lines, shares, writable(side.lines),
                                  writable(summaries), which));
}

Array zeroed_summaries(const Device& device) {
  return zeroed(2 * sizeof(Summary) / sizeof(int), device);
}

}  // namespace

Program program_for(const char* file, const Device& device, DType dtype) {
  // Unsigned sums wrap to the same bits as signed ones.
  const std::int64_t size = item_size(dtype);
  const char* integer = size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long";
  Program program(file);
  program.define("T", is_floating(dtype) ? kernel_type(dtype) : integer)
      .define("FRACTION_BITS", dtype == DType::float64   ? 52
                               : dtype == DType::float32 ? 23
                                                         : 0);
  if (device.compute_capability > 0) program.define("HAS_PTX", 1);
  return program;
}

Side::Side(const Array& matrix)
    : values(matrix),
      operand{matrix.offset(),
              matrix.stride(0),
              matrix.stride(1),
              static_cast<int>(matrix.extent(0)),
              static_cast<int>(matrix.extent(1)),
              0,
              0},
      lines(matrix) {}

Operands::Operands(const Job& job) : a(job.a), b(swap_axes(job.b, 0, 1)), shifts(job.a) {}

void survey(Operands& operands, bool symmetric) {
  const Array summaries = zeroed_summaries(operands.a.values.device());
  survey_side(operands.a, operands.shifts, summaries, 0);
  if (!symmetric) survey_side(operands.b, operands.shifts, summaries, 1);
  std::array<Summary, 2> found{};
  download(summaries, found.data(), Order::row_major);
  operands.a.summary = found[0];
  operands.b.summary = found[1];
  if (symmetric) operands.b = operands.a;
}

void balance(Operands& operands) {
  const Device& device = operands.a.values.device();
  const Array summaries = zeroed_summaries(device);
  Side columns(swap_axes(operands.a.values, 0, 1));
  Side rows(swap_axes(operands.b.values, 0, 1));
  survey_side(columns, operands.shifts, summaries, 0);
  survey_side(rows, operands.shifts, summaries, 1);
  const int depth = operands.a.operand.depth;
  operands.shifts = empty({depth}, DType::int32, device);
  survey_module(rows.values)
      .kernel("balance")
      .launch_items(depth, 4,
                    Arguments::of(readable(columns.lines), readable(rows.lines), depth,
                                  writable(operands.shifts)));
  operands.a.operand.balance = 1;
  operands.b.operand.balance = -1;
}

Array zeroed(std::int64_t count, const Device& device) {
  return upload(std::vector<int>(count).data(), {count}, DType::int32, Order::row_major, device);
}

}  // namespace gpula::ozaki
