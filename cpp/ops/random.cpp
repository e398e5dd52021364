#include "gpula/random.hpp"

#include "array/access.hpp"
#include "base/text.hpp"

namespace gpula {

Array Generator::draw(const char* distribution, Array out, std::int64_t low, std::uint64_t span) {
  const bool whole = std::string_view(distribution) == "INTEGERS";
  if (!whole && kind_of(out.dtype()) != Kind::real) {
    throw TypeError(text("random numbers of this kind are ", host_name_of(DType::float32), " or ",
                         host_name_of(DType::float64), ", not ", host_name_of(out.dtype())));
  }
  const std::int64_t per_block = whole ? 1 : 16 / item_size(out.dtype());
  const std::int64_t blocks = ceil_div(out.size(), per_block);
  const std::int64_t group = group_size_for(out.device());
  const std::int64_t batch = group == 1 ? 1024 : 4;
  Program program("ops/random.cl");
  program.define(distribution, "")
      .define("T", kernel_type(out.dtype()))
      .define("PER_BLOCK", per_block)
      .define("BATCH", batch);
  const Kernel fill = Module(out.device(), program, group).kernel("fill");
  const std::int64_t tile = fill.group_size() * batch;
  fill.launch(
      {ceil_div(blocks, tile), 100 * tile},
      Arguments::of(writable(out), out.size(), seed_, position_.fetch_add(blocks), low, span));
  return out;
}

Array Generator::uniform(const Shape& shape, DType dtype, const Device& device, Order order) {
  return draw("UNIFORM", empty(shape, dtype, device, order));
}

Array Generator::normal(const Shape& shape, DType dtype, const Device& device, Order order) {
  return draw("NORMAL", empty(shape, dtype, device, order));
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
  return draw("INTEGERS", empty(shape, dtype, device, order), low,
              static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1);
}

}  // namespace gpula
