#include "gpula/random.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/operations.hpp"

namespace gpula {
namespace {

// A fused draw saves a launch and a pass over memory, but works out a whole block for each number.
bool is_worth_fusing_draws(std::int64_t count, const Device& device) {
  return count <= (device.type == DeviceType::cpu ? 1 << 10 : 1 << 22);
}

void require_real_draws(DType dtype) {
  if (kind_of(dtype) == Kind::real) return;
  throw TypeError(text("random numbers of this kind are ", host_name_of(DType::float32), " or ",
                       host_name_of(DType::float64), ", not ", host_name_of(dtype)));
}

// Those of kernels/random/standard.cl. Any other draw takes a block of the stream to itself.
bool shares_blocks(std::string_view distribution) {
  return distribution == "uniform" || distribution == "normal" || distribution == "exponential";
}

std::int64_t draws_per_block(DType dtype) { return 16 / item_size(dtype); }

void fill(const Array& out, std::string_view distribution, std::uint64_t seed,
          std::uint64_t first_block, const std::vector<Operand>& parameters) {
  const DType dtype = out.dtype();
  const std::int64_t group = group_size_for(out.device());
  const std::int64_t batch = group == 1 ? 1024 : 4;
  Program program("random/fill.cl");
  program.define("DISTRIBUTION", std::string(distribution) + '_' + kernel_type(dtype))
      .define("T", kernel_type(dtype))
      .define("PER_BLOCK", draws_per_block(dtype))
      .define("BATCH", batch);
  const Kernel kernel = Module(out.device(), program, group).kernel("fill");
  const std::int64_t tile = kernel.group_size() * batch;
  Arguments arguments = Arguments::of(writable(out), out.size(), seed, first_block);
  for (const Operand& each : parameters) {
    arguments.add_bytes(std::get<Scalar>(each).to(dtype).data(), item_size(dtype));
  }
  kernel.launch({ceil_div(out.size(), tile * draws_per_block(dtype)), 100 * tile}, arguments);
}

Array draw_indices(const Shape& shape, DType dtype, const Device& device, Order order) {
  require_valid_shape("random numbers", shape);
  require_dtype_support("random numbers", dtype, device);
  return {iota(element_count(shape), device).storage(), DType::int64, dense_layout(shape, order),
          0};
}

}  // namespace

Array Generator::uniform(const Shape& shape, DType dtype, const Device& device, Order order) {
  return sample("uniform", {0.0, 1.0}, shape, dtype, device, order);
}

Array Generator::normal(const Shape& shape, DType dtype, const Device& device, Order order) {
  return sample("normal", {0.0, 1.0}, shape, dtype, device, order);
}

Array Generator::integers(std::int64_t low, std::int64_t high, const Shape& shape, DType dtype,
                          const Device& device, Order order) {
  if (!is_integer(dtype)) {
    throw TypeError(text("random integers cannot be of type ", host_name_of(dtype)));
  }
  if (low > high || !Scalar(low).fits(dtype) || !Scalar(high).fits(dtype)) {
    throw ValueError(text("random integers from ", low, " to ", high,
                          ": the range must not be empty, and must fit in ", host_name_of(dtype)));
  }
  const auto first = static_cast<std::uint64_t>(low);
  const std::uint64_t span = static_cast<std::uint64_t>(high) - first + 1;
  return ensure_dtype(sample("integers", {first, span}, shape, DType::uint64, device, order),
                      dtype);
}

Array Generator::sample(std::string_view distribution, const std::vector<Operand>& parameters,
                        const Shape& shape, DType dtype, const Device& device, Order order,
                        Dialect dialect) {
  const Operation& row = operation_named(distribution);
  if (row.typing != Typing::draw || static_cast<int>(parameters.size()) != row.arity - 3) {
    throw TypeError(
        text("no distribution \"", distribution, "\" takes ", parameters.size(), " parameters"));
  }
  if (distribution != "integers" && distribution != "distinct") require_real_draws(dtype);
  const Array indices = draw_indices(shape, dtype, device, order);
  const bool shares = shares_blocks(distribution);
  const std::int64_t blocks = ceil_div(indices.size(), shares ? draws_per_block(dtype) : 1);
  const std::uint64_t first_block = position_.fetch_add(blocks);
  const auto is_scalar = [](const Operand& each) { return std::holds_alternative<Scalar>(each); };
  const bool are_scalars = std::all_of(parameters.begin(), parameters.end(), is_scalar);
  const bool is_fused = !shares || is_worth_fusing_draws(indices.size(), device) || !are_scalars;
  Array out = is_fused
                  ? drawn(distribution, indices, seed_, first_block, parameters, dtype, dialect)
                  : empty(shape, dtype, device, order);
  if (!is_fused) fill(out, distribution, seed_, first_block, parameters);
  if (distribution == "integers" && are_scalars) {
    const std::int64_t first = std::get<Scalar>(parameters[0]).integer();
    const std::int64_t span = std::get<Scalar>(parameters[1]).integer();
    if (first >= 0 && span > 0 && span <= INT64_MAX - first)
      promise_bounds(out, first, first + span - 1);
  }
  return out;
}

}  // namespace gpula
